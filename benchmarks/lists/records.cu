// The peer of the Dirichlet lists: the usual generated kernel, with one record per entry.
#include <cstdint>
#include <limen/device/loops.hpp>

#include "peer_kernel.hpp"

namespace limen::benchmark {
namespace {

using std::int64_t;

struct Entry {
  std::int32_t x, y, z, dir;
  float value;
};

LIMEN_INLINE void apply(const Entry& entry, float* u, int64_t sx, int64_t sy, int64_t sz) {
  u[entry.x * sx + entry.y * sy + entry.z * sz] = entry.value;
}

#if LIMEN_DEVICE_COMPILER
__global__ void dirichlet(const Entry* __restrict__ entries, int64_t count, float* __restrict__ u,
                          int64_t sx, int64_t sy, int64_t sz) {
  const int64_t i = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) apply(entries[i], u, sx, sy, sz);
}

void run_on_gpu(const PeerCall<Gpu>& call) {
  launch(dirichlet, call.shape, call.stream, static_cast<const Entry*>(call.links), call.count,
         static_cast<float*>(call.now), call.stride[0], call.stride[1], call.stride[2]);
}

const bool added_for_gpu = add_peer_kernel("Dirichlet", run_on_gpu, {{.x = 256}});
#endif

void run(const PeerCall<Cpu>& call) {
  parallel_for(call.stream, call.count, [&](int64_t i) {
    apply(static_cast<const Entry*>(call.links)[i], static_cast<float*>(call.now), call.stride[0],
          call.stride[1], call.stride[2]);
  });
}

const bool added = add_peer_kernel("Dirichlet", run, {{.x = 256}});

}  // namespace
}  // namespace limen::benchmark
