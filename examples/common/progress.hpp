// A progress bar on stderr that also measures the speed of a run.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>

namespace limen::example {

class Progress {
 public:
  /// Starts the clock for a run from step `first` to step `last` at most, each of which updates
  /// `cells` cells.
  Progress(std::int64_t first, std::int64_t last, std::int64_t cells, bool shown);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  /// Notes that `step` steps are complete, so a GPU must have been synchronised. Redraws a
  /// terminal ten times a second at most, and gives a log one line for each tenth of the run.
  void update(std::int64_t step, const std::string& note = {});

  /// Fills the bar of a run that needed fewer steps than it might have.
  void finish();

  /// Million cell updates a second, up to the last update; 0 before the first step.
  [[nodiscard]] double mlups() const;

 private:
  using Clock = std::chrono::steady_clock;

  void draw();
  [[nodiscard]] int parts_done(int whole) const;

  std::int64_t first_;
  std::int64_t steps_;
  std::int64_t cells_;
  std::int64_t step_ = first_;
  std::string note_;
  bool shown_;
  bool terminal_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point updated_ = start_;
  Clock::time_point drawn_ = start_;
};

}  // namespace limen::example
