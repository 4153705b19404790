// One lattice Boltzmann step as one GPU kernel, with its boundaries and periodic wrap.
#pragma once

#include <cstddef>
#include <cstdint>

#include <limen/advance/gpu_streaming_cell.hpp>

namespace limen::detail {

template <class Spec, class Number>
struct FusedStep : StreamingCell<Spec, Number> {
  using Links = FusedLinks<Spec, Number>;
  using ThePass = StreamingPass<Spec, Number>;
  using Populations = typename StreamingCell<Spec, Number>::Populations;

  static constexpr std::uint32_t threads = 128;
  /// Thread blocks that should fit on a multiprocessor, which caps the registers of rare paths.
  static constexpr int resident =
      larger(65536 / static_cast<int>(threads) /
                 (32 + Links::size * static_cast<int>(sizeof(Real<Number>)) / 2),
             1);

  /// A link that reflects gets the population that left along it.
  __device__ __forceinline__ static Populations pull(const ThePass& pass, Cell cell,
                                                     std::uint32_t links) {
    const auto load = [at = pass.base(cell)](std::int64_t distance) LIMEN_INLINED {
      return static_cast<Real<Number>>(*reinterpret_cast<const Number*>(at + distance));
    };
    Array<std::int64_t, 3> up{};  // what a seam adds to a pull along an axis, and against it
    Array<std::int64_t, 3> down{};
    bool irregular = links != 0;
    unrolled<Links::dimensions>([&](auto axis) LIMEN_INLINED {
      irregular |= pass.period[axis.value] != 0 &&
                   (cell[axis.value] == 0 || cell[axis.value] + 1 == pass.period[axis.value]);
    });
    Populations f;
    // One branch for the whole warp, as a second would wait for the loads of the first.
    if (!any_active_lane(irregular)) {
      unrolled<Links::size>([&](auto q) LIMEN_INLINED { f[q.value] = load(pass.pulled[q.value]); });
      return f;
    }
    unrolled<Links::dimensions>([&](auto axis) LIMEN_INLINED {
      Cell across;
      across[axis.value] = pass.period[axis.value];
      if (cell[axis.value] == 0) up[axis.value] = pass.base(across) - pass.base({});
      if (cell[axis.value] + 1 == across[axis.value])
        down[axis.value] = pass.base({}) - pass.base(across);
    });
    unrolled<Links::size>([&](auto q) LIMEN_INLINED {
      constexpr Cell c = Links::lattice().offset(decltype(q)::value);
      constexpr int link = Links::lattice().opposite(decltype(q)::value);
      std::int64_t distance = pass.pulled[q.value];
      unrolled<3>([&](auto axis) LIMEN_INLINED {
        if (c[axis.value] != 0) distance += (c[axis.value] > 0 ? up : down)[axis.value];
      });
      f[q.value] = load(has_bit(links, link) ? pass.own[link] : distance);
    });
    return f;
  }

  __device__ __forceinline__ static void store(const ThePass& pass, Cell cell,
                                               const Populations& f) {
    std::byte* const at = pass.base(cell);
    unrolled<Links::size>([&](auto q) LIMEN_INLINED {
      *reinterpret_cast<Number*>(at + pass.next[q.value]) = static_cast<Number>(f[q.value]);
    });
  }

  __device__ __forceinline__ static void apply_record(const ThePass& pass, Cell cell,
                                                      std::uint32_t word, Populations& f) {
    Links::for_each_recorded(
        pass, word, [&](const LinkMap::Row* record, int link, int direction) LIMEN_INLINED {
          const auto value =
              static_cast<Real<Number>>(recorded(pass, cell, record, link, direction));
          for_each_bit<Links::lattice().moving()>([&](auto d) LIMEN_INLINED {
            constexpr int q = Links::lattice().opposite(decltype(d)::value);
            f[q] = direction == d.value ? value : f[q];
          });
        });
  }

  // Not inlined, so that rare and long boundaries take no registers from the common path.
  __device__ __attribute__((noinline)) static Number recorded(const ThePass& pass, Cell cell,
                                                              const LinkMap::Row* record, int link,
                                                              int direction) {
    return Links::template returning<false>(pass, cell, typename Links::InMemory{}, 0, record, link,
                                            direction);
  }
};

template <class Spec, class Number>
__global__ __launch_bounds__(
    (FusedStep<Spec, Number>::threads),
    (FusedStep<Spec, Number>::resident)) void fused_kernel(const LIMEN_GRID_CONSTANT
                                                           StreamingPass<Spec, Number>
                                                               pass,
                                                           const Slab slab) {
  using Step = FusedStep<Spec, Number>;
  await_earlier_work();
  const Cell cell = slab.corner(blockIdx.x * Step::threads + threadIdx.x);
  if (!slab.box.contains(cell)) return;
  const std::uint32_t word = pass.word(cell);
  // In place, a solid cell would overwrite the populations that its neighbours' links read.
  if (pass.in_place && word == LinkMap::solid) return;
  auto f = Step::pull(pass, cell, LinkMap::reflected(word));
  if (LinkMap::has_record(word)) {
    Step::apply_record(pass, cell, word, f);
  } else if (word > LinkMap::solid) {
    Step::reflect(pass, cell, word, f, 0);
  }
  Step::collide(pass, cell, f, 0);
  Step::store(pass, cell, f);
}

}  // namespace limen::detail
