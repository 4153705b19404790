// Points on the CPU.
#include "points_impl.hpp"

LIMEN_INSTANTIATE_POINTS(limen::Cpu);
