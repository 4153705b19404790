// Loops and branches whose index is a constant of the code inside.
#pragma once

#include <bit>
#include <cstdint>
#include <utility>

#include <limen/device/backend.hpp>

// After a lambda's parameters. A lambda that is not inlined puts the arrays it uses into memory.
#define LIMEN_INLINED __attribute__((always_inline))

// Before a CPU loop whose iterations are independent. Clang warns of each `omp simd` that it cannot
// honour, as with a transcendental function, and has no way to ask without that.
#ifdef __clang__
#define LIMEN_SIMD _Pragma("clang diagnostic ignored \"-Wpass-failed\"") _Pragma("omp simd")
#else
#define LIMEN_SIMD _Pragma("omp simd")
#endif

namespace limen::detail {

template <class Body, int... I>
LIMEN_INLINE void unrolled([[maybe_unused]] const Body& body,
                           std::integer_sequence<int, I...> /*i*/) {
  (body(std::integral_constant<int, I>{}), ...);
}

/// Calls `body(i)` for i below N. `decltype(i)::value` is a constant expression.
template <auto N, class Body>
LIMEN_INLINE void unrolled(const Body& body) {
  unrolled(body, std::make_integer_sequence<int, static_cast<int>(N)>{});
}

/// The position of a mask's set bit that has `n` others below it.
LIMEN_INLINE constexpr int set_bit(std::uint32_t mask, int n) {
  int bit = 0;
  for (; (mask >> bit & 1U) == 0 || n-- > 0; ++bit) continue;
  return bit;
}

// Compilers optimise an inlined body anew at each level of calls, so these nest as little as they
// can.
template <std::uint32_t Mask, class Body, int... I>
LIMEN_INLINE void for_each_bit([[maybe_unused]] const Body& body,
                               std::integer_sequence<int, I...> /*i*/) {
  (body(std::integral_constant<int, set_bit(Mask, I)>{}), ...);
}

template <std::uint32_t Mask>
inline constexpr int bit_count = std::popcount(Mask);

/// The same for the bits of a mask.
template <std::uint32_t Mask, class Body>
LIMEN_INLINE void for_each_bit(const Body& body) {
  for_each_bit<Mask>(body, std::make_integer_sequence<int, bit_count<Mask>>{});
}

/// The highest position at which a mask's lowest and highest bits part, in a binary tree.
template <std::uint32_t Mask>
inline constexpr int fork_of = [] {
  const auto highest = static_cast<unsigned>(std::bit_width(Mask) - 1);
  const auto differing = highest ^ static_cast<unsigned>(std::countr_zero(Mask));
  return static_cast<int>(highest & ~(std::bit_floor(differing) - 1));
}();

/// The same for one of them, found by bisection.
template <std::uint32_t Mask, class Body>
LIMEN_INLINE void with_bit([[maybe_unused]] int bit, const Body& body) {
  if constexpr (bit_count<Mask> == 1) {
    body(std::integral_constant<int, set_bit(Mask, 0)>{});
  } else {
    constexpr std::uint32_t lower = (1U << fork_of<Mask>)-1;
    if (bit < fork_of<Mask>) {
      with_bit<Mask & lower>(bit, body);
    } else {
      with_bit<Mask & ~lower>(bit, body);
    }
  }
}

}  // namespace limen::detail
