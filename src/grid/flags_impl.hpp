// Names flags and sets them on cells.
#pragma once

#include <algorithm>
#include <vector>

#include <limen/device/device.hpp>
#include <limen/device/error.hpp>
#include <limen/grid/flags.hpp>
#include <limen/grid/staging.hpp>

#include "cell_loop.hpp"

namespace limen {

template <class Backend>
Flags<Backend>::Flags(const Block<Backend>& block) : geometry_(block.geometry()) {
  ghost_ += block.state()->halo;
  for (const StoredField& field : block.state()->fields) ghost_ = std::max(ghost_, field.ghost);
  cells_ = Buffer<std::uint8_t, Backend>(
      static_cast<std::size_t>(geometry_.with_ghosts(ghost_).count()));
}

template <class Backend>
Flag Flags<Backend>::add(const std::string& name) {
  if (std::find(names_.begin(), names_.end(), name) != names_.end()) {
    throw Error("flag '" + name + "' exists already");
  }
  if (names_.size() == most_flags) {
    throw Error("no room for flag '" + name + "': a flag field holds at most " +
                std::to_string(most_flags));
  }
  names_.push_back(name);
  return Flag(name);
}

template <class Backend>
void Flags<Backend>::set(const Flag& flag) {
  set(flag, Box{{}, geometry_.grid});
}

template <class Backend>
void Flags<Backend>::set(const Flag& flag, Side side) {
  const int axis = static_cast<int>(side) / 2;
  if (axis >= geometry_.dimensions || geometry_.period[axis] != 0) {
    throw Error("cannot set flag '" + flag.name() + "' beyond a side of the " + "xyz"[axis] +
                " axis, which " +
                (geometry_.period[axis] != 0 ? "is periodic" : "a 2D block lacks"));
  }
  Box beyond = Box{{}, geometry_.grid}.grown(geometry_.layers(ghost_));
  if (static_cast<int>(side) % 2 == 0) {
    beyond.end[axis] = 0;
  } else {
    beyond.begin[axis] = geometry_.grid[axis];
  }
  set(flag, beyond);
}

template <class Backend>
void Flags<Backend>::set(const Flag& flag, Box box) {
  const std::uint8_t value = value_of(flag);
  const Geometry geometry = geometry_;
  box = geometry.flattened(box);
  // Along a periodic axis any cell may be an image of one in the box, even of one past the seam.
  Box candidates = geometry.with_ghosts(ghost_);
  for (int axis = 0; axis < 3; ++axis) {
    if (geometry.period[axis] != 0) continue;
    const int origin = geometry.origin[axis];
    candidates.begin[axis] = std::max(candidates.begin[axis] + origin, box.begin[axis]) - origin;
    candidates.end[axis] = std::min(candidates.end[axis] + origin, box.end[axis]) - origin;
  }
  const FieldView<std::uint8_t> cells = view();
  if (std::is_same_v<Backend, Cpu> && geometry.period == Cell{}) {
    detail::for_runs(candidates,
                     [&](Cell first, int count) { std::fill_n(&cells(first), count, value); });
    return;
  }
  detail::for_cells(StreamView<Backend>{}, candidates, [=] LIMEN_HOST_DEVICE(Cell cell) {
    const Cell image = box.begin + wrapped(geometry.origin + cell - box.begin, geometry.period);
    if (box.contains(image)) cells(cell) = value;
  });
  StreamView<Backend>{}.synchronize();
}

template <class Backend>
void Flags<Backend>::edit(Painter paint) {
  synchronize<Backend>();
  std::vector<std::uint8_t> host = to_host(cells_);
  const Box box = geometry_.with_ghosts(ghost_);
  const int period = geometry_.period.x;
  for_each_cell({box.begin, {box.begin.x + 1, box.end.y, box.end.z}}, [&](Cell cell) {
    while (cell.x < box.end.x) {
      const Cell first = geometry_.global(cell);
      const int left = box.end.x - cell.x;
      const int count = period == 0 ? left : std::min(left, period - first.x);
      paint(first, count, host.data() + box.index_of(cell));
      cell.x += count;
    }
  });
  copy(cells_.data(), host.data(), host.size());
}

template <class Backend>
FieldView<std::uint8_t> Flags<Backend>::view() const {
  const Box box = geometry_.with_ghosts(ghost_);
  const Cell n = box.size();
  // A view does not pass on constness, as a block's views do not.
  return {const_cast<std::uint8_t*>(cells_.data()) + box.index_of({}),
          geometry_.size,
          ghost_,
          1,
          {1, n.x, std::int64_t{n.x} * n.y, 0}};
}

template <class Backend>
std::uint8_t Flags<Backend>::value_of(const Flag& flag) const {
  const auto found = std::find(names_.begin(), names_.end(), flag.name());
  if (found == names_.end()) {
    std::string known;
    for (const std::string& name : names_) known += (known.empty() ? "'" : ", '") + name + "'";
    throw Error("unknown flag '" + flag.name() + "'; this flag field has " +
                (known.empty() ? "none" : known));
  }
  return static_cast<std::uint8_t>(found - names_.begin() + 1);
}

template <class Backend>
FlagSet Flags<Backend>::values_of(const AnyOf& flags) const {
  FlagSet set;
  for (const Flag& flag : flags.flags()) {
    const std::uint8_t value = value_of(flag);
    set.bits[value / 64U] |= std::uint64_t{1} << (value % 64U);
  }
  return set;
}

template <class Backend>
Flags<Backend> Flags<Backend>::widened(const Block<Backend>& block) const {
  Flags wide(block.wide());
  if (wide.ghost_ + block.state()->halo > ghost_) {
    throw Error("the flags have fewer ghost layers than a field; make them after adding it");
  }
  wide.names_ = names_;
  const Cell shift = wide.geometry_.origin - geometry_.origin;
  const FieldView<std::uint8_t> from = view();
  const FieldView<std::uint8_t> to = wide.view();
  synchronize<Backend>();
  detail::for_cells(StreamView<Backend>{}, wide.geometry_.with_ghosts(wide.ghost_),
                    [=] LIMEN_HOST_DEVICE(Cell cell) { to(cell) = from(cell + shift); });
  return wide;
}

template <class Backend>
void Flags<Backend>::require_cells_of(const BlockState& block) const {
  const Geometry& other = block.geometry;
  if (geometry_.size != other.size || geometry_.origin != other.origin ||
      geometry_.period != other.period || geometry_.dimensions != other.dimensions) {
    throw Error("the flags were made for a block of size " + to_string(geometry_.size) + " at " +
                to_string(geometry_.origin) + " with period " + to_string(geometry_.period) +
                ", not for " + block.label());
  }
}

}  // namespace limen
