#include <limen/device/graph.hpp>
#include <limen/device/memory.hpp>
#include <optional>
#include <string>
#include <utility>

#include "capture_lock.hpp"
#include "vendor.hpp"

namespace limen {
namespace {

// The vendors' capture state is per thread too.
thread_local std::vector<HostEffect>* open_capture = nullptr;
thread_local std::shared_ptr<std::int64_t>* open_capture_moved = nullptr;
/// How far the counts of the graph that this thread replays have moved.
thread_local std::optional<std::int64_t> replay_moved;

/// Gives this thread a capture mode, and returns the one that it had.
template <class Mode>
Mode exchange_capture_mode(Mode mode) {
#ifdef __HIP_PLATFORM_NVIDIA__  // HIP 5 does not pass this call on
  check({cudaThreadExchangeStreamCaptureMode(&mode)}, "cudaThreadExchangeStreamCaptureMode");
#else
  LIMEN_CALL(ThreadExchangeStreamCaptureMode, &mode);
#endif
  return mode;
}

/// Allocates within a capture, which is safe as no stream waits for it.
std::shared_ptr<std::int64_t> new_gpu_word() {
  const auto mode = exchange_capture_mode(LIMEN_VENDOR(StreamCaptureModeRelaxed));
  void* word = nullptr;
  const DeviceStatus status = LIMEN_TRY(Malloc, &word, sizeof(std::int64_t));
  exchange_capture_mode(mode);
  check(status, LIMEN_VENDOR_PREFIX "Malloc for a graph");
  return {static_cast<std::int64_t*>(word), [](std::int64_t* own) { detail::release(Gpu{}, own); }};
}

void undo_first(const std::vector<HostEffect>& effects, std::size_t count) {
  while (count-- > 0) {
    if (effects[count].undo) {
      effects[count].undo();
    }
  }
}

/// A stream's capture, which ends with this object so that the stream stays usable.
class StreamCapture {
 public:
  explicit StreamCapture(StreamView<Gpu> stream) : stream_(stream) {
    LIMEN_CALL(StreamBeginCapture, stream.native(), LIMEN_VENDOR(StreamCaptureModeThreadLocal));
  }
  StreamCapture(const StreamCapture&) = delete;
  StreamCapture(StreamCapture&&) = delete;
  StreamCapture& operator=(const StreamCapture&) = delete;
  StreamCapture& operator=(StreamCapture&&) = delete;

  ~StreamCapture() {
    if (open_) {
      vendor::succeeded(LIMEN_TRY(StreamEndCapture, stream_.native(), &draft_));
    }
    if (draft_ != nullptr) {
      vendor::succeeded(LIMEN_TRY(GraphDestroy, draft_));
    }
  }

  detail::OwnedNative<NativeGraph> finish() {
    open_ = false;
    LIMEN_CALL(StreamEndCapture, stream_.native(), &draft_);
    NativeGraph graph = nullptr;
    LIMEN_CALL(GraphInstantiate, &graph, draft_, nullptr, nullptr, std::size_t{0});
    return detail::OwnedNative<NativeGraph>(graph);
  }

 private:
  StreamView<Gpu> stream_;
  vendor::GraphDraft draft_ = nullptr;
  bool open_ = true;
};

void require_no_capture(const char* call) {
  if (Graph::capturing()) {
    throw Error(std::string(call) + " cannot be called while this thread captures a graph");
  }
}

}  // namespace

void detail::DestroyNative::operator()(NativeGraph graph) const noexcept {
  vendor::succeeded(LIMEN_TRY(GraphExecDestroy, graph));
}

detail::HostEffects detail::HostEffects::collect(const std::function<void()>& work) {
  HostEffects collected;
  const auto close = [&effects = collected.effects_] {
    open_capture = nullptr;
    open_capture_moved = nullptr;
    undo_first(effects, effects.size());
  };
  open_capture = &collected.effects_;
  try {
    work();
  } catch (...) {
    close();
    throw;
  }
  close();
  return collected;
}

void detail::HostEffects::replay(const std::function<void()>& launch) const {
  std::size_t done = 0;
  try {
    for (; done < effects_.size(); ++done) {
      effects_[done].replay();
    }
    launch();
  } catch (...) {
    undo_first(effects_, done);
    throw;
  }
}

void Graph::capture(StreamView<Gpu> stream, const std::function<void()>& work) {
  require_no_capture("Graph::capture");
  if (stream.native() == nullptr) {
    throw Error("Graph::capture needs a stream of its own: the default stream cannot be captured");
  }
  const std::shared_lock lock(detail::capture_lock());
  StreamCapture capture(stream);
  open_capture_moved = &moved_;
  auto effects = detail::HostEffects::collect(work);
  owned_ = capture.finish();
  effects_ = std::move(effects);
}

void Graph::launch(StreamView<Gpu> stream) const {
  require_no_capture("Graph::launch");
  if (!owned_) {
    throw Error("Graph::launch: nothing has been captured");
  }
  replay_moved.reset();
  effects_.replay([this, stream] {
    if (replay_moved) copy(moved_.get(), &*replay_moved, 1, stream);
    LIMEN_CALL(GraphLaunch, native(), stream.native());
  });
}

const std::int64_t* Graph::since_capture(std::function<std::int64_t()> count) {
  if (open_capture_moved == nullptr) return nullptr;
  if (!*open_capture_moved) *open_capture_moved = new_gpu_word();
  const std::int64_t captured = count();
  record({.replay = [count = std::move(count), captured] {
    const std::int64_t moved = count() - captured;
    if (replay_moved.value_or(moved) != moved) {
      throw Error(
          "the graph is stale, as its blocks have not all taken the same number of steps since its "
          "capture; capture it again");
    }
    replay_moved = moved;
  }});
  return open_capture_moved->get();
}

bool Graph::capturing() noexcept { return open_capture != nullptr; }

void Graph::record(HostEffect effect) {
  if (capturing()) {
    open_capture->push_back(std::move(effect));
  }
}

}  // namespace limen
