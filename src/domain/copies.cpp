// Strided copies on the CPU.
#include "copies_impl.hpp"

template class limen::detail::Copies<limen::Cpu>;
