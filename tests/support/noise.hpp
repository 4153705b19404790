// Seeded values for tests.
#pragma once

#include <cstdint>

#include <limen/grid/cell.hpp>

namespace limen::test {

/// One round of SplitMix64.
inline std::uint64_t scrambled(std::uint64_t state) {
  state += 0x9e3779b97f4a7c15U;
  state = (state ^ state >> 30) * 0xbf58476d1ce4e5b9U;
  state = (state ^ state >> 27) * 0x94d049bb133111ebU;
  return state ^ state >> 31;
}

/// A number in [0, 1) that floats hold exactly.
inline double fraction_of(std::uint64_t bits) {
  return static_cast<double>(bits >> 40) / (1 << 24);
}

/// A fraction that depends on its arguments alone, so that all blocks of a grid agree on it.
double noise(int seed, Cell cell, int component = 0);

inline auto noisy(int seed) {
  return [seed](Cell cell, int component) { return noise(seed, cell, component); };
}

}  // namespace limen::test
