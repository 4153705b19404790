// The grid layer's loops on the CPU.
#include "loops_impl.hpp"

LIMEN_INSTANTIATE_GRID(limen::Cpu);
