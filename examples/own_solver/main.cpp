// Gives the solver of solver.hpp three of limen's boundaries, and leaves all else to it.
//
// A square plate is held at 1 in the west, cooled by air at 0 in the north, and insulated
// elsewhere.
#include <cstdint>

#include <limen/adapters/pointer.hpp>
#include <limen/grid/transfer.hpp>

#include "DirichletWall2D.hpp"
#include "Neumann2D.hpp"
#include "Robin2D.hpp"
#include "common/example.hpp"
#include "solver.hpp"

namespace {

struct Settings {
  int size = 48;
  double biot = 1;
  std::int64_t steps = -1;
};

template <class Real, class Backend>
limen::example::Report cool_plate(const Settings& settings) {
  const int n = settings.size;
  own::Solver<Real, Backend> solver(n);

  limen::Block<Backend> block({n, n});
  const auto adopt = [&] {
    const limen::Strides stride{.x = 1, .y = solver.pitch};
    return block.adopt("u", limen::view_of(solver.now.data(), {n, n}, {.stride = stride}));
  };
  const limen::Field<Real> u = adopt();

  limen::Flags flags(block);
  const limen::Flag plate = flags.add("plate");
  const limen::Flag hot = flags.add("hot");
  const limen::Flag air = flags.add("air");
  const limen::Flag foam = flags.add("foam");
  flags.set(foam, block.geometry().with_ghosts(1));
  flags.set(plate);
  flags.set(hot, limen::Side::west);
  flags.set(air, limen::Side::north);

  limen::library::DirichletWall2D<Real, Backend> heated({.u = u});
  limen::library::Robin2D<Real, Backend> cooled({.u = u, .h = settings.biot / n});
  limen::library::Neumann2D<Real, Backend> insulated({.u = u});
  heated.bind(block, flags, {.boundary = hot, .domain = plate}, 1);
  cooled.bind(block, flags, {.boundary = air, .domain = plate}, 0);
  insulated.bind(block, flags, {.boundary = foam, .domain = plate}, 0);

  // The slowest mode decays at least as exp(-alpha (pi / 2n)^2 step), so to below 1e-8.
  const std::int64_t steps = settings.steps < 0 ? std::int64_t{40} * n * n : settings.steps;
  for (std::int64_t step = 0; step < steps; ++step) {
    heated.run(block);
    cooled.run(block);
    insulated.run(block);
    solver.sweep(static_cast<Real>(0.2));
    adopt();  // the solver has swapped its arrays
  }

  const auto values = limen::download(block, u);
  double sum = 0;
  limen::for_each_cell(block.interior(), [&](limen::Cell cell) { sum += values(cell); });
  return {{"steps", steps}, {"mean", sum / n / n}, {"coldest", values({n - 1, n - 1, 0})}};
}

}  // namespace

int main(int argc, char** argv) {
  Settings settings;
  limen::example::Example example("A solver with its own arrays and sweep, and limen's boundaries",
                                  "f64");
  example.option("--size", settings.size, "Cells along a side", {.min = 1, .max = 1 << 14});
  example.option("--biot", settings.biot, "Transfer coefficient * side / conductivity",
                 {.min = 1e-6, .max = 1e6});
  example.option("--steps", settings.steps, "By default 40 size^2, which is steady", {.min = 0});
  return example.main(
      argc, argv, [&]<class Real, class Backend>() { return cool_plate<Real, Backend>(settings); });
}
