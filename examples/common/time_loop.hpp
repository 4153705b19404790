// The time loop of the examples: schedules, checkpoints, the progress bar and the check for a
// blow-up.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <limen/advance/driver.hpp>
#include <limen/domain/fields.hpp>

#include "common/progress.hpp"
#include "common/simulation.hpp"

namespace limen::example {

/// Advances a scheme whose state is some fields, in the cells that `flags` marks as `fluid`. Steps
/// count from the start of the simulation. A restarted run ends as an unbroken one does if it
/// decides everything from `step` and `memory`.
template <class Number, class Backend>
class TimeLoop {
 public:
  /// Loads --restart and starts the clock. The boundaries must have been bound.
  TimeLoop(const Simulation& simulation, const detail::Driver<Backend>& scheme,
           const Domain<Backend>& domain, std::vector<Field<Number>> state,
           const DomainFlags<Backend>& flags, Flag fluid, std::int64_t usual_steps);
  TimeLoop(const Simulation& simulation, const detail::Driver<Backend>& scheme,
           const Domain<Backend>& domain, const Field<Number>& state,
           const DomainFlags<Backend>& flags, Flag fluid, std::int64_t usual_steps)
      : TimeLoop(simulation, scheme, domain, std::vector{state}, flags, std::move(fluid),
                 usual_steps) {}

  [[nodiscard]] const Simulation& simulation() const { return simulation_; }
  [[nodiscard]] std::int64_t step() const { return domain_.step(); }
  [[nodiscard]] std::int64_t last_step() const { return last_; }
  [[nodiscard]] bool done() const { return step() >= last_; }

  /// Numbers that checkpoints keep. They start empty, and live as long as the loop.
  std::vector<double>& memory(const std::string& name) { return memory_[name]; }

  /// Goes on to step `end`, or to the last, with `note` beside the progress bar. Throws, naming the
  /// step and the first bad cell, soon after a value stops being finite.
  void advance_to(std::int64_t end, const std::string& note = {});

  /// Goes on to the next of the steps `first`, `first + interval` and so on. False if the run ends
  /// before it.
  bool next_sample(std::int64_t interval, std::int64_t first = 0, const std::string& note = {});

  /// Ends the run, writes --checkpoint, and reports.
  Report finish();

 private:
  using Memory = std::map<std::string, std::vector<double>>;

  // A whole number of passes, whether a pass takes two, three, four, five, six or eight steps.
  static constexpr std::int64_t steps_between_checks = 240;

  void choose(Schedule schedule);
  void check(const std::string& note);
  [[nodiscard]] std::uint64_t state_checksum() const;
  void save(const std::string& note);
  [[nodiscard]] Memory restart() const;

  const Simulation& simulation_;
  detail::Driver<Backend> scheme_;
  Domain<Backend> domain_;
  std::vector<Field<Number>> state_;
  const DomainFlags<Backend>& flags_;
  Flag fluid_;
  std::int64_t last_;
  Memory memory_;
  std::int64_t first_ = step();
  std::int64_t checked_ = step();
  Progress progress_;
};

}  // namespace limen::example
