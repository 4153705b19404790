if(NOT TARGET limen::blas)
  return()  # LimenBlas.cmake has said why
endif()

find_path(LIMEN_LAPACK_INCLUDE_DIR lapack.h PATH_SUFFIXES openblas DOC "The folder of lapack.h")
find_library(LIMEN_LAPACK_LIBRARY NAMES openblas lapack DOC "A library with the LAPACK routines")
if(NOT LIMEN_LAPACK_INCLUDE_DIR OR NOT LIMEN_LAPACK_LIBRARY)
  message(STATUS "limen: skipping the example eigenmodes: LAPACK not found")
  return()
endif()

limen_add_kernels(eigenmodes_kernels SPEC spec.py)
limen_add_example(eigenmodes SOURCES main.cpp dense.cpp hamiltonian.cu
                  LIBRARIES eigenmodes_kernels limen::blas "${LIMEN_LAPACK_LIBRARY}")
target_include_directories(eigenmodes SYSTEM PRIVATE "${LIMEN_LAPACK_INCLUDE_DIR}")
