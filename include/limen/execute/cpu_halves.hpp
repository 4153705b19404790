// Half's conversions by the processor's own instructions, which compilers do not use in loops.
#pragma once

#include <limen/execute/traits.hpp>

namespace limen::detail {

template <class Stored>
LIMEN_INLINE Real<Stored> widened(Stored value) {
  return static_cast<Real<Stored>>(value);
}

template <class Stored>
LIMEN_INLINE Stored narrowed(Real<Stored> value) {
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
LIMEN_INLINE Half narrowed(float value) {
  return bits_as<Half>(static_cast<_Float16>(value));
}

// The 0 rounds to the nearest.
template <>
struct Halves<8> {
  using Floats8 [[gnu::vector_size(32), gnu::may_alias]] = float;

  LIMEN_INLINE static void widen(const Half* from, float* to) {
    asm("vcvtph2ps %1, %0"
        : "=x"(*reinterpret_cast<Floats8*>(to))
        : "m"(*reinterpret_cast<const Array<Half, 8>*>(from)));
  }
  LIMEN_INLINE static void narrow(const float* from, Half* to) {
    asm("vcvtps2ph $0, %1, %0"
        : "=m"(*reinterpret_cast<Array<Half, 8>*>(to))
        : "x"(*reinterpret_cast<const Floats8*>(from)));
  }
};

template <>
struct Halves<16> {
  using Floats16 [[gnu::vector_size(64), gnu::may_alias]] = float;

  [[gnu::target("avx512f")]] static void widen(const Half* from, float* to) {
    asm("vcvtph2ps %1, %0"
        : "=v"(*reinterpret_cast<Floats16*>(to))
        : "m"(*reinterpret_cast<const Array<Half, 16>*>(from)));
  }
  [[gnu::target("avx512f")]] static void narrow(const float* from, Half* to) {
    asm("vcvtps2ph $0, %1, %0"
        : "=m"(*reinterpret_cast<Array<Half, 16>*>(to))
        : "v"(*reinterpret_cast<const Floats16*>(from)));
  }
};
#endif

}  // namespace limen::detail
