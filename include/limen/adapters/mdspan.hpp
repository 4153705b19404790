// Views of anything shaped like std::mdspan.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

#include <limen/adapters/pointer.hpp>

namespace limen {

template <class Span>
concept StridedSpan = requires(const Span& span) {
  requires std::is_pointer_v<std::remove_cvref_t<decltype(span.data_handle())>>;
  span.rank();
  span.extent(0);
  span.stride(0);
};

/// `axes` has a letter for each index: x, y, z, or f for the component, as in "fzyx" or "yx". The
/// extents include `ghost` layers at both ends of x, y and z.
template <StridedSpan Span>
auto view_of(const Span& span, std::string_view axes, int ghost = 1) {
  const auto refuse = [&](const std::string& cause) {
    throw Error("cannot view a span with the axes '" + std::string(axes) + "': " + cause);
  };
  std::string sorted(axes);
  std::sort(sorted.begin(), sorted.end());
  if (sorted != "xy" && sorted != "xyz" && sorted != "fxy" && sorted != "fxyz") {
    refuse("name x and y, and z and f if it has them, once each");
  }
  if (axes.size() != static_cast<std::size_t>(span.rank())) {
    refuse("it has " + std::to_string(span.rank()) + " indices");
  }

  const auto stride = [&](char axis) {
    const std::size_t index = axes.find(axis);
    return index == std::string_view::npos ? 0 : static_cast<std::int64_t>(span.stride(index));
  };
  const auto length = [&](char axis, int ghosts) {
    const auto extent = static_cast<std::int64_t>(span.extent(axes.find(axis)));
    const std::int64_t interior = extent - 2 * std::int64_t{ghosts};
    if (interior < 1 || interior > most_cells_per_axis) {
      refuse(axis + (" has the extent " + std::to_string(extent)) + ", which less " +
             std::to_string(ghosts) + " ghost layers at each end must be 1 to 2^30");
    }
    return static_cast<int>(interior);
  };
  const int nx = length('x', ghost);
  const int ny = length('y', ghost);
  return view_of(span.data_handle(),
                 sorted.back() == 'z' ? Extent(nx, ny, length('z', ghost)) : Extent(nx, ny),
                 {.ghost = ghost,
                  .components = sorted.front() == 'f' ? length('f', 0) : 1,
                  .stride = Strides{stride('x'), stride('y'), stride('z'), stride('f')}});
}

}  // namespace limen
