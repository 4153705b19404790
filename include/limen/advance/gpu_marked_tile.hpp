// One or two steps of a plain stencil whose boundary cells change, in one pass on the GPU.
//
// A thread marches up one column of its tile, and each step keeps its recent planes in shared
// memory. A plane's boundary cells are set once the plane above is there, and the sweep follows a
// reach below that. So a step is a reach and one plane behind the step before.
#pragma once

#include <cstddef>
#include <cstdint>

#include <limen/advance/gpu_tiles.hpp>
#include <limen/advance/marked_cells.hpp>
#include <limen/device/shared_memory.hpp>

namespace limen::detail {

template <class Spec, class Number>
class MarkedTile {
  using Sweep = KernelOf<Spec, 0>;
  using Real = limen::Real<Number>;

  static constexpr int slot = evolution<Spec, Number>.slot;
  static constexpr int components = evolution<Spec, Number>.components;
  static constexpr int dimensions = Sweep::traits.dimensions;
  static constexpr int reach = slot_facts<Sweep, Number>[slot].reach;
  static constexpr int lag = reach + 1;
  static constexpr int ahead = 3;  // planes on their way from memory
  static constexpr int ring = 2 * reach + 3 + ahead;
  using Value = Array<Real, components>;

 public:
  static constexpr int width = dimensions == 3 ? 32 : 128;
  static constexpr int most_rows = dimensions == 3 ? 24 : 1;
  static constexpr int resident = dimensions == 3 ? 2 : 12;

  static constexpr TileKernel kernel(int steps) {
    const auto row_bytes = static_cast<std::ptrdiff_t>(sizeof(Value)) * steps * ring * width;
    return {steps, steps * lag, width - 2 * steps * lag, 1, most_rows, row_bytes, 0, resident};
  }

  __device__ __forceinline__ static void march(const Pass<Spec, Number>& pass) {
    const auto tx = static_cast<int>(threadIdx.x);
    const auto ty = static_cast<int>(threadIdx.y);
    const int rows = pass.tiles.rows;
    const int halo = pass.tiles.steps * lag;
    const int halo_y = dimensions == 3 ? halo : 0;
    const Cell period = marching<dimensions>(pass.period);
    const Box own = tile_core<dimensions>(pass, width - 2 * halo, rows - 2 * halo_y);
    const Cell corner = own.begin;
    const Cell plain{corner.x + tx - halo, corner.y + ty - halo_y, 0};
    const Cell column = wrapped(plain, period);
    const int depth =
        smaller(smaller(tx, width - 1 - tx), dimensions == 3 ? smaller(ty, rows - 1 - ty) : halo);
    const int first = corner.z - halo;
    const int end = own.end.z + halo;

    const auto cell_at = [&](int z) LIMEN_INLINED {
      return marching<dimensions>({column.x, column.y, wrapped(z, period.z)});
    };
    const auto planes = [&](int step, int z) LIMEN_INLINED {
      return Planes{shared_memory<Value>() + (step * ring * rows + ty) * width + tx, rows * width,
                    z - first + ring * (halo + 1)};
    };
    const Job<Sweep>& job = pass.template member<0>().job;
    const auto load = [&](int z) LIMEN_INLINED {
      if (z < end && pass.marked.cells.contains(cell_at(z))) {
        unrolled<components>([&](auto c) LIMEN_INLINED {
          start_copy(&planes(0, z).template at<decltype(c)::value>({}),
                     job.template address<Number, slot, decltype(c)::value>(cell_at(z)));
        });
      }
      close_copies();
    };

    for (int k = 0; k < ahead; ++k) load(first + k);
    for (int z = first; z < end; ++z) {
      load(z + ahead);
      await_copies<ahead>();
      for (int step = 0; step < pass.tiles.steps; ++step) {
        // How far from the tile's rim, and from its first plane, the step's input is right.
        const int rim = step * lag;
        const int marked = z - rim - 1;
        const int swept = marked - reach;
        const bool needed =
            depth > rim && marked > first + rim && pass.marked.cells.contains(cell_at(marked));
        const std::uint32_t word = needed ? pass.marked.word(cell_at(marked)) : 0;
        __syncthreads();
        if (word != 0)
          set_marked_cell<Spec, Number>(pass, cell_at(marked), word, planes(step, marked), step);
        __syncthreads();
        if (depth < rim + lag || swept < first + rim + lag) continue;

        const Cell cell = cell_at(swept);
        const bool interior = Box{{}, pass.size}.contains(cell);
        Site site{{{job, cell}}, planes(step, swept), planes(step, swept).value({})};
        if (interior) Sweep::template apply<Real>(site, pass.template constants_at<0>(step));
        if (step + 1 < pass.tiles.steps) {
          planes(step + 1, swept).value({}) = site.result;
        } else if (plain.x < own.end.x && plain.y < own.end.y) {
          unrolled<components>([&](auto c) LIMEN_INLINED {
            *job.template address<Number, slot + 1, decltype(c)::value>(cell) =
                site.result[c.value];
          });
        }
      }
    }
  }

 private:
  /// A step's ring of planes, from one cell.
  struct Planes {
    Value* column;
    int plane_stride;
    int plane;  ///< Counts up from a positive number.

    [[nodiscard]] LIMEN_INLINE Value& value(Cell offset) const {
      const Cell to = marching<dimensions>(offset);
      return column[static_cast<int>(static_cast<unsigned>(plane + to.z) % ring) * plane_stride +
                    to.y * width + to.x];
    }
    template <int C>
    [[nodiscard]] LIMEN_INLINE Real& at(Cell offset) const {
      return value(offset)[C];
    }
  };

  struct Site : MemorySite<Sweep, Number> {
    Planes planes;
    Value result;

    template <int Slot, int X, int Y, int Z, int C>
    [[nodiscard]] LIMEN_INLINE auto load() const {
      if constexpr (Slot == slot) {
        return planes.template at<C>({X, Y, Z});
      } else {
        return MemorySite<Sweep, Number>::template load<Slot, X, Y, Z, C>();
      }
    }
    template <int Slot, int X, int Y, int Z, int C>
    LIMEN_INLINE void store(Real value) {
      result[C] = value;
    }
  };
};

template <class Spec, class Number>
__global__ __launch_bounds__(
    (MarkedTile<Spec, Number>::width * MarkedTile<Spec, Number>::most_rows),
    (MarkedTile<Spec, Number>::resident)) void marked_tile_kernel(const LIMEN_GRID_CONSTANT
                                                                  Pass<Spec, Number>
                                                                      pass) {
  MarkedTile<Spec, Number>::march(pass);
}

}  // namespace limen::detail
