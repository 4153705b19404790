// A sweep's sums, minima and maxima on the GPU: by thread, then by warp, then in memory.
#pragma once

#include <algorithm>
#include <cstdint>

#include <limen/device/launch.hpp>
#include <limen/execute/measuring_site.hpp>

namespace limen::detail {

/// Whole warps on every GPU, as shuffles need.
inline constexpr std::uint32_t measuring_threads = 256;

/// The rows of which a thread loads a cell each before it adds any, so that memory stays busy.
template <class Kernel>
inline constexpr int measured_rows = Kernel::reads.size() <= 4    ? 8
                                     : Kernel::reads.size() <= 16 ? 2
                                                                  : 1;

/// Adds a cell of each of some rows, from `first` on.
template <class Kernel, class Number, int Count, class Subtotals>
LIMEN_INLINE void add_rows(const Job<Kernel>& job, Cell first, Subtotals& subtotals, Total* totals,
                           const ConstantsOf<Kernel, Number>& k) {
  Array<Array<Real<Number>, Count>, traits_of<Kernel>.sums> terms{};
  unrolled<Count>([&](auto j) LIMEN_INLINED {
    const auto own = terms_of_cell<Kernel, Number, false, decltype(j)::value>(job, first, k);
    for_each_reduction<Kernel>([&](int i, Reduce /*how*/)
                                   LIMEN_INLINED { terms[i][j.value] = own[i]; });
  });
  for_each_reduction<Kernel>([&](int i, Reduce how)
                                 LIMEN_INLINED { subtotals[i].add(how, terms[i], totals[i]); });
}

template <class Kernel, class Number>
__global__ __launch_bounds__(measuring_threads) void measure_slab_kernel(
    const LIMEN_GRID_CONSTANT Job<Kernel> job, const Slab slab, const Tally tally,
    const ConstantsOf<Kernel, Number> k) {
  constexpr int count = traits_of<Kernel>.sums;
  constexpr int rows = measured_rows<Kernel>;
  Total* const totals = tally.totals + std::size_t{blockIdx.x % tally.copies} * count;
  Array<Subtotal, count> subtotals{};
  for (std::uint32_t unit = blockIdx.x; unit < slab.units; unit += gridDim.x) {
    const Cell corner = slab.corner(unit * measuring_threads + threadIdx.x);
    if (!slab.box.contains(corner)) continue;
    if (corner.y + rows <= slab.box.end.y) {
      add_rows<Kernel, Number, rows>(job, corner, subtotals, totals, k);
    } else if constexpr (rows > 1) {
#pragma unroll 1
      for (Cell cell = corner; cell.y < slab.box.end.y; ++cell.y)
        add_rows<Kernel, Number, 1>(job, cell, subtotals, totals, k);
    }
  }
  for (int half = lane_count() / 2; half > 0; half /= 2) {
    const Array<Subtotal, count> others = shuffle_xor(subtotals, half);
    if (lane_index() >= half) continue;
    for_each_reduction<Kernel>([&](int i, Reduce how)
                                   LIMEN_INLINED { subtotals[i].add(how, others[i], totals[i]); });
  }
  if (lane_index() != 0) return;
  for_each_reduction<Kernel>([&](int i, Reduce how)
                                 LIMEN_INLINED { subtotals[i].hand_over(how, totals[i]); });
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

}  // namespace limen::detail
