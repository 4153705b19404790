// What a generated kernel asks of its site: the cell or link that an executor has placed it on.
#pragma once

#include <limen/execute/clock.hpp>
#include <limen/execute/math.hpp>
#include <limen/execute/traits.hpp>

namespace limen {

template <int Slot, Cell Offset, int Component = 0, class Site>
LIMEN_INLINE auto load(const Site& site) {
  return site.template load<Slot, Offset.x, Offset.y, Offset.z, Component>();
}

template <int Slot, Cell Offset, int Component = 0, class Site, class Value>
LIMEN_INLINE void store(Site& site, Value value) {
  site.template store<Slot, Offset.x, Offset.y, Offset.z, Component>(value);
}

/// The global index of the cell; on a link, of its boundary cell.
template <int Axis, class Site>
LIMEN_INLINE auto coordinate(const Site& site) {
  return static_cast<typename Site::Real>(site.template global<Axis>());
}

template <int K, class Site>
LIMEN_INLINE auto payload(const Site& site) {
  return site.payload[K];
}

template <Cell Offset, class Site>
LIMEN_INLINE bool in_domain(const Site& site) {
  return has_bit(site.neighbours, neighbour_bit({Offset.x, Offset.y, Offset.z}));
}

/// Contributes to a sum, a minimum or a maximum.
template <int K, class Site, class Value>
LIMEN_INLINE void add(Site& site, Value value) {
  site.sums[K] = value;
}

}  // namespace limen
