// The part of a kernel that its generated .cpp and .cu files compile, with limen's flags.
#pragma once

#include <cstdint>

#include <limen/device/stream.hpp>
#include <limen/execute/clock.hpp>
#include <limen/execute/total.hpp>
#include <limen/execute/work.hpp>

namespace limen {

namespace detail {

struct alignas(8) Labelled {
  std::uint32_t entry;
  std::int32_t body;
};

/// Accumulators by copy, body and sum. Copies keep threads out of each other's way.
struct Tally {
  static constexpr std::uint32_t most_copies = 128;

  Total* totals = nullptr;
  const Labelled* bodies = nullptr;  ///< All entries, sorted by body; none means body 0.
  std::uint32_t body_count = 1;
  std::uint32_t copies = 1;
  Cell period{};  ///< A list's reads wrap by this, so that they need no current ghost layers.
};

/// Specialised by cpu.hpp and gpu.hpp.
template <class Backend>
struct Loops;

}  // namespace detail

template <class Kernel, class Number, class Backend>
struct Executor {
  using Work = detail::Work<Kernel>;

  // `job` is the kernel's own Job, which callers do not know. `jobs` has one for each block.
  static void run_one(const void* job, const detail::Units<Work>& units, const double* parameters,
                      Clock clock, StreamView<Backend> stream);
  static void run_many(const void* jobs, const detail::UnitTables<Work>& units,
                       const double* parameters, Clock clock, StreamView<Backend> stream);
  /// Forms the kernel's sums, over a sweep's whole block or a list's range, and stores nothing.
  static void measure(const void* job, const detail::Units<Work>& units, const detail::Tally& tally,
                      const double* parameters, Clock clock, StreamView<Backend> stream);
};

}  // namespace limen
