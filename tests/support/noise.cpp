// Tests call this for each cell. Unlike their own code, it is optimised.
#include "support/noise.hpp"

namespace limen::test {

double noise(int seed, Cell cell, int component) {
  std::uint64_t state = 0;
  for (const int word : {seed, cell.x, cell.y, cell.z, component})
    state = scrambled(state + static_cast<std::uint32_t>(word));
  return fraction_of(state);
}

}  // namespace limen::test
