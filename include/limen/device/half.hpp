// The two 16-bit storage types, which round alike on every back end.
#pragma once

#include <cstdint>
#include <limen/device/backend.hpp>

namespace limen {
namespace detail {

template <class To, class From>
LIMEN_INLINE To bits_as(const From& from) {
  return __builtin_bit_cast(To, from);
}

// Masks, where a conditional would keep the host's loops from vectorising.
LIMEN_INLINE std::uint32_t select_bits(bool first, std::uint32_t a, std::uint32_t b) {
  const std::uint32_t mask = 0U - static_cast<std::uint32_t>(first);
  return (a & mask) | (b & ~mask);
}

inline constexpr std::uint32_t float_magnitude = 0x7fffffffU;
inline constexpr std::uint32_t float_infinity = 0x7f800000U;
inline constexpr std::uint32_t half_rebias = (127U - 15U) << 23U;
inline constexpr std::uint32_t half_least_normal = (127U - 14U) << 23U;

LIMEN_INLINE std::uint16_t round_to_half(float value) {
#if defined(__CUDA_ARCH__)
  std::uint16_t bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
  return bits;
#elif LIMEN_DEVICE_PASS
  return bits_as<std::uint16_t>(static_cast<_Float16>(value));
#else
  const auto bits = bits_as<std::uint32_t>(value);
  const std::uint32_t size = bits & float_magnitude;
  // Floats next to 0.5 are 2^-24 apart, as subnormal halves are, so the addition rounds for us.
  const std::uint32_t subnormal =
      bits_as<std::uint32_t>(bits_as<float>(size) + 0.5F) - bits_as<std::uint32_t>(0.5F);
  const std::uint32_t normal = (size - half_rebias + 0xfffU + ((size >> 13U) & 1U)) >> 13U;
  std::uint32_t half = select_bits(size < half_least_normal, subnormal, normal);
  half = select_bits(size >= bits_as<std::uint32_t>(65536.0F), 0x7c00U, half);
  half |= (bits >> 16U) & 0x8000U;
  return static_cast<std::uint16_t>(select_bits(size > float_infinity, 0x7fffU, half));
#endif
}

LIMEN_INLINE float widen_half(std::uint16_t bits) {
#if defined(__CUDA_ARCH__)
  float value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
  return value;
#elif LIMEN_DEVICE_PASS
  return static_cast<float>(bits_as<_Float16>(bits));
#else
  const std::uint32_t size = (bits & 0x7fffU) << 13U;
  const auto subnormal =
      bits_as<std::uint32_t>(bits_as<float>(size + half_least_normal) - 0x1p-14F);
  std::uint32_t wide = select_bits(size < (0x0400U << 13U), subnormal, size + half_rebias);
  wide = select_bits(size >= (0x7c00U << 13U), size | float_infinity, wide);
  return bits_as<float>(wide | ((bits & 0x8000U) << 16U));
#endif
}

LIMEN_INLINE std::uint16_t round_to_bfloat16(float value) {
  const auto bits = bits_as<std::uint32_t>(value);
  const std::uint32_t rounded = (bits + 0x7fffU + ((bits >> 16U) & 1U)) >> 16U;
  return static_cast<std::uint16_t>(
      select_bits((bits & float_magnitude) > float_infinity, 0x7fffU, rounded));
}

}  // namespace detail

/// IEEE binary16. Conversion rounds to nearest even; a NaN stays a NaN, of unspecified payload.
struct Half {
  std::uint16_t bits;

  Half() = default;
  LIMEN_INLINE explicit Half(float value) : bits(detail::round_to_half(value)) {}
  LIMEN_INLINE explicit operator float() const { return detail::widen_half(bits); }
};

/// The upper half of a float. Conversion is as for Half.
struct BFloat16 {
  std::uint16_t bits;

  BFloat16() = default;
  LIMEN_INLINE explicit BFloat16(float value) : bits(detail::round_to_bfloat16(value)) {}
  LIMEN_INLINE explicit operator float() const {
    return detail::bits_as<float>(std::uint32_t{bits} << 16U);
  }
};

}  // namespace limen
