// One cell's lattice Boltzmann step in a GPU thread's registers: boundaries and collision.
#pragma once

#include <cstddef>
#include <cstdint>

#include <limen/advance/fused_links.hpp>
#include <limen/device/launch.hpp>

namespace limen::detail {

/// A pass, with each population's distance in bytes from its cell, which then costs no register.
template <class Spec, class Number>
struct StreamingPass : Pass<Spec, Number> {
  using Links = FusedLinks<Spec, Number>;

  Array<std::int64_t, Links::size> own{};
  Array<std::int64_t, Links::size> pulled{};
  Array<std::int64_t, Links::size> next{};

  explicit StreamingPass(const Pass<Spec, Number>& pass) : Pass<Spec, Number>(pass) {
    const auto distance = [&](Cell cell, int q, bool later) {
      return reinterpret_cast<std::intptr_t>(Links::address(pass, cell, q, later)) -
             reinterpret_cast<std::intptr_t>(field().origin);
    };
    for (int q = 0; q < Links::size; ++q) {
      own[q] = distance({}, q, false);
      pulled[q] = distance(-Links::lattice().offset(q), q, false);
      next[q] = distance({}, q, true);
    }
  }

  [[nodiscard]] LIMEN_INLINE const SlotAddress& field() const {
    return this->template member<0>().job.slots[Links::slot];
  }
  /// Where the distances count from.
  [[nodiscard]] LIMEN_INLINE std::byte* base(Cell cell) const {
    return reinterpret_cast<std::byte*>(reinterpret_cast<Number*>(field().origin) +
                                        field().stride.to(cell));
  }
  /// The same in half the instructions, as no coordinate has a sign.
  [[nodiscard]] LIMEN_INLINE std::byte* interior_base(Cell cell) const {
    const Strides& stride = field().stride;
    return reinterpret_cast<std::byte*>(
        reinterpret_cast<Number*>(field().origin) +
        (wide(cell.x) * stride.x + wide(cell.y) * stride.y + wide(cell.z) * stride.z));
  }
  [[nodiscard]] LIMEN_INLINE static std::int64_t wide(int natural) {
    return static_cast<std::uint32_t>(natural);
  }
  [[nodiscard]] LIMEN_INLINE std::uint32_t word(Cell cell) const {
    if (this->map.words == nullptr) return 0;
    return this->map.words[(wide(cell.z) * wide(this->size.y) + wide(cell.y)) * wide(this->size.x) +
                           wide(cell.x)];
  }
};

template <class Spec, class Number>
struct StreamingCell {
  using Links = FusedLinks<Spec, Number>;
  using Sweep = KernelOf<Spec, 0>;
  using ThePass = StreamingPass<Spec, Number>;
  /// A collision's results are rounded to `Number` when they are stored.
  using Populations = Array<Real<Number>, Links::size>;

  /// Turns the populations that left along a word's links into those that come back.
  __device__ __forceinline__ static void reflect(const ThePass& pass, Cell cell, std::uint32_t word,
                                                 Populations& f, int step) {
    unrolled<kernel_count<Spec>>([&](auto k) LIMEN_INLINED {
      constexpr std::size_t index = decltype(k)::value;
      constexpr std::uint32_t owner = owner_bit<Spec, Number, index>;
      if ((word & owner) == 0) return;
      // Another value than the caller's word, whose tests the compiler would else keep for these.
      const std::uint32_t links = kept_in_register(word - owner);
      for_each_bit<owner == 0 ? 0 : Links::lattice().moving()>([&](auto d) LIMEN_INLINED {
        constexpr int q = Links::lattice().opposite(decltype(d)::value);
        if (!has_bit(links, d.value)) return;
        f[q] = Links::template reflect<index, decltype(d)::value>(pass, cell, f[q], step);
      });
    });
  }

  struct CollisionSite : MemorySite<Sweep, Number> {
    const Populations before;
    Populations& after;

    template <int Slot, int X, int Y, int Z, int C>
    [[nodiscard]] LIMEN_INLINE auto load() const {
      if constexpr (Slot == Links::slot) {
        return before[C];
      } else {
        return MemorySite<Sweep, Number>::template load<Slot, X, Y, Z, C>();
      }
    }
    template <int Slot, int X, int Y, int Z, int C, class Value>
    LIMEN_INLINE void store(Value value) {
      if constexpr (Slot == Links::slot + 1) {
        after[C] = value;
      } else {
        MemorySite<Sweep, Number>::template store<Slot, X, Y, Z, C>(value);
      }
    }
  };

  __device__ __forceinline__ static void collide(const ThePass& pass, Cell cell, Populations& f,
                                                 int step) {
    CollisionSite site{{{pass.template member<0>().job, cell}}, f, f};
    Sweep::template apply<Real<Number>>(site, pass.template constants_at<0>(step));
  }
};

}  // namespace limen::detail
