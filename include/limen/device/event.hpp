// Events: marks in a stream that other streams, the host or a stopwatch can refer to.
#pragma once

#include <limen/device/stream.hpp>

namespace limen {

/// An event that only orders streams is cheaper to record than one that is timed.
enum class Timing : bool { off, on };

template <class Backend>
class Event;

template <>
class Event<Cpu> {
 public:
  explicit Event(Timing /*timing*/ = Timing::on) {}

  void record(StreamView<Cpu> stream = {});
  void wait(StreamView<Cpu> /*stream*/) const {}
  void synchronize() const {}
  [[nodiscard]] double seconds_since(const Event& start) const { return time_ - start.time_; }

 private:
  double time_ = 0;
};

template <>
class Event<Gpu> {
 public:
  explicit Event(Timing timing = Timing::on);

  /// Marks the work that is now in `stream`.
  void record(StreamView<Gpu> stream = {});
  /// Holds back later work in `stream` until the marked work is done. The host does not wait.
  void wait(StreamView<Gpu> stream) const;
  /// Holds back the host until the marked work is done.
  void synchronize() const;
  /// Waits for this event. Both must have been recorded, with Timing::on.
  [[nodiscard]] double seconds_since(const Event& start) const;
  [[nodiscard]] NativeEvent native() const { return owned_.get(); }

 private:
  detail::OwnedNative<NativeEvent> owned_;
};

}  // namespace limen
