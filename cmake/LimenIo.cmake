# limen::io, which needs HDF5's C library and zlib. No public header includes either.

set(LIMEN_IO AUTO CACHE STRING "Build limen::io: AUTO, ON or OFF")
set_property(CACHE LIMEN_IO PROPERTY STRINGS AUTO ON OFF)
if(NOT LIMEN_IO)
  return()
endif()

enable_language(C)  # FindHDF5 compiles a C program
if(LIMEN_IO STREQUAL "AUTO")
  find_package(HDF5 1.10.2 QUIET COMPONENTS C)
  find_package(ZLIB QUIET)
  if(NOT HDF5_FOUND OR NOT ZLIB_FOUND)
    message(STATUS "limen: skipping output and restart: HDF5 or zlib not found")
    return()
  endif()
else()
  find_package(HDF5 1.10.2 REQUIRED COMPONENTS C)
  find_package(ZLIB REQUIRED)
endif()

limen_add_layers(io FOLDERS io)
target_link_libraries(limen_io PUBLIC limen::limen PRIVATE HDF5::HDF5 ZLIB::ZLIB)
if(HDF5_IS_PARALLEL)  # its header includes mpi.h, which FindHDF5 leaves to its caller
  find_package(MPI REQUIRED COMPONENTS C)
  target_link_libraries(limen_io PRIVATE MPI::MPI_C)
endif()
