# test_manual runs the manual's C++ blocks, on kernels that the build has anyway.

foreach(needed limen::blas limen::io limen::mpi cavity_kernels)
  if(NOT TARGET ${needed})
    message(STATUS "limen: skipping test_manual, which needs ${needed}")
    return()
  endif()
endforeach()

file(GLOB pages CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/docs/*.md")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
             manual.py "${PROJECT_SOURCE_DIR}/README.md" ${pages})
execute_process(COMMAND "${LIMEN_PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/manual.py" manual
                WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" COMMAND_ERROR_IS_FATAL ANY)

set(shipped CavityD3Q19 Continuity CurvedWallD3Q19 DiffusiveFlux Dirichlet DirichletWall FixedFlux
            Heat ReadOutD3Q19)
list(TRANSFORM shipped PREPEND limen::)
limen_add_test(test_manual SOURCES host_test.cpp loops_test.cu
               LIBRARIES ${shipped} cavity_kernels limen::blas limen::io limen::mpi)
target_include_directories(test_manual PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_compile_definitions(test_manual PRIVATE VOXEL_FILE="${PROJECT_SOURCE_DIR}/tests/voxelize/version1.h5")
