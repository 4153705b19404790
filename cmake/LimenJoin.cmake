# LIMEN_JOIN_SOURCES: limen's own build tree reads each header as seldom as it can.

set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
# CMake would mark precompiled headers as the system's, which hides their warnings.
set(CMAKE_PCH_PROLOGUE "")
# g++ spends a twelfth of its time on collecting garbage, unless it may use a gigabyte (in kB).
target_compile_options(limen_options INTERFACE
  "$<BUILD_INTERFACE:$<$<COMPILE_LANG_AND_ID:CXX,GNU>:--param=ggc-min-heapsize=1000000>>")

limen_add_headers(limen_kernel_headers
                  HEADERS <limen/advance/cpu.hpp> <limen/advance/scheme.hpp> <limen/execute/cpu.hpp>
                          <limen/execute/cell_list.hpp> <limen/execute/random.hpp>
                  LIBRARIES limen::device)
if(TARGET limen_kernel_headers)
  set_target_properties(limen_kernel_headers PROPERTIES POSITION_INDEPENDENT_CODE ON)
endif()
foreach(library limen_limen limen_blas limen_io limen_mpi)
  if(TARGET ${library})
    limen_reuse_headers(${library} limen_kernel_headers)
    set_target_properties(${library} PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
  endif()
endforeach()
