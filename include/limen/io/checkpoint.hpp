// Checkpoints, from which a run goes on to the same bits on any ranks, blocks and back end.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <limen/io/any.hpp>

namespace limen {

/// The format that `save_checkpoint` writes.
inline constexpr int checkpoint_version = 1;

/// Rank 0's values count.
struct CheckpointOptions {
  std::string setup{};  ///< Names the case and its parameters. A restart must give the same text.
  std::string notes{};  ///< Any bytes, such as a history of forces. A restart gets them back.
};

/// Writes the fields and the step count of a Block or a Domain, after all work on the device. An
/// earlier file at `path` stays whole until the new one is complete and on disk.
void save_checkpoint(const std::filesystem::path& path, const AnyBlocks& blocks,
                     const std::vector<AnyField>& fields, const CheckpointOptions& options = {});

/// Sets the fields, their `.next` and the step count, and returns the notes. A file that is
/// truncated, damaged or made for something else is refused before anything changes.
std::string load_checkpoint(const std::filesystem::path& path, const AnyBlocks& blocks,
                            const std::vector<AnyField>& fields, const std::string& setup = {});

}  // namespace limen
