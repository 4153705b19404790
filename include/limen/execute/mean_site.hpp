// Gives a boundary cell the mean of what its links would store in it.
#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>

#include <limen/execute/constants.hpp>
#include <limen/execute/unrolled.hpp>
#include <limen/execute/work.hpp>

namespace limen::detail {

template <class Kernel>
inline constexpr int first_direction =
    is_sweep<Kernel> ? 0 : std::countr_zero(directions_of<Kernel>);

/// The position of a store among those of one direction.
template <class Kernel, int Slot, int C>
inline constexpr int store_index = [] {
  int index = 0;
  for (const Access& write : Kernel::writes) {
    const bool earlier = write.slot < Slot || (write.slot == Slot && write.component < C);
    index += earlier && has_bit(write.directions, first_direction<Kernel>) ? 1 : 0;
  }
  return index;
}();
template <class Kernel>
inline constexpr int store_count = store_index<Kernel, INT32_MAX, 0>;

/// The mean of values, and exactly their value where all are equal.
template <class Value>
struct Mean {
  Value first = 0;
  Value excess = 0;

  LIMEN_INLINE void add(Value value, bool is_first) {
    first = is_first ? value : first;
    excess += value == first ? Value(0) : value - first;
  }
  [[nodiscard]] LIMEN_INLINE Value of(int count) const {
    return excess == 0 ? first : first + excess / static_cast<Value>(count);
  }
};

/// Collects the stores of a boundary cell's links, which read through `Reader`.
template <class Kernel, class Number, class Reader>
struct MeanSite : Reader {
  Array<Mean<Real<Number>>, store_count<Kernel>> reals{};
  Array<Mean<std::int64_t>, store_count<Kernel>> integers{};
  int count = 0;

  template <int Slot, int X, int Y, int Z, int C, class Value>
  LIMEN_INLINE void store(Value value) {
    mean<Slot, C>().add(value, count == 0);
  }

  template <int Slot, int C>
  LIMEN_INLINE auto& mean() {
    if constexpr (std::is_integral_v<Stored<Kernel, Number, Slot>>) {
      return integers[store_index<Kernel, Slot, C>];
    } else {
      return reals[store_index<Kernel, Slot, C>];
    }
  }

  /// Applies the kernel to the links into `cell`, and stores their mean through `Reader`.
  LIMEN_INLINE void apply(std::uint32_t links, const ConstantsOf<Kernel, Number>& k) {
    const Cell outside = this->cell;
    for_each_bit<directions_of<Kernel>>([&](auto d) LIMEN_INLINED {
      if (!has_bit(links, d.value)) return;
      constexpr Cell c = offset_of<traits_of<Kernel>.stencil, decltype(d)::value>;
      this->link = c;
      this->cell = outside - c;
      Kernel::template apply<decltype(d)::value, Real<Number>>(*this, k);
      ++count;
    });
    this->cell = outside;
    unrolled<write_count<Kernel>>([&](auto i) LIMEN_INLINED {
      constexpr Access write = write_of<Kernel, decltype(i)::value>;
      if constexpr (has_bit(write.directions, first_direction<Kernel>)) {
        Reader::template store<write.slot, 0, 0, 0, write.component>(
            this->template mean<write.slot, write.component>().of(count));
      }
    });
  }
};

}  // namespace limen::detail
