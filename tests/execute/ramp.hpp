// A solver's own kernel, which sets payloads where they live.
#pragma once

#include <limen/device/stream.hpp>
#include <limen/execute/boundary.hpp>

namespace limen::test {

/// Sets number k of each entry's payload to 100 k + x + 10 z of its boundary cell.
template <class Backend>
void ramp(Payloads<float> payloads, int numbers, StreamView<Backend> stream);

}  // namespace limen::test
