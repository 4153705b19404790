// The maps of a scheme on the GPU.
#include "maps_impl.hpp"

LIMEN_INSTANTIATE_MAPS(limen::Gpu);
