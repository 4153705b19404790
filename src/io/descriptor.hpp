// An open file of the operating system. A failure throws an Error with the system's own words.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>

namespace limen::detail {

/// Throws the cause in `errno` if a system call returned a negative number.
std::int64_t check_call(std::int64_t result);

class Descriptor {
 public:
  /// An empty file in memory, whose holes take no room.
  Descriptor();
  /// `mode` is that of `open`.
  Descriptor(const std::filesystem::path& path, int mode);
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  void write(std::uint64_t offset, std::span<const std::byte> bytes) const;
  /// Takes the other's size, and its bytes but for holes.
  void copy_from(const Descriptor& other) const;
  void reserve(std::uint64_t bytes) const;
  void sync() const;

  /// Makes another open file's number refer to this one.
  void stand_in_for(int number) const;
  [[nodiscard]] bool is_at(const std::filesystem::path& path) const;

 private:
  int number_;
};

}  // namespace limen::detail
