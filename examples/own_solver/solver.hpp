// A heat solver that knows nothing of fields, blocks or boundaries: it has its own arrays and
// sweep.
#pragma once

#include <cstddef>

#include <limen/device/memory.hpp>

namespace own {

/// Square cells in padded rows, with one ghost cell all round, which the caller has to fill.
template <class Real, class Backend>
struct Solver {
  explicit Solver(int cells_per_side) : n(cells_per_side) {}

  /// One explicit Euler step. It swaps the two arrays.
  void sweep(Real alpha);

  int n;
  int pitch = (n + 2 + 7) / 8 * 8;
  // Any memory will do that the back end can reach.
  limen::Buffer<Real, Backend> now{static_cast<std::size_t>(pitch * (n + 2))};
  limen::Buffer<Real, Backend> next{now.size()};
};

}  // namespace own
