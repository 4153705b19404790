// The steps of one scheme on one block, under each schedule.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "analysis.hpp"
#include "maps.hpp"

namespace limen::detail {

/// Holds for as long as the scheme's fields and lists stay the same.
template <class Backend>
class Course {
 public:
  Course(const Stepper<Backend>& stepper, const BlockState& block, Participants kernels);

  /// Why a schedule cannot serve; empty if it can. Builds what the schedule needs.
  std::string obstacle(Schedule schedule);
  /// Frees what only `fused` and `tiled` need.
  void drop_maps() { maps_.reset(); }

  [[nodiscard]] int steps_per_pass(Schedule schedule) const {
    return schedule == Schedule::tiled ? several_.steps : 1;
  }
  [[nodiscard]] bool marked() const { return analysis_.marked; }
  /// Says which boundaries a fused step leaves to lists, if any.
  [[nodiscard]] const std::string& why_lists() const { return analysis_.why_lists; }

  /// What comes once before the `steps` of a call.
  void start(Schedule schedule, const Block<Backend>& block, std::int64_t steps,
             StreamView<Backend> stream) const;
  void take(Schedule schedule, const Block<Backend>& block, std::int64_t steps,
            StreamView<Backend> stream) const;

 private:
  [[nodiscard]] bool streams() const {
    return analysis_.evolution.form == Evolution::Form::streaming;
  }
  /// Whether a schedule runs the scheme's own kernels at all.
  [[nodiscard]] bool fuses(Schedule schedule) const {
    return schedule != Schedule::lists && (streams() || analysis_.first_fused == 1);
  }
  void build_maps();
  void step(Schedule schedule, const Block<Backend>& block, StreamView<Backend> stream) const;
  [[nodiscard]] PassShape shape(const Tiles& tiles) const;

  const Stepper<Backend>* stepper_;
  Geometry geometry_;
  Participants kernels_;
  Analysis analysis_;
  std::unique_ptr<Maps<Backend>> maps_;
  Tiles single_;
  Tiles several_;
};

}  // namespace limen::detail
