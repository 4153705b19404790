// Graphs: a stream's work, captured once and replayed in one launch.
#pragma once

#include <cstdint>
#include <functional>
#include <limen/device/stream.hpp>
#include <memory>
#include <vector>

namespace limen {

/// Something that captured work does to, or assumes of, state on the host.
struct HostEffect {
  std::function<void()> replay;  ///< Does it again; throws if the graph has gone stale.
  std::function<void()> undo{};  ///< Optional. Must not throw.
};

namespace detail {

/// The host's side of a graph.
class HostEffects {
 public:
  /// Runs `work`, keeps what it passes to Graph::record, and undoes that, even if it throws.
  static HostEffects collect(const std::function<void()>& work);

  /// Replays each effect, then calls `launch`. If anything throws, the effects are undone.
  void replay(const std::function<void()>& launch) const;

 private:
  std::vector<HostEffect> effects_;
};

}  // namespace detail

class Graph {
 public:
  /// Replaces this graph by what `work` puts on `stream`, which cannot be the default stream.
  /// Nothing runs yet. `work` must not allocate GPU memory or synchronise.
  void capture(StreamView<Gpu> stream, const std::function<void()>& work);

  /// Replays the host effects, then the captured work on `stream`.
  void launch(StreamView<Gpu> stream) const;

  [[nodiscard]] NativeGraph native() const { return owned_.get(); }

  /// Whether this thread is inside capture().
  static bool capturing() noexcept;

  /// Adds an effect, which the caller has just had, to this thread's capture if there is one.
  static void record(HostEffect effect);

  /// For a count, such as the step, that captured kernels hold as it is now: the place in GPU
  /// memory where each replay finds how far it has moved since. Null outside a capture. A graph has
  /// one such place, so a replay throws if its counts have not all moved alike.
  static const std::int64_t* since_capture(std::function<std::int64_t()> count);

 private:
  detail::OwnedNative<NativeGraph> owned_;
  std::shared_ptr<std::int64_t> moved_;  ///< Allocated once a capture asks for it.
  detail::HostEffects effects_;
};

}  // namespace limen
