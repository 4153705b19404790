// Half's conversions by the processor's own instructions, which compilers do not use in loops.
#pragma once

#include <cstdint>

#include <limen/execute/traits.hpp>

namespace limen::detail {

template <class Stored>
LIMEN_INLINE Real<Stored> widened(Stored value) {
  return static_cast<Real<Stored>>(value);
}

template <class Stored, class Value>
LIMEN_INLINE Stored narrowed(Value value) {
  return static_cast<Stored>(value);
}

/// Converts as many values as a vector has lanes.
template <int Lanes>
struct Halves {
  LIMEN_INLINE static void widen(const Half* from, float* to) {
    for (int lane = 0; lane < Lanes; ++lane) to[lane] = static_cast<float>(from[lane]);
  }
  LIMEN_INLINE static void narrow(const float* from, Half* to) {
    for (int lane = 0; lane < Lanes; ++lane) to[lane] = Half(from[lane]);
  }
};

#ifdef __F16C__
template <>
LIMEN_INLINE float widened(Half value) {
  return static_cast<float>(bits_as<_Float16>(value));
}

template <>
LIMEN_INLINE Half narrowed<Half>(float value) {
  return bits_as<Half>(static_cast<_Float16>(value));
}

// Spelt out, as reading <immintrin.h> would take as long as compiling a small kernel. No operand
// may be memory: GCC 16 overlooks such a store, and drops the call. The 0 rounds to the nearest.
template <>
struct Halves<8> {
  using Narrow [[gnu::vector_size(16), gnu::aligned(2), gnu::may_alias]] = std::uint16_t;
  using Wide [[gnu::vector_size(32), gnu::may_alias]] = float;

  LIMEN_INLINE static void widen(const Half* from, float* to) {
    Wide wide;
    asm("vcvtph2ps %1, %0" : "=x"(wide) : "x"(*reinterpret_cast<const Narrow*>(from)));
    *reinterpret_cast<Wide*>(to) = wide;
  }
  LIMEN_INLINE static void narrow(const float* from, Half* to) {
    Narrow narrow;
    asm("vcvtps2ph $0, %1, %0" : "=x"(narrow) : "x"(*reinterpret_cast<const Wide*>(from)));
    *reinterpret_cast<Narrow*>(to) = narrow;
  }
};

template <>
struct Halves<16> {
  using Narrow [[gnu::vector_size(32), gnu::aligned(2), gnu::may_alias]] = std::uint16_t;
  using Wide [[gnu::vector_size(64), gnu::may_alias]] = float;

  [[gnu::target("avx512f")]] static void widen(const Half* from, float* to) {
    Wide wide;
    asm("vcvtph2ps %1, %0" : "=v"(wide) : "x"(*reinterpret_cast<const Narrow*>(from)));
    *reinterpret_cast<Wide*>(to) = wide;
  }
  [[gnu::target("avx512f")]] static void narrow(const float* from, Half* to) {
    Narrow narrow;
    asm("vcvtps2ph $0, %1, %0" : "=x"(narrow) : "v"(*reinterpret_cast<const Wide*>(from)));
    *reinterpret_cast<Narrow*>(to) = narrow;
  }
};
#endif

}  // namespace limen::detail
