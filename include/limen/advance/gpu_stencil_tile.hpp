// One or several steps of a plain stencil in one pass over the GPU's memory.
//
// A thread marches up its tile with a patch of cells: a vector along x, in one or two rows. It keeps
// the patch's recent planes of each step in registers. Neighbours along x come from the next lane,
// and those in other rows through shared memory. Ghost cells and held cells keep their values.
#pragma once

#include <cstddef>
#include <cstdint>

#include <limen/advance/gpu_tiles.hpp>
#include <limen/device/launch.hpp>
#include <limen/execute/packet.hpp>

namespace limen::detail {

/// The lowest and highest plane in which a sweep reads other rows of a slot.
template <class Sweep, int Slot>
inline constexpr Array<int, 2> planes_across_rows = [] {
  Array<int, 2> planes{{most_ghost_layers, -most_ghost_layers}};
  for (const Access& read : Sweep::reads) {
    if (read.slot != Slot || read.offset.y == 0) continue;
    planes = {{smaller(planes[0], read.offset.z), larger(planes[1], read.offset.z)}};
  }
  return planes;
}();

template <class Spec, class Number, int Steps>
struct StencilTile {
  using Sweep = KernelOf<Spec, 0>;
  using Real = limen::Real<Number>;
  using ThePass = Pass<Spec, Number>;

  static constexpr int slot = evolution<Spec, Number>.slot;
  static constexpr int components = evolution<Spec, Number>.components;
  static constexpr int dimensions = Sweep::traits.dimensions;
  static constexpr int reach = slot_facts<Sweep, Number>[slot].reach;
  static constexpr int length = vector_length<Number>;
  static constexpr int height = dimensions == 3 ? 2 : 1;
  static constexpr int patch_cells = length * height;
  static constexpr int lanes = 32;  // of a row, which must not span two warps
  static constexpr int most_rows = dimensions == 2 ? 1 : Steps == 1 ? 8 : 16;
  static constexpr int resident = dimensions == 2 ? 16 : Steps == 1 ? 3 : 1;

  static constexpr int halo = Steps * reach;
  static constexpr int halo_x = (halo + length - 1) / length * length;
  static constexpr int halo_y = dimensions == 3 ? halo : 0;

  /// Planes of each step in shared memory, and whether the newest is read at once.
  static constexpr int ring = dimensions == 3 ? larger(reach - planes_across_rows<Sweep, slot>[0] + 1, 0) : 0;
  static constexpr bool reads_newest = dimensions == 3 && planes_across_rows<Sweep, slot>[1] == reach;
  static constexpr int row_stride = Steps * ring * components * lanes;  // in vectors

  static constexpr TileKernel kernel() {
    constexpr std::size_t row_bytes = std::size_t{row_stride} * vector_bytes;
    return {Steps, halo, lanes * length - 2 * halo_x, height, most_rows, height * row_bytes, 2 * reach * row_bytes, resident};
  }

  using Patch = Array<Array<Vector<Number>, height>, components>;
  using Window = Array<Patch, 2 * reach + 1>;

  /// A thread's place.
  struct Column {
    Cell size;    ///< All three are (x, row, plane).
    Cell period;
    Cell first;
    Array<int, length> x;  ///< Of the cells that stand for the patch's.
    Array<int, height> y;
    std::uint32_t outside = 0;  ///< A bit for each cell of the patch that lies outside the block.
    bool vectors = false;

    __device__ __forceinline__ Column(const ThePass& pass, Cell patch)
        : size(marching<dimensions>(pass.size)), period(marching<dimensions>(pass.period)), first(patch) {
      unrolled<length>([&](auto i) LIMEN_INLINED { x[i.value] = nearest_image(first.x + i.value, size.x, period.x, reach); });
      unrolled<height>([&](auto j) LIMEN_INLINED { y[j.value] = nearest_image(first.y + j.value, size.y, period.y, reach); });
      unrolled<patch_cells>([&](auto k) LIMEN_INLINED {
        if (!Box{{}, size}.contains({x[k.value % length], y[k.value / length], 0})) outside |= 1U << k.value;
      });
      vectors = !any_active_lane(pass.rows != Rows::aligned || first.x < 0 || first.x + length > size.x);
    }

    /// The interior cell that stands for cell k of the patch.
    [[nodiscard]] __device__ __forceinline__ Cell interior(int k, int plane) const {
      return marching<dimensions>({clamped(x[k % length], 0, size.x - 1), clamped(y[k / length], 0, size.y - 1), plane});
    }

    [[nodiscard]] __device__ __forceinline__ Patch load(const ThePass& pass, int plane) const {
      const Job<Sweep>& job = pass.template member<0>().job;
      Patch patch;
      const auto for_each_row = [&](auto load_row) LIMEN_INLINED {
        unrolled<components * height>([&](auto k) LIMEN_INLINED {
          constexpr int c = decltype(k)::value / height;
          load_row(patch[c][k.value % height], job.template address<Number, slot, c>(marching<dimensions>({0, y[k.value % height], plane})));
        });
      };
      if (is_real && vectors) {
        for_each_row([&](Vector<Number>& to, const Real* row) LIMEN_INLINED { to = *reinterpret_cast<const Vector<Number>*>(row + x[0]); });
      } else {
        for_each_row([&](Vector<Number>& to, const Real* row) LIMEN_INLINED {
          unrolled<length>([&](auto i) LIMEN_INLINED { to.lanes[i.value] = row[x[i.value] * job.slots[slot].stride.x]; });
        });
      }
      return patch;
    }

    /// A bit for each cell of the patch that keeps its value.
    [[nodiscard]] __device__ __forceinline__ std::uint32_t kept(const ThePass& pass, int plane) const {
      if (plane < 0 || plane >= size.z) return (1U << patch_cells) - 1;
      std::uint32_t bits = outside;
      if (pass.held.words == nullptr) return bits;
      const auto gather = [&](auto count, auto run) LIMEN_INLINED {
        unrolled<decltype(count)::value>([&](auto k) LIMEN_INLINED {
          const Cell cell = interior(k.value * run, plane);
          bits |= (pass.held.word(cell) >> HeldCells::bit(cell.x) & ((1U << run) - 1)) << (k.value * run);
        });
      };
      if (vectors) {
        gather(std::integral_constant<int, height>{}, length);
      } else {
        gather(std::integral_constant<int, patch_cells>{}, 1);
      }
      return bits;
    }

    /// Stores the cells of the patch whose bits are set.
    __device__ __forceinline__ void store(const ThePass& pass, int z, std::uint32_t cells, const Patch& patch) const {
      constexpr std::uint32_t whole = (1U << length) - 1;
      const Job<Sweep>& job = pass.template member<0>().job;
      unrolled<components * height>([&](auto k) LIMEN_INLINED {
        constexpr int c = decltype(k)::value / height;
        constexpr int j = decltype(k)::value % height;
        const std::uint32_t in_row = cells >> (j * length) & whole;
        Real* const to = job.template address<Number, slot + 1, c>(marching<dimensions>({x[0], y[j], z}));
        if (is_real && in_row == whole && pass.rows == Rows::aligned) {
          *reinterpret_cast<Vector<Number>*>(to) = patch[c][j];
        } else if (in_row != 0) {
          unrolled<length>([&](auto i) LIMEN_INLINED {
            if (has_bit(in_row, i.value)) to[i.value * job.slots[slot + 1].stride.x] = patch[c][j].lanes[i.value];
          });
        }
      });
    }
  };
  static constexpr bool is_real = std::is_same_v<SlotElement<Sweep, Number, slot>, Real>;

  /// One step's planes in shared memory, from one thread's patch.
  struct Shared {
    int first;
    int newest;  ///< In the ring.

    [[nodiscard]] __device__ __forceinline__ Vector<Number>* at(int row, int plane, int component) const {
      const int place = newest + plane - reach;
      return shared_memory<Vector<Number>>() + first + (place < 0 ? place + ring : place) * components * lanes + (row * row_stride + component * lanes);
    }
  };

  template <int K>
  struct Site : MemorySite<Sweep, Number> {
    const Window& window;
    Shared shared;
    Patch& result;

    template <int Slot, int X, int Y, int Z, int C>
    [[nodiscard]] LIMEN_INLINE auto load() const {
      if constexpr (Slot != slot) {
        return MemorySite<Sweep, Number>::template load<Slot, X, Y, Z, C>();
      } else {
        constexpr Cell at = Cell{K % length, K / length, 0} + marching<dimensions>({X, Y, Z});
        constexpr int lane = (at.x + lanes * length) / length - lanes;
        constexpr int i = at.x - lane * length;
#if LIMEN_DEVICE_PASS
        if constexpr (at.y < 0 || at.y >= height) {
          // The first and last lane of a row stay within it; their results are not used.
          const int beside = clamped(lane, -static_cast<int>(threadIdx.x), lanes - 1 - static_cast<int>(threadIdx.x));
          const Vector<Number> vector = shared.at(at.y, at.z, C)[lane == 0 ? 0 : beside];
          return vector.lanes[i];
        } else if constexpr (lane != 0) {
          return shuffle(window[reach + at.z][C][at.y].lanes[i], (lane_index() + lane) & (lane_count() - 1));
        } else {
          return window[reach + at.z][C][at.y].lanes[i];
        }
#else
        return static_cast<Real>(i);
#endif
      }
    }
    template <int Slot, int X, int Y, int Z, int C>
    LIMEN_INLINE void store(Real value) {
      result[C][K / length].lanes[K % length] = value;
    }
  };

  /// Takes the plane `reach` above `z` into a step's window, and returns plane `z` one step later.
  __device__ __forceinline__ static Patch step(const ThePass& pass, const Column& column, int z, std::uint32_t kept,
                                               Window& window, Shared shared, const Patch& above) {
    unrolled<2 * reach>([&](auto k) LIMEN_INLINED { window[k.value] = window[k.value + 1]; });
    window[2 * reach] = above;
    if constexpr (ring > 0) {
      unrolled<components * height>([&](auto k) LIMEN_INLINED {
        *shared.at(k.value % height, reach, k.value / height) = above[k.value / height][k.value % height];
      });
      if constexpr (reads_newest) __syncthreads();
    }
    Patch result;
    unrolled<patch_cells>([&](auto k) LIMEN_INLINED {
      Site<decltype(k)::value> site{{{pass.template member<0>().job, column.interior(k.value, nearest_image(z, column.size.z, column.period.z))}}, window, shared, result};
      Sweep::template apply<Real>(site, pass.template member<0>().constants);
    });
    if (kept == 0) return result;
    unrolled<components * patch_cells>([&](auto n) LIMEN_INLINED {
      constexpr int c = decltype(n)::value / patch_cells;
      constexpr int k = decltype(n)::value % patch_cells;
      if (has_bit(kept, k)) result[c][k / length].lanes[k % length] = window[reach][c][k / length].lanes[k % length];
    });
    return result;
  }
};

template <class Spec, class Number, int Steps>
__global__ __launch_bounds__((StencilTile<Spec, Number, Steps>::lanes * StencilTile<Spec, Number, Steps>::most_rows),
                             (StencilTile<Spec, Number, Steps>::resident)) void stencil_tile_kernel(const LIMEN_GRID_CONSTANT Pass<Spec, Number> pass) {
  using Tile = StencilTile<Spec, Number, Steps>;
  const auto tx = static_cast<int>(threadIdx.x);
  const auto ty = static_cast<int>(threadIdx.y);
  const Cell core{Tile::lanes * Tile::length - 2 * Tile::halo_x, pass.tiles.rows * Tile::height - 2 * Tile::halo_y, pass.tiles.chunk};
  const Cell corner = tile_corner(pass.tiles, core.x, core.y);
  const typename Tile::Column column(pass, corner + Cell{tx * Tile::length - Tile::halo_x, ty * Tile::height - Tile::halo_y, 0});
  const Box own = common({corner, corner + core}, {{}, column.size});
  std::uint32_t stored = 0;
  unrolled<Tile::patch_cells>([&](auto k) LIMEN_INLINED {
    if (own.contains(column.first + Cell{k.value % Tile::length, k.value / Tile::length, 0})) stored |= 1U << k.value;
  });

  Array<typename Tile::Window, Steps> windows{};
  std::uint64_t kept = 0;  // a byte for each recent plane
  int newest = 0;
  const int first = corner.z - Tile::halo;
  int plane = nearest_image(first, column.size.z, column.period.z, Tile::reach);
  auto ahead = column.load(pass, plane);
#ifndef LIMEN_TUNE_UNROLL
#define LIMEN_TUNE_UNROLL 1
#endif
  constexpr int copies = LIMEN_TUNE_UNROLL;
#pragma unroll copies
  for (int z = first; z < own.end.z + Tile::halo; ++z) {
    auto patch = ahead;
    const int here = plane;
    plane = image_after(here, z + 1, column.size.z, column.period.z, Tile::reach);
    ahead = column.load(pass, plane);
    const std::uint32_t kept_here = column.kept(pass, here);
    unrolled<Steps>([&](auto s) LIMEN_INLINED {
      constexpr int behind = (decltype(s)::value + 1) * Tile::reach;
      const typename Tile::Shared shared{(ty * Tile::height + Tile::reach) * Tile::row_stride + s.value * Tile::ring * Tile::components * Tile::lanes + tx, newest};
      patch = Tile::step(pass, column, z - behind, static_cast<std::uint8_t>(kept >> 8 * (behind - 1)), windows[s.value], shared, patch);
    });
    if (z - Tile::halo >= corner.z) column.store(pass, z - Tile::halo, stored, patch);
    kept = kept << 8U | kept_here;
    if constexpr (Tile::ring > 0) {
      newest = newest + 1 == Tile::ring ? 0 : newest + 1;
      __syncthreads();
    }
  }
}

}  // namespace limen::detail
