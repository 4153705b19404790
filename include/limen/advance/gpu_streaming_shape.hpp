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
  [[nodiscard]] constexpr int slots() const {
    return lattice.size + 2 * std::popcount(climbing(1));
  }

  [[nodiscard]] LIMEN_INLINE constexpr int halo_y() const {
    return lattice.dimensions == 3 ? halo : 0;
  }
  /// The first stage is copied from memory in whole vectors, and so has this many more cells on
  /// each side of those that the tile stores.
  [[nodiscard]] LIMEN_INLINE constexpr int margin() const {
    return larger(vector_bytes / value_bytes, 4);
  }
  [[nodiscard]] LIMEN_INLINE constexpr int slot_width(int stage) const {
    return stage == 0 ? width - 2 * halo + 2 * margin() : width;
  }
  /// Rows more than the tile has, on each side.
  [[nodiscard]] LIMEN_INLINE constexpr int extra_rows(int stage) const {
    return lattice.dimensions == 3 ? 1 - stage : 0;
  }

  /// Of the later stages; padded, so that a warp that spans rows meets each bank once.
  [[nodiscard]] constexpr int row_stride() const {
    const int banks = line_bytes / value_bytes;
    return width + ((slots() - 1) * width + banks - 1) / banks * banks;
  }
  /// Of the first stage, whose slots start on a line and have room for the most rows.
  [[nodiscard]] constexpr int slot_stride() const {
    const int line = line_bytes / value_bytes;
    return ((most_rows + 2 * extra_rows(0)) * slot_width(0) + line - 1) / line * line;
  }
  /// Where a stage begins, after a line that belongs to the copies.
  [[nodiscard]] constexpr int begin(int stage, int rows) const {
    int values = line_bytes / value_bytes + (stage > 0 ? slots() * slot_stride() : 0);
    for (int earlier = 1; earlier < stage; ++earlier)
      values += (rows + 2 * extra_rows(earlier)) * row_stride();
    return values;
  }
  [[nodiscard]] constexpr std::ptrdiff_t bytes(int rows) const {
    return std::ptrdiff_t{begin(steps, rows)} * value_bytes;
  }
};

/// The shape that stores the most cells, on a GPU with as much shared memory as its vendor's best.
constexpr StreamingShape best_streaming_shape(Stencil lattice, int value_bytes, int real_bytes) {
  // A thread holds the plane that it hands on and the one that it pulls. Half precision has the
  // shared memory for more threads, which are worth more than spare registers.
  const int registers = lattice.size * real_bytes / 2 + (value_bytes < real_bytes ? 42 : 58);
  const int most_threads = smaller(65536 / registers / 128 * 128, 1024) - copier_threads;
  if (lattice.dimensions == 2) return {lattice, value_bytes, 124};

  StreamingShape best{lattice, value_bytes};
  int most_cells = 0;
  for (const int core : {32, 24, 16}) {
    if (core * value_bytes % 32 != 0) continue;  // stores fill whole sectors
    StreamingShape shape{lattice, value_bytes, core + 2 * StreamingShape::halo};
    shape.most_rows = most_threads / shape.width;
    while (shape.most_rows > 1 && shape.bytes(shape.most_rows) > largest_shared_bytes)
      --shape.most_rows;
    // Longer rows read memory better, so shorter ones must gain a tenth.
    const int cells = core * (shape.most_rows - 2 * StreamingShape::halo);
    if (best.width > 0 && cells <= most_cells + most_cells / 10) continue;
    most_cells = cells;
    best = shape;
  }
  return best;
}

}  // namespace limen::detail
