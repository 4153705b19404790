limen_add_kernels(codegen_test_kernels SPEC compiled.py)

# test_compiled.py runs it.
limen_add_test_program(run_kernel SOURCES open_namespace.cu run_kernel.cpp LIBRARIES codegen_test_kernels)
target_include_directories(run_kernel PRIVATE listed)
if(CMAKE_BUILD_TYPE STREQUAL "Sanitize")  # slow to instrument, so only when asked for
  set_target_properties(codegen_test_kernels run_kernel PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
