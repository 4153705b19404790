find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

option(LIMEN_JOIN_SOURCES "Compile each test program and layer library as one file" OFF)
if(LIMEN_JOIN_SOURCES)
  set(CMAKE_UNITY_BUILD ON)
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
  foreach(library limen_device limen_limen limen_io)
    if(TARGET ${library})
      set_target_properties(${library} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
    endif()
  endforeach()
  # g++ spends a twelfth of its time on collecting garbage, unless it may use a gigabyte (in kB).
  target_compile_options(limen_options INTERFACE
    "$<BUILD_INTERFACE:$<$<COMPILE_LANG_AND_ID:CXX,GNU>:--param=ggc-min-heapsize=1000000>>")
  # The .cpp beside a .cu file defines GPU loops, which the other files must not instantiate.
  get_target_property(twins limen_limen SOURCES)
  list(FILTER twins INCLUDE REGEX "\\.cu$")
  list(TRANSFORM twins REPLACE "cu$" cpp)
  set_property(SOURCE ${twins} TARGET_DIRECTORY limen_limen PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
endif()

foreach(library limen_io limen_mpi)
  if(CMAKE_BUILD_TYPE STREQUAL "Sanitize" AND TARGET ${library})
    target_sources(${library} INTERFACE
                   "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/support/foreign_leaks.cpp>")
  endif()
endforeach()

add_library(limen_test_support INTERFACE)
target_include_directories(limen_test_support INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(limen_test_support INTERFACE limen::device GTest::gmock_main)

# limen_add_test(<name> SOURCES <file>... [LIBRARIES <target>...])
#
# Builds bin/<name> and gives CTest each of its cases. Suites named Long* get the label `long`,
# which scripts/test leaves out.
function(limen_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  limen_add_program(${name} SOURCES ${arg_SOURCES} LIBRARIES limen_test_support ${arg_LIBRARIES})
  # GoogleTest's macros compile much faster so. The libraries under test keep their flags.
  target_compile_options(${name} PRIVATE $<$<AND:$<CONFIG:Release>,$<COMPILE_LANGUAGE:CXX,HIP>>:-O1>)
  set(options DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 600)
  gtest_discover_tests(${name} TEST_FILTER "-Long*" ${options})
  gtest_discover_tests(${name} TEST_FILTER "Long*" ${options} LABELS long)
endfunction()

limen_add_folders("${CMAKE_CURRENT_SOURCE_DIR}")
