// The order in which the CPU takes a block's rows through several steps.
#pragma once

#include <cstddef>

#include <limen/advance/pass.hpp>

namespace limen::detail {

/// Tiles whose working set stays in cache. `cell_bytes` is what a cell takes in one array.
Tiles choose_cpu_tiles(const TileRequest& request, std::size_t cell_bytes, int reach);

/// Steps within one array overwrite the ghost cells, so each that a cell pulls from must have a
/// boundary. They go around solid cells, so those must leave long runs of cells between them.
bool suits_one_array(const LinkMap& map, Cell size);

/// Calls `advance(rows, step)`, on all cores, until each row has taken each step of the pass.
/// All rows within `reach` of them, periodic images included, have then taken the step before, and
/// none has taken the step after.
void for_each_tile(const PassShape& pass, int dimensions, int reach, Callback<Box, int> advance);

}  // namespace limen::detail
