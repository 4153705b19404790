// Whether fields share memory.
#pragma once

#include <limen/grid/block_state.hpp>

namespace limen {

/// Whether the strides fail to nest, which is how two values of one array come to share memory.
bool overlaps_itself(const Geometry& geometry, const StoredField& field);

/// Whether two arrays, each at a parity of the step, can share a value. Arrays that interleave
/// under equal strides do not.
bool overlap(const Geometry& geometry, const StoredField& a, bool a_odd, const StoredField& b,
             bool b_odd);

}  // namespace limen
