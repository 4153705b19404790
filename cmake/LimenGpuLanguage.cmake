# Enables LIMEN_GPU_LANGUAGE in this directory. Include it at file scope, as enable_language asks.

if(LIMEN_GPU_LANGUAGE AND NOT CMAKE_${LIMEN_GPU_LANGUAGE}_COMPILER_LOADED)
  enable_language(${LIMEN_GPU_LANGUAGE})
endif()
