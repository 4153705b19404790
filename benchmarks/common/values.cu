#include <cmath>
#include <cstring>
#include <limen/device/device.hpp>
#include <limen/device/error.hpp>
#include <sstream>

#include "indices.hpp"
#include "timing.hpp"
#include "values.hpp"

namespace limen::benchmark {
namespace {

using std::int64_t;

/// Just below the least weight of D3Q27, so that populations stay positive.
constexpr double amplitude = 0.004;

/// By the bytes of a number. A peer that adds the weights back in rounds to 3e-7 in f32.
double tolerance(int bytes) { return bytes == 2 ? 1e-4 : bytes == 4 ? 2e-6 : 1e-14; }

LIMEN_INLINE double load(const Values& values, Cell cell, int component) {
  const auto k = static_cast<std::size_t>(component);
  const int64_t at = values.stride.to(cell) + values.place[k];
  if (values.bytes == 8) return static_cast<double*>(values.origin)[at] - values.bias[k];
  const float stored = values.bytes == 4
                           ? static_cast<float*>(values.origin)[at]
                           : static_cast<float>(static_cast<Half*>(values.origin)[at]);
  return stored - values.bias[k];
}

LIMEN_INLINE void store(const Values& values, Cell cell, int component, double value) {
  const auto k = static_cast<std::size_t>(component);
  const int64_t at = values.stride.to(cell) + values.place[k];
  value += values.bias[k];
  if (values.bytes == 8) static_cast<double*>(values.origin)[at] = value;
  if (values.bytes == 4) static_cast<float*>(values.origin)[at] = static_cast<float>(value);
  if (values.bytes == 2) static_cast<Half*>(values.origin)[at] = Half(static_cast<float>(value));
}

LIMEN_INLINE double noise(int64_t index) {
  auto bits = static_cast<std::uint32_t>(index) * 2654435761U;
  bits = (bits ^ bits >> 15U) * 2246822519U;
  return amplitude * (bits * 0x1p-31 - 1);
}

}  // namespace

template <class Backend>
void ValueLoops<Backend>::fill_noise(const Values& values) {
  const Box box = values.geometry.interior();
  parallel_for(StreamView<Backend>{}, indices_of(box),
               [=] LIMEN_HOST_DEVICE(int64_t x, int64_t y, int64_t z) {
                 const Cell cell = cell_of(x, y, z);
                 for (int k = 0; k < values.components; ++k) {
                   store(values, cell, k, noise(box.index_of(cell) * values.components + k));
                 }
               });
}

template <class Backend>
void ValueLoops<Backend>::fill_ghosts(const Values& values, double value) {
  for (const Box& slab : shell(values.geometry.with_ghosts(1), values.geometry.interior())) {
    parallel_for(StreamView<Backend>{}, indices_of(slab),
                 [=] LIMEN_HOST_DEVICE(int64_t x, int64_t y, int64_t z) {
                   for (int k = 0; k < values.components; ++k) {
                     store(values, cell_of(x, y, z), k, value);
                   }
                 });
  }
}

template <class Backend>
void ValueLoops<Backend>::require_equal(const Values& ours, const Values& peer, Box box,
                                        const detail::CellSet& domain) {
  const auto difference = [=] LIMEN_HOST_DEVICE(int64_t x, int64_t y, int64_t z) {
    const Cell cell = cell_of(x, y, z);
    double most = 0;
    if (!domain.contains(cell)) return most;
    for (int k = 0; k < ours.components; ++k) {
      const double gap = fabs(load(ours, cell, k) - load(peer, cell, k));
      most = gap >= 0 ? fmax(most, gap) : HUGE_VAL;  // NaN counts as infinite
    }
    return most;
  };
  const double most =
      parallel_reduce(StreamView<Backend>{}, indices_of(box), 0.0, difference, Maximum{});
  if (most > tolerance(ours.bytes)) {
    std::ostringstream message;
    message << "ours and the peer differ by " << most << ", in values of about " << amplitude;
    throw Error(message.str());
  }
}

template <class Backend>
double ValueLoops<Backend>::sum_of_squares(const Values& values) {
  const auto squares = [=] LIMEN_HOST_DEVICE(int64_t x, int64_t y, int64_t z) {
    double sum = 0;
    for (int k = 0; k < values.components; ++k) {
      const double value = load(values, cell_of(x, y, z), k);
      sum += value * value;
    }
    return sum;
  };
  return parallel_reduce(StreamView<Backend>{}, indices_of(values.geometry.interior()), 0.0,
                         squares);
}

template <class Backend>
double ValueLoops<Backend>::copy_bandwidth() {
  static const double bandwidth = [] {
    constexpr std::size_t bytes = std::size_t{1} << 30U;  // far more than any cache
    Buffer<char, Backend> from(bytes);
    Buffer<char, Backend> to(bytes);
    const auto work = [&] {
      if constexpr (std::is_same_v<Backend, Cpu>) {
        parallel_region([&](Team /*team*/) {
          const std::size_t part = bytes / static_cast<std::size_t>(thread_count());
          const std::size_t first = part * static_cast<std::size_t>(thread_index());
          std::memcpy(to.data() + first, from.data() + first, part);
        });
      } else {
        limen::copy(to.data(), from.data(), bytes, StreamView<Backend>{});
      }
    };
    return 2.0 * bytes / median_seconds({work}, synchronize<Backend>)[0];
  }();
  return bandwidth;
}

template struct ValueLoops<Cpu>;
#if LIMEN_HAS_GPU
template struct ValueLoops<Gpu>;
#endif

}  // namespace limen::benchmark
