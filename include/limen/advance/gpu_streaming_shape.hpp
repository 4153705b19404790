// How a lattice Boltzmann tile lays out its planes in shared memory.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include <limen/advance/gpu_tiles.hpp>
#include <limen/device/box_copy.hpp>
#include <limen/device/shared_memory.hpp>

namespace limen::detail {

/// There is one stage for what each step pulls from. A stage has a slot for each population, and a
/// second for those that change plane, which alternate by the plane's parity. A tile has as many
/// rows as the device has room for. The first stage is stored by slot, and the others by row.
struct StreamingShape {
  static constexpr int steps = 3;  // two save too little, and the halo of four costs too much
  static constexpr int halo = steps - 1;

  static constexpr int line_bytes = 128;

  Stencil lattice;
  int value_bytes = 4;
  /// The first stage has the rows beyond the tile only for the populations that are read there.
  std::uint32_t in_row_before = 0;
  std::uint32_t in_row_after = 0;
  int width = 0;  ///< Threads in a row.
  int most_rows = 1;

  [[nodiscard]] LIMEN_INLINE constexpr int climb(int q) const {
    return lattice.offset(q)[lattice.dimensions - 1];
  }
  [[nodiscard]] LIMEN_INLINE constexpr std::uint32_t climbing(int by) const {
    std::uint32_t mask = 0;
    for (int q = 0; q < lattice.size; ++q) mask |= climb(q) == by ? 1U << q : 0;
    return mask;
  }
  [[nodiscard]] constexpr std::uint32_t alternating() const { return climbing(-1) | climbing(1); }
  [[nodiscard]] constexpr int slots() const { return lattice.size + std::popcount(alternating()); }

  [[nodiscard]] LIMEN_INLINE constexpr int halo_y() const {
    return lattice.dimensions == 3 ? halo : 0;
  }
  /// The first stage is copied from memory in whole vectors, and so has this many more cells on
  /// each side of those that the tile stores.
  [[nodiscard]] LIMEN_INLINE constexpr int margin() const {
    return larger(vector_bytes / value_bytes, 4);
  }
  [[nodiscard]] LIMEN_INLINE constexpr int slot_width(int stage) const {
    return stage == 0 ? width - 2 * halo + 2 * margin() : width - 2 * (stage - 1);
  }
  /// Rows more than the tile has, on each side.
  [[nodiscard]] LIMEN_INLINE constexpr int extra_rows(int stage) const {
    return lattice.dimensions == 3 ? 1 - stage : 0;
  }

  [[nodiscard]] LIMEN_INLINE constexpr int rows_beyond(int q) const {
    return (has_bit(in_row_before, q) ? 1 : 0) + (has_bit(in_row_after, q) ? 1 : 0);
  }

  /// Padded in the later stages, so that a warp that spans rows meets each bank once.
  [[nodiscard]] constexpr int row_stride(int stage) const {
    return slot_width(stage) + (stage == 0 ? 0 : in_lines((slots() - 1) * slot_width(stage)));
  }
  /// What the slots of some populations take: in the first stage whole lines with room for the most
  /// rows, and in the others a part of each row.
  [[nodiscard]] constexpr int extent(int stage, std::uint32_t populations) const {
    int values = 0;
    for (int q = 0; q < lattice.size; ++q) {
      const int rows = most_rows + rows_beyond(q);
      if (has_bit(populations, q))
        values += stage == 0 ? in_lines(rows * slot_width(0)) : slot_width(stage);
    }
    return values;
  }
  /// Where a population's first slot begins. Those that alternate come last, and then once more.
  [[nodiscard]] constexpr int slot(int stage, int q) const {
    const std::uint32_t earlier = (1U << q) - 1;
    return extent(stage,
                  has_bit(alternating(), q) ? ~alternating() | earlier : ~alternating() & earlier);
  }
  /// Where a stage begins, after a line that belongs to the copies.
  [[nodiscard]] constexpr int begin(int stage, int rows) const {
    int values = in_lines(1) + (stage > 0 ? extent(0, UINT32_MAX) + extent(0, alternating()) : 0);
    for (int earlier = 1; earlier < stage; ++earlier)
      values += (rows + 2 * extra_rows(earlier)) * row_stride(earlier);
    return values;
  }
  [[nodiscard]] constexpr int in_lines(int values) const {
    const int line = line_bytes / value_bytes;
    return pieces(values, line) * line;
  }
  [[nodiscard]] constexpr std::ptrdiff_t bytes(int rows) const {
    return std::ptrdiff_t{begin(steps, rows)} * value_bytes;
  }
};

/// Gives a shape the width and rows that store the most cells, on a GPU with as much shared memory
/// as its vendor's best.
constexpr StreamingShape best_streaming_shape(StreamingShape shape, int real_bytes) {
  const Stencil lattice = shape.lattice;
  const int value_bytes = shape.value_bytes;
  // A thread holds the plane that it hands on and the one that it pulls. Half precision has the
  // shared memory for more threads, which are worth more than spare registers.
  const int registers = lattice.size * real_bytes / 2 + (value_bytes < real_bytes ? 42 : 58);
  const int most_threads = smaller(65536 / registers / 128 * 128, 1024) - copier_threads;
  if (lattice.dimensions == 2)
    return {.lattice = lattice, .value_bytes = value_bytes, .width = 124};

  StreamingShape best = shape;
  int most_cells = 0;
  for (const int core : {32, 24, 16}) {
    if (core * value_bytes % 32 != 0) continue;  // stores fill whole sectors
    shape.width = core + 2 * StreamingShape::halo;
    shape.most_rows = most_threads / shape.width;
    while (shape.most_rows > 1 && shape.bytes(shape.most_rows) > largest_shared_bytes)
      --shape.most_rows;
    // Longer rows read memory better, so shorter ones must gain a tenth; under a line, a quarter.
    const int gain = most_cells / (core * value_bytes < StreamingShape::line_bytes ? 4 : 10);
    const int cells = core * (shape.most_rows - 2 * StreamingShape::halo);
    if (best.width > 0 && cells <= most_cells + gain) continue;
    most_cells = cells;
    best = shape;
  }
  return best;
}

}  // namespace limen::detail
