// Cell coordinates and boxes of cells.
#pragma once

#include <cstdint>
#include <string>

#include <limen/device/array.hpp>
#include <limen/device/backend.hpp>

namespace limen {

/// A cell, an offset between cells, or a count of cells per axis. In 2D, z is 0 (a count: 1).
struct Cell {
  int x = 0;
  int y = 0;
  int z = 0;

  LIMEN_INLINE constexpr int operator[](int axis) const {
    return axis == 0 ? x : axis == 1 ? y : z;
  }
  LIMEN_INLINE constexpr int& operator[](int axis) { return axis == 0 ? x : axis == 1 ? y : z; }
};

LIMEN_INLINE constexpr bool operator==(Cell a, Cell b) {
  return a.x == b.x && a.y == b.y && a.z == b.z;
}
LIMEN_INLINE constexpr Cell operator+(Cell a, Cell b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
LIMEN_INLINE constexpr Cell operator-(Cell a, Cell b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
LIMEN_INLINE constexpr Cell operator-(Cell a) { return {-a.x, -a.y, -a.z}; }
LIMEN_INLINE constexpr Cell operator*(int n, Cell a) { return {n * a.x, n * a.y, n * a.z}; }

LIMEN_INLINE constexpr int larger(int a, int b) { return a > b ? a : b; }
LIMEN_INLINE constexpr int smaller(int a, int b) { return a < b ? a : b; }

/// How many pieces cover a length.
LIMEN_INLINE constexpr int pieces(int length, int piece) { return (length + piece - 1) / piece; }

/// The longest component of an offset.
LIMEN_INLINE constexpr int reach_of(Cell a) {
  return larger(larger(larger(a.x, -a.x), larger(a.y, -a.y)), larger(a.z, -a.z));
}

/// The image of a coordinate in [0, period); a period of 0 leaves it as it is.
LIMEN_INLINE constexpr int wrapped(int i, int period) {
  if (period == 0 || (i >= 0 && i < period)) return i;
  return (i % period + period) % period;
}
LIMEN_INLINE constexpr Cell wrapped(Cell a, Cell period) {
  return {wrapped(a.x, period.x), wrapped(a.y, period.y), wrapped(a.z, period.z)};
}

/// The cells from `begin` up to, and without, `end`.
struct Box {
  Cell begin;
  Cell end;

  [[nodiscard]] LIMEN_INLINE constexpr Cell size() const {
    return {larger(end.x - begin.x, 0), larger(end.y - begin.y, 0), larger(end.z - begin.z, 0)};
  }
  [[nodiscard]] LIMEN_INLINE constexpr std::int64_t count() const {
    const Cell n = size();
    return std::int64_t{n.x} * n.y * n.z;
  }
  [[nodiscard]] LIMEN_INLINE constexpr bool contains(Cell a) const {
    return a.x >= begin.x && a.x < end.x && a.y >= begin.y && a.y < end.y && a.z >= begin.z &&
           a.z < end.z;
  }
  /// How many layers outside the box a cell lies: 0 inside, 1 in the first ghost layer.
  [[nodiscard]] LIMEN_INLINE constexpr int distance_to(Cell a) const {
    int layers = 0;
    for (int axis = 0; axis < 3; ++axis) {
      layers = larger(layers, larger(begin[axis] - a[axis], a[axis] - end[axis] + 1));
    }
    return layers;
  }
  [[nodiscard]] LIMEN_INLINE constexpr Box grown(Cell by) const { return {begin - by, end + by}; }
  [[nodiscard]] LIMEN_INLINE constexpr Box moved(Cell by) const { return {begin + by, end + by}; }

  /// Cells are numbered with x fastest.
  [[nodiscard]] LIMEN_INLINE constexpr std::int64_t index_of(Cell a) const {
    const Cell n = size();
    return (std::int64_t{a.z - begin.z} * n.y + (a.y - begin.y)) * n.x + (a.x - begin.x);
  }
  [[nodiscard]] LIMEN_INLINE constexpr Cell cell_at(std::int64_t index) const {
    const Cell n = size();
    const std::int64_t row = index / n.x;
    return begin + Cell{static_cast<int>(index - row * n.x), static_cast<int>(row % n.y),
                        static_cast<int>(row / n.y)};
  }
};

/// The cells that lie in both boxes.
LIMEN_INLINE constexpr Box common(Box a, Box b) {
  for (int axis = 0; axis < 3; ++axis) {
    a.begin[axis] = larger(a.begin[axis], b.begin[axis]);
    a.end[axis] = smaller(a.end[axis], b.end[axis]);
  }
  return a;
}

/// Disjoint slabs that cover `whole` less `core`; some may be empty.
constexpr Array<Box, 6> shell(Box whole, Box core) {
  Array<Box, 6> slabs{};
  if (core.count() == 0) {
    slabs[0] = whole;
    return slabs;
  }
  // Cutting z first leaves the longest rows to the slabs that can have them.
  std::size_t slab = 0;
  for (int axis = 2; axis >= 0; --axis) {
    slabs[slab] = whole;
    slabs[slab++].end[axis] = whole.begin[axis] = core.begin[axis];
    slabs[slab] = whole;
    slabs[slab++].begin[axis] = whole.end[axis] = core.end[axis];
  }
  return slabs;
}

template <class Visit>
void for_each_cell(Box box, Visit visit) {
  for (int z = box.begin.z; z < box.end.z; ++z) {
    for (int y = box.begin.y; y < box.end.y; ++y) {
      for (int x = box.begin.x; x < box.end.x; ++x) visit(Cell{x, y, z});
    }
  }
}

std::string to_string(Cell a);

namespace detail {

/// Turns (x, y, z) into (x, row, plane), and back. In 2D, a plane has one row.
template <int Dimensions>
LIMEN_INLINE constexpr Cell marching(Cell cell) {
  return Dimensions == 3 ? cell : Cell{cell.x, cell.z, cell.y};
}

}  // namespace detail

}  // namespace limen
