# Enables LIMEN_GPU_LANGUAGE in this directory. Include it at file scope, as enable_language asks.

if(LIMEN_GPU_LANGUAGE AND NOT CMAKE_${LIMEN_GPU_LANGUAGE}_COMPILER_LOADED)
  enable_language(${LIMEN_GPU_LANGUAGE})
endif()

# Debian 12's CMake, 3.25.1, is the last that does not know how to ask nvcc for C++20.
if(LIMEN_GPU_LANGUAGE STREQUAL "CUDA" AND CMAKE_VERSION VERSION_LESS 3.25.2)
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20 CACHE INTERNAL "")
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20 CACHE INTERNAL "")
endif()
