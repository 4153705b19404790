limen_add_kernels(advance_test_kernels SPEC schemes.py)
limen_add_test(test_advance SOURCES schedules_test.cpp
               LIBRARIES advance_test_kernels limen::CavityD3Q19 limen::HeatInBox)
