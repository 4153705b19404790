# HIP on an NVIDIA card: nvcc compiles the kernels, and HIP's headers turn its calls into CUDA's.

find_path(LIMEN_HIP_INCLUDE_DIR hip/nvidia_detail/nvidia_hip_runtime_api.h
          HINTS ENV ROCM_PATH /opt/rocm PATH_SUFFIXES include REQUIRED
          DOC "The folder that holds hip/, with HIP's NVIDIA platform")
target_include_directories(limen_device SYSTEM PUBLIC "${LIMEN_HIP_INCLUDE_DIR}")
target_compile_definitions(limen_device PUBLIC __HIP_PLATFORM_NVIDIA__)

# HIP 5 declares its graph calls to nvcc alone.
set_source_files_properties("${PROJECT_SOURCE_DIR}/src/device/graph.cpp" PROPERTIES LANGUAGE CUDA)
set_target_properties(limen_device PROPERTIES CUDA_STANDARD 20)
