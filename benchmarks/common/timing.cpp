#include "timing.hpp"

#include <malloc.h>

#include <algorithm>
#include <chrono>

namespace limen::benchmark {
namespace {

constexpr double batch_seconds = 2e-3;
constexpr double most_calls = 400;  // of a batch: below the length of the launch queue
constexpr double seconds_per_work = 0.04;
// Calls this short are bound by the host, whose noise only many batches outvote.
constexpr double launch_bound_seconds = 2e-5;
constexpr double seconds_per_launch_bound_work = 0.2;
constexpr std::size_t fewest_batches = 3;

double patience = 1;

double seconds_per_call(const Work& work, const Work& wait, int calls) {
  const double start = now();
  for (int call = 0; call < calls; ++call) work();
  wait();
  return (now() - start) / calls;
}

int calls_per_batch(double seconds) {
  if (seconds > seconds_per_work) return 1;
  return static_cast<int>(std::clamp(batch_seconds / seconds, 2.0, most_calls));
}

/// Also warms up: the first call loads kernels and may build plans.
double estimate_seconds(const Work& work, const Work& wait) {
  seconds_per_call(work, wait, 1);
  const double seconds = seconds_per_call(work, wait, 1);
  // The wait outweighs one short call, and would give like works batches of unlike lengths.
  return seconds > batch_seconds ? seconds : seconds_per_call(work, wait, calls_per_batch(seconds));
}

}  // namespace

double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void hurry() {
  patience = 0.2;
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);
}

bool hurried() { return patience < 1; }

std::vector<double> median_seconds(const std::vector<Work>& works, const Work& wait) {
  const std::size_t count = works.size();
  std::vector<int> calls(count);
  double seconds_each = seconds_per_work;
  for (std::size_t i = 0; i < count; ++i) {
    const double seconds = estimate_seconds(works[i], wait);
    calls[i] = calls_per_batch(seconds);
    if (seconds < launch_bound_seconds) seconds_each = seconds_per_launch_bound_work;
  }

  std::vector<std::vector<double>> times(count);
  const double end = now() + patience * seconds_each * static_cast<double>(count);
  for (std::size_t round = 0; round < fewest_batches || now() < end; ++round) {
    for (std::size_t turn = 0; turn < count; ++turn) {
      const std::size_t i = round % 2 == 0 ? turn : count - 1 - turn;  // none always goes first
      times[i].push_back(seconds_per_call(works[i], wait, calls[i]));
    }
  }
  std::vector<double> medians(count);
  for (std::size_t i = 0; i < count; ++i) {
    std::ranges::sort(times[i]);
    medians[i] = times[i][times[i].size() / 2];
  }
  return medians;
}

}  // namespace limen::benchmark
