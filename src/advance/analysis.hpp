// Which schedules a scheme's kernels allow on the fields that they were given.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "stepper.hpp"

namespace limen::detail {

struct Analysis {
  Analysis(const Participants& kernels, const BlockState& block);

  [[nodiscard]] bool streams() const { return evolution.form == Evolution::Form::streaming; }
  /// Whether a schedule runs the scheme's own kernels at all.
  [[nodiscard]] bool fuses(Schedule schedule) const {
    return schedule != Schedule::lists && (streams() || first_fused == 1);
  }

  Evolution evolution;
  std::string field;  ///< The one that evolves.
  bool in_place = false;
  bool could_be_in_place = false;  ///< It pulls populations, and no boundary reads others.
  bool marked = false;  ///< A plain stencil has boundary cells that change from step to step.
  bool owned = false;   ///< By the block.

  /// The fields whose ghost layers are read: those that change from step to step, and the others.
  std::vector<std::string> changing;
  std::vector<std::string> constant;

  /// The kernels from 1 up to this one run as lists before a fused step, for `why_lists`.
  std::size_t first_fused = 1;
  std::string why_lists;
  /// Empty where the schedule is allowed.
  std::string why_not_fused;
  std::string why_not_tiled;
};

}  // namespace limen::detail
