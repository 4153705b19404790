# The wheel puts this into share/limen/cmake/, where CMake looks if the environment is on PATH.

execute_process(COMMAND "${CMAKE_CURRENT_LIST_DIR}/../../../bin/limen" cmake-dir
                OUTPUT_VARIABLE limen_cmake_dir OUTPUT_STRIP_TRAILING_WHITESPACE
                COMMAND_ERROR_IS_FATAL ANY)
include("${limen_cmake_dir}/limenConfig.cmake")
