# Choices that limen makes only for its own build tree, never for a parent project's.

option(LIMEN_WERROR "Treat warnings as errors" OFF)
option(LIMEN_BUILD_TESTS "Build the tests" ON)
option(LIMEN_BUILD_EXAMPLES "Build the examples" ON)
option(LIMEN_BUILD_BENCHMARKS "Build the benchmarks" ON)
option(LIMEN_INSTALL "Give `cmake --install` limen's package" ON)
option(LIMEN_JOIN_KERNELS "Compile a library's kernels as one file: less work, unless few changed" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
# LinkOnly shows that everything compiles and links, each kernel into each card's machine code, and
# is not meant to run. ROCm's device library needs -O1.
set(CMAKE_CXX_FLAGS_LINKONLY "-DNDEBUG -Dalways_inline=unused")
set(CMAKE_HIP_FLAGS_LINKONLY "${CMAKE_CXX_FLAGS_LINKONLY} -O1 -Xarch_host -O0")
# With forced inlining, one scheme would take many minutes to instrument.
set(CMAKE_CXX_FLAGS_SANITIZE "-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all \
-Dalways_inline=unused -Dflatten=unused")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_program(LIMEN_CCACHE ccache)
foreach(language CXX ${LIMEN_GPU_LANGUAGE})
  set(CMAKE_${language}_EXTENSIONS OFF)
  if(LIMEN_CCACHE AND NOT DEFINED CMAKE_${language}_COMPILER_LAUNCHER)
    set(CMAKE_${language}_COMPILER_LAUNCHER "${LIMEN_CCACHE}")
  endif()
endforeach()
