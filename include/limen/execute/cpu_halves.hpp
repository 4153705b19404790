// Half's conversions by the processor's own instructions, which compilers do not use in loops.
#pragma once

#include <limen/execute/traits.hpp>

#ifdef __F16C__
#include <immintrin.h>
#endif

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

template <>
struct Halves<8> {
  LIMEN_INLINE static void widen(const Half* from, float* to) {
    _mm256_store_ps(to, _mm256_cvtph_ps(_mm_loadu_si128(reinterpret_cast<const __m128i*>(from))));
  }
  LIMEN_INLINE static void narrow(const float* from, Half* to) {
    _mm_storeu_si128(reinterpret_cast<__m128i*>(to),
                     _mm256_cvtps_ph(_mm256_load_ps(from), _MM_FROUND_TO_NEAREST_INT));
  }
};

template <>
struct Halves<16> {
  [[gnu::target("avx512f")]] static void widen(const Half* from, float* to) {
    const __m256i halves = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(from));
    _mm512_store_ps(to, _mm512_maskz_cvtph_ps(0xffff, halves));
  }
  [[gnu::target("avx512f")]] static void narrow(const float* from, Half* to) {
    _mm256_storeu_si256(
        reinterpret_cast<__m256i*>(to),
        _mm512_maskz_cvtps_ph(0xffff, _mm512_load_ps(from), _MM_FROUND_TO_NEAREST_INT));
  }
};
#endif

}  // namespace limen::detail
