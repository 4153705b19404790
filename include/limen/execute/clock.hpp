// The step count, as a kernel reads it.
#pragma once

#include <cstdint>

#include <limen/device/backend.hpp>
#include <limen/grid/block_state.hpp>

namespace limen {

struct Clock {
  std::int64_t step = 0;
  /// In a graph: where each replay finds the steps that have ended since the capture.
  const std::int64_t* since_capture = nullptr;

  [[nodiscard]] LIMEN_INLINE std::uint64_t now() const {
#if LIMEN_DEVICE_PASS
    if (since_capture != nullptr) return static_cast<std::uint64_t>(step + *since_capture);
#endif
    return static_cast<std::uint64_t>(step);
  }
  /// A clock that has the present step, and needs no memory to tell it.
  [[nodiscard]] LIMEN_INLINE Clock read() const { return {static_cast<std::int64_t>(now())}; }
};

/// The step, or its remainder by a period.
template <class Number, std::uint64_t Period = 0>
LIMEN_INLINE Number step_of(const Clock& clock) {
  if constexpr (Period == 0) {
    return static_cast<Number>(static_cast<std::int64_t>(clock.now()));
  } else {
    return static_cast<Number>(static_cast<std::int32_t>(clock.now() % Period));
  }
}

namespace detail {

/// The clock of a launch on a block, `ahead` steps after the block's own. In a capture, an effect
/// that was recorded earlier must keep the block alive, or throw once it is gone.
Clock clock_of(const BlockState& block, bool on_gpu, int ahead = 0);

}  // namespace detail

}  // namespace limen
