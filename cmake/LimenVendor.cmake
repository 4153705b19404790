# Gives limen::device its vendor's runtime, and its users the flags that its headers need.

if(LIMEN_GPU_LANGUAGE STREQUAL "CUDA")
  find_package(CUDAToolkit REQUIRED)
  target_link_libraries(limen_device PRIVATE CUDA::cudart_static)
  target_compile_options(limen_device PUBLIC
    $<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:--extended-lambda>)
  if(LIMEN_GPU_API STREQUAL "HIP")
    include("${CMAKE_CURRENT_LIST_DIR}/LimenHipOnNvidia.cmake")
  endif()
elseif(LIMEN_GPU_LANGUAGE STREQUAL "HIP")
  find_path(LIMEN_HIP_INCLUDE_DIR hip/hip_runtime_api.h
            HINTS "${CMAKE_HIP_COMPILER_ROCM_ROOT}/include" REQUIRED)
  find_library(LIMEN_HIP_LIBRARY amdhip64 HINTS "${CMAKE_HIP_COMPILER_ROCM_ROOT}/lib" REQUIRED)
  target_compile_definitions(limen_device PUBLIC __HIP_PLATFORM_AMD__=1)
  target_include_directories(limen_device SYSTEM PRIVATE "${LIMEN_HIP_INCLUDE_DIR}")
  target_link_libraries(limen_device PRIVATE "${LIMEN_HIP_LIBRARY}")
endif()
