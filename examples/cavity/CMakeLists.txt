limen_add_kernels(cavity_kernels SPEC spec.py)
limen_add_example(cavity SOURCES cavity.cpp
                  LIBRARIES cavity_kernels limen::CavityD3Q19 limen::ReadOutD3Q19)
