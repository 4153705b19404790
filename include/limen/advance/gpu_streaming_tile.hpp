// Three lattice Boltzmann steps in one pass over the GPU's memory.
//
// A thread marches up one column of its tile. It takes the first step from memory, and hands each
// plane on to the next step through shared memory, so that step s runs s planes behind.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include <limen/advance/gpu_streaming.hpp>
#include <limen/advance/gpu_tiles.hpp>

namespace limen::detail {

template <class Spec, class Number>
struct StreamingTile {
  using Step = StreamingCell<Spec, Number>;
  using Links = FusedLinks<Spec, Number>;
  using ThePass = StreamingPass<Spec, Number>;
  using Populations = typename Step::Populations;

  static constexpr int dimensions = Links::dimensions;
  static constexpr int steps = 3;  // two save too little, and the halo of four costs too much
  static constexpr int halo = steps - 1;
  static constexpr int halo_y = dimensions == 3 ? halo : 0;

  // A thread holds the plane that it loads, the one that it hands on and the one that it takes.
  static constexpr int registers = Links::size * static_cast<int>(sizeof(Real<Number>)) + 4;
#ifndef LIMEN_TUNE_THREADS
#define LIMEN_TUNE_THREADS 768
#endif
  static constexpr int most_threads = dimensions == 2 ? 128 : smaller(65536 / registers / 128 * 128, LIMEN_TUNE_THREADS);
#ifndef LIMEN_TUNE_WIDTH
#define LIMEN_TUNE_WIDTH 36
#endif
  static constexpr int width = dimensions == 2 ? 124 : most_threads >= 512 ? LIMEN_TUNE_WIDTH : most_threads >= 384 ? 28 : 20;
  static constexpr int resident = dimensions == 2 ? 65536 / (registers + 24) / most_threads : 1;

  LIMEN_INLINE static constexpr int climb(int q) { return Links::lattice().offset(q)[dimensions - 1]; }

  /// The populations that change plane. Shared memory keeps two planes of those, by parity.
  static constexpr std::uint32_t climbing = [] {
    std::uint32_t mask = 0;
    for (int q = 0; q < Links::size; ++q) mask |= Links::lattice().offset(q)[dimensions - 1] != 0 ? 1U << q : 0;
    return mask;
  }();
  static constexpr int stage_stride = (Links::size + std::popcount(climbing)) * width;
  // A warp that spans two rows then meets each bank once.
  static constexpr int banks = 128 / static_cast<int>(sizeof(Number));
  static constexpr int row_stride = width + (halo * stage_stride - width + banks - 1) / banks * banks;

  static constexpr TileKernel kernel() {
    return {steps, halo, width - 2 * halo, 1, most_threads / width, row_stride * sizeof(Number), 0, resident};
  }

  /// One thread's view of what a step has handed on, around the plane that the next step is at.
  struct Stage {
    int column;  ///< In shared memory.
    int parity;  ///< Of that plane, times the width.

    [[nodiscard]] __device__ __forceinline__ Number& at(Cell offset, int q) const {
      const Cell to = marching<dimensions>(offset);
      const int plane = !has_bit(climbing, q) ? 0 : to.z == 0 ? parity : width - parity;
      const int slot = q + set_bits(climbing & ((1U << q) - 1));
      return shared_memory<Number>()[column + plane + (slot * width + to.x + to.y * row_stride)];
    }
    [[nodiscard]] LIMEN_INLINE Number population(const Pass<Spec, Number>& /*pass*/, [[maybe_unused]] Cell /*cell*/, [[maybe_unused]] Cell offset, [[maybe_unused]] int q) const {
#if LIMEN_DEVICE_PASS
      return at(offset, q);
#else
      return {};
#endif
    }
  };

  /// Hands on the plane above `cell`, and returns what `cell` pulls, if it is `needed`.
  __device__ __forceinline__ static Populations stream(const ThePass& pass, Cell cell, std::uint32_t word, Stage stage,
                                                       bool needed, bool odd_step, const Populations& above) {
    const auto hand_on = [&](bool falling) LIMEN_INLINED {
      unrolled<Links::size>([&](auto q) LIMEN_INLINED {
        if ((climb(q.value) < 0) == falling) stage.at(marching<dimensions>({0, 0, 1}), q.value) = above[q.value];
      });
    };
    hand_on(true);
    __syncthreads();
    Populations f{};
    if (needed) {
      unrolled<Links::size>([&](auto q) LIMEN_INLINED { f[q.value] = stage.at(-Links::lattice().offset(q.value), q.value); });
      if (LinkMap::reflected(word) != 0) {
        for_each_bit<Links::lattice().moving()>([&](auto d) LIMEN_INLINED {
          if (has_bit(word, d.value)) f[Links::lattice().opposite(d.value)] = stage.at({}, d.value);
        });
      }
      Step::template apply_links<true>(pass, cell, word, stage, odd_step, f);
    }
    __syncthreads();
    hand_on(false);
    return f;
  }
};

template <class Spec, class Number>
__global__ __launch_bounds__((StreamingTile<Spec, Number>::most_threads), (StreamingTile<Spec, Number>::resident)) void streaming_tile_kernel(
    const LIMEN_GRID_CONSTANT StreamingPass<Spec, Number> pass) {
  using Tile = StreamingTile<Spec, Number>;
  using Step = typename Tile::Step;
  constexpr int halo = Tile::halo;
  const Cell size = marching<Tile::dimensions>(pass.size);
  const Cell period = marching<Tile::dimensions>(pass.period);
  const int rows = pass.tiles.rows;
  const int tx = static_cast<int>(threadIdx.x) % Tile::width;
  const int ty = static_cast<int>(threadIdx.x) / Tile::width;
  const Cell corner = tile_corner(pass.tiles, blockIdx.x, Tile::width - 2 * halo, rows - 2 * Tile::halo_y);
  const int last = smaller(corner.z + pass.tiles.chunk, size.z);

  // How many steps this column is good for. One outside the block follows its nearest cell, unused.
  int depth = smaller(tx, Tile::width - 1 - tx);
  if (Tile::dimensions == 3) depth = smaller(depth, smaller(ty, rows - 1 - ty));
  const Cell plain{corner.x + tx - halo, corner.y + ty - Tile::halo_y, 0};
  const Cell image = wrapped(plain, period);
  const Cell column{clamped(image.x, 0, size.x - 1), clamped(image.y, 0, size.y - 1), 0};
  if (!(column == image)) depth = 0;
  const bool stores = depth >= halo && column == plain;
  const auto cell_at = [&](int z) LIMEN_INLINED {
    return marching<Tile::dimensions>({column.x, column.y, nearest_image(z, size.z, period.z)});
  };

  // Loads run one plane ahead of their use, and the words that they depend on run two ahead.
  const int first = corner.z - halo;
  Array<std::uint32_t, Tile::steps + 2> words{};
  words[0] = Step::word(pass, cell_at(first + 1));
  words[1] = Step::word(pass, cell_at(first));
  auto ahead = Step::pull(pass, cell_at(first), words[1]);
  for (int z = first; z < last + halo; ++z) {
    unrolled<Tile::steps + 1>([&](auto k) LIMEN_INLINED { words[Tile::steps + 1 - k.value] = words[Tile::steps - k.value]; });
    auto f = ahead;
    Step::template apply_links<false>(pass, cell_at(z), words[2], typename Step::Links::InMemory{}, false, f);
    words[0] = Step::word(pass, cell_at(z + 2));
    if (z + 1 < last + halo) ahead = Step::pull(pass, cell_at(z + 1), words[1]);
    Step::collide(pass, cell_at(z), f);

    unrolled<halo>([&](auto k) LIMEN_INLINED {
      constexpr int step = decltype(k)::value + 1;
      const typename Tile::Stage stage{ty * Tile::row_stride + k.value * Tile::stage_stride + tx, ((z - step) & 1) * Tile::width};
      const bool needed = depth >= step && z >= first + 2 * step;
      f = Tile::stream(pass, cell_at(z - step), words[2 + step], stage, needed, step % 2 == 1, f);
      if (needed) Step::collide(pass, cell_at(z - step), f);
    });
    if (stores && z - halo >= corner.z) {
      Step::template store<true>(pass, marching<Tile::dimensions>({column.x, column.y, z - halo}), f);
    }
  }
}

}  // namespace limen::detail
