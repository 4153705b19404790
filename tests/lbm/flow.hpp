// Time steps and sums of populations for the lattice Boltzmann tests.
#pragma once

#include <array>
#include <cstdint>

#include <limen/execute/traits.hpp>
#include <limen/grid/transfer.hpp>
#include <limen/grid/wrap.hpp>

#include "support/backends.hpp"
#include "support/grids.hpp"

namespace limen::test {

inline constexpr std::array patterns{Streaming::pull, Streaming::aa, Streaming::esoteric_pull};

enum class Order : std::uint8_t { whole, overlapped };

/// An overlapped step has `wrap` where a solver would finish its exchange.
template <class Number, class Backend, class Sweep, class... Boundaries>
void take_steps(int steps, Order order, const Block<Backend>& block, const Field<Number>& f,
                Sweep& sweep, Boundaries&... boundaries) {
  for (int step = 0; step < steps; ++step) {
    wrap(block, f);
    if (order == Order::whole) {
      (boundaries.run(block), ...);
      sweep.run(block);
    } else {
      (boundaries.inner(block), ...);
      sweep.inner(block);
      (boundaries.outer(block), ...);
      sweep.outer(block);
    }
    block.end_step();
  }
}

struct Totals {
  double mass = 0;
  std::array<double, 3> momentum{};
};

template <class Number, class Counts>
Totals totals(const HostField<Number>& f, Stencil lattice, Box cells, const Counts& counts) {
  Totals sum;
  for_each_cell(cells, [&](Cell cell) {
    if (!counts(cell)) return;
    for (int q = 0; q < lattice.size; ++q) {
      const auto value = static_cast<double>(static_cast<Real<Number>>(f(cell, q)));
      const Cell c = lattice.offset(q);
      sum.mass += value;
      sum.momentum = {sum.momentum[0] + c.x * value, sum.momentum[1] + c.y * value,
                      sum.momentum[2] + c.z * value};
    }
  });
  return sum;
}

template <class Number>
Totals totals(const HostField<Number>& f, Stencil lattice, Box cells) {
  return totals(f, lattice, cells, [](Cell) { return true; });
}

template <class Number>
Totals totals(const HostField<Number>& f, Stencil lattice, Cell cell) {
  return totals(f, lattice, Box{cell, cell + Cell{1, 1, 1}});
}

/// Populations a little off rest.
inline double ripple(Cell cell, int q) { return 1e-3 * (noise(1, cell, q) - 0.5); }

/// A D2Q9 channel along x, periodic, with `wall` below and above.
template <class Number, class Backend>
struct Channel {
  explicit Channel(int height, Streaming streaming = Streaming::pull)
      : block({4, height}, {.periodic = {true, false, false}}),
        f(block.template add<Number>("f", {.lattice = D2Q9, .streaming = streaming})),
        flags(walled(block)) {}

  /// The momentum along x of a cell in row y, after its collision.
  [[nodiscard]] double momentum(int y) const {
    return totals(download(block, f), D2Q9, Cell{0, y, 0}).momentum[0];
  }

  Block<Backend> block;
  Field<Number> f;
  Flags<Backend> flags;
};

}  // namespace limen::test
