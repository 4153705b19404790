// A sweep's sums, minima and maxima on the CPU, in vectors.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <limen/execute/measuring_site.hpp>

namespace limen::detail {

/// Takes runs of terms into a Total. Its sums are as exact as one term at a time would be.
class VectorSubtotal {
 public:
  static constexpr std::size_t lanes = 16;

  VectorSubtotal(Reduce how, Total& total) : how_(how), total_(&total) {}

  /// `terms` is a whole number of vectors.
  void add(std::span<const double> terms);
  void hand_over() const;

 private:
  Reduce how_;
  Total* total_;
  std::array<double, lanes> high_{};
  std::array<double, lanes> low_{};
};

/// Adds the cells of a block, from row `first` up to row `end`, to `totals`.
template <class Kernel, class Number, bool UnitStride>
void measure_rows(const Job<Kernel> job, std::int64_t first, std::int64_t end, Total* totals,
                  const ConstantsOf<Kernel, Number> k) {
  constexpr int count = traits_of<Kernel>.sums;
  constexpr int run = 256;
  const Box box{{}, job.size};
  std::vector<VectorSubtotal> subtotals;
  for_each_reduction<Kernel>([&](int i, Reduce how) { subtotals.emplace_back(how, totals[i]); });
  std::vector<double> terms(std::size_t{count} * run);
  double* const to = terms.data();
  for (std::int64_t row = first; row < end; ++row) {
    for (Cell cell = box.cell_at(row * box.size().x); cell.x < box.end.x; cell.x += run) {
      const int cells = std::min(box.end.x - cell.x, run);
      const auto take = [&](int x) LIMEN_INLINED {
        const auto own = terms_of_cell<Kernel, Number, UnitStride>(job, cell + Cell{x, 0, 0}, k);
        unrolled<count>([&](auto i) LIMEN_INLINED { to[i.value * run + x] = own[i.value]; });
      };
      if constexpr (UnitStride) {
        LIMEN_SIMD
        for (int x = 0; x < cells; ++x) take(x);
      } else {
        for (int x = 0; x < cells; ++x) take(x);
      }
      const int padded = pieces(cells, VectorSubtotal::lanes) * int{VectorSubtotal::lanes};
      for_each_reduction<Kernel>([&](int i, Reduce how) {
        double* const own = to + std::ptrdiff_t{i} * run;
        std::fill(own + cells, own + padded, neutral<double>(how));
        subtotals[static_cast<std::size_t>(i)].add({own, own + padded});
      });
    }
  }
  for (const VectorSubtotal& subtotal : subtotals) subtotal.hand_over();
}

}  // namespace limen::detail
