// Loops and branches whose index is a constant of the code inside.
#pragma once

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

/// The same for the bits of a mask.
template <std::uint32_t Mask, int Bit = 0, class Body>
LIMEN_INLINE void for_each_bit([[maybe_unused]] const Body& body) {
  if constexpr (Mask != 0) {
    if constexpr (Mask % 2 == 1) body(std::integral_constant<int, Bit>{});
    for_each_bit<Mask / 2, Bit + 1>(body);
  }
}

/// The same for one of them, found by bisection.
template <std::uint32_t Mask, int First = 0, int Count = 32, class Body>
LIMEN_INLINE void with_bit([[maybe_unused]] int bit, const Body& body) {
  constexpr int half = Count / 2;
  constexpr std::uint32_t lower = ((1U << half) - 1) << First;
  // NOLINTBEGIN(bugprone-branch-clone): the first two choices are made at compile time
  if constexpr (Count == 1) {
    body(std::integral_constant<int, First>{});
  } else if constexpr ((Mask & lower) == 0) {
    with_bit<Mask, First + half, half>(bit, body);
  } else if constexpr ((Mask & lower << half) == 0) {
    with_bit<Mask, First, half>(bit, body);
  } else if (bit < First + half) {
    with_bit<Mask, First, half>(bit, body);
  } else {
    with_bit<Mask, First + half, half>(bit, body);
  }
  // NOLINTEND(bugprone-branch-clone)
}

}  // namespace limen::detail
