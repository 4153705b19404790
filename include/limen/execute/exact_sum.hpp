// A sum of doubles that is exact, and so the same in any order (Kulisch's long accumulator).
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <limen/device/array.hpp>
#include <limen/device/atomic.hpp>

namespace limen {

class Ranks;

/// Takes up to 2^31 terms. GPU threads may add to one at the same time; CPU threads may not.
class ExactSum {
 public:
  LIMEN_INLINE void add(double term) {
    const auto bits = __builtin_bit_cast(std::uint64_t, term);
    const auto exponent = static_cast<std::uint32_t>(bits >> 52U) & 0x7ffU;
    const std::uint64_t fraction = bits & ((std::uint64_t{1} << 52U) - 1);
    const bool negative = bits >> 63U != 0;
    if (exponent == 0x7ffU) {
      // A NaN counts as both infinities.
      if (fraction != 0 || !negative) add_to(plus_infinities, 1);
      if (fraction != 0 || negative) add_to(minus_infinities, 1);
      return;
    }
    const std::uint64_t mantissa =
        exponent == 0 ? fraction << 1U : fraction | std::uint64_t{1} << 52U;
    const std::uint32_t shift = exponent % digit_bits;
    const std::uint64_t upper = mantissa >> (digit_bits - shift);
    const Array<std::uint64_t, 3> digits{
        {mantissa << shift & UINT32_MAX, upper & UINT32_MAX, upper >> digit_bits}};
    for (std::uint32_t k = 0; k < 3; ++k) {
      if (digits[k] != 0) add_to(exponent / digit_bits + k, negative ? 0 - digits[k] : digits[k]);
    }
  }

  void add(const ExactSum& other);

  /// Within one unit in the last place, and exact where a double can be.
  [[nodiscard]] double value() const;

  friend void total(const Ranks& ranks, std::span<ExactSum> sums);

 private:
  // Digit k weighs 2^(32 k - 1075). Each is a signed word, whose upper half postpones the carries.
  static constexpr std::uint32_t digit_bits = 32;
  static constexpr std::size_t digit_count = 67;
  static constexpr std::size_t plus_infinities = digit_count;
  static constexpr std::size_t minus_infinities = digit_count + 1;

  LIMEN_INLINE void add_to(std::size_t word, std::uint64_t amount) {
#if LIMEN_DEVICE_PASS
    atomic_add(&words_[word], amount);
#else
    words_[word] += amount;
#endif
  }
  void carry();

  Array<std::uint64_t, digit_count + 2> words_{};
};

/// Replaces each sum by its total over the ranks.
void total(const Ranks& ranks, std::span<ExactSum> sums);

}  // namespace limen
