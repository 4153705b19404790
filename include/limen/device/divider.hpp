// Division by a number that is known before the launch, as two multiplications.
#pragma once

#include <cstdint>

#include <limen/device/backend.hpp>

namespace limen {

/// Exact for every 32-bit dividend and every divisor from 1 on.
class Divider {
 public:
  struct Result {
    std::uint32_t quotient;
    std::uint32_t remainder;
  };

  Divider() = default;
  explicit Divider(std::uint32_t divisor)
      : divisor_(divisor),
        high_(static_cast<std::uint32_t>(UINT64_MAX / divisor >> 32)),
        low_(static_cast<std::uint32_t>(UINT64_MAX / divisor)) {}

  [[nodiscard]] LIMEN_INLINE Result divide(std::uint32_t n) const {
    // The top word of (n + 1) times the reciprocal, which is rounded down.
    const std::uint64_t carry = (std::uint64_t{low_} * n + low_) >> 32;
    const auto quotient =
        static_cast<std::uint32_t>((std::uint64_t{high_} * n + high_ + carry) >> 32);
    return {quotient, n - quotient * divisor_};
  }
  [[nodiscard]] LIMEN_INLINE std::uint32_t divisor() const { return divisor_; }

 private:
  std::uint32_t divisor_ = 1;
  std::uint32_t high_ = UINT32_MAX;
  std::uint32_t low_ = UINT32_MAX;
};

}  // namespace limen
