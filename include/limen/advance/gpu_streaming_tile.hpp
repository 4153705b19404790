// Three lattice Boltzmann steps in one pass over the GPU's memory.
//
// A thread marches up one column of its tile. Each step pulls from a stage in shared memory and
// hands its plane on to the next stage, so step s runs s planes behind. The first stage is copied
// from memory while the steps of the plane before are under way.
#pragma once

#include <cstddef>
#include <cstdint>

#include <limen/advance/gpu_streaming_stage.hpp>

#ifndef LIMEN_TUNE_STREAM
#define LIMEN_TUNE_STREAM true
#endif
#ifndef LIMEN_TUNE_LATE
#define LIMEN_TUNE_LATE 1
#endif
namespace limen::detail {

template <class Spec, class Number>
class StreamingTile {
  using Step = StreamingCell<Spec, Number>;
  using Links = FusedLinks<Spec, Number>;
  using ThePass = TilePass<Spec, Number>;
  using Populations = typename Step::Populations;

  static constexpr int dimensions = Links::dimensions;
  static constexpr int steps = StreamingShape::steps;
  static constexpr int halo = StreamingShape::halo;
  static constexpr int halo_y = streaming_shape<Spec, Number>.halo_y();
  static_assert(halo <= LinkMap::near);

 public:
  static constexpr int width = streaming_shape<Spec, Number>.width;
  static constexpr int core = width - 2 * halo;
  static constexpr int most_threads = width * streaming_shape<Spec, Number>.most_rows;
  static constexpr int resident = dimensions == 2 ? 32 / static_cast<int>(sizeof(Real<Number>)) - 1 : 1;

  static constexpr TileKernel kernel() {
    constexpr StreamingShape shape = streaming_shape<Spec, Number>;
    return {steps, halo, core, 1, shape.most_rows, shape.bytes(1) - shape.bytes(0), shape.bytes(0), resident};
  }

  __device__ __forceinline__ explicit StreamingTile(const ThePass& pass)
      : pass_(pass),
        corner_(tile_corner(pass.tiles, core, pass.tiles.rows - 2 * halo_y)) {
    // The columns that may be stored come first, so that their warps write whole rows.
    const int thread = static_cast<int>(threadIdx.x);
    const int beyond = thread - core * pass.tiles.rows;
    tx_ = beyond < 0 ? halo + thread % core : (beyond % (2 * halo) + halo + core) % width;
    ty_ = beyond < 0 ? thread / core : beyond / (2 * halo);

    // A column outside the block follows the nearest one inside, and nothing reads its results.
    const Cell size = marching<dimensions>(pass.size);
    const Cell plain{corner_.x + tx_ - halo, corner_.y + ty_ - halo_y, 0};
    const Cell image = wrapped(plain, marching<dimensions>(pass.period));
    column_ = {clamped(image.x, 0, size.x - 1), clamped(image.y, 0, size.y - 1), 0};
    depth_ = column_ == image ? smaller(smaller(tx_, width - 1 - tx_), halo) : -1;
    if (dimensions == 3) depth_ = smaller(depth_, smaller(ty_, pass.tiles.rows - 1 - ty_));
    if (depth_ == halo && column_ == plain) ++depth_;
    depth_ = kept_in_register(depth_);
    tx_ = kept_in_register(tx_);
    ty_ = kept_in_register(ty_);
    end_ = smaller(corner_.z + pass.tiles.chunk, size.z);
  }

  /// Whether any column of the tile has a link with a record.
  [[nodiscard]] __device__ __forceinline__ bool has_records() const {
    const Cell size = marching<dimensions>(pass_.size);
    if (pass_.map.columns == nullptr) return false;
    const std::uint32_t sections = (2U << LinkMap::section(end_ - 1, size.z)) - (1U << LinkMap::section(corner_.z, size.z));
    return __syncthreads_or((pass_.map.columns[std::int64_t{column_.y} * size.x + column_.x] & sections) != 0) != 0;
  }

  template <bool Records>
  __device__ __forceinline__ void march() const {
    const int size = marching<dimensions>(pass_.size).z;
    const int period = marching<dimensions>(pass_.period).z;
    const auto after = [&](int plane, int z) LIMEN_INLINED { return image_after(plane, z, size, period, 1); };
    const int first = corner_.z - halo;
    const int last = end_ + halo - 1;

    // Index k of the planes belongs to z + 1 - k; the words likewise.
    const StageLoader<Spec, Number> loader(pass_, corner_);
    Array<int, steps + 1> planes{{nearest_image(first, size, period, 1)}};
    loader.start(first - 1, nearest_image(first - 1, size, period, 1), planes[0]);
    loader.await(0);
    __syncthreads();
    loader.start(first, planes[0], after(planes[0], first + 1));
    Array<std::uint32_t, steps + 1> words{{pass_.word(cell_in(planes[0]))}};

    Populations f{};
    for (int z = first; z <= last; ++z) {
      unrolled<steps>([&](auto k) LIMEN_INLINED {
        planes[steps - k.value] = planes[steps - 1 - k.value];
        words[steps - k.value] = words[steps - 1 - k.value];
      });
      planes[0] = after(planes[1], z + 1);
      unrolled<steps>([&](auto s) LIMEN_INLINED {
        constexpr int step = decltype(s)::value;
        const Stage<Spec, Number, step> stage = stage_at<step>(z - step);
        const Populations before = f;
        if constexpr (step == 0) {
          loader.await(z - first + 1);
        } else {
          hand_on<true>(stage, before);
          __syncthreads();
        }
        const Cell cell = cell_in(planes[step + 1]);
        const bool needed = depth_ >= step && z >= first + 2 * step;
        f = needed ? pull<Records>(stage, cell, words[step + 1]) : Populations{};
        __syncthreads();
        if constexpr (step > 0) {
          hand_on<false>(stage, before);
        } else {
          words[0] = pass_.word(cell_in(planes[0]));
          if (z < last) loader.start(z + 1, planes[0], after(planes[0], z + 2));
          // Shared memory waits for stores, so they come just before a collision.
          if (LIMEN_TUNE_LATE) store(z - steps, before);
        }
        if (needed) Step::collide(pass_, cell, f);
      });
      if (!LIMEN_TUNE_LATE) store(z - halo, f);
    }
    if (LIMEN_TUNE_LATE) store(last - halo, f);
  }

 private:
  [[nodiscard]] __device__ __forceinline__ Cell cell_in(int plane) const {
    return marching<dimensions>({column_.x, column_.y, clamped(plane, 0, marching<dimensions>(pass_.size).z - 1)});
  }

  __device__ __forceinline__ void store(int z, const Populations& f) const {
    if (depth_ > halo && z >= corner_.z) Step::template store<LIMEN_TUNE_STREAM>(pass_, marching<dimensions>({column_.x, column_.y, z}), f);
  }

  template <int S>
  [[nodiscard]] __device__ __forceinline__ Stage<Spec, Number, S> stage_at(int z) const {
    using Own = Stage<Spec, Number, S>;
    return {shared_memory<Number>() + Own::begin(pass_.tiles.rows) + (ty_ + Own::extra_rows) * Own::row_stride + tx_ + (Own::width - width) / 2,
            pass_.tiles.rows, z};
  }

  /// The falling populations of the plane above are needed now; the others still lie in the way.
  template <bool Falling, int S>
  __device__ __forceinline__ void hand_on(const Stage<Spec, Number, S>& stage, const Populations& above) const {
    if (depth_ < S - 1) return;
    unrolled<Links::size>([&](auto q) LIMEN_INLINED {
      if (has_bit(Stage<Spec, Number, S>::falling, q.value) == Falling) stage.at(marching<dimensions>({0, 0, 1}), q.value) = above[q.value];
    });
  }

  template <bool Records, int S>
  [[nodiscard]] __device__ __forceinline__ Populations pull(const Stage<Spec, Number, S>& stage, Cell cell, std::uint32_t word) const {
    Populations f;
    unrolled<Links::size>([&](auto q) LIMEN_INLINED { f[q.value] = stage.at(-Links::lattice().offset(q.value), q.value); });
    if (Records && LinkMap::has_record(word)) {
      Step::apply_record(pass_, word, f, [&](const LinkMap::Row* record, int link, int direction) LIMEN_INLINED {
        return Links::template returning<true>(pass_, cell, stage, S % 2 == 1, record, link, direction);
      });
    } else if (word > LinkMap::solid) {
      for_each_bit<Links::lattice().moving()>([&](auto d) LIMEN_INLINED {
        if (has_bit(word, d.value)) f[Links::lattice().opposite(d.value)] = stage.at({}, d.value);
      });
      Step::reflect(pass_, cell, word, f);
    }
    return f;
  }

  const ThePass& pass_;
  Cell corner_;
  int tx_;
  int ty_;
  Cell column_;  ///< As (x, row, 0).
  int depth_;    ///< The last step that needs this column; one more if the tile stores it.
  int end_;
};

template <class Spec, class Number>
__global__ __launch_bounds__((StreamingTile<Spec, Number>::most_threads), (StreamingTile<Spec, Number>::resident)) void streaming_tile_kernel(
    const LIMEN_GRID_CONSTANT TilePass<Spec, Number> pass) {
  const StreamingTile<Spec, Number> tile(pass);
  // Long boundaries may spill registers, which then slows only the tiles that have them.
  if (tile.has_records()) {
    tile.template march<true>();
  } else {
    tile.template march<false>();
  }
}

}  // namespace limen::detail
