// The vendor's handle types, declared without including the vendor's headers.
#pragma once

#include <memory>
#include <type_traits>

// NOLINTBEGIN(readability-identifier-naming): the vendors' own names
#if defined(__HIP_PLATFORM_AMD__) || defined(__HIP__)
struct ihipStream_t;
struct ihipEvent_t;
struct hipGraphExec;

namespace limen {
using NativeStream = ihipStream_t*;
using NativeEvent = ihipEvent_t*;
using NativeGraph = hipGraphExec*;
}  // namespace limen
#else
struct CUstream_st;
struct CUevent_st;
struct CUgraphExec_st;

namespace limen {
using NativeStream = CUstream_st*;
using NativeEvent = CUevent_st*;
using NativeGraph = CUgraphExec_st*;
}  // namespace limen
#endif
// NOLINTEND(readability-identifier-naming)

namespace limen::detail {

struct DestroyNative {
  void operator()(NativeEvent event) const noexcept;
  void operator()(NativeGraph graph) const noexcept;
};

template <class Native>
using OwnedNative = std::unique_ptr<std::remove_pointer_t<Native>, DestroyNative>;

}  // namespace limen::detail
