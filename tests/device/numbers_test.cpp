#include <gtest/gtest.h>

#include <cmath>
#include <complex>
#include <limen/device/array.hpp>
#include <limen/device/half.hpp>
#include <limen/device/indices.hpp>
#include <limen/device/launch_shape.hpp>
#include <limen/device/native_types.hpp>
#include <limits>
#include <random>
#include <type_traits>

namespace limen {
namespace {

static_assert(std::is_aggregate_v<Array<int, 3>> && sizeof(Array<int, 3>) == 3 * sizeof(int));
static_assert(Array<int, 3>{1, 2, 3}[2] == 3 && Array<int, 2>{1, 2} != Array<int, 2>{1, 3});
static_assert(Array<int, 0>::size() == 0 && Array<int, 0>{} == Array<int, 0>{});
static_assert(std::is_trivial_v<Half> && sizeof(Half) == 2 && sizeof(BFloat16) == 2);

template <class From, class To>
constexpr bool maps = std::is_same_v<NativeType<From>, To>;

static_assert(maps<float, float> && maps<const double*, const double*> && maps<int**, int**>);
static_assert(maps<std::complex<float>, NativeComplexFloat>);
static_assert(
    maps<const std::complex<double>* const** const, const NativeComplexDouble* const** const>);
static_assert(maps<const Half*, const NativeHalf*> && maps<BFloat16, NativeBFloat16>);
static_assert(std::is_same_v<NativeComplexDouble, std::complex<double>> != has_gpu);

TEST(NativeCast, KeepsAddressesAndBothParts) {
  const std::complex<double> number(3, -4);
  const auto* pointer = &number;
  EXPECT_EQ(static_cast<const void*>(native_cast(&pointer)), static_cast<const void*>(&pointer));
  const NativeComplexDouble native = native_cast(number);
#if LIMEN_HAS_GPU
  EXPECT_EQ(std::complex<double>(native.x, native.y), number);
#else
  EXPECT_EQ(native, number);
#endif
}

/// Walks all finite values of a format with `Fraction` stored bits, as IEEE 754 defines them.
template <class Narrow, int Fraction>
void expect_ieee_rounding() {
  constexpr int bias = (1 << (14 - Fraction)) - 1;
  constexpr int infinity = (2 * bias + 1) << Fraction;
  const auto value_of = [](int bits) {
    const int exponent = bits >> Fraction;
    const int significand = bits % (1 << Fraction) + (exponent > 0 ? 1 << Fraction : 0);
    return std::ldexp(significand, std::max(exponent, 1) - bias - Fraction);
  };
  for (int bits = 0; bits < infinity; ++bits) {
    const auto value = static_cast<float>(value_of(bits));
    const auto tie = static_cast<float>((value_of(bits) + value_of(bits + 1)) / 2);
    ASSERT_EQ(Narrow(value).bits, bits);
    ASSERT_EQ(Narrow(-value).bits, bits + 0x8000);
    ASSERT_EQ(static_cast<float>(Narrow(-value)), -value);
    ASSERT_EQ(Narrow(std::nextafter(tie, 0.0F)).bits, bits);
    ASSERT_EQ(Narrow(tie).bits, bits + bits % 2);
    ASSERT_EQ(Narrow(std::nextafter(tie, HUGE_VALF)).bits, bits + 1);
  }
  EXPECT_EQ(Narrow(std::numeric_limits<float>::max()).bits, infinity);
  EXPECT_EQ(static_cast<float>(Narrow(-HUGE_VALF)), -HUGE_VALF);
  EXPECT_TRUE(std::isnan(static_cast<float>(Narrow(detail::bits_as<float>(0x7f800001U)))));
}

TEST(Half, RoundsEveryValueToNearestEven) { expect_ieee_rounding<Half, 10>(); }

TEST(BFloat16, RoundsEveryValueToNearestEven) { expect_ieee_rounding<BFloat16, 7>(); }

TEST(LaunchPlan, CoversEachItemOnceWithinTheLimitsOfHip) {
  for (const std::int64_t count : {0LL, 1LL, 257LL, 1LL << 31, 1LL << 33, (1LL << 33) + 1}) {
    std::int64_t covered = 0;
    for_each_launch(count, 192, [&](std::int64_t first, std::uint32_t items, LaunchShape shape) {
      const std::int64_t threads = shape.blocks.x * shape.threads.x;
      EXPECT_EQ(first, covered);
      EXPECT_TRUE(items > 0 && threads >= items && threads - items < 192);
      EXPECT_LT(threads, 1LL << 32);
      EXPECT_TRUE(shape.portable());
      covered += items;
    });
    EXPECT_EQ(covered, count);
  }
}

static_assert(!LaunchShape{.blocks = {1 << 24}, .threads = {256}}.portable());
static_assert(!LaunchShape{.blocks = {1, 65536}}.portable());
static_assert(!LaunchShape{.threads = {64, 32}}.portable());
static_assert(!LaunchShape{.blocks = {-1}}.portable());

TEST(NumberedBox, InvertsTheNumberingBelowAndAbove32Bits) {
  std::mt19937_64 random(1);
  const auto below = [&](std::int64_t limit) {
    return std::uniform_int_distribution<std::int64_t>(0, limit - 1)(random);
  };
  for (int trial = 0; trial < 20000; ++trial) {
    const std::int64_t nx = 1 + below(1LL << below(32));
    const std::int64_t ny = 1 + below(1LL << below(12));
    const std::int64_t nz = 1 + below(1LL << below(12));
    const auto box = detail::numbered(IndexBox<3>{{-1, 0, 5}, {nx - 1, ny, nz + 5}});
    const std::int64_t x = trial % 2 == 0 ? nx - 1 : below(nx);
    const std::int64_t y = below(ny);
    const std::int64_t z = below(nz);
    ASSERT_TRUE(box.index(x + nx * (y + ny * z)) == (Array<std::int64_t, 3>{x - 1, y, z + 5}));
  }
}

}  // namespace
}  // namespace limen
