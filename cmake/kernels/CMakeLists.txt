# Added once for each call of _limen_in_gpu_directory, which says why.
cmake_minimum_required(VERSION 4.4)
include(../LimenGpuLanguage.cmake)
cmake_language(CALL ${limen_function} ${limen_arguments})
