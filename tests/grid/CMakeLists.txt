limen_add_test(test_grid SOURCES geometry_test.cpp field_test.cpp list_test.cpp
               LIBRARIES limen::limen)
target_compile_definitions(test_grid PRIVATE REFERENCE_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
