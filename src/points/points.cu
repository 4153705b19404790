// Points on the GPU.
#include "points_impl.hpp"

LIMEN_INSTANTIATE_POINTS(limen::Gpu);
