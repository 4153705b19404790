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

#ifndef LIMEN_TUNE_CLEAN
#define LIMEN_TUNE_CLEAN true
#endif
#ifndef LIMEN_TUNE_STREAM
#define LIMEN_TUNE_STREAM true
#endif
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
  template <bool Records>
  __device__ __forceinline__ static Populations stream(const ThePass& pass, Cell cell, std::uint32_t word, Stage stage,
                                                       bool needed, bool odd_step, const Populations& above) {
    const auto hand_on = [&](bool falling) LIMEN_INLINED {
      unrolled<Links::size>([&](auto q) LIMEN_INLINED {
        if ((climb(q.value) < 0) == falling) stage.at(marching<dimensions>({0, 0, 1}), q.value) = above[q.value];
      });
    };
    hand_on(true);
    __syncthreads();
    Populations by_link;
    const std::uint32_t recorded = Records && needed && LinkMap::has_record(word) ? Step::template apply_record<true>(pass, cell, word, stage, odd_step, by_link) : 0;
    Populations f{};
    if (needed) {
      unrolled<Links::size>([&](auto q) LIMEN_INLINED { f[q.value] = stage.at(-Links::lattice().offset(q.value), q.value); });
      if (recorded != 0) {
        Step::take(recorded, by_link, f);
      } else if (word > LinkMap::solid) {
        for_each_bit<Links::lattice().moving()>([&](auto d) LIMEN_INLINED {
          if (has_bit(word, d.value)) f[Links::lattice().opposite(d.value)] = stage.at({}, d.value);
        });
        Step::reflect(pass, cell, word, f);
      }
    }
    __syncthreads();
    hand_on(false);
    return f;
  }

  /// A thread's part of a tile.
  struct Column {
    Cell cell;   ///< As (x, row, 0).
    int shared;  ///< Its place in shared memory.
    int depth;   ///< How many steps after the first its values are good for.
    bool stores;
    int begin;  ///< The planes that the tile stores.
    int end;
  };

  /// Tiles with no links, or none with a record, get loops of their own that need fewer registers.
  template <bool HasLinks, bool Records>
  __device__ __forceinline__ static void march(const ThePass& pass, const Column& column) {
    const int size = marching<dimensions>(pass.size).z;
    const int period = marching<dimensions>(pass.period).z;
    const auto cell_in = [&](int plane) LIMEN_INLINED { return marching<dimensions>({column.cell.x, column.cell.y, plane}); };
    const auto word_in = [&](int plane) LIMEN_INLINED { return HasLinks ? Step::word(pass, cell_in(plane)) : 0; };

    // Loads run one plane ahead of their use, and the words that they depend on run two ahead.
    // So index k of these belongs to plane z + 2 - k.
    const int first = column.begin - halo;
    const int last = column.end + halo - 1;
    Array<int, steps + 2> planes{{nearest_image(first + 1, size, period), nearest_image(first, size, period)}};
    Array<std::uint32_t, steps + 2> words{{word_in(planes[0]), word_in(planes[1])}};
    Populations ahead = Step::pull(pass, cell_in(planes[1]), words[1]);
    for (int z = first; z <= last; ++z) {
      unrolled<steps + 1>([&](auto k) LIMEN_INLINED {
        planes[steps + 1 - k.value] = planes[steps - k.value];
        words[steps + 1 - k.value] = words[steps - k.value];
      });
      planes[0] = image_after(planes[1], z + 2, size, period);
      Populations f = ahead;
      Step::template apply_links<Records>(pass, cell_in(planes[2]), words[2], f);
      words[0] = word_in(planes[0]);
      // The last plane is loaded again, from cache, which is cheaper than a branch around the loads.
      ahead = Step::pull(pass, cell_in(z < last ? planes[1] : planes[2]), z < last ? words[1] : 0);
      Step::collide(pass, cell_in(planes[2]), f);

      unrolled<halo>([&](auto k) LIMEN_INLINED {
        constexpr int step = decltype(k)::value + 1;
        const Stage stage{column.shared + k.value * stage_stride, ((z - step) & 1) * width};
        const bool needed = column.depth >= step && z >= first + 2 * step;
        f = stream<Records>(pass, cell_in(planes[2 + step]), words[2 + step], stage, needed, step % 2 == 1, f);
        if (needed) Step::collide(pass, cell_in(planes[2 + step]), f);
      });
      if (column.stores && z - halo >= column.begin) Step::template store<LIMEN_TUNE_STREAM>(pass, cell_in(z - halo), f);
    }
  }
};

template <class Spec, class Number>
__global__ __launch_bounds__((StreamingTile<Spec, Number>::most_threads), (StreamingTile<Spec, Number>::resident)) void streaming_tile_kernel(
    const LIMEN_GRID_CONSTANT StreamingPass<Spec, Number> pass) {
  using Tile = StreamingTile<Spec, Number>;
  constexpr int halo = Tile::halo;
  static_assert(halo <= LinkMap::near);
  const Cell size = marching<Tile::dimensions>(pass.size);
  const int rows = pass.tiles.rows;
  const int tx = static_cast<int>(threadIdx.x) % Tile::width;
  const int ty = static_cast<int>(threadIdx.x) / Tile::width;
  const Cell corner = tile_corner(pass.tiles, Tile::width - 2 * halo, rows - 2 * Tile::halo_y);

  // A column outside the block follows the nearest one inside, and nothing reads its results.
  const Cell plain{corner.x + tx - halo, corner.y + ty - Tile::halo_y, 0};
  const Cell image = wrapped(plain, marching<Tile::dimensions>(pass.period));
  const Cell cell{clamped(image.x, 0, size.x - 1), clamped(image.y, 0, size.y - 1), 0};
  int depth = cell == image ? smaller(tx, Tile::width - 1 - tx) : 0;
  if (Tile::dimensions == 3) depth = smaller(depth, smaller(ty, rows - 1 - ty));
  const typename Tile::Column column{cell, ty * Tile::row_stride + tx, depth, depth >= halo && cell == plain,
                                     corner.z, smaller(corner.z + pass.tiles.chunk, size.z)};

  LinkMap::Column near{};
  if (pass.map.columns != nullptr) near = pass.map.columns[std::int64_t{cell.y} * size.x + cell.x];
  const std::uint32_t sections = (2U << LinkMap::section(column.end - 1, size.z)) - (1U << LinkMap::section(column.begin, size.z));
  if (__syncthreads_or((near.records & sections) != 0) != 0) {
    Tile::template march<true, true>(pass, column);
  } else if (!LIMEN_TUNE_CLEAN || __syncthreads_or((near.links & sections) != 0) != 0) {
    Tile::template march<true, false>(pass, column);
  } else {
    Tile::template march<false, false>(pass, column);
  }
}

}  // namespace limen::detail
