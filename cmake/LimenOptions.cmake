# limen::options: the compiler flags of limen's own targets and of generated kernels.
#
# It is always linked privately, so a solver's own sources keep their flags. Link it yourself for
# the same bits on CPU and GPU in your own loops.

# The generator places every fused multiply-add, so the compiler must add none. Without errno and
# traps, square roots and selects vectorise; neither flag changes a result.
set(arithmetic -ffp-contract=off -fno-math-errno -fno-trapping-math)
set(warnings -Wall -Wextra -Wconversion $<$<BOOL:${LIMEN_WERROR}>:-Werror>)
if(NOT PROJECT_IS_TOP_LEVEL AND NOT LIMEN_WERROR)
  set(warnings "")
endif()
set(processor "")
if(LIMEN_CPU_ARCH AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  set(processor -march=${LIMEN_CPU_ARCH})
endif()

# -fopenmp-simd honours `omp simd` without the OpenMP runtime, which only limen::device needs.
set(host_flags ${arithmetic} ${warnings} ${processor} -fopenmp-simd)
set(hip_flags ${host_flags})
# With -fopenmp-simd, clang 15 crashes on HIP or calls the OpenMP runtime from kernels.
list(REMOVE_ITEM hip_flags -fopenmp-simd)
set(nvcc_flags ${host_flags})
list(FILTER nvcc_flags EXCLUDE REGEX Werror)
if(CMAKE_CUDA_HOST_COMPILER_VERSION MATCHES "^12\\.")
  list(APPEND nvcc_flags -Wno-restrict)  # g++ 12 reports an overlap in any "x" + std::string
endif()
list(TRANSFORM nvcc_flags PREPEND -Xcompiler=)
# No --expt-relaxed-constexpr: with it nvcc 13 silently drops std::complex arithmetic in kernels.
list(APPEND nvcc_flags --fmad=false $<$<BOOL:${LIMEN_WERROR}>:--Werror=all-warnings>)
# An installed package sets no warnings.
foreach(flags host_flags hip_flags nvcc_flags)
  list(TRANSFORM ${flags} REPLACE "^(.*-W.*)$" "$<BUILD_INTERFACE:\\1>")
endforeach()

add_library(limen_options INTERFACE)
add_library(limen::options ALIAS limen_options)
# A solver's -ffast-math reaches limen's files too, where it would reorder sums and hide NaNs.
# In any other order, clang warns that it overrides a choice.
foreach(flag $<$<COMPILE_LANGUAGE:CXX,HIP>:-ffp-contract=off>
             $<$<COMPILE_LANGUAGE:CXX,HIP>:-fno-fast-math>
             $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-fno-fast-math>
             $<$<COMPILE_LANGUAGE:CUDA>:--ftz=false>
             $<$<COMPILE_LANGUAGE:CUDA>:--prec-div=true>
             $<$<COMPILE_LANGUAGE:CUDA>:--prec-sqrt=true>)
  if(PROJECT_IS_TOP_LEVEL)
    set(flag $<INSTALL_INTERFACE:${flag}>)
  endif()
  target_compile_options(limen_options INTERFACE ${flag})
endforeach()
# CMake gives the link step --offload-arch too.
target_link_options(limen_options INTERFACE $<$<LINK_LANGUAGE:HIP>:-Wno-unused-command-line-argument>)
target_compile_options(limen_options INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:${host_flags}>"
  "$<$<COMPILE_LANGUAGE:CUDA>:${nvcc_flags}>"
  "$<$<COMPILE_LANGUAGE:HIP>:${hip_flags}>")
