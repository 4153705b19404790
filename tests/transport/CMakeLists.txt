limen_add_kernels(transport_test_kernels SPEC kernels.py)

limen_add_test(
  test_transport
  SOURCES points_test.cpp transport_test.cpp
  LIBRARIES
    transport_test_kernels
    limen::AdvectiveFlux
    limen::Continuity
    limen::DiffusiveFlux
    limen::Dirichlet
    limen::FixedFlux)

# test_transport_ranks.py runs it under mpirun.
if(TARGET limen::mpi)
  target_link_libraries(test_transport PRIVATE limen::mpi)
  target_compile_definitions(test_transport PRIVATE LIMEN_TEST_MPI=1)
endif()
