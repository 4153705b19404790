#include <chrono>
#include <limen/device/event.hpp>
#include <memory>

#include "vendor.hpp"

namespace limen {

void detail::DestroyNative::operator()(NativeEvent event) const noexcept {
  vendor::succeeded(LIMEN_TRY(EventDestroy, event));
}

void Event<Cpu>::record(StreamView<Cpu> /*stream*/) {
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  time_ = std::chrono::duration<double>(now).count();
}

Event<Gpu>::Event(Timing timing) {
  const unsigned flags = timing == Timing::off ? unsigned{LIMEN_VENDOR(EventDisableTiming)} : 0U;
  LIMEN_CALL(EventCreateWithFlags, std::out_ptr(owned_), flags);
}

void Event<Gpu>::record(StreamView<Gpu> stream) {
  LIMEN_CALL(EventRecord, owned_.get(), stream.native());
}

void Event<Gpu>::wait(StreamView<Gpu> stream) const {
  LIMEN_CALL(StreamWaitEvent, stream.native(), native(), 0);
}

void Event<Gpu>::synchronize() const { LIMEN_CALL(EventSynchronize, native()); }

double Event<Gpu>::seconds_since(const Event& start) const {
  synchronize();
  float milliseconds = 0;
  LIMEN_CALL(EventElapsedTime, &milliseconds, start.native(), native());
  return static_cast<double>(milliseconds) / 1000;
}

}  // namespace limen
