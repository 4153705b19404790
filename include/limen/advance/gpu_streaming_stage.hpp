// The stages of a lattice Boltzmann tile in shared memory, and the copies that fill the first.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include <limen/advance/gpu_streaming_cell.hpp>
#include <limen/advance/gpu_streaming_shape.hpp>
#include <limen/device/box_copy.hpp>
#include <limen/device/shared_memory.hpp>
#include <limen/execute/packet.hpp>

namespace limen::detail {

/// The populations that a 3D scheme's kernels read in the row that lies `Y` from their cell's.
template <class Spec, class Number, int Y>
inline constexpr std::uint32_t read_in_row =
    []<std::size_t... I>(std::index_sequence<I...> /*kernels*/) {
      std::uint32_t populations = 0;
      const auto add = [&](const auto& reads, int slot) {
        for (const Access& read : reads) {
          if (read.slot == slot && read.offset.y == Y) populations |= 1U << read.component;
        }
      };
      (add(KernelOf<Spec, I>::reads,
           I == 0 ? evolution<Spec, Number>.slot : link_use<Spec, Number, I>.slot),
       ...);
      return evolution<Spec, Number>.lattice.dimensions == 3 ? populations : 0;
    }(std::make_index_sequence<kernel_count<Spec>>{});

template <class Spec, class Number>
inline constexpr StreamingShape streaming_shape =
    best_streaming_shape({evolution<Spec, Number>.lattice, sizeof(Number),
                          read_in_row<Spec, Number, -1>, read_in_row<Spec, Number, 1>},
                         sizeof(Real<Number>));

/// One thread's view of stage S, around the plane that its step is at.
template <class Spec, class Number, int S>
struct Stage {
  static constexpr int dimensions = streaming_shape<Spec, Number>.lattice.dimensions;
  static constexpr int width = streaming_shape<Spec, Number>.slot_width(S);
  static constexpr int row_stride = streaming_shape<Spec, Number>.row_stride(S);
  static constexpr int extra_rows = streaming_shape<Spec, Number>.extra_rows(S);
  static constexpr std::uint32_t falling = streaming_shape<Spec, Number>.climbing(-1);
  static constexpr std::uint32_t alternating = streaming_shape<Spec, Number>.alternating();
  static constexpr int parity_stride = streaming_shape<Spec, Number>.extent(S, alternating);
  static constexpr auto slots = [] {
    Array<int, most_directions> all{};
    for (int q = 0; q < streaming_shape<Spec, Number>.lattice.size; ++q)
      all[q] = streaming_shape<Spec, Number>.slot(S, q);
    return all;
  }();
  static constexpr int begin_with_no_rows = streaming_shape<Spec, Number>.begin(S, 0);
  static constexpr int begin_per_row =
      streaming_shape<Spec, Number>.begin(S, 1) - begin_with_no_rows;

  static constexpr std::uint32_t in_row_before = streaming_shape<Spec, Number>.in_row_before;
  static constexpr std::uint32_t in_row_after = streaming_shape<Spec, Number>.in_row_after;

  Number* column;
  int z;

  LIMEN_INLINE static int begin(int rows) { return begin_with_no_rows + rows * begin_per_row; }

  LIMEN_INLINE static constexpr int first_row(int q) {
    return S > 0 || has_bit(in_row_before, q) ? 0 : extra_rows;
  }
  LIMEN_INLINE static int rows_beyond(int q) {
    constexpr StreamingShape shape = streaming_shape<Spec, Number>;
    return shape.rows_beyond(q);
  }

  /// From `column` to a population at an offset, by the parity of `z`.
  LIMEN_INLINE static constexpr int index(Cell offset, int q, bool odd) {
    constexpr auto slot = slots;  // device code has no address for the member
    const Cell to = marching<dimensions>(offset);
    const bool second = has_bit(alternating, q) && odd == (to.z == 0);
    return (second ? parity_stride : 0) + slot[q] + to.x + (to.y - first_row(q)) * row_stride;
  }
  template <int X, int Y, int Z, int Q>
  [[nodiscard]] LIMEN_INLINE Number& at() const {
    constexpr int even = index({X, Y, Z}, Q, false);
    constexpr int odd = index({X, Y, Z}, Q, true);
    if constexpr (even == odd) {
      return column[even];
    } else if constexpr (even < odd) {
      return column[(z & 1) * parity_stride + even];
    } else {
      return column[(~z & 1) * parity_stride + odd];
    }
  }
  template <int X, int Y, int Z, int Q>
  [[nodiscard]] LIMEN_INLINE Number population(const Pass<Spec, Number>& /*pass*/,
                                               Cell /*cell*/) const {
    return at<X, Y, Z, Q>();
  }
};

/// A pass, with what the copies into the first stage need.
template <class Spec, class Number>
struct TilePass : StreamingPass<Spec, Number> {
  using First = Stage<Spec, Number, 0>;
  static constexpr int populations = FusedLinks<Spec, Number>::size;
  static constexpr int margin = streaming_shape<Spec, Number>.margin();
  /// The source's first element is the ghost cell that lies this far before cell 0.
  static constexpr int lead = vector_bytes / static_cast<int>(sizeof(Number));

  /// Where each population goes, by the plane's parity.
  Array<Array<int, populations>, 2> staged{};
  bool has_source = false;
  std::uint32_t plane_bytes = 0;
  Array<BoxSource, 3> sources{};  ///< By the rows beyond the tile.

  explicit TilePass(const Pass<Spec, Number>& pass) : StreamingPass<Spec, Number>(pass) {
    constexpr int dimensions = First::dimensions;
    const int rows = pass.tiles.rows;
    for (int z = 0; z < 2; ++z) {
      for (int q = 0; q < populations; ++q) {
        const Cell above = marching<dimensions>({0, 0, has_bit(First::falling, q) ? 1 : 0});
        staged[z][q] = First::begin(rows) + First::index(above, q, z == 1);
      }
    }
    const auto bytes = [&](Cell cell) {
      return static_cast<std::uint64_t>(this->base(cell) - this->base({}));
    };
    const auto count = [](int cells) { return static_cast<std::uint64_t>(cells); };
    const Cell size = marching<dimensions>(pass.size);
    BoxedArray array{this->base(marching<dimensions>({-lead, -First::extra_rows, -1})),
                     sizeof(Number),
                     {{count(lead + size.x + 1), count(size.y + 2 * First::extra_rows),
                       count(size.z + 2), populations}},
                     {{bytes({0, 1, 0}), bytes(marching<dimensions>({0, 0, 1})),
                       static_cast<std::uint64_t>(this->own[1])}},
                     {{First::width, static_cast<std::uint32_t>(rows), 1, 1}}};
    has_source = pass.rows == Rows::aligned;
    for (int beyond = 0; has_source && beyond <= 2 * First::extra_rows; ++beyond, ++array.box[1]) {
      has_source = describe_boxes(array, sources[beyond]);
    }
    for (int q = 0; q < populations; ++q) {
      plane_bytes += static_cast<std::uint32_t>((rows + First::rows_beyond(q)) * First::width *
                                                array.element_bytes);
    }
  }
};

/// Fills the first stage, a plane at a time: with boxes where the GPU can copy them and no periodic
/// seam cuts through them, and else with a vector of some populations from each thread.
template <class Spec, class Number, class Boxes = BoxCopies>
class StageLoader {
  using First = Stage<Spec, Number, 0>;
  using ThePass = TilePass<Spec, Number>;
  static constexpr int dimensions = First::dimensions;
  static constexpr int length = ThePass::lead;
  static constexpr int vectors = First::width / length;
  static constexpr int margin_y = streaming_shape<Spec, Number>.halo_y() + First::extra_rows;

 public:
  __device__ __forceinline__ StageLoader(const ThePass& pass, Cell corner)
      : pass_(pass), first_{corner.x - ThePass::margin, corner.y - margin_y, 0} {
    const Cell size = marching<dimensions>(pass.size);
    const Cell period = marching<dimensions>(pass.period);
    const auto crosses = [&](int axis, int cells) {
      return period[axis] != 0 && (first_[axis] < 0 || first_[axis] + cells > size[axis]);
    };
    if constexpr (Boxes::available) {
      boxes_ = pass.has_source && !crosses(0, First::width) && !crosses(1, rows());
      if (threadIdx.x == 0) boxes().initialise();
    }
    __syncthreads();

    const int items = rows() * vectors;
    const int item = static_cast<int>(threadIdx.x) % items;
    const int y = first_.y + item / vectors;
    groups_ = workers() / items;
    const int group = static_cast<int>(threadIdx.x) / items;
    const bool idle = group >= groups_ || (period.y == 0 && y != clamped(y, -1, size.y));
    group_ = kept_in_register(idle ? ThePass::populations : group);
    const int row = item / vectors - First::extra_rows;
    wanted_ = kept_in_register(row < 0                 ? First::in_row_before
                               : row < pass.tiles.rows ? UINT32_MAX
                                                       : First::in_row_after);
    shared_ = kept_in_register(item * length);
    x_ = first_.x + item % vectors * length;
    if (period.x % length == 0) x_ = wrapped(x_, period.x);
    const int ghost = pass.padded && period.x == 0 ? length : 0;
    whole_ = pass.rows == Rows::aligned && x_ >= -ghost && x_ + length <= size.x + ghost;
    row_ = pass.base(marching<dimensions>({whole_ ? x_ : 0, wrapped(y, period.y), 0}));
  }

  /// The threads that are not the copier's.
  [[nodiscard]] __device__ __forceinline__ static int workers() {
    return static_cast<int>(blockDim.x) - copier_threads;
  }

  [[nodiscard]] __device__ __forceinline__ bool copies_boxes() const { return boxes_; }

  /// Once all threads are done with the plane before, starts to copy what plane `z` adds: its own
  /// populations, but those that fall from `above`.
  __device__ __forceinline__ void start(int z, int plane, int above) const {
    if (boxes_) {
      signal_copier();
      return;
    }
    barrier_without_copier(workers());
    const auto in_plane = [&](int index) LIMEN_INLINED {
      return row_ + (pass_.base(marching<dimensions>({0, 0, index})) - pass_.base({}));
    };
    const auto from = [level = in_plane(plane), higher = in_plane(above), this](int q)
                          LIMEN_INLINED {
                            return reinterpret_cast<const Number*>(
                                (has_bit(First::falling, q) ? higher : level) + pass_.own[q]);
                          };
    const auto to = [&](int q) LIMEN_INLINED {
      return shared_memory<Number>() + shared_ + pass_.staged[z & 1][q];
    };
    if (whole_) {
      unrolled<(ThePass::populations + 1) / 2>([&](auto k) LIMEN_INLINED {
        const int q = group_ + k.value * groups_;
        if (q < ThePass::populations && has_bit(wanted_, q)) start_vector(to(q), from(q));
      });
      for (int q = group_ + (ThePass::populations + 1) / 2 * groups_; q < ThePass::populations;
           q += groups_) {
        if (has_bit(wanted_, q)) start_vector(to(q), from(q));
      }
    } else {
#pragma unroll 1
      for (int i = 0; i < length; ++i) {
        const int x = wrapped(x_ + i, pass_.period.x);
        if (x < -1 || x > pass_.size.x) continue;
#pragma unroll 1
        for (int q = group_; q < ThePass::populations; q += groups_) {
          if (has_bit(wanted_, q)) start_copy(to(q) + i, from(q) + x * pass_.field().stride.x);
        }
      }
    }
    close_copies();
  }

  /// Waits for what all threads have started. Rounds count the calls of `start` from 0.
  __device__ __forceinline__ void await([[maybe_unused]] int round) const {
    if constexpr (Boxes::available) {
      if (boxes_) {
        boxes().await(round);
        return;
      }
    }
    await_copies();
    barrier_without_copier(workers());
  }

  /// The copier's side of `start`.
  __device__ __forceinline__ void start_boxes([[maybe_unused]] int z, [[maybe_unused]] int plane,
                                              [[maybe_unused]] int above) const {
    if constexpr (Boxes::available) {
      await_signal();
      if (!Boxes::elected()) return;
      boxes().expect(pass_.plane_bytes);
      const First stage{shared_memory<Number>() + First::begin(0), z};
      unrolled<ThePass::populations>([&](auto k) LIMEN_INLINED {
        constexpr int q = decltype(k)::value;
        constexpr Cell first =
            marching<dimensions>({0, First::first_row(q), has_bit(First::falling, q) ? 1 : 0});
        boxes().start(&stage.template at<first.x, first.y, first.z, q>(),
                      pass_.sources[First::rows_beyond(q)], box_of(q, plane, above));
      });
    }
  }

 private:
  [[nodiscard]] __device__ __forceinline__ int rows() const {
    return pass_.tiles.rows + 2 * First::extra_rows;
  }
  [[nodiscard]] __device__ __forceinline__ static Boxes boxes() {
    return Boxes(shared_memory<std::uint64_t>());
  }

  [[nodiscard]] __device__ __forceinline__ Array<int, 4> box_of(int q, int plane, int above) const {
    return {{first_.x + length, first_.y + First::extra_rows + First::first_row(q),
             (has_bit(First::falling, q) ? above : plane) + 1, q}};
  }

  __device__ __forceinline__ static void start_vector(Number* to, const Number* from) {
    start_copy(reinterpret_cast<Vector<float>*>(to), reinterpret_cast<const Vector<float>*>(from));
  }

  const ThePass& pass_;
  Cell first_;  ///< The stage's first cell, as (x, row, 0).
  bool boxes_ = false;
  const std::byte* row_;
  int x_;
  int shared_;
  int group_;  ///< The thread copies every `groups_`-th population from this one on.
  int groups_;
  std::uint32_t wanted_;  ///< The populations that its row has.
  bool whole_;
};

}  // namespace limen::detail
