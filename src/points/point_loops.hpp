// What one thread does for one point.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

#include <limen/device/atomic.hpp>

#include "footprint.hpp"
#include "pieces.hpp"

namespace limen::detail {

/// A point's index if the grid does not hold it.
struct IndexIfAstray {
  PointGrid grid;
  const Position* positions;

  LIMEN_INLINE std::int64_t operator()(std::int64_t point) const {
    return grid.holds(positions[point]) ? INT64_MAX : point;
  }
};

/// Sorts points into bins of cells that lie together in memory, so that their work finds the
/// cells in cache. No result depends on the order within a bin.
struct Binning {
  static constexpr std::int64_t most_bins = 16384;

  PointGrid grid;
  const Position* given;
  std::uint32_t bins;
  std::uint32_t* starts;       ///< Counts in the first pass, and their running sum in the second.
  std::uint32_t* ranks;        ///< Of each point within its bin.
  Position* sorted = nullptr;  ///< Set for the second pass.
  std::uint32_t* order = nullptr;

  LIMEN_INLINE void operator()(std::int64_t point) const {
    const Position at = given[point];
    Cell cell;
    for (int axis = 0; axis < grid.dimensions; ++axis)
      cell[axis] = static_cast<int>(::floor(at[axis]));
    cell = wrapped(grid.clamped(cell), grid.period);
    const double share =
        (cell.z + (cell.y + 1.0 * cell.x / grid.size.x) / grid.size.y) / grid.size.z;
    const auto bin = static_cast<std::uint32_t>(share * (bins - 1));
    if (sorted == nullptr) {
      ranks[point] = atomic_add(starts + bin, 1);
    } else {
      sorted[starts[bin] + ranks[point]] = at;
      order[starts[bin] + ranks[point]] = static_cast<std::uint32_t>(point);
    }
  }
};

struct Coupling {
  PointGrid grid;
  const Position* positions;
  const std::uint32_t* order;  ///< The caller's index of each position; none if they are unsorted.
  Pieces pieces;
  int components;

  [[nodiscard]] LIMEN_INLINE std::int64_t first_number(std::int64_t point) const {
    return (order == nullptr ? point : order[point]) * components;
  }
};

/// For a group of components, which share the work of finding cells and weights.
template <class T>
struct Interpolate : Coupling {
  static constexpr int group = 3;

  T* values;

  LIMEN_INLINE void operator()(std::int64_t point, std::int64_t which) const {
    const Touched touched(grid, positions[point]);
    const Cell nearest = touched.nearest();
    const Cell folded = wrapped(nearest, grid.period);
    const Piece* home = pieces.find(folded);
    const int first = static_cast<int>(which) * group;
    Array<double, group> sums{};
    if (home != nullptr) {
      touched.for_each([&](Cell cell, double weight) {
        const Cell image = wrapped(cell, grid.period);
        const Piece* piece = pieces.find(image, home);
        // A cell that no block here holds is a ghost cell of the nearest cell's block.
        const Piece& owner = piece != nullptr ? *piece : *home;
        const T* at = &owner.at<T>(piece != nullptr ? image : folded + (cell - nearest), first);
        for (int k = 0; k < group; ++k) {
          if (first + k < components) sums[k] += weight * at[k * owner.stride.component];
        }
      });
    }
    for (int k = 0; k < group; ++k) {
      if (first + k < components) values[first_number(point) + first + k] = static_cast<T>(sums[k]);
    }
  }
};

/// As ldexp, where the first half of the power is exact or the result far below 1.
LIMEN_INLINE double scaled(double value, int power) {
  const auto two_to = [](int n) {
    return __builtin_bit_cast(double, static_cast<std::uint64_t>(n + 1023) << 52U);
  };
  return value * two_to(power / 2) * two_to(power - power / 2);
}

/// What a cell knows of the terms that it gets. They are added as integers, so in any order, in a
/// unit that follows from these two numbers alone. The sums lie behind it, one word a component.
struct alignas(std::uint64_t) CellTally {
  static constexpr std::uint32_t not_finite = 0x7ffU;

  std::uint32_t count;
  std::uint32_t exponent;  ///< The highest, as a double stores it.

  LIMEN_INLINE static std::uint32_t exponent_of(double term) {
    return static_cast<std::uint32_t>(__builtin_bit_cast(std::uint64_t, term) >> 52U) & not_finite;
  }

  /// The power of two that scales `terms` terms to a sum below 2^62.
  [[nodiscard]] LIMEN_INLINE int scale(std::uint32_t terms) const {
    const std::uint32_t most = exponent + exponent_of(terms);
    return 62 + 2 * 1022 - static_cast<int>(most);
  }

  LIMEN_INLINE std::uint64_t* sums() { return reinterpret_cast<std::uint64_t*>(this + 1); }
};

/// Spreading takes three passes, each of which ends before the next starts. They go over the
/// points, but where those touch many of the cells, `sweep` goes over all cells to deliver.
enum class SpreadPass : std::uint8_t { measure, add, deliver, sweep };

template <class T>
struct Spread : Coupling {
  const T* amounts;
  std::int64_t points;
  std::byte* tallies;  ///< All zero before the first pass and after the last.
  SpreadPass pass;

  LIMEN_INLINE void operator()(std::int64_t item) const {
    if (pass == SpreadPass::sweep) return sweep(item);
#if !LIMEN_DEVICE_PASS
    // A CPU waits for each atomic update before it looks at the next cell.
    constexpr int ahead = 4;
    if (item + ahead < points) {
      __builtin_prefetch(amounts + first_number(item + ahead));
      for_tallies(item + ahead, [](CellTally& tally, auto...) { __builtin_prefetch(&tally, 1); });
    }
#endif
    const T* own = amounts + first_number(item);
    for_tallies(item, [&](CellTally& tally, const Piece* piece, Cell cell, double weight) {
      if (pass == SpreadPass::measure) measure(tally, own, weight);
      if (pass == SpreadPass::add) add(tally, own, weight);
      // The first of a cell's points to take its count does the work.
      if (pass == SpreadPass::deliver) deliver(tally, atomic_min(&tally.count, 0), *piece, cell);
    });
  }

  [[nodiscard]] LIMEN_INLINE CellTally& tally_of(std::int64_t index) const {
    return reinterpret_cast<CellTally*>(tallies)[index * (components + 1)];
  }

  template <class Visit>
  LIMEN_INLINE void for_tallies(std::int64_t point, const Visit& visit) const {
    const Piece* piece = nullptr;
    Touched(grid, positions[point]).for_each([&](Cell unfolded, double weight) {
      const Cell cell = wrapped(unfolded, grid.period);
      piece = pieces.find(cell, piece);
      if (piece == nullptr) return;
      visit(tally_of(piece->cells_before + piece->cells.index_of(cell)), piece, cell, weight);
    });
  }

  LIMEN_INLINE void sweep(std::int64_t index) const {
    CellTally& tally = tally_of(index);
    const std::uint32_t count = tally.count;
    if (count == 0) return;
    tally.count = 0;
    const Piece& piece = pieces.holding(index);
    deliver(tally, count, piece, piece.cells.cell_at(index - piece.cells_before));
  }

  LIMEN_INLINE void measure(CellTally& tally, const T* own, double weight) const {
    std::uint32_t highest = 0;
    for (int k = 0; k < components; ++k) {
      const std::uint32_t exponent = CellTally::exponent_of(weight * own[k]);
      highest = exponent > highest ? exponent : highest;
    }
    atomic_add(&tally.count, 1);
    atomic_max(&tally.exponent, highest);
  }

  LIMEN_INLINE void add(CellTally& tally, const T* own, double weight) const {
    if (tally.exponent == CellTally::not_finite) return;
    const int scale = tally.scale(tally.count);
    for (int k = 0; k < components; ++k) {
      const auto units = static_cast<std::int64_t>(::rint(scaled(weight * own[k], scale)));
      atomic_add(tally.sums() + k, static_cast<std::uint64_t>(units));
    }
  }

  LIMEN_INLINE void deliver(CellTally& tally, std::uint32_t count, const Piece& piece,
                            Cell cell) const {
    if (count == 0) return;
    for (int k = 0; k < components; ++k) {
      const auto units = static_cast<double>(static_cast<std::int64_t>(tally.sums()[k]));
      T& value = piece.at<T>(cell, k);
      value = tally.exponent == CellTally::not_finite
                  ? static_cast<T>(NAN)
                  : static_cast<T>(value + scaled(units, -tally.scale(count)));
      tally.sums()[k] = 0;
    }
    tally.exponent = 0;
  }
};

}  // namespace limen::detail
