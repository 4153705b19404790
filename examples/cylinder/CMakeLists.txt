limen_add_kernels(cylinder_kernels SPEC spec.py)
limen_add_example(cylinder SOURCES cylinder.cpp LIBRARIES cylinder_kernels)
