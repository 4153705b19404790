// Streams: queues of work that run in order. On the CPU, work is done when its call returns.
#pragma once

#include <cstddef>
#include <limen/device/backend.hpp>
#include <limen/device/native.hpp>
#include <utility>

namespace limen {

/// A stream that someone else owns. `{}` is the default stream.
template <class Backend>
class StreamView;

template <>
class StreamView<Cpu> {
 public:
  constexpr StreamView() = default;

  void synchronize() const {}
  [[nodiscard]] constexpr std::nullptr_t native() const { return nullptr; }
};

template <>
class StreamView<Gpu> {
 public:
  constexpr StreamView() = default;
  /// Borrows the caller's cudaStream_t or hipStream_t.
  constexpr StreamView(NativeStream native) : native_(native) {}
  StreamView(int) = delete;
  StreamView(std::nullptr_t) = delete;

  void synchronize() const;
  [[nodiscard]] int priority() const;
  [[nodiscard]] constexpr NativeStream native() const { return native_; }

 private:
  NativeStream native_ = nullptr;
};

/// Lower numbers are served first, so `highest <= lowest`.
struct StreamPriorities {
  int lowest = 0;
  int highest = 0;
};

template <class Backend>
StreamPriorities stream_priorities() {
  return {};
}
template <>
StreamPriorities stream_priorities<Gpu>();

/// Whether a stream keeps order with the default one, which blocking copies use too.
enum class Order : bool { with_default, independent };

/// A stream of its own, which overlaps with other such streams.
template <class Backend>
class Stream;

template <>
class Stream<Cpu> : public StreamView<Cpu> {
 public:
  Stream() = default;
  explicit Stream(int /*priority*/, Order /*order*/ = Order::with_default) {}
};

template <>
class Stream<Gpu> : public StreamView<Gpu> {
 public:
  Stream() : Stream(0) {}
  /// A priority beyond stream_priorities() is clamped.
  explicit Stream(int priority, Order order = Order::with_default);
  Stream(const Stream&) = delete;
  Stream(Stream&& other) noexcept { *this = std::move(other); }
  Stream& operator=(const Stream&) = delete;
  Stream& operator=(Stream&& other) noexcept;
  ~Stream();
};

}  // namespace limen
