// Strided copies on the GPU.
#include "copies_impl.hpp"

template class limen::detail::Copies<limen::Gpu>;
