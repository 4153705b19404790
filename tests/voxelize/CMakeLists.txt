if(TARGET limen::io)
  limen_add_test(test_voxels SOURCES voxels_test.cpp LIBRARIES limen::io limen::CurvedWallD3Q19)
  target_compile_definitions(test_voxels PRIVATE VOXEL_FILE="${CMAKE_CURRENT_SOURCE_DIR}/version1.h5")
endif()
