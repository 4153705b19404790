// The ways in which a scheme can take its steps.
#pragma once

#include <cstdint>
#include <string>

namespace limen {

enum class Schedule : std::uint8_t {
  automatic,
  lists,  ///< The boundaries, then the sweep.
  fused,  ///< One kernel a step, with the boundaries in it.
  tiled,  ///< Several steps in each pass over memory.
};

struct Plan {
  Schedule schedule = Schedule::lists;
  int steps_per_pass = 1;
  std::string reason;
};

std::string to_string(Schedule schedule);

}  // namespace limen
