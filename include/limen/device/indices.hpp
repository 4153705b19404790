// The sets of indices that a portable loop can cover, and their numbering from 0.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limen/device/array.hpp>
#include <limen/device/divider.hpp>
#include <type_traits>
#include <utility>

namespace limen {

/// begin <= i < end.
struct IndexRange {
  std::int64_t begin = 0;
  std::int64_t end = 0;
};

/// begin[a] <= index[a] < end[a] on each axis. Axis 0 runs fastest.
template <std::size_t N>
struct IndexBox {
  static_assert(N >= 1 && N <= 4, "an IndexBox has one to four dimensions");
  Array<std::int64_t, N> begin{};
  Array<std::int64_t, N> end{};
};

/// Pairs (site, lane), for data at `site * lanes + lane`. Neighbouring lanes go to neighbouring
/// GPU threads or to one CPU vector, so they must not depend on one another.
struct SitesByLanes {
  std::int64_t sites = 0;
  std::int64_t lanes = 1;
};

namespace detail {

/// The product of the sizes, where one below 0 counts as 0. Throws if it exceeds 63 bits.
std::int64_t count_indices(const std::int64_t* begin, const std::int64_t* end, std::size_t axes);

/// A box whose indices are numbered from 0, with axis 0 fastest.
template <std::size_t N>
class NumberedBox {
 public:
  using Index = Array<std::int64_t, N>;

  explicit NumberedBox(const IndexBox<N>& box)
      : begin_(box.begin), count_(count_indices(box.begin.begin(), box.end.begin(), N)) {
    for (std::size_t axis = 0; count_ > 0 && axis != N; ++axis) {
      size_[axis] = box.end[axis] - box.begin[axis];
      if (axis + 1 != N && count_ <= INT32_MAX) {
        dividers_[axis] = Divider(static_cast<std::uint32_t>(size_[axis]));
      }
    }
  }

  LIMEN_INLINE std::int64_t count() const { return count_; }

  LIMEN_INLINE Index index(std::int64_t number) const {
    Index index = begin_;
    for (std::size_t axis = 0; axis + 1 != N; ++axis) {
      const std::int64_t rest =
          count_ <= INT32_MAX ? dividers_[axis].divide(static_cast<std::uint32_t>(number)).quotient
                              : number / size_[axis];
      index[axis] += number - rest * size_[axis];
      number = rest;
    }
    index[N - 1] += number;
    return index;
  }

  /// Calls `visit(index)` for the numbers in [first, last), with axis 0 as a plain inner loop.
  template <class Visit>
  void walk(std::int64_t first, std::int64_t last, const Visit& visit) const {
    while (first < last) {
      Index at = index(first);
      const std::int64_t start = at[0];
      const std::int64_t left_in_row = begin_[0] + size_[0] - start;
      const std::int64_t length = left_in_row < last - first ? left_in_row : last - first;
      for (std::int64_t i = start; i < start + length; ++i) {
        at[0] = i;
        visit(at);
      }
      first += length;
    }
  }

 private:
  Index begin_;
  Index size_{};
  Array<Divider, N - 1> dividers_{};
  std::int64_t count_;
};

inline NumberedBox<1> numbered(IndexRange range) {
  return NumberedBox<1>({.begin = {range.begin}, .end = {range.end}});
}
template <class Count>
  requires std::is_integral_v<Count>
NumberedBox<1> numbered(Count count) {
  return numbered(IndexRange{0, static_cast<std::int64_t>(count)});
}
inline NumberedBox<2> numbered(SitesByLanes pairs) {
  return NumberedBox<2>({.end = {pairs.lanes, pairs.sites}});
}
template <std::size_t N>
NumberedBox<N> numbered(const IndexBox<N>& box) {
  return NumberedBox<N>(box);
}

/// The axis of the numbered box that each argument of a loop body comes from.
template <class Indices>
using ArgumentAxes = std::conditional_t<
    std::is_same_v<Indices, SitesByLanes>, std::index_sequence<1, 0>,
    std::make_index_sequence<decltype(numbered(std::declval<Indices>()))::Index::size()>>;

}  // namespace detail
}  // namespace limen
