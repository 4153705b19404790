# Enables LIMEN_GPU_LANGUAGE in this directory. Include it at file scope, as enable_language asks.

if(LIMEN_GPU_LANGUAGE AND NOT CMAKE_${LIMEN_GPU_LANGUAGE}_COMPILER_LOADED)
  enable_language(${LIMEN_GPU_LANGUAGE})
endif()

# nvcc's host compiler may be older than the one that links, and its libstdc++ would come first.
if(LIMEN_GPU_LANGUAGE STREQUAL "CUDA")
  list(FILTER CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES EXCLUDE REGEX "/lib/gcc/")
endif()
