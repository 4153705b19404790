set(LIMEN_BENCHMARK_PEERS "" CACHE PATH "The folder that benchmarks/peers.py has filled")
set(LIMEN_BENCHMARK_SHRINK 1 CACHE STRING "Divides the sides of the benchmarks' grids")

add_library(bench_report STATIC EXCLUDE_FROM_ALL)
limen_target_sources(bench_report main.cpp peer_kernel.cpp report.cpp timing.cpp)
target_include_directories(bench_report PUBLIC .)
target_link_libraries(bench_report PUBLIC limen::device)

add_library(bench_grids STATIC EXCLUDE_FROM_ALL)
limen_target_sources(bench_grids scene.cu values.cu)
target_compile_definitions(bench_grids PUBLIC LIMEN_BENCHMARK_SHRINK=${LIMEN_BENCHMARK_SHRINK})
target_link_libraries(bench_grids PUBLIC bench_report limen::limen)

if(LIMEN_BENCHMARK_PEERS)
  # Not limen's flags, which forbid contraction, but those that pystencils compiles with.
  file(GLOB sources CONFIGURE_DEPENDS "${LIMEN_BENCHMARK_PEERS}/Peer*.cpp")
  if(LIMEN_GPU_LANGUAGE)
    file(GLOB gpu_sources CONFIGURE_DEPENDS "${LIMEN_BENCHMARK_PEERS}/Peer*.cu")
    set_source_files_properties(${gpu_sources} PROPERTIES LANGUAGE ${LIMEN_GPU_LANGUAGE})
  endif()
  find_package(OpenMP REQUIRED COMPONENTS CXX)
  add_library(bench_peers STATIC EXCLUDE_FROM_ALL ${sources} ${gpu_sources})
  set_target_properties(bench_peers PROPERTIES CXX_SCAN_FOR_MODULES OFF CUDA_STANDARD 20
                                               HIP_STANDARD 20)
  target_compile_options(bench_peers PRIVATE
    -w "$<$<COMPILE_LANGUAGE:CXX>:-Ofast;-march=${LIMEN_CPU_ARCH}>")
  # pystencils' random numbers lack __device__ in the host's pass, which emits no kernel.
  target_compile_options(bench_peers PRIVATE "$<$<COMPILE_LANG_AND_ID:HIP,Clang>:-fgpu-defer-diag>")
  target_link_libraries(bench_peers PRIVATE bench_report OpenMP::OpenMP_CXX)
  # Nothing names the kernels: they add themselves to a table.
  target_link_libraries(bench_grids INTERFACE "$<LINK_LIBRARY:WHOLE_ARCHIVE,bench_peers>")
endif()
