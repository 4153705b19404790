// A view of a list's links and payloads, for kernels of your own.
#pragma once

#include <cstdint>

#include <limen/execute/work.hpp>

namespace limen {

/// Points into the back end's memory, and is passed to a kernel by value.
template <class Real>
class Payloads {
 public:
  Payloads(const detail::PayloadArrays& arrays, const Entries& entries, const Geometry& geometry,
           const Traits& traits)
      : arrays_(arrays),
        entries_(entries),
        geometry_(geometry),
        stencil_(traits.stencil),
        kind_(traits.kind) {}

  [[nodiscard]] LIMEN_INLINE std::int64_t size() const { return entries_.size(); }
  /// Direction 0 stands for a boundary cell as a whole.
  [[nodiscard]] LIMEN_INLINE Link link(std::int64_t entry) const {
    const auto index = static_cast<std::uint32_t>(entry);
    return entries_.link(kind_, stencil_, geometry_, index, entries_.direction(index));
  }
  /// Numbers count through the members of the kernel's `Payload`.
  LIMEN_INLINE Real& operator()(std::int64_t entry, int number = 0) const {
    return arrays_.at<Real>(static_cast<std::uint32_t>(entry), number);
  }

 private:
  detail::PayloadArrays arrays_;
  Entries entries_;
  Geometry geometry_;
  Stencil stencil_;
  Kind kind_;
};

}  // namespace limen
