// The functions that generated kernels call, for float and double, on the CPU and the GPU.
#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include <limen/device/backend.hpp>

namespace limen {

// The C functions by their own names: they exist on every device, and no argument is promoted.
// They are templates so that, after `using namespace limen`, the C library's own still win.
#define LIMEN_UNARY(name, c_name)      \
  template <class = void>              \
  LIMEN_INLINE float name(float a) {   \
    return ::c_name##f(a);             \
  }                                    \
  template <class = void>              \
  LIMEN_INLINE double name(double a) { \
    return ::c_name(a);                \
  }
#define LIMEN_BINARY(name)                       \
  template <class = void>                        \
  LIMEN_INLINE float name(float a, float b) {    \
    return ::name##f(a, b);                      \
  }                                              \
  template <class = void>                        \
  LIMEN_INLINE double name(double a, double b) { \
    return ::name(a, b);                         \
  }

// Correctly rounded, so the same bits on every back end.
template <class = void>
LIMEN_INLINE float fma(float a, float b, float c) {
  return ::fmaf(a, b, c);
}
template <class = void>
LIMEN_INLINE double fma(double a, double b, double c) {
  return ::fma(a, b, c);
}
LIMEN_UNARY(sqrt, sqrt)
LIMEN_UNARY(abs, fabs)
LIMEN_UNARY(floor, floor)
LIMEN_UNARY(ceil, ceil)

// Transcendental: back ends may differ in the last bits.
LIMEN_UNARY(exp, exp)
LIMEN_UNARY(log, log)
LIMEN_UNARY(sin, sin)
LIMEN_UNARY(cos, cos)
LIMEN_UNARY(tan, tan)
LIMEN_UNARY(asin, asin)
LIMEN_UNARY(acos, acos)
LIMEN_UNARY(atan, atan)
LIMEN_UNARY(sinh, sinh)
LIMEN_UNARY(cosh, cosh)
LIMEN_UNARY(tanh, tanh)
LIMEN_UNARY(asinh, asinh)
LIMEN_UNARY(acosh, acosh)
LIMEN_UNARY(atanh, atanh)
LIMEN_UNARY(erf, erf)
LIMEN_UNARY(erfc, erfc)
LIMEN_BINARY(atan2)
LIMEN_BINARY(pow)

#undef LIMEN_UNARY
#undef LIMEN_BINARY

template <class = void>
LIMEN_INLINE std::int32_t abs(std::int32_t a) {
  return a < 0 ? -a : a;
}

/// For the result of an fma. GCC folds a plain minus into it, which changes the sign of a zero.
template <class Real>
LIMEN_INLINE Real negated(Real a) {
#if LIMEN_DEVICE_PASS
  return -a;
#else
  using Bits = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;
  return __builtin_bit_cast(Real, __builtin_bit_cast(Bits, a) ^ Bits{1} << (8 * sizeof(Real) - 1));
#endif
}

/// A select, not fmin: it vectorises, agrees everywhere on zeros, and keeps a NaN in `a`.
template <class Number>
LIMEN_INLINE Number min(Number a, Number b) {
  return b < a ? b : a;
}
template <class Number>
LIMEN_INLINE Number max(Number a, Number b) {
  return a < b ? b : a;
}

/// Converts a whole number. Saturates, and takes NaN to 0, where processors would disagree.
template <class Number>
LIMEN_INLINE std::int32_t to_int(Number a) {
  constexpr auto limit = static_cast<Number>(2147483648.0);
  const auto within = static_cast<std::int32_t>(limen::abs(a) < limit ? a : Number(0));
  return a >= limit ? INT32_MAX : a <= -limit ? INT32_MIN : within;
}

}  // namespace limen
