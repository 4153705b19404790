#include "ramp.hpp"

#include <limen/device/loops.hpp>

namespace limen::test {

template <class Backend>
void ramp(Payloads<float> payloads, int numbers, StreamView<Backend> stream) {
  parallel_for(stream, payloads.size(), [=] LIMEN_HOST_DEVICE(std::int64_t entry) {
    const Cell cell = payloads.link(entry).cell;
    for (int k = 0; k < numbers; ++k) {
      payloads(entry, k) = static_cast<float>(100 * k + cell.x + 10 * cell.z);
    }
  });
}

template void ramp(Payloads<float>, int, StreamView<Cpu>);
#if LIMEN_HAS_GPU
template void ramp(Payloads<float>, int, StreamView<Gpu>);
#endif

}  // namespace limen::test
