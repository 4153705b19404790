# limen_add_example(<name> SOURCES <file>... [LIBRARIES <target>...]) builds bin/<name>.
function(limen_add_example name)
  limen_add_program(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE limen_example)
  # It only sets up and reports, and compiles a third faster so.
  set_source_files_properties(${name}.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
endfunction()

limen_add_folders("${CMAKE_CURRENT_SOURCE_DIR}")
