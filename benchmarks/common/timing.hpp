// Times several ways of doing the same work, in turns.
#pragma once

#include <functional>
#include <vector>

namespace limen::benchmark {

using Work = std::function<void()>;

/// In seconds.
double now();

/// Cuts the least time that each work is given to a fifth, from now on, and keeps the host's freed
/// memory: a virtual machine may take seconds to map a fresh gigabyte.
void hurry();

bool hurried();

/// The median seconds per call of each work, by the host's clock, so that launch costs count.
/// `wait` returns once all queued work is done.
std::vector<double> median_seconds(const std::vector<Work>& works, const Work& wait);

}  // namespace limen::benchmark
