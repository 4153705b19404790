limen_add_kernels(heat_kernels SPEC spec.py)
limen_add_example(heat SOURCES heat.cpp LIBRARIES heat_kernels)
