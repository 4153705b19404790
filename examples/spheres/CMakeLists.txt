limen_add_kernels(spheres_kernels SPEC spec.py)
limen_add_example(spheres SOURCES spheres.cpp LIBRARIES spheres_kernels)
