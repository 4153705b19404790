#include <limen/device/stream.hpp>
#include <utility>

#include "vendor.hpp"

namespace limen {

void StreamView<Gpu>::synchronize() const { LIMEN_CALL(StreamSynchronize, native_); }

int StreamView<Gpu>::priority() const {
  int priority = 0;
  LIMEN_CALL(StreamGetPriority, native_, &priority);
  return priority;
}

template <>
StreamPriorities stream_priorities<Gpu>() {
  StreamPriorities range;
  LIMEN_CALL(DeviceGetStreamPriorityRange, &range.lowest, &range.highest);
  return range;
}

Stream<Gpu>::Stream(int priority, Order order) {
  NativeStream stream = nullptr;
  LIMEN_CALL(
      StreamCreateWithPriority, &stream,
      order == Order::independent ? LIMEN_VENDOR(StreamNonBlocking) : LIMEN_VENDOR(StreamDefault),
      priority);
  StreamView::operator=(stream);
}

Stream<Gpu>& Stream<Gpu>::operator=(Stream&& other) noexcept {
  std::swap<StreamView>(*this, other);
  return *this;
}

Stream<Gpu>::~Stream() {
  if (native() != nullptr) {
    vendor::succeeded(LIMEN_TRY(StreamDestroy, native()));
  }
}

}  // namespace limen
