// The time loop of the examples: --schedule, the progress bar and the check for a blow-up.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>

#include <limen/advance/plan.hpp>
#include <limen/device/error.hpp>
#include <limen/grid/inspect.hpp>

#include "common/example.hpp"
#include "common/progress.hpp"

namespace limen::example {

inline void add_schedule_option(Example& example, Schedule& schedule) {
  example.option("--schedule", schedule, "How to take the steps; all give the same bits",
                 {Schedule::automatic, Schedule::lists, Schedule::fused, Schedule::tiled});
}

/// Advances a scheme whose state is `field`, in the cells that `flags` marks as `domain`.
template <class Scheme, class Number, class Backend>
class TimeLoop {
 public:
  /// Starts the clock for a run of at most `steps` steps. The boundaries must have been bound.
  TimeLoop(Scheme scheme, Schedule schedule, const Block<Backend>& block, Field<Number> field,
           const Flags<Backend>& flags, Flag domain, std::int64_t steps)
      : scheme_(std::move(scheme)),
        block_(block),
        field_(std::move(field)),
        flags_(flags),
        domain_(std::move(domain)),
        steps_(steps),
        progress_(steps, block.interior().count()) {
    choose(schedule);
  }

  [[nodiscard]] bool done() const { return block_.step() >= steps_; }

  /// Takes `steps` steps, or those that are left, with `note` beside the progress bar. Throws,
  /// naming the step and the first bad cell, soon after a value stops being finite.
  void advance(std::int64_t steps, const std::string& note = {}) {
    const std::int64_t end = block_.step() + std::min(steps, steps_ - block_.step());
    while (block_.step() < end) {
      scheme_.advance(block_, std::min(end - block_.step(), steps_between_checks));
      if (block_.step() - checked_ >= steps_between_checks || done()) check(note);
    }
  }

  /// Ends the run and reports on it.
  Report finish() {
    if (checked_ != block_.step()) check({});
    progress_.finish();
    return {{"cells", block_.interior().count()},
            {"steps", block_.step()},
            {"schedule", to_string(scheme_.plan(block_).schedule)},
            {"mlups", progress_.mlups()},
            {"checksum", checksum(block_, field_, flags_, domain_)}};
  }

 private:
  // A whole number of passes, whether a pass takes two, three, four, five, six or eight steps.
  static constexpr std::int64_t steps_between_checks = 240;

  void choose(Schedule schedule) {
    try {
      scheme_.set_schedule(schedule);
      static_cast<void>(scheme_.plan(block_));
    } catch (const Error& refusal) {
      if (schedule == Schedule::automatic) throw;
      throw BadArgument(std::string("--schedule: ") + refusal.what());
    }
  }

  void check(const std::string& note) {
    check_finite(block_, field_, flags_, domain_);
    checked_ = block_.step();
    progress_.update(checked_, note);
  }

  Scheme scheme_;
  Block<Backend> block_;
  Field<Number> field_;
  const Flags<Backend>& flags_;
  Flag domain_;
  std::int64_t steps_;
  std::int64_t checked_ = 0;
  Progress progress_;
};

}  // namespace limen::example
