// The time loop of the examples: schedules, checkpoints, the progress bar and the check for a
// blow-up.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include <limen/domain/fields.hpp>

#include "common/progress.hpp"
#include "common/simulation.hpp"

namespace limen::example {

/// Advances a scheme whose state is some fields, in the cells that `flags` marks as `fluid`. Steps
/// count from the start of the simulation. A restarted run ends as an unbroken one does if it
/// decides everything from `step` and `memory`.
template <class Scheme, class Number, class Backend>
class TimeLoop {
 public:
  /// Loads --restart and starts the clock. The boundaries must have been bound.
  TimeLoop(const Simulation& simulation, Scheme scheme, const Domain<Backend>& domain,
           std::vector<Field<Number>> state, const DomainFlags<Backend>& flags, Flag fluid,
           std::int64_t usual_steps)
      : simulation_(simulation),
        scheme_(std::move(scheme)),
        domain_(domain),
        state_(std::move(state)),
        flags_(flags),
        fluid_(std::move(fluid)),
        last_(simulation.steps_or(usual_steps)),
        memory_(simulation.restarts() ? restart() : Memory{}),
        progress_(step(), last_, domain.cell_count(), domain.ranks().rank() == 0) {
    choose(simulation.schedule());
  }

  TimeLoop(const Simulation& simulation, Scheme scheme, const Domain<Backend>& domain,
           const Field<Number>& state, const DomainFlags<Backend>& flags, Flag fluid,
           std::int64_t usual_steps)
      : TimeLoop(simulation, std::move(scheme), domain, std::vector{state}, flags, std::move(fluid),
                 usual_steps) {}

  [[nodiscard]] const Simulation& simulation() const { return simulation_; }
  [[nodiscard]] std::int64_t step() const { return domain_.step(); }
  [[nodiscard]] std::int64_t last_step() const { return last_; }
  [[nodiscard]] bool done() const { return step() >= last_; }

  /// Numbers that checkpoints keep. They start empty, and live as long as the loop.
  std::vector<double>& memory(const std::string& name) { return memory_[name]; }

  /// Goes on to step `end`, or to the last, with `note` beside the progress bar. Throws, naming the
  /// step and the first bad cell, soon after a value stops being finite.
  void advance_to(std::int64_t end, const std::string& note = {}) {
    end = std::min(end, last_);
    const std::int64_t every = simulation_.checkpoint_interval();
    while (step() < end) {
      std::int64_t steps = std::min(end - step(), steps_between_checks);
      if (every > 0) {
        // On leaving a step, when the caller has taken its sample.
        if (step() % every == 0 && step() > first_) save(note);
        steps = std::min(steps, every - step() % every);
      }
      scheme_.advance(domain_, steps);
      if (step() - checked_ >= steps_between_checks || done()) check(note);
    }
  }

  /// Goes on to the next of the steps `first`, `first + interval` and so on. False if the run ends
  /// before it.
  bool next_sample(std::int64_t interval, std::int64_t first = 0, const std::string& note = {}) {
    const std::int64_t next =
        step() < first ? first : step() + interval - (step() - first) % interval;
    advance_to(next, note);
    return step() == next;
  }

  /// Ends the run, writes --checkpoint, and reports.
  Report finish() {
    check({});
    progress_.finish();
    if (simulation_.writes_checkpoints()) save({});
    return {{"cells", Box{{}, domain_.grid()}.count()},
            {"steps", step()},
            {"schedule", to_string(scheme_.plan(domain_).schedule)},
            {"mlups", progress_.mlups()},
            {"checksum", state_checksum()}};
  }

 private:
  using Memory = std::map<std::string, std::vector<double>>;

  // A whole number of passes, whether a pass takes two, three, four, five, six or eight steps.
  static constexpr std::int64_t steps_between_checks = 240;

  void choose(Schedule schedule) {
    try {
      scheme_.set_schedule(schedule);
      static_cast<void>(scheme_.plan(domain_));
    } catch (const Error& refusal) {
      if (schedule == Schedule::automatic) throw;
      throw BadArgument(std::string("--schedule: ") + refusal.what());
    }
  }

  void check(const std::string& note) {
    if (checked_ == step()) return;
    for (const Field<Number>& field : state_) check_finite(domain_, field, flags_, fluid_);
    checked_ = step();
    progress_.update(checked_, note);
  }

  [[nodiscard]] std::uint64_t state_checksum() const {
    std::uint64_t sum = 0;
    for (const Field<Number>& field : state_) sum += checksum(domain_, field, flags_, fluid_);
    return sum;
  }

  void save(const std::string& note) {
    check(note);  // a state that has blown up must not replace a good one
    simulation_.save(domain_, {std::from_range, state_},
                     {{"checksum", state_checksum()}, {"memory", memory_}});
  }

  [[nodiscard]] Memory restart() const {
    const Report notes = simulation_.load(domain_, {std::from_range, state_});
    if (notes.at("checksum").get<std::uint64_t>() != state_checksum()) {
      simulation_.refuse_restart("it was made for another geometry");
    }
    if (step() > last_) {
      simulation_.refuse_restart("it is at step " + std::to_string(step()) +
                                 ", but this run ends at step " + std::to_string(last_) +
                                 "; --steps counts from the start of the simulation");
    }
    return notes.at("memory").get<Memory>();
  }

  const Simulation& simulation_;
  Scheme scheme_;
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
