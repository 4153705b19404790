// Random numbers for generated kernels: a function of a seed, the step and the global cell.
#pragma once

#include <array>
#include <cstdint>
#include <type_traits>

#include <limen/execute/site.hpp>
#include <limen/execute/unrolled.hpp>

namespace limen {

/// The argument of a spec's `Random`. It has no default, so leaving one out does not compile.
class Seed {
 public:
  constexpr Seed(std::uint32_t value) : value_(value) {}

  [[nodiscard]] constexpr std::uint32_t value() const { return value_; }
  /// As two parameters, each of which a float holds exactly.
  [[nodiscard]] constexpr std::array<double, 2> values() const {
    return {static_cast<double>(value_ & UINT16_MAX), static_cast<double>(value_ >> 16U)};
  }

 private:
  std::uint32_t value_;
};

template <class Real>
std::uint32_t seed_from(const Real* halves) {
  return static_cast<std::uint32_t>(halves[0]) | static_cast<std::uint32_t>(halves[1]) << 16U;
}

using PhiloxWords = Array<std::uint32_t, 4>;

/// Philox4x32-10, of Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3".
LIMEN_INLINE PhiloxWords philox(const PhiloxWords& counter, std::uint32_t key0,
                                std::uint32_t key1) {
  // Plain variables, as an array that lives through the rounds would not be vectorised.
  std::uint32_t a = counter[0];
  std::uint32_t b = counter[1];
  std::uint32_t c = counter[2];
  std::uint32_t d = counter[3];
  detail::unrolled<10>([&](auto /*round*/) LIMEN_INLINED {
    const std::uint64_t first = std::uint64_t{0xd2511f53U} * a;
    const std::uint64_t second = std::uint64_t{0xcd9e8d57U} * c;
    a = static_cast<std::uint32_t>(second >> 32U) ^ b ^ key0;
    b = static_cast<std::uint32_t>(second);
    c = static_cast<std::uint32_t>(first >> 32U) ^ d ^ key1;
    d = static_cast<std::uint32_t>(first);
    key0 += 0x9e3779b9U;
    key1 += 0xbb67ae85U;
  });
  return {{a, b, c, d}};
}

/// The numbers of one call of the generator.
template <class Real>
using Draw = Array<Real, 4>;

namespace detail {

/// The middle of one of 2^23 (float) or 2^32 equal parts of (0, 1), exactly.
template <class Real>
LIMEN_INLINE Real uniform_from(std::uint32_t word) {
  if constexpr (sizeof(Real) == 4) {
    constexpr std::uint32_t one = 0x3f800000U;
    return __builtin_bit_cast(float, one + (word >> 9U)) - (1 - 0x1p-24F);
  } else {
    // Through signed words, which every vector unit converts.
    const auto centred = static_cast<std::int32_t>(word ^ 0x80000000U);
    return limen::fma(static_cast<Real>(centred), 0x1p-32, 0.5 + 0x1p-33);
  }
}

// The functions below are series in correctly rounded operations. Unlike those of the maths
// libraries, they give the same bits on every back end, and CPUs can vectorise them.

template <int N>
inline constexpr double factorial = N * factorial<N - 1>;
template <>
inline constexpr double factorial<0> = 1;

/// cos r (First = 0) or sin r / r (First = 1), for |r| up to pi / 4.
template <int First, class Real>
LIMEN_INLINE Real trigonometric_series(Real r_squared) {
  constexpr int terms = sizeof(Real) == 4 ? 5 : 9;
  Real sum = 0;
  unrolled<terms>([&](auto i) LIMEN_INLINED {
    constexpr int k = terms - 1 - decltype(i)::value;
    constexpr auto coefficient =
        static_cast<Real>((k % 2 == 0 ? 1 : -1) / factorial<First + 2 * k>);
    sum = i.value == 0 ? coefficient : limen::fma(sum, r_squared, coefficient);
  });
  return sum;
}

/// -2 log u, for a normal number u below 1.
template <class Real>
LIMEN_INLINE Real minus_twice_log(Real u) {
  using Bits = std::conditional_t<sizeof(Real) == 4, std::int32_t, std::int64_t>;
  constexpr int fraction_bits = sizeof(Real) == 4 ? 23 : 52;
  constexpr int terms = sizeof(Real) == 4 ? 5 : 10;
  // u = 2^exponent m, with m from the root of a half to the root of two.
  const auto bits = __builtin_bit_cast(Bits, u);
  const Bits exponent =
      (bits - __builtin_bit_cast(Bits, static_cast<Real>(0.7071067811865476))) >> fraction_bits;
  const auto m = __builtin_bit_cast(Real, bits - exponent * (Bits{1} << fraction_bits));
  // log m = 2 atanh s.
  const Real s = (m - 1) / (m + 1);
  Real sum = 0;
  unrolled<terms>([&](auto i) LIMEN_INLINED {
    constexpr auto coefficient = static_cast<Real>(-4.0 / (2 * (terms - decltype(i)::value) - 1));
    sum = i.value == 0 ? coefficient : limen::fma(sum, s * s, coefficient);
  });
  return limen::fma(static_cast<Real>(static_cast<std::int32_t>(exponent)),
                    static_cast<Real>(-2 * 0.6931471805599453), s * sum);
}

/// Box and Muller's two normal numbers, from two uniform ones.
template <class Real>
LIMEN_INLINE Array<Real, 2> normal_from(Real size, Real turn) {
  const Real radius = limen::sqrt(minus_twice_log(size));
  const auto quarters = static_cast<std::int32_t>(limen::fma(turn, Real(4), Real(0.5)));
  const Real r = limen::fma(static_cast<Real>(quarters), Real(-0.25), turn) *
                 static_cast<Real>(6.283185307179586);
  const Real cosine = trigonometric_series<0>(r * r);
  const Real sine = r * trigonometric_series<1>(r * r);
  const bool swapped = (quarters & 1) != 0;
  return {{(((quarters + 1) & 2) != 0 ? -radius : radius) * (swapped ? sine : cosine),
           ((quarters & 2) != 0 ? -radius : radius) * (swapped ? cosine : sine)}};
}

/// The key's second word has 15 bits for the draw, one for the distribution and 16 for the step.
inline constexpr std::uint32_t first_normal_draw = 1U << 15U;

template <class Real>
LIMEN_INLINE Draw<Real> uniform_draw(Cell cell, std::uint64_t step, std::uint32_t seed,
                                     std::uint32_t draw) {
  const PhiloxWords words =
      philox({{static_cast<std::uint32_t>(cell.x), static_cast<std::uint32_t>(cell.y),
               static_cast<std::uint32_t>(cell.z), static_cast<std::uint32_t>(step)}},
             seed, draw | static_cast<std::uint32_t>(step >> 32U) << 16U);
  return {{uniform_from<Real>(words[0]), uniform_from<Real>(words[1]), uniform_from<Real>(words[2]),
           uniform_from<Real>(words[3])}};
}

template <Cell Offset, class Site>
LIMEN_INLINE Cell global_cell(const Site& site) {
  return {site.template global_at<0, Offset.x>(), site.template global_at<1, Offset.y>(),
          site.template global_at<2, Offset.z>()};
}

}  // namespace detail

/// Uniform numbers 4 K to 4 K + 3 of the cell at an offset.
template <Cell Offset, std::uint32_t K, class Site>
LIMEN_INLINE auto draw_uniform(const Site& site, std::uint32_t seed, const Clock& clock) {
  return detail::uniform_draw<typename Site::Real>(detail::global_cell<Offset>(site), clock.now(),
                                                   seed, K);
}

/// The same for normal numbers.
template <Cell Offset, std::uint32_t K, class Site>
LIMEN_INLINE auto draw_normal(const Site& site, std::uint32_t seed, const Clock& clock) {
  const auto u = detail::uniform_draw<typename Site::Real>(
      detail::global_cell<Offset>(site), clock.now(), seed, detail::first_normal_draw + K);
  const auto first = detail::normal_from(u[0], u[1]);
  const auto second = detail::normal_from(u[2], u[3]);
  return Draw<typename Site::Real>{{first[0], first[1], second[0], second[1]}};
}

}  // namespace limen
