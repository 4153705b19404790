// One lattice Boltzmann step from memory on the GPU, with its boundaries and periodic wrap.
#pragma once

#include <cstddef>
#include <cstdint>

#include <limen/advance/fused_links.hpp>
#include <limen/device/cache.hpp>
#include <limen/device/launch.hpp>

namespace limen::detail {

/// A pass, with each population's distance in bytes from its cell, which then costs no register.
template <class Spec, class Number>
struct StreamingPass : Pass<Spec, Number> {
  using Links = FusedLinks<Spec, Number>;

  Array<std::int64_t, Links::size> own{};
  Array<std::int64_t, Links::size> pulled{};
  Array<std::int64_t, Links::size> next{};
  Array<std::int64_t, 3> periods{};

  explicit StreamingPass(const Pass<Spec, Number>& pass) : Pass<Spec, Number>(pass) {
    const SlotAddress& field = pass.template member<0>().job.slots[Links::slot];
    const auto distance = [&](Cell cell, int q, bool later) {
      return reinterpret_cast<std::intptr_t>(Links::address(pass, cell, q, later)) -
             reinterpret_cast<std::intptr_t>(field.origin);
    };
    for (int q = 0; q < Links::size; ++q) {
      own[q] = distance({}, q, false);
      pulled[q] = distance(-Links::lattice().offset(q), q, false);
      next[q] = distance({}, q, true);
    }
    for (int axis = 0; axis < 3; ++axis) {
      Cell across;
      across[axis] = pass.period[axis];
      periods[axis] = distance(across, 0, false) - own[0];
    }
  }
};

template <class Spec, class Number>
struct StreamingCell {
  using Links = FusedLinks<Spec, Number>;
  using Sweep = KernelOf<Spec, 0>;
  using ThePass = StreamingPass<Spec, Number>;
  using Populations = Array<Number, Links::size>;

  __device__ __forceinline__ static std::byte* base(const ThePass& pass, Cell cell) {
    const SlotAddress& field = pass.template member<0>().job.slots[Links::slot];
    return reinterpret_cast<std::byte*>(reinterpret_cast<Number*>(field.origin) + field.stride.to(cell));
  }

  __device__ __forceinline__ static std::uint32_t word(const ThePass& pass, Cell cell) {
    if (pass.map.words == nullptr) return 0;
    return pass.map.words[(std::int64_t{cell.z} * pass.size.y + cell.y) * pass.size.x + cell.x];
  }

  /// Bit 2 axis: the cell is the first along a periodic axis. The next bit: it is the last.
  __device__ __forceinline__ static std::uint32_t seams_of(const ThePass& pass, Cell cell) {
    std::uint32_t seams = 0;
    unrolled<Links::dimensions>([&](auto axis) LIMEN_INLINED {
      const int period = pass.period[axis.value];
      seams |= (period != 0 && cell[axis.value] == 0 ? 1U : 0U) << (2 * axis.value);
      seams |= (cell[axis.value] + 1 == period ? 2U : 0U) << (2 * axis.value);
    });
    return seams;
  }

  /// Starts the loads. A link that reflects gets the population that left along it.
  __device__ __forceinline__ static Populations pull(const ThePass& pass, Cell cell, std::uint32_t word) {
    const std::byte* const at = base(pass, cell);
    const std::uint32_t links = LinkMap::reflected(word);
    Populations f;
    const std::uint32_t seams = recomputed(seams_of(pass, cell));
    if (!any_active_lane((links | seams) != 0)) {
      unrolled<Links::size>([&](auto q) LIMEN_INLINED {
        f[q.value] = *reinterpret_cast<const Number*>(at + pass.pulled[q.value]);
      });
      return f;
    }
    unrolled<Links::size>([&](auto q) LIMEN_INLINED {
      constexpr Cell c = Links::lattice().offset(decltype(q)::value);
      constexpr int link = Links::lattice().opposite(decltype(q)::value);
      std::int64_t distance = pass.pulled[q.value];
      unrolled<3>([&](auto axis) LIMEN_INLINED {
        if (c[axis.value] > 0 && has_bit(seams, 2 * axis.value)) distance += pass.periods[axis.value];
        if (c[axis.value] < 0 && has_bit(seams, 2 * axis.value + 1)) distance -= pass.periods[axis.value];
      });
      f[q.value] = *reinterpret_cast<const Number*>(at + (has_bit(links, link) ? pass.own[link] : distance));
    });
    return f;
  }

  /// Turns the populations that left along a word's links into those that come back.
  __device__ __forceinline__ static void reflect(const ThePass& pass, Cell cell, std::uint32_t word, Populations& f) {
    for_each_bit<Links::lattice().moving()>([&](auto d) LIMEN_INLINED {
      constexpr int q = Links::lattice().opposite(decltype(d)::value);
      const Number returning = Links::template reflect<decltype(d)::value>(pass, cell, word, f[q]);
      if (has_bit(word, d.value)) f[q] = returning;
    });
  }

  /// Fills in what the links of a word's record return, and gives their directions. The array lies
  /// in memory, and so takes no registers.
  template <bool InTile, class Source>
  __device__ __forceinline__ static std::uint32_t apply_record(const ThePass& pass, Cell cell, std::uint32_t word,
                                                                  Source source, bool odd_step, Populations& by_link) {
    Links::for_each_recorded(pass, word, [&](const LinkMap::Row* record, int link, int direction) LIMEN_INLINED {
      by_link[direction] = Links::template returning<InTile>(pass, cell, source, odd_step, record, link, direction);
    });
    return pass.map.record(word)->head.links;
  }

  __device__ __forceinline__ static void take(std::uint32_t links, const Populations& by_link, Populations& f) {
    for_each_bit<Links::lattice().moving()>([&](auto d) LIMEN_INLINED {
      if (has_bit(links, d.value)) f[Links::lattice().opposite(d.value)] = by_link[d.value];
    });
  }

  /// Completes what `pull` has loaded.
  template <bool Records>
  __device__ __forceinline__ static void apply_links(const ThePass& pass, Cell cell, std::uint32_t word, Populations& f) {
    if (Records && LinkMap::has_record(word)) {
      Populations by_link;
      take(apply_record<false>(pass, cell, word, typename Links::InMemory{}, false, by_link), by_link, f);
    } else if (word > LinkMap::solid) {
      reflect(pass, cell, word, f);
    }
  }

  struct CollisionSite : MemorySite<Sweep, Number> {
    const Populations before;
    Populations& after;

    template <int Slot, int X, int Y, int Z, int C>
    [[nodiscard]] LIMEN_INLINE auto load() const {
      if constexpr (Slot == Links::slot) {
        return static_cast<Real<Number>>(before[C]);
      } else {
        return MemorySite<Sweep, Number>::template load<Slot, X, Y, Z, C>();
      }
    }
    template <int Slot, int X, int Y, int Z, int C, class Value>
    LIMEN_INLINE void store(Value value) {
      if constexpr (Slot == Links::slot + 1) {
        after[C] = static_cast<Number>(value);
      } else {
        MemorySite<Sweep, Number>::template store<Slot, X, Y, Z, C>(value);
      }
    }
  };

  __device__ __forceinline__ static void collide(const ThePass& pass, Cell cell, Populations& f) {
    CollisionSite site{{{pass.template member<0>().job, cell}}, f, f};
    Sweep::template apply<Real<Number>>(site, pass.template member<0>().constants);
  }

  template <bool Streaming>
  __device__ __forceinline__ static void store(const ThePass& pass, Cell cell, const Populations& f) {
    std::byte* const at = base(pass, cell);
    unrolled<Links::size>([&](auto q) LIMEN_INLINED {
      auto* const to = reinterpret_cast<Number*>(at + pass.next[q.value]);
      if constexpr (Streaming) {
        store_streaming(to, f[q.value]);
      } else {
        *to = f[q.value];
      }
    });
  }
};

inline constexpr std::uint32_t fused_threads = 128;

/// Thread blocks that should fit on a multiprocessor, which caps the registers of rare paths.
template <class Spec, class Number>
inline constexpr int fused_blocks =
    larger(512 / (32 + 2 * FusedLinks<Spec, Number>::size * static_cast<int>(sizeof(Real<Number>)) / 4), 2);

template <class Spec, class Number>
__global__ __launch_bounds__(fused_threads, (fused_blocks<Spec, Number>)) void fused_kernel(
    const LIMEN_GRID_CONSTANT StreamingPass<Spec, Number> pass, const Slab slab) {
  using Step = StreamingCell<Spec, Number>;
  Cell cell = slab.corner(blockIdx.x * fused_threads + threadIdx.x);
  if (!slab.box.contains(cell)) return;
  const std::uint32_t word = Step::word(pass, cell);
  // In place, a solid cell would overwrite the populations that its neighbours' links read.
  if (pass.in_place && word == LinkMap::solid) return;
  auto f = Step::pull(pass, cell, word);
  Step::template apply_links<true>(pass, cell, word, f);
  Step::collide(pass, cell, f);
  Step::template store<false>(pass, cell, f);
}

}  // namespace limen::detail
