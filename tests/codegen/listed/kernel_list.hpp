// The kernels of compiled.py. The long tests build run_kernel.cpp with other lists.
#pragma once

#include <tuple>

#include "Coupling0.hpp"
#include "Coupling8.hpp"
#include "Integers.hpp"
#include "LongSum.hpp"
#include "Random0.hpp"
#include "Random1.hpp"
#include "Random2.hpp"
#include "Random22.hpp"
#include "Random23.hpp"
#include "Random3.hpp"
#include "Sweep.hpp"
#include "class_.hpp"

namespace compiled {

using Kernels = std::tuple<Random0Kernel, Random1Kernel, Random2Kernel, Random3Kernel,
                           Random22Kernel, Random23Kernel, Coupling0Kernel, Coupling8Kernel,
                           IntegersKernel, LongSumKernel, SweepKernel, class_Kernel>;

}  // namespace compiled
