// Deals a list's entries out to the CPU's threads by where they lie.
//
// Links of different directions share cache lines. So a thread takes a region of the block, and
// goes through it once, with a short run of each direction in turn.
#pragma once

#include <cstdint>
#include <vector>

#include <limen/execute/cpu_fractions.hpp>

namespace limen::detail {

/// Entries that follow each other in a segment.
struct EntryRun {
  static constexpr std::uint32_t longest = 1024;

  int direction = 0;
  std::uint32_t first = 0;
  std::uint32_t count = 0;
};

/// Positions in the block, in rising order, between which a part has about equally many entries.
std::vector<std::uint64_t> landmarks_of(const Entries& entries, Part part);

/// Fractions that add up to the whole visit each entry once.
void for_each_run(const ListRange& list, Fraction fraction, Callback<EntryRun> visit);

/// Writes `stride.to(cell)` for each cell of a run.
void find_places(const Entries& entries, EntryRun run, Strides stride, std::int64_t* places);

}  // namespace limen::detail
