# Choices that limen makes only for its own build tree, never for a parent project's.

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_program(LIMEN_CCACHE ccache)
foreach(language CXX ${LIMEN_GPU_LANGUAGE})
  set(CMAKE_${language}_EXTENSIONS OFF)
  if(LIMEN_CCACHE AND NOT DEFINED CMAKE_${language}_COMPILER_LAUNCHER)
    set(CMAKE_${language}_COMPILER_LAUNCHER "${LIMEN_CCACHE}")
  endif()
endforeach()
