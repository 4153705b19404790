if(NOT TARGET limen::io)
  return()
endif()

limen_add_test(test_io SOURCES checkpoint_test.cpp
               LIBRARIES limen::io limen::TrtD3Q19 limen::NoSlipD3Q19)

# The Python tests read and disturb what this one writes.
if(TARGET limen::mpi)
  limen_add_test_program(write_sample SOURCES write_sample.cpp
                         LIBRARIES limen::io limen::mpi ${CMAKE_DL_LIBS})
  set_target_properties(write_sample PROPERTIES ENABLE_EXPORTS ON)
endif()
