if(TARGET limen::io)
  limen_add_program(bench_io SOURCES main.cpp LIBRARIES limen::io bench_report)
endif()
