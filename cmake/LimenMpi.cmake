# limen::mpi, which lets a domain span the ranks of an MPI job.

set(LIMEN_MPI AUTO CACHE STRING "Build limen::mpi: AUTO, ON or OFF")
set_property(CACHE LIMEN_MPI PROPERTY STRINGS AUTO ON OFF)
if(NOT LIMEN_MPI)
  return()
endif()

if(PROJECT_IS_TOP_LEVEL)  # FindMPI caches this, and would give a parent project its flags too
  set(MPI_CXX_SKIP_MPICXX ON)
endif()
if(LIMEN_MPI STREQUAL "AUTO")
  find_package(MPI 3.0 QUIET COMPONENTS CXX)
else()
  find_package(MPI 3.0 REQUIRED COMPONENTS CXX)
endif()
if(NOT MPI_CXX_FOUND)
  message(STATUS "limen: skipping limen::mpi: MPI not found")
  return()
endif()

_limen_add_library(limen_mpi src/domain/mpi/mpi.cpp)
add_library(limen::mpi ALIAS limen_mpi)
target_link_libraries(limen_mpi PUBLIC limen::limen MPI::MPI_CXX)
