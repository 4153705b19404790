// Counting, choosing and describing GPUs.
#pragma once

#include <cstddef>
#include <limen/device/backend.hpp>
#include <string>

namespace limen {

/// 0 if there is no card, no driver or no GPU back end in this build.
int gpu_count() noexcept;

/// Chooses the GPU for this thread's later calls.
void select_gpu(int index);

int current_gpu();

struct GpuProperties {
  std::string name;
  std::size_t memory_bytes = 0;
  std::size_t l2_bytes = 0;
  std::size_t shared_bytes_per_block = 0;       ///< What any launch may ask for.
  std::size_t most_shared_bytes_per_block = 0;  ///< The limit of allow_shared_bytes().
  int multiprocessors = 0;
  int lanes = 0;  ///< Threads in a warp or wavefront.
  int threads_per_block = 0;
};

GpuProperties gpu_properties(int index = current_gpu());

/// Bytes not yet allocated on the current GPU.
std::size_t gpu_free_bytes();

/// Waits for the work in every stream of the back end.
template <class Backend>
void synchronize() {}
template <>
void synchronize<Gpu>();

}  // namespace limen
