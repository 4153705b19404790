// Includes the file CASES twice: as the manual has it, and with each `Gpu` read as `Cpu`.
//
// A template would not do, as the manual's text would then need `block.template add<float>`.
// Include every header that the blocks name before this one, which makes their own includes void.

#include "support/backends.hpp"

using ManualOnCpu = limen::test::BackendTest<limen::Cpu>;
using ManualOnGpu = limen::test::GpuTest;

#if LIMEN_HAS_GPU
namespace on_gpu {
using limen::Gpu;
#define MANUAL ManualOnGpu
#include CASES
#undef MANUAL
}  // namespace on_gpu
#endif

namespace on_cpu {
using limen::Cpu;
#define MANUAL ManualOnCpu
#define Gpu Cpu
#include CASES
#undef Gpu
}  // namespace on_cpu
