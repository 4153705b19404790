limen_add_kernels(convection_kernels SPEC spec.py)
limen_add_example(convection SOURCES convection.cpp LIBRARIES convection_kernels)
