#include "peer_kernel.hpp"

namespace limen::benchmark {

template <class Backend>
std::vector<PeerKernel<Backend>>& peer_kernels() {
  static std::vector<PeerKernel<Backend>> kernels;
  return kernels;
}

template std::vector<PeerKernel<Cpu>>& peer_kernels();
template std::vector<PeerKernel<Gpu>>& peer_kernels();

}  // namespace limen::benchmark
