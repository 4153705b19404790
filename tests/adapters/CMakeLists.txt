limen_add_test(test_adapters SOURCES adapters_test.cpp
               LIBRARIES limen::Dirichlet limen::DirichletWall2D limen::Heat limen::NoSlipD3Q19)
target_compile_definitions(test_adapters PRIVATE REFERENCE_FOLDER="${PROJECT_SOURCE_DIR}/tests/grid")
