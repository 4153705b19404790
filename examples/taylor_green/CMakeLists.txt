limen_add_kernels(taylor_green_kernels SPEC spec.py)
limen_add_example(taylor_green SOURCES taylor_green.cpp energy.cu LIBRARIES taylor_green_kernels)
