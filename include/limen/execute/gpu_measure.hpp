// A kernel's sums, minima and maxima on the GPU: by thread, then by warp, then in memory.
#pragma once

#include <algorithm>
#include <cstdint>

#include <limen/device/launch.hpp>
#include <limen/execute/measuring_site.hpp>
#include <limen/execute/source.hpp>

namespace limen::detail {

/// Whole warps on every GPU, as shuffles need.
inline constexpr std::uint32_t measuring_threads = 256;

/// The rows of which a thread loads a cell each before it adds any, so that memory stays busy.
template <class Kernel>
inline constexpr int measured_rows = Kernel::reads.size() <= 4    ? 8
                                     : Kernel::reads.size() <= 16 ? 2
                                                                  : 1;

/// For a whole warp. Its lanes fold into the first, and those with other totals drop out on the
/// way.
template <class Kernel>
__device__ __forceinline__ void hand_over_together(Subtotals<Kernel>& own) {
  bool keeps = true;
  for (int half = lane_count() / 2; half > 0; half /= 2) {
    const Subtotals<Kernel> other = shuffle_xor(own, half);
    if (lane_index() >= 2 * half || other.totals != own.totals) continue;
    keeps = lane_index() < half;
    if (!keeps) continue;
    for_each_reduction<Kernel>([&](int i, Reduce how) LIMEN_INLINED {
      own.each[i].add(how, other.each[i], own.totals[i]);
    });
  }
  if (keeps) own.hand_over();
}

/// Adds a cell of each of some rows, from `first` on.
template <class Kernel, class Number, int Count>
LIMEN_INLINE void add_rows(const Job<Kernel>& job, Cell first, Subtotals<Kernel>& own,
                           const ConstantsOf<Kernel, Number>& k) {
  Array<Array<Real<Number>, Count>, traits_of<Kernel>.sums> terms{};
  unrolled<Count>([&](auto j) LIMEN_INLINED {
    const auto found = terms_of_cell<Kernel, Number, false, decltype(j)::value>(job, first, k);
    for_each_reduction<Kernel>([&](int i, Reduce /*how*/)
                                   LIMEN_INLINED { terms[i][j.value] = found[i]; });
  });
  for_each_reduction<Kernel>([&](int i, Reduce how)
                                 LIMEN_INLINED { own.each[i].add(how, terms[i], own.totals[i]); });
}

template <class Kernel, class Number>
__global__ __launch_bounds__(measuring_threads) void measure_slab_kernel(
    const LIMEN_GRID_CONSTANT Job<Kernel> job, const Slab slab, const Tally tally,
    const ConstantsOf<Kernel, Number> k) {
  constexpr int rows = measured_rows<Kernel>;
  auto own = Subtotals<Kernel>::of(tally, blockIdx.x % tally.copies);
  for (std::uint32_t unit = blockIdx.x; unit < slab.units; unit += gridDim.x) {
    const Cell corner = slab.corner(unit * measuring_threads + threadIdx.x);
    if (!slab.box.contains(corner)) continue;
    if (corner.y + rows <= slab.box.end.y) {
      add_rows<Kernel, Number, rows>(job, corner, own, k);
    } else if constexpr (rows > 1) {
#pragma unroll 1
      for (Cell cell = corner; cell.y < slab.box.end.y; ++cell.y)
        add_rows<Kernel, Number, 1>(job, cell, own, k);
    }
  }
  hand_over_together(own);
}

template <class Kernel, class Number>
void measure_block(const Job<Kernel>& job, const Tally& tally, const ConstantsOf<Kernel, Number>& k,
                   StreamView<Gpu> stream) {
  const auto measure = [&](const Slab& slab) {
    // Enough thread blocks to fill the device, each with enough units to outweigh its shuffles.
    const std::uint32_t blocks = std::max(std::min(slab.units, 2048U), slab.units / 16);
    launch(measure_slab_kernel<Kernel, Number>,
           {.blocks = {blocks}, .threads = {measuring_threads}}, stream, job, slab, tally, k);
  };
  cut_into_slabs({{}, job.size}, {{1, measured_rows<Kernel>, 1}, measuring_threads},
                 Callback<const Slab&>(measure));
}

template <class Kernel, class Number>
__global__ __launch_bounds__(measuring_threads) void measure_list_kernel(
    const LIMEN_GRID_CONSTANT OneBlock<Kernel> source, const Tally tally, std::uint32_t per_thread,
    const ConstantsOf<Kernel, Number> k) {
  const ListRange& list = source.units.works[0];
  // Places in a row are mostly of one body. Without bodies, a warp reads such a row at once.
  const bool by_body = tally.bodies != nullptr;
  const std::uint32_t thread = blockIdx.x * measuring_threads + threadIdx.x;
  const std::uint32_t copy = blockIdx.x % tally.copies;
  auto own = Subtotals<Kernel>::of(tally, copy);
  std::uint32_t entry = thread * per_thread - (by_body ? 0 : threadIdx.x * (per_thread - 1));
#pragma unroll 1
  for (std::uint32_t n = 0; n < per_thread && entry < list.end; ++n) {
    measure_entry<Kernel, Number>(source.only_job, list, entry, tally, copy, own, k);
    entry += by_body ? 1 : measuring_threads;
  }
  hand_over_together(own);
}

template <class Kernel, class Number>
void measure_list(const OneBlock<Kernel>& source, const Tally& tally,
                  const ConstantsOf<Kernel, Number>& k, StreamView<Gpu> stream) {
  const std::uint32_t entries = source.units.works[0].end;
  const std::uint32_t per_thread = std::clamp(entries / (512 * measuring_threads), 1U, 32U);
  launch(measure_list_kernel<Kernel, Number>,
         {.blocks = {(entries - 1) / (per_thread * measuring_threads) + 1},
          .threads = {measuring_threads}},
         stream, source, tally, per_thread, k);
}

}  // namespace limen::detail
