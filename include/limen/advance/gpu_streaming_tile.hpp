// Three lattice Boltzmann steps in one pass over the GPU's memory.
//
// A thread marches up one column of its tile. Each step pulls from a stage in shared memory and
// hands its plane on to the next stage, so step s runs s planes behind. The first stage is copied
// from memory while the steps of the plane before are under way.
#pragma once

#include <cstddef>
#include <cstdint>

#include <limen/advance/gpu_streaming_stage.hpp>
#include <limen/device/cache.hpp>
#include <limen/device/lane_barrier.hpp>

namespace limen::detail {

template <class Spec, class Number>
class StreamingTile {
  using Step = StreamingCell<Spec, Number>;
  using Links = FusedLinks<Spec, Number>;
  using ThePass = TilePass<Spec, Number>;
  using Populations = typename Step::Populations;
  using Results = Array<Number, Links::size>;

  static constexpr int dimensions = Links::dimensions;
  static constexpr int steps = StreamingShape::steps;
  static constexpr int halo = StreamingShape::halo;
  static constexpr int halo_y = streaming_shape<Spec, Number>.halo_y();
  static_assert(halo <= LinkMap::near);

 public:
  using Loader = StageLoader<Spec, Number>;
  static constexpr int width = streaming_shape<Spec, Number>.width;
  static constexpr int core = width - 2 * halo;
  static constexpr int most_threads =
      (width * streaming_shape<Spec, Number>.most_rows + 31) / 32 * 32 + copier_threads;
  static constexpr int threads(int rows) { return (width * rows + 31) / 32 * 32 + copier_threads; }
  static constexpr int resident = dimensions == 3 ? 1 : sizeof(Real<Number>) == 4 ? 6 : 3;

  static constexpr TileKernel kernel() {
    constexpr StreamingShape shape = streaming_shape<Spec, Number>;
    return {steps,
            halo,
            core,
            1,
            shape.most_rows,
            shape.bytes(1) - shape.bytes(0),
            shape.bytes(0),
            resident,
            dimensions == 3,
            dimensions == 3 ? 75 : 0};
  }

  __device__ __forceinline__ static Box stored_here(const ThePass& pass) {
    return tile_core<dimensions>(pass, core, pass.tiles.rows - 2 * halo_y);
  }

  __device__ __forceinline__ StreamingTile(const ThePass& pass, Box own) : pass_(pass) {
    corner_ = own.begin;
    end_ = own.end.z;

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
    const Cell last = own.size() + Cell{2 * halo - 1, 2 * halo_y - 1, 0};  // that any step needs
    depth_ = column_ == image ? smaller(smaller(tx_, last.x - tx_), halo) : -1;
    if (dimensions == 3) depth_ = smaller(depth_, smaller(ty_, last.y - ty_));
    if (ty_ >= pass.tiles.rows) {
      depth_ = -1;
      ty_ = 0;
    }
    depth_ = kept_in_register(depth_);
    tx_ = kept_in_register(tx_);
    ty_ = kept_in_register(ty_);
  }

  [[nodiscard]] __device__ __forceinline__ Cell corner() const { return corner_; }

  /// Whether any column of the tile has a link with a record.
  [[nodiscard]] __device__ __forceinline__ bool has_records() const {
    const Cell size = marching<dimensions>(pass_.size);
    if (pass_.map.columns == nullptr) return false;
    const std::uint32_t sections =
        (2U << LinkMap::section(end_ - 1, size.z)) - (1U << LinkMap::section(corner_.z, size.z));
    return __syncthreads_or((pass_.map.columns[std::int64_t{column_.y} * size.x + column_.x] &
                             sections) != 0) != 0;
  }

  /// The copier starts each plane's boxes once the threads have pulled the plane before.
  __device__ __forceinline__ void copy(const Loader& loader) const {
    const int size = marching<dimensions>(pass_.size).z;
    const int period = marching<dimensions>(pass_.period).z;
    const int first = corner_.z - halo - 1;
    int plane = nearest_image(first, size, period, 1);
    for (int z = first; loader.copies_boxes() && z < end_ + halo; ++z) {
      const int above = image_after(plane, z + 1, size, period, 1);
      loader.start_boxes(z, plane, above);
      plane = above;
      lane_barrier();
    }
  }

  template <bool Records>
  __device__ __forceinline__ void march(const Loader& loader) const {
    const int size = marching<dimensions>(pass_.size).z;
    const int period = marching<dimensions>(pass_.period).z;
    const auto after = [&](int plane, int z)
                           LIMEN_INLINED { return image_after(plane, z, size, period, 1); };
    const int first = corner_.z - halo;
    const int last = end_ + halo - 1;

    // Index k of the planes belongs to z + 1 - k; the words likewise.
    Array<int, steps + 1> planes{{nearest_image(first, size, period, 1)}};
    loader.start(first - 1, nearest_image(first - 1, size, period, 1), planes[0]);
    loader.await(0);
    loader.start(first, planes[0], after(planes[0], first + 1));
    Array<std::uint32_t, steps + 1> words{{word_in(planes[0])}};

    Results second{};  // what the second step made last
    for (int z = first; z <= last; ++z) {
      unrolled<steps>([&](auto k) LIMEN_INLINED {
        planes[steps - k.value] = planes[steps - 1 - k.value];
        words[steps - k.value] = words[steps - 1 - k.value];
      });
      planes[0] = after(planes[1], z + 1);
      const auto take_step = [&](auto s, const auto& meanwhile) LIMEN_INLINED {
        constexpr int step = decltype(s)::value;
        const Cell cell = cell_in(planes[step + 1]);
        Populations f = pull<Records>(stage_at<step>(z - step), cell, words[step + 1]);
        meanwhile();
        Step::collide(pass_, cell, f, step);
        Results results;
        unrolled<Links::size>(
            [&](auto q) LIMEN_INLINED { results[q.value] = static_cast<Number>(f[q.value]); });
        return results;
      };
      const auto needed = [&](int step)
                              LIMEN_INLINED { return depth_ >= step && z >= first + 2 * step; };

      // A step needs the falling populations of the plane above at once. The others would overwrite
      // what it pulls, and so follow after the next barrier. Nearly all threads need the first
      // step, so all take it.
      loader.await(z - first + 1);
      const Results made = take_step(std::integral_constant<int, 0>{}, [&]() LIMEN_INLINED {
        if (z < last) loader.start(z + 1, planes[0], after(planes[0], z + 2));
        words[0] = word_in(planes[0]);
      });
      hand_on<true>(stage_at<1>(z - 1), made);
      barrier_without_copier(Loader::workers());
      hand_on<false>(stage_at<2>(z - 3), second);
      if (needed(1)) {
        second = take_step(std::integral_constant<int, 1>{}, []() LIMEN_INLINED {});
        hand_on<true>(stage_at<2>(z - 2), second);
      }
      barrier_without_copier(Loader::workers());
      hand_on<false>(stage_at<1>(z - 1), made);
      if (needed(2))
        store(z - halo, take_step(std::integral_constant<int, 2>{}, []() LIMEN_INLINED {}));
    }
  }

 private:
  [[nodiscard]] __device__ __forceinline__ Cell cell_in(int plane) const {
    return marching<dimensions>(
        {column_.x, column_.y, clamped(plane, 0, marching<dimensions>(pass_.size).z - 1)});
  }

  [[nodiscard]] __device__ __forceinline__ std::uint32_t word_in(int plane) const {
    return depth_ < 0 ? 0 : pass_.word(cell_in(plane));
  }

  __device__ __forceinline__ void store(int z, const Results& f) const {
    const Cell cell = marching<dimensions>({column_.x, column_.y, z});
    std::byte* const first = pass_.interior_base(cell) + pass_.next[0];
    store_from<true>(first, f);
    if (pass_.images.inner.contains(cell)) return;
#pragma unroll 1
    for (int axis = 0; axis < dimensions; ++axis) {
      const std::int64_t image = pass_.images.to_image(axis, cell[axis]);
      if (image != 0) store_from<false>(first + image, f);
    }
  }

  /// A second array holds its populations evenly apart. Stepping from one to the next leaves the
  /// compiler no distances to keep, for which a tile has no registers.
  template <bool Streaming>
  __device__ __forceinline__ void store_from(std::byte* to, const Results& f) const {
    const std::int64_t apart = pass_.next[1] - pass_.next[0];
    unrolled<Links::size>([&](auto q) LIMEN_INLINED {
      const Number value = f[q.value];
      if constexpr (Streaming) {
        store_streaming(reinterpret_cast<Number*>(to), value);
      } else {
        *reinterpret_cast<Number*>(to) = value;
      }
      to = kept_in_register(to + apart);
    });
  }

  template <int S>
  [[nodiscard]] __device__ __forceinline__ Stage<Spec, Number, S> stage_at(int z) const {
    using Own = Stage<Spec, Number, S>;
    return {shared_memory<Number>() + Own::begin(pass_.tiles.rows) +
                (ty_ + Own::extra_rows) * Own::row_stride + tx_ + (Own::width - width) / 2,
            z};
  }

  /// The falling populations of the plane above are needed now; the others still lie in the way.
  template <bool Falling, int S>
  __device__ __forceinline__ void hand_on(const Stage<Spec, Number, S>& stage,
                                          const Results& above) const {
    if (depth_ < S - 1) return;
    constexpr std::uint32_t falling = Stage<Spec, Number, S>::falling;
    constexpr std::uint32_t others = (Links::lattice().moving() | 1U) & ~falling;
    for_each_bit<Falling ? falling : others>([&](auto q) LIMEN_INLINED {
      constexpr Cell up = marching<dimensions>({0, 0, 1});
      stage.template at<0, up.y, up.z, decltype(q)::value>() = above[q.value];
    });
  }

  template <bool Records, int S>
  [[nodiscard]] __device__ __forceinline__ Populations pull(const Stage<Spec, Number, S>& stage,
                                                            Cell cell, std::uint32_t word) const {
    Populations f;
    unrolled<Links::size>([&](auto q) LIMEN_INLINED {
      constexpr Cell c = Links::lattice().offset(decltype(q)::value);
      f[q.value] =
          static_cast<Real<Number>>(stage.template at<-c.x, -c.y, -c.z, decltype(q)::value>());
    });
    if (Records && LinkMap::has_record(word)) {
      // Direction by direction, as the whole tile waits for this thread, and a loop is far slower.
      const LinkMap::Row* const record = pass_.map.record(word);
      const std::uint32_t links = record->head.links;
      for_each_bit<Links::lattice().moving()>([&](auto d) LIMEN_INLINED {
        constexpr std::uint32_t bit = 1U << decltype(d)::value;
        constexpr int q = Links::lattice().opposite(decltype(d)::value);
        if ((links & bit) == 0) return;
        f[q] = static_cast<Real<Number>>(Links::template returning<true, bit>(
            pass_, cell, stage, S, record, set_bits(links & (bit - 1)), d.value));
      });
    } else if (word > LinkMap::solid) {
      for_each_bit<Links::lattice().moving()>([&](auto d) LIMEN_INLINED {
        constexpr int q = Links::lattice().opposite(decltype(d)::value);
        if (has_bit(word, d.value))
          f[q] = static_cast<Real<Number>>(stage.template at<0, 0, 0, decltype(d)::value>());
      });
      Step::reflect(pass_, cell, word, f, S);
    }
    return f;
  }

  const ThePass& pass_;
  Cell corner_;
  int tx_;
  int ty_;
  Cell column_;  ///< As (x, row, 0).
  int depth_;    ///< The last step that needs this column.
  int end_;
};

template <class Spec, class Number>
__global__ __launch_bounds__(
    (StreamingTile<Spec, Number>::most_threads),
    (StreamingTile<Spec, Number>::resident)) void streaming_tile_kernel(const LIMEN_GRID_CONSTANT
                                                                        TilePass<Spec, Number>
                                                                            pass) {
  const Box own = StreamingTile<Spec, Number>::stored_here(pass);
  if (own.count() == 0) return;
  const StreamingTile<Spec, Number> tile(pass, own);
  const StageLoader<Spec, Number> loader(pass, tile.corner());
  const bool records = tile.has_records();
  // The shuffle tells the compiler that a whole warp takes the branch.
  if (copier_threads > 0 && shuffle(static_cast<int>(threadIdx.x), 0) >= loader.workers()) {
    tile.copy(loader);
  } else if (records || (BoxCopies::available && !loader.copies_boxes())) {
    // Long boundaries and the threads' own copies may spill registers, which then slows only the
    // tiles that have them.
    tile.template march<true>(loader);
  } else {
    tile.template march<false>(loader);
  }
}

}  // namespace limen::detail
