// The grid layer's loops on the GPU.
#include "loops_impl.hpp"

LIMEN_INSTANTIATE_GRID(limen::Gpu);
