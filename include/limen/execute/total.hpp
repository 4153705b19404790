// Sums, minima and maxima whose results do not depend on the order of their terms.
#pragma once

#include <cstddef>
#include <cstdint>

#include <limen/execute/exact_sum.hpp>
#include <limen/execute/traits.hpp>
#include <limen/execute/unrolled.hpp>

namespace limen::detail {

/// Calls `visit(k, how)` for each number of a kernel's `Sums`.
template <class Kernel, class Visit>
LIMEN_INLINE void for_each_reduction(const Visit& visit) {
  unrolled<traits_of<Kernel>.sums>([&](auto k) LIMEN_INLINED {
    constexpr Reduce how = reduction_of<Kernel, decltype(k)::value>;
    visit(k.value, how);
  });
}

/// The term that changes no result.
template <class Real>
LIMEN_INLINE constexpr Real neutral(Reduce how) {
  const auto infinity = static_cast<Real>(__builtin_huge_valf());
  return how == Reduce::sum ? 0 : how == Reduce::minimum ? infinity : -infinity;
}

/// Orders the terms of a minimum or a maximum as integers, the most extreme last: the two zeros
/// differ, and a NaN beats all others. No term has key 0.
LIMEN_INLINE std::uint64_t key_of(Reduce how, double term) {
  constexpr std::uint64_t sign = std::uint64_t{1} << 63U;
  const std::uint64_t bits =
      __builtin_bit_cast(std::uint64_t, term) ^ (how == Reduce::minimum ? sign : 0);
  return __builtin_isnan(term) != 0 ? UINT64_MAX : (bits & sign) != 0 ? ~bits : bits | sign;
}

/// One result of any kind. GPU threads may add to one at the same time; CPU threads may not.
struct Total {
  ExactSum sum;
  std::uint64_t extreme = 0;

  LIMEN_INLINE void add(Reduce how, double term) {
    how == Reduce::sum ? sum.add(term) : raise(key_of(how, term));
  }
  LIMEN_INLINE void raise(std::uint64_t to) {
#if LIMEN_DEVICE_PASS
    atomic_max(&extreme, to);
#else
    extreme = to > extreme ? to : extreme;
#endif
  }
  void add(const Total& other);
  [[nodiscard]] double value(Reduce how) const;
};

/// Replaces `sum` by its rounded sum with `term`, and returns what the rounding lost (Knuth's
/// two-sum). That is not a number after an overflow, or if the term is not finite.
LIMEN_INLINE double add_and_keep_error(double& sum, double term) {
  const double before = sum;
  sum += term;
  const double taken = sum - before;
  return (before - (sum - taken)) + (term - taken);
}

/// A thread's share of a Total, in registers. What two doubles cannot hold goes to the Total.
struct Subtotal {
  double high = 0;
  double low = 0;
  std::uint64_t extreme = 0;

  LIMEN_INLINE void add(Reduce how, double term, Total& total) {
    if (how != Reduce::sum) return raise(key_of(how, term));
    Subtotal next = *this;
    double lost = add_and_keep_error(next.high, term);
    if (lost != 0) lost = add_and_keep_error(next.low, lost);
    const bool finite = __builtin_isnan(lost) == 0;
    if (finite) *this = next;
    if (lost != 0) spill(total, finite ? lost : term);
  }
  /// Tests once for several terms whether they fit. One double is mostly enough for floats.
  template <class Real, std::size_t N>
  LIMEN_INLINE void add(Reduce how, const Array<Real, N>& terms, Total& total) {
    Subtotal next = *this;
    bool exact = how == Reduce::sum;
    unrolled<N>([&](auto k) LIMEN_INLINED {
      const double error = add_and_keep_error(next.high, terms[k.value]);
      exact &= (sizeof(Real) == 4 ? error : add_and_keep_error(next.low, error)) == 0;
    });
    if (exact) {
      *this = next;
    } else {
      unrolled<N>([&](auto k) LIMEN_INLINED { add(how, terms[k.value], total); });
    }
  }
  LIMEN_INLINE void add(Reduce how, const Subtotal& other, Total& total) {
    if (how != Reduce::sum) return raise(other.extreme);
    add(how, other.high, total);
    add(how, other.low, total);
  }
  LIMEN_INLINE void hand_over(Reduce how, Total& total) const {
    if (how != Reduce::sum) return total.raise(extreme);
    spill(total, high);
    spill(total, low);
  }

 private:
  LIMEN_INLINE void raise(std::uint64_t to) { extreme = to > extreme ? to : extreme; }
  LIMEN_HOST_DEVICE __attribute__((noinline)) static void spill(Total& total, double term) {
    total.sum.add(term);
  }
};

}  // namespace limen::detail
