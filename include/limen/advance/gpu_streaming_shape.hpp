// How a lattice Boltzmann tile lays out its planes in shared memory.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include <limen/advance/gpu_tiles.hpp>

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

  [[nodiscard]] LIMEN_INLINE constexpr int climb(int q) const { return lattice.offset(q)[lattice.dimensions - 1]; }
  [[nodiscard]] LIMEN_INLINE constexpr std::uint32_t climbing(int by) const {
    std::uint32_t mask = 0;
    for (int q = 0; q < lattice.size; ++q) mask |= climb(q) == by ? 1U << q : 0;
    return mask;
  }
  [[nodiscard]] constexpr int slots() const { return lattice.size + 2 * std::popcount(climbing(1)); }

  [[nodiscard]] LIMEN_INLINE constexpr int halo_y() const { return lattice.dimensions == 3 ? halo : 0; }
  /// The first stage is copied from memory in whole vectors, and so has this many more cells on
  /// each side of those that the tile stores.
  [[nodiscard]] LIMEN_INLINE constexpr int margin() const { return larger(vector_bytes / value_bytes, 4); }
  [[nodiscard]] LIMEN_INLINE constexpr int slot_width(int stage) const {
    return stage == 0 ? width - 2 * halo + 2 * margin() : width;
  }
  /// Rows more than the tile has, on each side.
  [[nodiscard]] LIMEN_INLINE constexpr int extra_rows(int stage) const { return lattice.dimensions == 3 ? 1 - stage : 0; }

  /// Of the later stages; padded, so that a warp that spans rows meets each bank once.
  [[nodiscard]] constexpr int row_stride() const {
    const int banks = line_bytes / value_bytes;
    return width + ((slots() - 1) * width + banks - 1) / banks * banks;
  }
  [[nodiscard]] constexpr std::ptrdiff_t bytes(int rows) const {
    int values = slots() * (rows + 2 * extra_rows(0)) * slot_width(0);
    for (int stage = 1; stage < steps; ++stage) values += (rows + 2 * extra_rows(stage)) * row_stride();
    return std::ptrdiff_t{values} * value_bytes + std::ptrdiff_t{slots() + 1} * line_bytes;
  }
};

/// The shape that stores the most cells, on a GPU with as much shared memory as any has.
constexpr StreamingShape best_streaming_shape(Stencil lattice, int value_bytes, int real_bytes) {
  constexpr std::ptrdiff_t most_bytes = 227 << 10;
#ifndef LIMEN_TUNE_THREADS
#define LIMEN_TUNE_THREADS 1024
#endif
  // A thread holds the plane that it hands on and the one that it pulls.
  const int registers = lattice.size * real_bytes / 2 + 32;
  const int most_threads = smaller(65536 / registers / 128 * 128, LIMEN_TUNE_THREADS);
  if (lattice.dimensions == 2) return {lattice, value_bytes, 124};

  StreamingShape best{lattice, value_bytes};
  int most_cells = -1;
#ifndef LIMEN_TUNE_CORES
#define LIMEN_TUNE_CORES 32, 24, 16
#endif
  for (const int core : {LIMEN_TUNE_CORES}) {
    if (core * value_bytes % 32 != 0) continue;  // stores fill whole sectors
    StreamingShape shape{lattice, value_bytes, core + 2 * StreamingShape::halo};
    shape.most_rows = most_threads / shape.width;
    while (shape.bytes(shape.most_rows) > most_bytes) --shape.most_rows;
    // Longer rows read memory better, so shorter ones must gain a tenth.
    const int cells = core * (shape.most_rows - 2 * StreamingShape::halo);
    if (cells <= most_cells + most_cells / 10) continue;
    most_cells = cells;
    best = shape;
  }
  return best;
}

}  // namespace limen::detail
