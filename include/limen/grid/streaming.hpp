// Streaming patterns: where in memory each population of a cell is kept.
#pragma once

#include <cstdint>

#include <limen/grid/stencil.hpp>

namespace limen {

enum class Streaming : std::uint8_t {
  pull,           ///< Between two arrays.
  aa,             ///< In place; Bailey et al. (2009).
  esoteric_pull,  ///< In place; Lehmann (2022).
};

/// A value of a cell is kept in `component` of the cell that lies `shift` away.
struct Place {
  Cell shift;
  int component = 0;
};

/// Kernels always speak of the populations that left a cell. An in-place pattern alternates between
/// two places for them, such that a sweep which pulls from one writes the very same values of
/// memory through the other.
constexpr Place place_of(int population, Stencil lattice, Streaming pattern, bool odd) {
  if (pattern == Streaming::pull) return {{}, population};
  const int opposite = lattice.opposite(population);
  const bool travels = pattern == Streaming::aa ? !odd : population < opposite;
  return {travels ? lattice.offset(population) : Cell{}, odd ? opposite : population};
}

}  // namespace limen
