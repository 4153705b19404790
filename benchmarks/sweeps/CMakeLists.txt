limen_add_kernels(bench_sweep_kernels SPEC kernels.py)
limen_add_program(bench_sweeps SOURCES rows.cpp
                  LIBRARIES bench_grids bench_sweep_kernels limen::Heat)
set_target_properties(bench_sweep_kernels bench_sweeps PROPERTIES EXCLUDE_FROM_ALL ON)
