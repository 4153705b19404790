// The maps of a scheme on the CPU.
#include "maps_impl.hpp"

LIMEN_INSTANTIATE_MAPS(limen::Cpu);
