#include <limen/device/stream.hpp>
#include <utility>

#include "vendor.hpp"

namespace limen {

void detail::DestroyNative::operator()(NativeStream stream) const noexcept {
  vendor::succeeded(LIMEN_TRY(StreamDestroy, stream));
}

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

Stream<Gpu>::Stream(int priority) {
  NativeStream stream = nullptr;
  LIMEN_CALL(StreamCreateWithPriority, &stream, LIMEN_VENDOR(StreamDefault), priority);
  owned_.reset(stream);
  StreamView::operator=(stream);
}

Stream<Gpu>& Stream<Gpu>::operator=(Stream&& other) noexcept {
  owned_ = std::move(other.owned_);
  other.StreamView::operator=(StreamView{});
  StreamView::operator=(owned_.get());
  return *this;
}

}  // namespace limen
