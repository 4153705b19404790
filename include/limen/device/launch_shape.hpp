// The shape of a kernel launch, and how a loop of any length is cut into launches.
#pragma once

#include <cstddef>
#include <cstdint>

namespace limen {

struct LaunchExtent {
  std::int64_t x = 1;
  std::int64_t y = 1;
  std::int64_t z = 1;
};

struct LaunchShape {
  LaunchExtent blocks{};
  LaunchExtent threads{};
  std::size_t shared_bytes = 0;
  /// The kernel calls `await_earlier_work` first, and so may start while the one before it ends.
  bool early = false;

  /// Whether both vendors take this shape. HIP needs blocks × threads below 2³² on each axis.
  [[nodiscard]] constexpr bool portable() const {
    const auto within = [](const LaunchExtent& size, const LaunchExtent& most) {
      return size.x >= 1 && size.x <= most.x && size.y >= 1 && size.y <= most.y && size.z >= 1 &&
             size.z <= most.z;
    };
    return within(blocks, {INT32_MAX, UINT16_MAX, UINT16_MAX}) &&
           within(threads, {1024, 1024, 64}) && threads.x * threads.y * threads.z <= 1024 &&
           blocks.x * threads.x <= UINT32_MAX;
  }
};

/// Calls `visit(first, items, shape)` for each launch of a loop with one thread for each of
/// `count` items. `items` fits in 32 bits, so the kernel's own index can.
template <class Visit>
constexpr void for_each_launch(std::int64_t count, std::int64_t threads, const Visit& visit) {
  constexpr std::int64_t most = std::int64_t{1} << 31;
  for (std::int64_t first = 0; first < count; first += most) {
    const std::int64_t items = count - first < most ? count - first : most;
    visit(first, static_cast<std::uint32_t>(items),
          LaunchShape{.blocks = {(items + threads - 1) / threads}, .threads = {threads}});
  }
}

namespace detail {

[[noreturn]] void refuse_launch(const LaunchShape& shape);
void check_launch(const LaunchShape& shape);
void allow_shared_bytes(const void* kernel, std::size_t bytes);

}  // namespace detail
}  // namespace limen
