if(TARGET limen::io)
  limen_add_program(bench_io SOURCES rows.cpp LIBRARIES limen::io bench_grids)
  set_target_properties(bench_io PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
