// A few streams on which passes over many blocks run side by side.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

#include <limen/advance/pass.hpp>
#include <limen/device/event.hpp>

namespace limen::detail {

template <class Backend>
class Lanes {
 public:
  /// Calls `work(k, a stream)` for each k below `count`, as if all were queued in `stream`.
  /// At most `lanes` run at once.
  template <class Work>
  void spread(std::size_t count, int lanes, StreamView<Backend> stream, const Work& work) {
    const std::size_t used = count < 2 ? 0 : std::min(count, static_cast<std::size_t>(lanes));
    for (std::size_t lane = 0; lane < used; ++lane) hand_over(stream, streams_[lane]);
    for (std::size_t k = 0; k < count; ++k)
      work(k, used == 0 ? stream : StreamView<Backend>(streams_[k % used]));
    for (std::size_t lane = 0; lane < used; ++lane) hand_over(streams_[lane], stream);
  }

 private:
  struct Lane : Stream<Backend> {
    Lane() : Stream<Backend>(0, Order::independent) {}
  };

  void hand_over(StreamView<Backend> from, StreamView<Backend> to) {
    event_.record(from);
    event_.wait(to);
  }

  std::array<Lane, most_lanes> streams_;
  Event<Backend> event_{Timing::off};
};

}  // namespace limen::detail
