cmake_minimum_required(VERSION 4.4)
include(cmake/limenConfigVersion.cmake)
project(limen VERSION ${PACKAGE_VERSION} LANGUAGES CXX
        DESCRIPTION "Stencil and boundary kernels from symbolic specifications")

include(cmake/LimenCompiler.cmake)

set(LIMEN_GPU AUTO CACHE STRING "GPU back end: AUTO, OFF, CUDA or HIP")
set_property(CACHE LIMEN_GPU PROPERTY STRINGS AUTO OFF CUDA HIP)
set(LIMEN_HIP_PLATFORM amd CACHE STRING "What HIP runs on: amd or nvidia")
set(LIMEN_CPU_ARCH x86-64-v3 CACHE STRING "-march on x86-64, which should have FMA; may be empty")
option(LIMEN_OPENMP "Run CPU loops on all cores, if the compiler has OpenMP" ON)

include(cmake/LimenGpu.cmake)
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/LimenTopLevel.cmake)
  option(LIMEN_JOIN_SOURCES "Compile each program and library as one file, with precompiled headers" OFF)
endif()
include(cmake/LimenOptions.cmake)
include(cmake/LimenTargets.cmake)
include(cmake/LimenKernels.cmake)

# limen::device is the vendor wrapper alone, for those who want nothing else.
limen_add_layers(device FOLDERS device)
target_include_directories(limen_device PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
target_compile_features(limen_device PUBLIC cxx_std_20)
target_compile_definitions(limen_device PUBLIC
  LIMEN_HAS_GPU=$<BOOL:${LIMEN_GPU_LANGUAGE}>
  LIMEN_USE_HIP=$<STREQUAL:${LIMEN_GPU_API},HIP>)
if(LIMEN_OPENMP)
  find_package(OpenMP COMPONENTS CXX)
  if(OpenMP_CXX_FOUND)
    target_link_libraries(limen_device PRIVATE OpenMP::OpenMP_CXX)
  endif()
endif()
include(cmake/LimenVendor.cmake)
include(cmake/LimenBlas.cmake)

limen_add_layers(limen FOLDERS grid domain execute advance points)
target_link_libraries(limen_limen PUBLIC limen::device)
include(cmake/LimenMpi.cmake)
include(cmake/LimenIo.cmake)

get_directory_property(libraries BUILDSYSTEM_TARGETS)
list(REMOVE_ITEM libraries limen_generate)

if(PROJECT_IS_TOP_LEVEL AND LIMEN_JOIN_SOURCES)
  include(cmake/LimenJoin.cmake)
endif()
limen_add_committed_kernels("${PROJECT_SOURCE_DIR}/generated")

if(LIMEN_INSTALL)
  include(cmake/LimenInstall.cmake)
elseif(NOT PROJECT_IS_TOP_LEVEL)
  # A parent project builds only what it links.
  set_target_properties(${libraries} PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
if(LIMEN_BUILD_TESTS)
  enable_testing()
endif()
if(LIMEN_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(LIMEN_BUILD_TESTS)
  add_subdirectory(tests)
endif()
if(LIMEN_BUILD_BENCHMARKS)
  limen_add_folders("${PROJECT_SOURCE_DIR}/benchmarks")
endif()
