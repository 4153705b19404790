if(TARGET limen::io)
  limen_add_test(test_voxels SOURCES voxels_test.cpp LIBRARIES limen::io)
  target_compile_definitions(test_voxels PRIVATE VOXEL_FILE="${CMAKE_CURRENT_SOURCE_DIR}/version1.h5")
endif()
