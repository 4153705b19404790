// Seeded geometries and values for tests of the runtime, and ways to compare its results.
#pragma once

#include <gmock/gmock.h>

#include <cstdint>
#include <cstring>
#include <exception>
#include <functional>
#include <ostream>
#include <string>
#include <vector>

#include <limen/device/error.hpp>
#include <limen/grid/flags.hpp>
#include <limen/grid/transfer.hpp>

#include "support/noise.hpp"

namespace limen {

inline std::ostream& operator<<(std::ostream& out, Cell cell) { return out << to_string(cell); }

namespace test {

inline const Flag fluid("fluid");
inline const Flag wall("wall");
inline const Selection walls_of_fluid{.boundary = wall, .domain = fluid};

/// A cell's periodic image, found without the runtime's arithmetic. A period of 0 is none.
inline Cell image(Cell cell, Cell period) {
  for (int axis = 0; axis < 3; ++axis) {
    while (period[axis] > 0 && cell[axis] < 0) cell[axis] += period[axis];
    while (period[axis] > 0 && cell[axis] >= period[axis]) cell[axis] -= period[axis];
  }
  return cell;
}

/// Flags with `wall` where the predicate holds and around the grid, and `fluid` elsewhere.
template <class Backend>
Flags<Backend> walled(const Block<Backend>& block,
                      const std::function<bool(Cell)>& is_wall = nullptr) {
  Flags<Backend> flags(block);
  flags.set(flags.add(wall.name()), [](Cell) { return true; });
  flags.set(flags.add(fluid.name()));
  if (is_wall) flags.set(wall, is_wall);
  return flags;
}

/// Whether every component of every cell in `cells` is within `tolerance` of what is expected.
template <class T, class Expected>
::testing::AssertionResult holds(const HostField<T>& values, Box cells, const Expected& expected,
                                 double tolerance = 0) {
  for (int component = 0; component < values.components(); ++component) {
    for (std::int64_t index = 0; index < cells.count(); ++index) {
      const Cell cell = cells.cell_at(index);
      const double found = values(cell, component);
      const double wanted = expected(cell, component);
      if (!(found - wanted <= tolerance && wanted - found <= tolerance)) {
        return ::testing::AssertionFailure() << "component " << component << " of cell " << cell
                                             << " is " << found << ", not " << wanted;
      }
    }
  }
  return ::testing::AssertionSuccess();
}

/// Whether `action` throws a limen::Error whose message has all of `words`.
inline ::testing::AssertionResult refused(const std::function<void()>& action,
                                          const std::vector<std::string>& words) {
  try {
    action();
  } catch (const Error& error) {
    for (const std::string& word : words) {
      if (std::strstr(error.what(), word.c_str()) == nullptr) {
        return ::testing::AssertionFailure() << "'" << word << "' is not in: " << error.what();
      }
    }
    return ::testing::AssertionSuccess();
  }
  return ::testing::AssertionFailure() << "it was accepted";
}

}  // namespace test
}  // namespace limen
