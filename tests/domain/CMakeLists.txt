limen_add_test(test_domain SOURCES advance_test.cpp domain_test.cpp
               LIBRARIES advance_test_kernels execute_test_kernels test_worlds
                         limen::CavityD3Q19 limen::HeatInBox)

# test_ranks.py runs both under mpirun.
if(TARGET limen::mpi)
  target_link_libraries(test_domain PRIVATE limen::mpi)
  target_compile_definitions(test_domain PRIVATE LIMEN_TEST_MPI=1)
  limen_add_test_program(failing_rank SOURCES failing_rank.cpp LIBRARIES limen::mpi)
endif()
