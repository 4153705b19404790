// The loops behind copies.hpp.
#pragma once

#include <type_traits>

#include <limen/device/loops.hpp>
#include <limen/grid/staging.hpp>

#include "../grid/cell_loop.hpp"
#include "copies.hpp"

namespace limen::detail {

/// The GPU threads that share a unit.
inline constexpr std::uint32_t copy_lanes = 256;
inline constexpr int widest_element = 16;

struct alignas(widest_element) WidestElement {
  std::uint64_t low;
  std::uint64_t high;
};

template <class Backend>
struct CopyUnits {
  const CutCopy* copies;
  const std::uint32_t* owners;

  LIMEN_INLINE static Cell cell_of(const CutCopy& copy, std::uint32_t item) {
    const Divider::Result x = copy.row.divide(item);
    const Divider::Result y = copy.rows.divide(x.quotient);
    return {static_cast<int>(x.remainder), static_cast<int>(y.remainder),
            static_cast<int>(y.quotient)};
  }

  /// `copy` is the caller's own, which no store can change.
  template <class Element>
  LIMEN_INLINE static void take(const CutCopy& copy, std::uint32_t first, std::uint32_t end) {
    if constexpr (std::is_same_v<Backend, Gpu>) {
      for (std::uint32_t item = first; item < end; item += copy_lanes) {
        const Cell cell = cell_of(copy, item);
        *reinterpret_cast<Element*>(copy.to.first + copy.to.stride.to(cell)) =
            *reinterpret_cast<const Element*>(copy.from.first + copy.from.stride.to(cell));
      }
    } else {
      const auto take_run = [copy](Cell cell, int length) {
        std::byte* const to = copy.to.first + copy.to.stride.to(cell);
        const std::byte* const from = copy.from.first + copy.from.stride.to(cell);
        for (int x = 0; x < length; ++x)
          __builtin_memcpy(to + x * copy.to.stride.x, from + x * copy.from.stride.x,
                           sizeof(Element));
      };
      walk_runs({{}, copy.size}, cell_of(copy, first), static_cast<int>(end - first), take_run);
    }
  }

  LIMEN_INLINE void operator()(std::int64_t lane, std::int64_t unit) const {
    const CutCopy copy = copies[owners[unit]];
    const std::uint32_t begin = (static_cast<std::uint32_t>(unit) - copy.first_unit) * copy.unit;
    const std::uint32_t end = copy.count - begin < copy.unit ? copy.count : begin + copy.unit;
    const std::uint32_t first = begin + static_cast<std::uint32_t>(lane);
    switch (copy.element) {
      case 2:
        return take<std::uint16_t>(copy, first, end);
      case 4:
        return take<std::uint32_t>(copy, first, end);
      case 8:
        return take<std::uint64_t>(copy, first, end);
      default:
        return take<WidestElement>(copy, first, end);
    }
  }
};

/// The same copy in the widest elements that its rows and their alignment allow.
inline Copy in_wide_elements(Copy copy) {
  std::int64_t alignment = std::int64_t{copy.size.x} * copy.element | widest_element;
  bool contiguous = true;
  for (const ByteArray& array : {copy.to, copy.from}) {
    alignment |= reinterpret_cast<std::intptr_t>(array.first) | array.stride.y | array.stride.z;
    contiguous &= array.stride.x == copy.element;
  }
  const auto element = static_cast<int>(alignment & -alignment);
  if (!contiguous || element <= copy.element) return copy;
  copy.size.x /= element / copy.element;
  copy.to.stride.x = copy.from.stride.x = copy.element = element;
  return copy;
}

inline void cut_copy(Copy copy, std::vector<CutCopy>& cut, std::vector<std::uint32_t>& owners) {
  const std::int64_t count = Box{{}, copy.size}.count();
  if (count > INT32_MAX) {
    const int axis = copy.size.z > 1 ? 2 : 1;
    Cell half;
    half[axis] = copy.size[axis] / 2;
    Copy rest = copy;
    copy.size[axis] = half[axis];
    rest.size[axis] -= half[axis];
    rest.to.first += rest.to.stride.to(half);
    rest.from.first += rest.from.stride.to(half);
    cut_copy(copy, cut, owners);
    return cut_copy(rest, cut, owners);
  }
  // Memory serves the short rows of a face across x best in their order, and others in bulk.
  const std::uint32_t unit = copy.size.x <= 2 ? copy_lanes : 4 * copy_lanes;
  const auto first_unit = static_cast<std::uint32_t>(owners.size());
  owners.insert(owners.end(), static_cast<std::size_t>((count + unit - 1) / unit),
                static_cast<std::uint32_t>(cut.size()));
  cut.push_back({copy, Divider(static_cast<std::uint32_t>(copy.size.x)),
                 Divider(static_cast<std::uint32_t>(copy.size.y)),
                 static_cast<std::uint32_t>(count), unit, first_unit});
}

template <class Backend>
Copies<Backend>::Copies(const std::vector<Copy>& copies) {
  std::vector<CutCopy> cut;
  std::vector<std::uint32_t> owners;
  for (const Copy& copy : copies) cut_copy(in_wide_elements(copy), cut, owners);
  copies_ = to_backend<Backend>(cut);
  owners_ = to_backend<Backend>(owners);
}

template <class Backend>
void Copies<Backend>::run(StreamView<Backend> stream) const {
  const IndexBox<2> items{.end = {std::is_same_v<Backend, Gpu> ? copy_lanes : 1,
                                  static_cast<std::int64_t>(owners_.size())}};
  parallel_for(stream, items, CopyUnits<Backend>{copies_.data(), owners_.data()});
}

}  // namespace limen::detail
