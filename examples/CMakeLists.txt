# limen_add_example(<name> SOURCES <file>... [LIBRARIES <target>...]) builds bin/<name>.
function(limen_add_example name)
  limen_add_program(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE limen_example)
endfunction()

limen_add_folders("${CMAKE_CURRENT_SOURCE_DIR}")
