limen_add_kernels(lbm_test_kernels SPEC kernels.py)

limen_add_test(
  test_lbm
  SOURCES bodies_test.cpp faults_test.cpp same_bits_test.cpp storage_test.cpp wall_distance_test.cpp
  LIBRARIES
    lbm_test_kernels
    limen::CumulantD3Q27
    limen::CurvedWallD3Q19
    limen::InitialiseD3Q19
    limen::MovingWallD3Q19
    limen::NoSlipD3Q19
    limen::NoSlipD3Q27
    limen::OutflowD3Q19
    limen::ReadOutD3Q19
    limen::TrtD3Q19)
