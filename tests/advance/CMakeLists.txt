limen_add_kernels(advance_test_kernels SPEC schemes.py)
add_library(test_worlds STATIC)
limen_target_sources(test_worlds world.cpp)
target_link_libraries(test_worlds PUBLIC limen::limen limen_test_support)

limen_add_test(test_advance SOURCES schedules_test.cpp stress_test.cpp tiles_test.cpp
               LIBRARIES advance_test_kernels test_worlds limen::CavityD3Q19 limen::HeatInBox)
# On one thread this long test takes seconds. AddressSanitizer hides the allocator that it asks.
if(NOT CMAKE_BUILD_TYPE STREQUAL "Sanitize")
  add_test(NAME Stress.AMillionStepsLeakNothingOnOneThread
           COMMAND test_advance --gtest_filter=LongStress/Cpu.AMillionSteps*)
  set_tests_properties(Stress.AMillionStepsLeakNothingOnOneThread PROPERTIES
                       ENVIRONMENT OMP_NUM_THREADS=1 FAIL_REGULAR_EXPRESSION " 0 tests")
endif()

# Slow to compile, so only the long tests build it.
limen_add_kernels(advance_wide_kernels SPEC wide_schemes.py)
limen_add_test_program(test_advance_wide SOURCES wide_test.cpp
                       LIBRARIES advance_wide_kernels test_worlds)
set_target_properties(advance_wide_kernels test_advance_wide PROPERTIES EXCLUDE_FROM_ALL ON)
add_test(NAME build_advance_wide
         COMMAND "${CMAKE_COMMAND}" --build "${CMAKE_BINARY_DIR}" --target test_advance_wide)
add_test(NAME advance_wide COMMAND test_advance_wide)
set_tests_properties(build_advance_wide PROPERTIES LABELS long FIXTURES_SETUP wide RUN_SERIAL ON)
set_tests_properties(advance_wide PROPERTIES LABELS long FIXTURES_REQUIRED wide)
