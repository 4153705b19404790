// The host's side of `measure`: brings totals back from a block, and joins those of all ranks.
#pragma once

#include <vector>

#include <limen/device/memory.hpp>
#include <limen/domain/ranks.hpp>
#include <limen/execute/executor.hpp>

namespace limen::detail {

template <class Backend>
class Tallies {
 public:
  /// Gives `tally` its totals and calls `measure` with it, unless it has no copies. Adds the
  /// outcome to `totals`, by body and then by each of `count` numbers. Waits for the stream.
  void add(Tally tally, int count, Callback<const Tally&> measure, StreamView<Backend> stream,
           std::vector<Total>& totals);

 private:
  Buffer<Total, Backend> memory_;
};

/// Replaces each total by that over all ranks. A rank's list may be shorter than the others'.
void join(const Ranks& ranks, std::vector<Total>& totals);

}  // namespace limen::detail
