// Whether fields share memory.
#include <limen/grid/overlap.hpp>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <span>

namespace limen {

namespace {

/// An axis of an array, in bytes.
struct Axis {
  std::int64_t stride;
  std::int64_t length;
};

struct Occupied {
  std::int64_t first;  ///< The lowest address.
  std::int64_t bytes;
  std::array<Axis, 4> axes;  ///< With positive strides.
};

Occupied occupied(const Geometry& geometry, const StoredField& field, bool odd) {
  const Box box = geometry.with_ghosts(field.ghost);
  const Cell n = box.size();
  const Strides& s = field.stride;
  const std::int64_t element = field.element_bytes();
  Occupied result{reinterpret_cast<std::intptr_t>(field.origin(odd)) + s.to(box.begin) * element,
                  element,
                  {{{s.x, n.x}, {s.y, n.y}, {s.z, n.z}, {s.component, field.components}}}};
  for (Axis& axis : result.axes) {
    const std::int64_t span = axis.stride * element * (axis.length - 1);
    result.first += std::min<std::int64_t>(span, 0);
    result.bytes += std::abs(span);
    axis.stride = axis.length > 1 ? std::abs(axis.stride) * element : 0;
  }
  return result;
}

/// Whether two values of an array with these axes, longest stride last, lie about `gap` apart.
bool reaches(std::span<const Axis> axes, std::int64_t gap, std::int64_t element) {
  if (axes.empty() || axes.back().stride == 0) return gap < element;
  const Axis axis = axes.back();
  const std::int64_t below = gap / axis.stride;
  return std::ranges::any_of(std::array{below, below + 1}, [&](std::int64_t steps) {
    return steps < axis.length &&
           reaches(axes.first(axes.size() - 1), std::abs(gap - steps * axis.stride), element);
  });
}

}  // namespace

bool overlaps_itself(const Geometry& geometry, const StoredField& field) {
  std::array<Axis, 4> axes = occupied(geometry, field, false).axes;
  std::ranges::sort(axes, {}, &Axis::stride);
  std::int64_t covered = field.element_bytes();
  for (const Axis& axis : axes) {
    if (axis.length > 1 && axis.stride < covered) return true;
    covered += axis.stride * (axis.length - 1);
  }
  return false;
}

bool overlap(const Geometry& geometry, const StoredField& a, bool a_odd, const StoredField& b,
             bool b_odd) {
  Occupied one = occupied(geometry, a, a_odd);
  const Occupied other = occupied(geometry, b, b_odd);
  if (one.first >= other.first + other.bytes || other.first >= one.first + one.bytes) return false;
  for (std::size_t k = 0; k < one.axes.size(); ++k) {
    Axis& axis = one.axes[k];
    const Axis& twin = other.axes[k];
    if (axis.stride != twin.stride && axis.length > 1 && twin.length > 1) return true;
    axis = {std::max(axis.stride, twin.stride), std::max(axis.length, twin.length)};
  }
  std::ranges::sort(one.axes, {}, &Axis::stride);
  return reaches(one.axes, std::abs(one.first - other.first),
                 std::max(a.element_bytes(), b.element_bytes()));
}

}  // namespace limen
