// One HDF5 file that all ranks write at once, and that takes an older one's place only when whole.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include <limen/domain/ranks.hpp>

#include "hdf5.hpp"

namespace limen::detail {

/// Runs `body` on all ranks, and puts `context` before the message of any rank's exception.
void explained(const Ranks& ranks, const std::string& context, const std::function<void()>& body);

/// A dataset's header and its entries in the tables, at most.
inline constexpr std::uint64_t dataset_overhead_bytes = 4096;

/// Makes a dataset whose values the ranks will write themselves, and adds its offset in the file.
hdf5::Handle reserve_dataset(hid_t group, const std::string& name, hid_t type,
                             const std::vector<hsize_t>& shape,
                             std::vector<std::uint64_t>& offsets);

using WriteAt = std::function<void(std::uint64_t offset, std::span<const std::byte> bytes)>;

struct FileContents {
  std::uint64_t bytes;  ///< At least the file's size, but for 64 KiB of HDF5's own.
  /// Runs on rank 0, and returns the offsets of the reserved datasets.
  std::function<std::vector<std::uint64_t>(hid_t file)> lay_out;
  /// Runs on every rank. What no rank writes holds zeros.
  std::function<void(const std::vector<std::uint64_t>& offsets, const WriteAt& write)> fill;
};

/// Collective. Writes `path`.partial, syncs and renames it; a failure removes it.
void write_shared_file(const Ranks& ranks, const std::filesystem::path& path,
                       const FileContents& contents);

}  // namespace limen::detail
