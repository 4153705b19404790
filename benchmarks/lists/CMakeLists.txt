limen_add_program(bench_lists SOURCES rows.cpp records.cu
                  LIBRARIES bench_grids limen::Dirichlet limen::NoSlipD3Q19)
set_target_properties(bench_lists PROPERTIES EXCLUDE_FROM_ALL ON)
