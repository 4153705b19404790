if(LIMEN_JOIN_SOURCES)
  set(CMAKE_UNITY_BUILD ON)
endif()

# An example's .cpp files only set up and report, and compile a third faster so.
set(release_cpp $<AND:$<CONFIG:Release>,$<COMPILE_LANGUAGE:CXX>>)
set(set_up_flags $<${release_cpp}:-O1>)
limen_add_headers(limen_example_headers
                  HEADERS <limen/advance/scheme.hpp> <limen/execute/random.hpp> <common/cells.hpp>
                          <common/flow.hpp> <common/plane.hpp> <common/time_loop.hpp>
                  LIBRARIES limen_example OPTIONS ${set_up_flags})

# limen_add_example(<name> SOURCES <file>... [LIBRARIES <target>...]) builds bin/<name>.
function(limen_add_example name)
  limen_add_program(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE limen_example)
  target_compile_options(${name} PRIVATE ${set_up_flags})
  limen_reuse_headers(${name} limen_example_headers)
  # Its own loops are in .cu files, which are C++ where there is no GPU.
  list(FILTER ARGN INCLUDE REGEX "\\.cu$")
  set_source_files_properties(${ARGN} PROPERTIES COMPILE_OPTIONS $<${release_cpp}:-O3>
                                                 SKIP_PRECOMPILE_HEADERS ON)
endfunction()

limen_add_folders("${CMAKE_CURRENT_SOURCE_DIR}")
