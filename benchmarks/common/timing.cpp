#include "timing.hpp"

#include <algorithm>
#include <chrono>

namespace limen::benchmark {
namespace {

constexpr double batch_seconds = 2e-3;
constexpr double most_calls = 400;  // of a batch: below the length of the launch queue
constexpr double seconds_per_work = 0.04;
constexpr std::size_t fewest_batches = 3;

double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

double seconds_per_call(const Work& work, const Work& wait, int calls) {
  const double start = now();
  for (int call = 0; call < calls; ++call) work();
  wait();
  return (now() - start) / calls;
}

/// Also warms up: the first call loads kernels and may build plans.
int calls_per_batch(const Work& work, const Work& wait) {
  const bool slow = seconds_per_call(work, wait, 1) > seconds_per_work;
  const double seconds = seconds_per_call(work, wait, 1);
  if (slow && seconds > batch_seconds) return 1;
  return static_cast<int>(std::clamp(batch_seconds / seconds, 2.0, most_calls));
}

}  // namespace

std::vector<double> median_seconds(const std::vector<Work>& works, const Work& wait) {
  const std::size_t count = works.size();
  std::vector<int> calls(count);
  for (std::size_t i = 0; i < count; ++i) calls[i] = calls_per_batch(works[i], wait);

  std::vector<std::vector<double>> times(count);
  const double end = now() + seconds_per_work * static_cast<double>(count);
  for (std::size_t round = 0; round < fewest_batches || now() < end; ++round) {
    for (std::size_t turn = 0; turn < count; ++turn) {
      const std::size_t i = round % 2 == 0 ? turn : count - 1 - turn;  // none always goes first
      times[i].push_back(seconds_per_call(works[i], wait, calls[i]));
    }
  }
  std::vector<double> medians(count);
  for (std::size_t i = 0; i < count; ++i) {
    std::sort(times[i].begin(), times[i].end());
    medians[i] = times[i][times[i].size() / 2];
  }
  return medians;
}

}  // namespace limen::benchmark
