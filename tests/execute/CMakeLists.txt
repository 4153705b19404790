limen_add_kernels(execute_test_kernels SPEC kernels.py)

set(shipped Dirichlet DirichletWall Neumann Robin Heat)
list(TRANSFORM shipped APPEND 2D OUTPUT_VARIABLE flat)
list(APPEND shipped ${flat} NoSlipD3Q19 TrtD3Q19)
list(TRANSFORM shipped PREPEND limen::)
limen_add_test(test_execute
               SOURCES sweep_test.cpp boundary_test.cpp step_test.cpp diffusion_test.cpp
                       coupling_test.cpp fractions_test.cpp runs_test.cpp ramp.cu
               LIBRARIES execute_test_kernels ${shipped})
