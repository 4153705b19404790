// The half of the survey that is compiled apart, to build sooner.
#pragma once

#include "report.hpp"

namespace limen::benchmark {

/// The ways to call a kernel, and the set-up around it.
void add_calls(Report& report);

}  // namespace limen::benchmark
