find_package(CLI11 CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_path(LIMEN_STB_INCLUDE_DIR stb_image_write.h PATH_SUFFIXES stb REQUIRED)

add_library(limen_example STATIC)
limen_target_sources(limen_example example.cpp picture.cpp progress.cpp simulation.cpp time_loop.cpp)
target_include_directories(limen_example PUBLIC ..)
target_include_directories(limen_example SYSTEM PRIVATE "${LIMEN_STB_INCLUDE_DIR}")
target_link_libraries(limen_example PUBLIC limen::limen nlohmann_json::nlohmann_json
                                           $<TARGET_NAME_IF_EXISTS:limen::io>
                                    PRIVATE CLI11::CLI11 $<TARGET_NAME_IF_EXISTS:limen::mpi>)
target_compile_definitions(limen_example PUBLIC LIMEN_EXAMPLE_IO=$<TARGET_EXISTS:limen::io>
                                         PRIVATE LIMEN_EXAMPLE_MPI=$<TARGET_EXISTS:limen::mpi>)
# Only pictures take time here, and CLI11 and std::format compile several times as slowly when
# optimised.
target_compile_options(limen_example PRIVATE -O0)
set_source_files_properties(picture.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>)
