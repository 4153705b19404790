// Times two ways of doing the same work, in turns, and prints one row of the table.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <limen/device/stream.hpp>
#include <string>
#include <vector>

namespace limen::benchmark {

class Comparison {
 public:
  explicit Comparison(StreamView<Gpu> stream) : stream_(stream) {
    std::printf("%-40s %10s %10s %7s %7s\n", "time per call", "ours/us", "peer/us", "ratio",
                "target");
  }

  /// `target` is the largest ratio of our time to the peer's that is acceptable.
  template <class Ours, class Peer>
  void row(const std::string& name, double target, const Ours& ours, const Peer& peer) {
    seconds_per_call(ours, 3);  // loads the kernels
    seconds_per_call(peer, 3);
    const auto calls =
        static_cast<int>(std::clamp(batch_seconds / seconds_per_call(peer, 10), 4.0, 400.0));
    std::vector<double> our_times;
    std::vector<double> peer_times;
    for (int round = 0; round < rounds; ++round) {  // ABBA, so that neither always goes first
      our_times.push_back(seconds_per_call(ours, calls));
      peer_times.push_back(seconds_per_call(peer, calls));
      peer_times.push_back(seconds_per_call(peer, calls));
      our_times.push_back(seconds_per_call(ours, calls));
    }
    const double ratio = median(our_times) / median(peer_times);
    std::printf("%-40s %10.2f %10.2f %7.3f %7.2f %s\n", name.c_str(), median(our_times) * 1e6,
                median(peer_times) * 1e6, ratio, target, ratio <= target ? "met" : "MISSED");
  }

 private:
  static constexpr double batch_seconds = 1e-3;
  static constexpr int rounds = 40;

  /// By the host's clock, as a wrapper's cost is on the host.
  template <class Work>
  double seconds_per_call(const Work& work, int calls) const {
    const auto start = std::chrono::steady_clock::now();
    for (int call = 0; call < calls; ++call) {
      work();
    }
    stream_.synchronize();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / calls;
  }

  static double median(std::vector<double> times) {
    std::sort(times.begin(), times.end());
    return times[times.size() / 2];
  }

  StreamView<Gpu> stream_;
};

}  // namespace limen::benchmark
