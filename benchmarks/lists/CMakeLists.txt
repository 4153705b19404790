add_library(bench_records OBJECT EXCLUDE_FROM_ALL)
limen_target_sources(bench_records records.cu)
target_link_libraries(bench_records PRIVATE bench_report)

limen_add_program(bench_lists SOURCES rows.cpp
                  LIBRARIES bench_grids bench_records limen::Dirichlet limen::NoSlipD3Q19)
set_target_properties(bench_lists PROPERTIES EXCLUDE_FROM_ALL ON)
