// Where the messages of an exchange lie in a buffer.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

#include <limen/domain/ranks.hpp>

namespace limen::detail {

class Parcels {
 public:
  /// Makes room at the end of a rank's message. Returns the place in that message.
  std::size_t reserve(int rank, std::int64_t bytes) {
    const std::size_t place = sizes_[rank];
    sizes_[rank] += (static_cast<std::size_t>(bytes) + alignment - 1) / alignment * alignment;
    return place;
  }

  [[nodiscard]] std::size_t bytes() const {
    std::size_t sum = 0;
    for (const auto& [rank, size] : sizes_) sum += size;
    return sum;
  }

  /// By rank, in ascending order.
  [[nodiscard]] std::vector<Message> messages(std::byte* buffer) const {
    std::vector<Message> all;
    for (const auto& [rank, size] : sizes_) {
      all.push_back({rank, {buffer, size}});
      buffer += size;
    }
    return all;
  }

 private:
  static constexpr std::size_t alignment = 16;

  std::map<int, std::size_t> sizes_;
};

}  // namespace limen::detail
