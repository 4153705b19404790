// The steps of one scheme on one block, under each schedule.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <type_traits>

#include "analysis.hpp"
#include "maps.hpp"

namespace limen::detail {

/// Takes as many of `steps` as it can in passes of up to `most`, and returns the rest. It calls
/// `pass(its steps, steps taken but not yet ended)` and `end_step()`.
template <class Backend, class TakePass, class EndStep>
std::int64_t take_passes(std::int64_t steps, int most, const TakePass& pass,
                         const EndStep& end_step) {
  if (most < 2) return steps;
  if constexpr (std::is_same_v<Backend, Cpu>) {
    // A CPU pass changes arrays with each step, and may be shorter than planned.
    for (std::int64_t passes = (steps + most - 1) / most; passes > 0; --passes) {
      const auto length = static_cast<int>(steps / passes);
      pass(length, 0);
      for (int k = 0; k < length; ++k) end_step();
      steps -= length;
    }
  } else {
    // A GPU pass ends in the other array, so passes of an even number of steps come in pairs.
    const int stride = most % 2 == 0 ? 2 * most : most;
    for (; steps >= stride; steps -= stride) {
      for (int ahead = 0; ahead < stride; ahead += most) pass(most, ahead);
      for (int k = 0; k < stride; ++k) end_step();
    }
  }
  return steps;
}

/// Holds for as long as the scheme's fields and lists stay the same.
template <class Backend>
class Course {
 public:
  Course(const Stepper<Backend>& stepper, const Block<Backend>& block, Participants kernels);
  /// In a domain: on the wide form of a block whose own cells are `own`, or with no halo, for
  /// single steps on the block itself.
  Course(const Stepper<Backend>& stepper, const Block<Backend>& wide, Participants kernels, Box own,
         int halo);

  /// Why a schedule cannot serve; empty if it can. Builds what the schedule needs.
  std::string obstacle(Schedule schedule);
  /// Frees what only other schedules need.
  void keep_only(Schedule schedule) {
    if (schedule == Schedule::lists) maps_.reset();
  }

  [[nodiscard]] int steps_per_pass(Schedule schedule) const {
    return schedule == Schedule::tiled ? several_.steps : 1;
  }
  [[nodiscard]] const Analysis& analysis() const { return analysis_; }
  [[nodiscard]] Box own() const { return own_; }

  /// What comes once before the `steps` of a call.
  void start(Schedule schedule, const Block<Backend>& block, std::int64_t steps,
             StreamView<Backend> stream) const;
  void take(Schedule schedule, const Block<Backend>& block, std::int64_t steps,
            StreamView<Backend> stream) const;

  /// For a pass that stores some of the cells, and is number `index` of `count` side by side.
  [[nodiscard]] Tiles tiles(Box stored, bool several_steps, int index = 0, int count = 1) const;
  /// `ahead` is as in take_passes.
  void pass(const BlockState& block, int ahead, const Tiles& tiles, Box stored,
            const FaceImages& images, StreamView<Backend> stream) const;

 private:
  void build_maps();
  void step(Schedule schedule, const Block<Backend>& block, StreamView<Backend> stream) const;

  const Stepper<Backend>* stepper_;
  Geometry geometry_;
  Box own_;
  Box needed_;  ///< The cells whose steps or boundaries matter to the block's own.
  Participants kernels_;
  Analysis analysis_;
  std::unique_ptr<Maps<Backend>> maps_;
  Tiles single_;
  Tiles several_;
  bool one_array_ = false;  ///< As in TileRequest.
};

}  // namespace limen::detail
