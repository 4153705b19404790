// Which values go from which block to which in an exchange.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <limen/domain/halo.hpp>
#include <limen/domain/partition.hpp>

namespace limen::detail {

/// A box of one component. Cells are their blocks' own.
struct Route {
  std::string field;
  int component;
  std::size_t from_block;
  Cell from;
  std::size_t to_block;
  Box to;
  bool beyond_grid = false;
};

/// The routes that start or end at a rank, at a parity of the step. Any two ranks find those
/// between them in the same order. `sample` is one of the rank's blocks.
std::vector<Route> routes_of(const Partition& partition, int rank, const Halo& halo,
                             const BlockState& sample, bool odd);

}  // namespace limen::detail
