file(GLOB kernels RELATIVE "${PROJECT_SOURCE_DIR}/generated" "${PROJECT_SOURCE_DIR}/generated/*.hpp")
list(TRANSFORM kernels REPLACE "(.+)\\.hpp" "limen::\\1")
# The schemes are timed by bench_advance.
list(REMOVE_ITEM kernels limen::CavityD3Q19 limen::HeatInBox)

limen_add_program(bench_survey SOURCES rows.cpp calls.cpp
                  LIBRARIES bench_grids bench_records ${kernels})
# For the stand-ins of waLBerla's types.
target_include_directories(bench_survey PRIVATE "${PROJECT_SOURCE_DIR}/tests")
set_target_properties(bench_survey PROPERTIES EXCLUDE_FROM_ALL ON)
