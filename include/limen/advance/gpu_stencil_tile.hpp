// One or several steps of a plain stencil in one pass over the GPU's memory.
//
// A thread marches up its tile with a patch of cells, and keeps each step's recent planes of it in
// registers. Neighbours along x come from the next lane, and those in other rows through shared
// memory, into which the first step's planes are copied well before their use.
#pragma once

#include <cstddef>
#include <cstdint>

#include <limen/advance/gpu_stencil_column.hpp>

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
class StencilTile {
  using Sweep = KernelOf<Spec, 0>;
  using Real = limen::Real<Number>;

  static constexpr int slot = evolution<Spec, Number>.slot;
  static constexpr int components = evolution<Spec, Number>.components;
  static constexpr int dimensions = Sweep::traits.dimensions;
  static constexpr int length = vector_length<Number>;
  static constexpr int height = dimensions == 2 ? 1 : Steps == 1 ? 2 : 4;

 public:
  static constexpr int reach = slot_facts<Sweep, Number>[slot].reach;
  static constexpr int lanes = 32;  // of a row, which must not span two warps
  static constexpr int most_rows = dimensions == 2 ? 1 : 8;
  static constexpr int resident = dimensions == 2 ? 16 : Steps == 1 ? 3 : 1;

  static constexpr TileKernel kernel() {
    constexpr std::ptrdiff_t row_bytes = std::ptrdiff_t{row_stride} * vector_bytes;
    return {Steps,
            halo,
            lanes * length - 2 * halo_x,
            height,
            most_rows,
            height * row_bytes,
            2 * margin * row_bytes,
            resident,
            false,
            dimensions == 3 && Steps > 1 ? 200 : 0};
  }

  __device__ __forceinline__ explicit StencilTile(const Pass<Spec, Number>& pass)
      : pass_(pass),
        own_(tile_core<dimensions>(pass, lanes * length - 2 * halo_x,
                                   pass.tiles.rows * height - 2 * halo_y)),
        loaded_{shared_memory<Vector<Number>>() +
                    kept_in_register((thread().y * height + margin) * row_stride + thread().x),
                0},
        z_(own_.begin.z - halo),
        here_(nearest_image(z_, size_z(), period_z(), reach)),
        coming_(here_) {}

  __device__ __forceinline__ void march() {
    if (own_.count() == 0) return;
    const Column column(
        pass_, own_.begin + Cell{thread().x * length - halo_x, thread().y * height - halo_y, 0},
        own_);
    unrolled<ahead>([&](auto k) LIMEN_INLINED {
      load(column, k.value);
      coming_ = after(coming_, z_ + k.value + 1);
    });

    const int end = own_.end.z + halo;
    // Turns leave out the ends of the axis, whose ghost planes keep their values.
    const bool turns = bound_by_instructions && __syncthreads_and(column.is_plain()) != 0;
#pragma unroll 1
    for (int stop = turns ? smaller(halo, end) : end;; stop = end) {
#pragma unroll 1
      while (z_ < stop) take_plane<false>(column);
      if (z_ == end) return;
      if constexpr (bound_by_instructions) take_turns(column.as_plain(), smaller(end, size_z()));
    }
  }

 private:
  using Column = StencilColumn<Spec, Number, height>;
  using Patch = typename Column::Patch;
  using Window = Array<Patch, 2 * reach + 1>;

  static constexpr int halo = Steps * reach;
  static constexpr int halo_x = (halo + length - 1) / length * length;
  static constexpr int halo_y = dimensions == 3 ? halo : 0;
  static constexpr int margin = dimensions == 3 ? reach : 0;  // rows that only the tile's rim reads

  /// Planes of each step in shared memory, and whether the newest is read at once.
  static constexpr int ring =
      dimensions == 3 ? larger(reach - planes_across_rows<Sweep, slot>[0] + 1, 0) : 0;
  static constexpr bool reads_newest =
      dimensions == 3 && planes_across_rows<Sweep, slot>[1] == reach;
  /// Planes after which the windows are back in the same registers, and so need no moves.
  static constexpr int turn = 2 * reach + 1;
  /// Then a loop of whole turns, with no branch, pays beside the general one. A third loop would
  /// not, as they share the instruction cache.
  static constexpr bool bound_by_instructions = dimensions == 3 && Steps > 2;
  static constexpr int ahead = 2;  // planes on their way from memory
  LIMEN_INLINE static constexpr int ring_of(int step) {
    return step == 0 ? larger(ring, 1) + ahead : ring;
  }
  /// In vectors.
  static constexpr int plane_stride = components * lanes;
  static constexpr int row_stride = (larger(ring, 1) + ahead + (Steps - 1) * ring) * plane_stride;

  /// A step's planes in shared memory, from one thread's patch.
  template <int Step>
  struct Shared {
    Vector<Number>* patch;
    int newest;  ///< In the ring: the plane that lies `reach` above the step's.

    [[nodiscard]] LIMEN_INLINE Vector<Number>* at(int row, int plane, int component) const {
      constexpr int planes = ring_of(Step);
      constexpr int first = Step == 0 ? 0 : ring_of(0) + (Step - 1) * ring;
      const int place = newest + plane - reach;
      const int turned = plane < reach && place < 0         ? place + planes
                         : plane > reach && place >= planes ? place - planes
                                                            : place;
      return patch + turned * plane_stride +
             (first * plane_stride + row * row_stride + component * lanes);
    }
  };

  /// For cell K of the patch.
  template <int Step, int K>
  struct Site : MemorySite<Sweep, Number> {
    const Window& window;
    Shared<Step> shared;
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
          const int beside = clamped(lane, -static_cast<int>(threadIdx.x),
                                     lanes - 1 - static_cast<int>(threadIdx.x));
          const Vector<Number> vector = shared.at(at.y, at.z, C)[lane == 0 ? 0 : beside];
          return vector.lanes[i];
        } else if constexpr (lane != 0) {
          return shuffle_from<lane>(window[reach + at.z][C][at.y].lanes[i]);
        } else {
          return window[reach + at.z][C][at.y].lanes[i];
        }
#else
        return static_cast<Real>(i);  // never run: kernels' functors are compiled for the host too
#endif
      }
    }
    template <int Slot, int X, int Y, int Z, int C>
    LIMEN_INLINE void store(Real value) {
      result[C][K / length].lanes[K % length] = value;
    }
  };

  __device__ __forceinline__ static Cell thread() {
    return {static_cast<int>(threadIdx.x), static_cast<int>(threadIdx.y), 0};
  }
  [[nodiscard]] __device__ __forceinline__ int size_z() const {
    return marching<dimensions>(pass_.size).z;
  }
  [[nodiscard]] __device__ __forceinline__ int period_z() const {
    return marching<dimensions>(pass_.period).z;
  }
  [[nodiscard]] __device__ __forceinline__ int after(int plane, int z) const {
    return image_after(plane, z, size_z(), period_z(), reach);
  }

  /// Starts to copy the coming plane, which lies so far above the newest.
  __device__ __forceinline__ void load(const Column& column, int above) const {
    column.load(coming_,
                [&](int row, int c) LIMEN_INLINED { return loaded_.at(row, reach + above, c); });
  }

  __device__ __forceinline__ void take_turns(const Column& plain, int end) {
#pragma unroll 1
    while (z_ + turn <= end)
      unrolled<turn>([&](auto /*plane*/) LIMEN_INLINED { take_plane<true>(plain); });
  }

  /// Takes each step one plane further. `Plain`: the column is, and no step is at a ghost plane.
  template <bool Plain>
  __device__ __forceinline__ void take_plane(const Column& column) {
    const auto held = Plain ? typename Column::HeldWords{} : column.held_words(here_);
    load(column, ahead);
    await_copies<ahead>();
    Patch patch{};
    const auto take_steps = [&](const auto& keeps) LIMEN_INLINED {
      unrolled<Steps>([&](auto s) LIMEN_INLINED {
        constexpr int step = decltype(s)::value;
        constexpr int behind = (step + 1) * reach;
        const Shared<step> shared{loaded_.patch, step == 0 ? loaded_.newest : newest_};
        take_in(windows_[step], shared, patch);
        patch = sweep(column, nearest_image(z_ - behind, size_z(), period_z()), shared,
                      [&](int k) LIMEN_INLINED { return keeps(behind - 1, k); });
      });
    };
    std::uint32_t any_kept = 0;
    unrolled<halo>([&](auto k) LIMEN_INLINED { any_kept |= kept_[k.value]; });
    if constexpr (Plain) {
      take_steps([&](int, int k) LIMEN_INLINED { return has_bit(column.outside(), k % length); });
    } else if (reads_newest || ballot(any_kept != 0) != 0) {
      take_steps([&](int below, int k) LIMEN_INLINED { return has_bit(kept_[below], k); });
    } else {
      take_steps([](int, int) LIMEN_INLINED { return false; });
    }
    if (z_ - halo >= own_.begin.z) column.store(z_ - halo, patch);

    unrolled<halo - 1>([&](auto k) LIMEN_INLINED {
      kept_[halo - 1 - k.value] = Plain ? column.outside() : kept_[halo - 2 - k.value];
    });
    kept_[0] = Plain ? column.outside() : column.kept(here_, held);
    ++z_;
    here_ = after(here_, z_);
    coming_ = after(coming_, z_ + ahead);
    loaded_.newest = loaded_.newest + 1 == ring_of(0) ? 0 : loaded_.newest + 1;
    if constexpr (ring > 0) {
      newest_ = newest_ + 1 == ring ? 0 : newest_ + 1;
      __syncthreads();
    }
  }

  /// Moves a window up by a plane: the one copied from memory, or what the step before has made.
  template <int Step>
  __device__ __forceinline__ static void take_in(Window& window, Shared<Step> shared,
                                                 const Patch& made) {
    unrolled<2 * reach>([&](auto k) LIMEN_INLINED { window[k.value] = window[k.value + 1]; });
    unrolled<components * height>([&](auto k) LIMEN_INLINED {
      constexpr int c = decltype(k)::value / height;
      constexpr int j = decltype(k)::value % height;
      window[2 * reach][c][j] = Step == 0 ? *shared.at(j, reach, c) : made[c][j];
      // NOLINTNEXTLINE(misc-redundant-expression): true for all rows of a low patch only
      if constexpr (Step > 0 && ring > 0 && (j < reach || j >= height - reach))
        *shared.at(j, reach, c) = made[c][j];
    });
    if constexpr (reads_newest) __syncthreads();
  }

  /// The middle plane of a step's window, one step later, but for the cells k that `keeps(k)`.
  template <int Step, class Keeps>
  __device__ __forceinline__ Patch sweep(const Column& column, int plane, Shared<Step> shared,
                                         const Keeps& keeps) const {
    const Window& window = windows_[Step];
    Patch result;
    unrolled<Column::cells>([&](auto k) LIMEN_INLINED {
      Site<Step, decltype(k)::value> site{
          {{pass_.template member<0>().job, column.interior(k.value, plane)}},
          window,
          shared,
          result};
      Sweep::template apply<Real>(site, pass_.template constants_at<0>(Step));
    });
    unrolled<components * Column::cells>([&](auto n) LIMEN_INLINED {
      constexpr int c = decltype(n)::value / Column::cells;
      constexpr int k = decltype(n)::value % Column::cells;
      Real& value = result[c][k / length].lanes[k % length];
      value = keeps(k) ? window[reach][c][k / length].lanes[k % length] : value;
    });
    return result;
  }

  const Pass<Spec, Number>& pass_;
  Box own_;  ///< What the tile stores, as (x, row, plane).
  Shared<0> loaded_;
  int newest_ = 0;  ///< In the rings of the later steps.
  int z_;           ///< The newest plane of the first step.
  int here_;        ///< The plane that stands for it.
  int coming_;      ///< The same for the next plane to load.
  Array<Window, Steps> windows_{};
  Array<std::uint32_t, halo> kept_{};  ///< Of the planes below `z_`.
};

template <class Spec, class Number, int Steps>
__global__ __launch_bounds__(
    (StencilTile<Spec, Number, Steps>::lanes * StencilTile<Spec, Number, Steps>::most_rows),
    (StencilTile<Spec, Number, Steps>::resident)) void stencil_tile_kernel(const LIMEN_GRID_CONSTANT
                                                                           Pass<Spec, Number>
                                                                               pass) {
  StencilTile<Spec, Number, Steps>(pass).march();
}

}  // namespace limen::detail
