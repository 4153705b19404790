# The same loop tests run twice: with the library's threads, and with those built without OpenMP.
add_library(device_loop_tests OBJECT)
limen_target_sources(device_loop_tests loops_test.cu)
target_link_libraries(device_loop_tests PUBLIC limen_test_support)
target_compile_options(device_loop_tests PRIVATE $<$<AND:$<CONFIG:Release>,$<COMPILE_LANGUAGE:CXX,HIP>>:-O1>)

limen_add_test(test_device SOURCES numbers_test.cpp runtime_test.cpp LIBRARIES device_loop_tests)
# These tests also call the vendor directly.
target_include_directories(test_device PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_include_directories(test_device SYSTEM PRIVATE ${LIMEN_HIP_INCLUDE_DIR})
target_link_libraries(test_device PRIVATE $<TARGET_NAME_IF_EXISTS:OpenMP::OpenMP_CXX>
                                          $<TARGET_NAME_IF_EXISTS:CUDA::toolkit>)
set_target_properties(test_device PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)  # made without OpenMP
if(LIMEN_GPU_LANGUAGE)
  limen_target_sources(test_device launch_test.cu)
endif()

# This copy of threads.cpp gets no OpenMP flag, and the linker prefers it to the library's.
set_source_files_properties("${PROJECT_SOURCE_DIR}/src/device/threads.cpp"
                            TARGET_DIRECTORY limen_device PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
limen_add_program(test_device_serial SOURCES "${PROJECT_SOURCE_DIR}/src/device/threads.cpp"
                  LIBRARIES device_loop_tests)
add_test(NAME Loops.GiveTheSameResultsWithoutOpenMP
         COMMAND test_device_serial --gtest_filter=-*Gpu*)

if(TARGET limen::blas)
  limen_add_test(test_blas SOURCES blas_test.cpp LIBRARIES limen::blas)
endif()

# Passes if the snippet `name` of rejected.cpp fails to compile, with a message that matches.
function(limen_expect_rejection name message)
  add_test(NAME Rejects.${name}
           COMMAND "${CMAKE_CXX_COMPILER}" -std=c++23 -fsyntax-only -D${name}
                   "-I${PROJECT_SOURCE_DIR}/include" "${CMAKE_CURRENT_SOURCE_DIR}/rejected.cpp")
  set_tests_properties(Rejects.${name} PROPERTIES PASS_REGULAR_EXPRESSION "error.*${message}")
endfunction()

limen_expect_rejection(POINTER_TO_STRUCT "has no native GPU type")
limen_expect_rejection(COMPLEX_LONG_DOUBLE "has no native GPU type")
limen_expect_rejection(INTEGER_BLAS "has no BLAS data type")
limen_expect_rejection(ZERO_AS_STREAM "deleted")
