# Resolves LIMEN_GPU and enables the language that compiles .cu files.
#
#   LIMEN_GPU_API       OFF, CUDA or HIP
#   LIMEN_GPU_LANGUAGE  CUDA, HIP or empty. HIP on an NVIDIA card is compiled as CUDA.

include(CheckLanguage)

function(_limen_detect_gpu_api result)
  set(${result} OFF PARENT_SCOPE)
  if(EXISTS /dev/kfd)  # AMD's compute driver
    check_language(HIP)
    if(CMAKE_HIP_COMPILER)
      set(${result} HIP PARENT_SCOPE)
      return()
    endif()
  endif()
  check_language(CUDA)
  if(CMAKE_CUDA_COMPILER)
    execute_process(COMMAND "${CMAKE_CUDA_COMPILER}" --version OUTPUT_VARIABLE banner)
    if(banner MATCHES "release ([0-9]+)" AND CMAKE_MATCH_1 LESS 12)
      message(WARNING "limen: ${CMAKE_CUDA_COMPILER} lacks C++20, which came with CUDA 12. "
                      "Building for the CPU only.")
    else()
      set(${result} CUDA PARENT_SCOPE)
    endif()
    return()
  endif()
  find_program(nvcc nvcc NO_CACHE)
  if(nvcc)
    message(WARNING "limen: ${nvcc} cannot compile, so this build is for the CPU only. An nvcc that "
                    "is older than your GCC needs an older g++ in CUDAHOSTCXX, and a new build folder.")
  endif()
endfunction()

# The installed cards; with none, Ampere, whose PTX every later card can run.
function(_limen_detect_cuda_architectures result)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE cards RESULT_VARIABLE status ERROR_QUIET)
  string(REGEX MATCHALL "[0-9]+\\.[0-9]" architectures "${cards}")
  if(NOT status EQUAL 0 OR NOT architectures)
    set(architectures 8.0)
  endif()
  list(REMOVE_DUPLICATES architectures)
  string(REPLACE "." "" architectures "${architectures}")
  set(${result} "${architectures}" PARENT_SCOPE)
endfunction()

string(TOUPPER "${LIMEN_GPU}" api)
if(api STREQUAL "AUTO")
  _limen_detect_gpu_api(api)
elseif(NOT api MATCHES "^(OFF|CUDA|HIP)$")
  message(FATAL_ERROR "LIMEN_GPU is '${LIMEN_GPU}'; it must be AUTO, OFF, CUDA or HIP.")
endif()
if(NOT LIMEN_HIP_PLATFORM MATCHES "^(amd|nvidia)$")
  message(FATAL_ERROR "LIMEN_HIP_PLATFORM is '${LIMEN_HIP_PLATFORM}'; it must be amd or nvidia.")
endif()

if(api STREQUAL "OFF")
  set(language "")
elseif(api STREQUAL "HIP" AND LIMEN_HIP_PLATFORM STREQUAL "amd")
  set(language HIP)
else()
  set(language CUDA)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    _limen_detect_cuda_architectures(architectures)
    set(CMAKE_CUDA_ARCHITECTURES "${architectures}" CACHE STRING "CUDA architectures")
  endif()
endif()

# Cached so that limen's functions see them when a parent project calls them.
set(LIMEN_GPU_API "${api}" CACHE INTERNAL "")
set(LIMEN_GPU_LANGUAGE "${language}" CACHE INTERNAL "")

if(language)
  include("${CMAKE_CURRENT_LIST_DIR}/LimenGpuLanguage.cmake")
  message(STATUS "limen: GPU back end ${api}, for ${CMAKE_${language}_ARCHITECTURES}")
else()
  message(STATUS "limen: no GPU back end")
endif()
