find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

if(LIMEN_JOIN_SOURCES)
  set(CMAKE_UNITY_BUILD ON)
endif()

foreach(library limen_io limen_mpi)
  if(CMAKE_BUILD_TYPE STREQUAL "Sanitize" AND TARGET ${library})
    target_sources(${library} INTERFACE
                   "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/support/foreign_leaks.cpp>")
  endif()
endforeach()

add_library(limen_test_support STATIC)
limen_target_sources(limen_test_support support/noise.cpp)
target_include_directories(limen_test_support PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(limen_test_support PUBLIC limen::device GTest::gmock_main)

# A test's own code only sets up and compares, and takes half the time to compile so. The runtime
# and the kernels keep their flags.
set(unoptimised $<$<COMPILE_LANGUAGE:CXX,HIP>:-O0>)
limen_add_headers(limen_test_headers
                  HEADERS <algorithm> <cmath> <complex> <filesystem> <fstream> <random> <gmock/gmock.h>
                          <limen/advance/scheme.hpp> <limen/domain/fields.hpp>
                          <limen/execute/cell_list.hpp> <limen/execute/random.hpp>
                  LIBRARIES limen_test_support OPTIONS ${unoptimised})

# The same as limen_add_program, for a program that tests run.
function(limen_add_test_program name)
  limen_add_program(${name} ${ARGN})
  target_compile_options(${name} PRIVATE ${unoptimised})
  target_link_libraries(${name} PRIVATE limen_test_support)
  limen_reuse_headers(${name} limen_test_headers)
endfunction()

# limen_add_test(<name> SOURCES <file>... [LIBRARIES <target>...])
#
# Builds bin/<name> and gives CTest each of its cases. Suites named Long* get the label `long`,
# which scripts/test leaves out.
function(limen_add_test name)
  limen_add_test_program(${name} ${ARGN})
  set(options DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 600)
  gtest_discover_tests(${name} TEST_FILTER "-Long*" ${options})
  # Some watch the card's free memory, which other programs change.
  gtest_discover_tests(${name} TEST_FILTER "Long*" ${options} LABELS long RUN_SERIAL TRUE)
endfunction()

limen_add_folders("${CMAKE_CURRENT_SOURCE_DIR}")
