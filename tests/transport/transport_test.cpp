// Fluxes, reactions and thermal noise, compiled, on one block and on many.
#include <cmath>
#include <set>

#include <limen/domain/fields.hpp>
#include <limen/execute/rim_order.hpp>

#include "AdvectiveFlux.hpp"
#include "ClosedLinks.hpp"
#include "Continuity.hpp"
#include "DiffusiveFlux.hpp"
#include "Dirichlet.hpp"
#include "FixedFlux.hpp"
#include "Fluctuating.hpp"
#include "LinkContinuity.hpp"
#include "NoisyFlux.hpp"
#include "React.hpp"
#include "ReactOnCells.hpp"
#include "support/backends.hpp"
#include "support/grids.hpp"
#include "support/ranks.hpp"

namespace limen::test {
namespace {

LIMEN_BACKEND_SUITE(Transports);

const Field<double> rho("rho"), potential("potential"), velocity("velocity"), j("j");
constexpr std::array all_periodic{true, true, true};

DomainOptions shared(Cell blocks, std::array<bool, 3> periodic = all_periodic) {
  return {.ranks = all_ranks(), .blocks = blocks, .periodic = periodic};
}

/// A solute with the kernels that ship, and walls around the grid and where `is_wall` holds.
template <class Backend>
struct Solute {
  Solute(Cell size, const DomainOptions& options, const std::function<bool(Cell)>& is_wall,
         Stencil faces = D3Q7)
      : domain(size, options), cells{{}, size}, flags(with_fields(faces)) {
    flags.set(flags.add(wall.name()), [](Cell) { return true; });
    flags.set(flags.add(fluid.name()));
    if (is_wall) flags.set(wall, is_wall);
    if (faces == D3Q7) walls.bind(domain, flags, walls_of_fluid, 0.0);
  }

  const Domain<Backend>& with_fields(Stencil faces) {
    domain.template add<double>(rho.name());
    domain.template add<double>(potential.name());
    domain.template add<double>(velocity.name(), {.components = 3});
    domain.template add<double>(j.name(), {.components = face_count(faces)});
    return domain;
  }

  template <class... Kernels>
  HostField<double> advance(int steps, Kernels&... kernels) {
    for (int step = 0; step < steps; ++step) {
      domain.exchange(rho);
      (kernels.run(domain), ...);
      domain.end_step();
    }
    return gather(domain, rho, cells);
  }

  Domain<Backend> domain;
  Box cells;
  DomainFlags<Backend> flags;
  library::DiffusiveFlux<double, Backend> diffuse{
      {.rho = rho, .potential = potential, .j = j, .charge = -2, .diffusivity = 0.1}};
  library::AdvectiveFlux<double, Backend> advect{{.rho = rho, .j = j, .velocity = velocity}};
  library::FixedFlux<double, Backend> walls{{.j = j}};
  library::Continuity<double, Backend> balance{{.rho = rho, .j = j}};
};

template <class Counts>
double total(const HostField<double>& values, const Counts& counts) {
  long double sum = 0;
  for_each_cell(values.cells(), [&](Cell cell) { sum += counts(cell) ? values(cell) : 0; });
  return static_cast<double>(sum);
}

/// Of radius 4 around (1, 0, 19), so across all three seams of a periodic 20^3 grid.
bool in_sphere(Cell cell) {
  const Cell r = image(cell + Cell{9, 10, 11}, {20, 20, 20}) - Cell{10, 10, 10};
  return r.x * r.x + r.y * r.y + r.z * r.z <= 16;
}

template <class Backend>
std::uint64_t flow_around_the_sphere(const DomainOptions& options) {
  Solute<Backend> s({20, 20, 20}, options, in_sphere);
  fill(s.domain, rho, noisy(1));
  fill(s.domain, potential, [](Cell cell) { return 0.2 * noise(2, cell); });
  fill(s.domain, velocity, [](Cell cell, int k) { return 0.1 * noise(3, cell, k); });
  const auto outside = [](Cell cell) { return !in_sphere(cell); };
  const double before = total(s.advance(0), outside);
  const auto after = s.advance(40, s.diffuse, s.advect, s.walls, s.balance);
  EXPECT_NEAR(total(after, outside) / before, 1, 1e-12);
  EXPECT_NE(after({10, 10, 10}), noise(1, {10, 10, 10}));
  return checksum(s.domain, rho, s.flags, fluid);
}

TYPED_TEST(Transports, ConserveMassAroundASphereAcrossTheSeamsWithTheSameBitsOnAnyBlocks) {
  EXPECT_EQ(flow_around_the_sphere<TypeParam>(shared({2, 3, 2})),
            flow_around_the_sphere<Cpu>({.periodic = all_periodic}));
}

template <class Backend>
std::uint64_t fluctuate_between_plates(const DomainOptions& options, std::uint32_t seed) {
  const auto solid = [](Cell cell) { return in_sphere(cell) || cell.x == 9 || cell.x == 12; };
  const auto between = [](Cell cell) { return cell.x == 10 || cell.x == 11; };
  const auto outside = [&](Cell cell) { return !solid(cell) && !between(cell); };
  Solute<Backend> s({20, 20, 20}, options, solid, D3Q27);
  NoisyFlux<double, Backend> flux({.rho = rho, .j = j, .seed = seed, .velocity = {0.1, -0.2, 0.1}});
  ClosedLinks<double, Backend> walls({.j = j});
  LinkContinuity<double, Backend> balance({.rho = rho, .j = j});
  walls.bind(s.domain, s.flags, walls_of_fluid);
  fill(s.domain, rho, [&](Cell cell) { return between(cell) ? 0 : 100; });
  const double before = total(s.advance(0), outside);
  const auto after = s.advance(20, flux, walls, balance);
  EXPECT_NEAR(total(after, outside) / before, 1, 1e-12);
  EXPECT_TRUE(holds(after, {{10, 0, 0}, {12, 20, 20}}, [](Cell, int) { return 0; }));
  return checksum(s.domain, rho, s.flags, fluid);
}

TYPED_TEST(Transports, LeakNothingThroughOneCellPlatesOnThirteenNoisyLinks) {
  const std::uint64_t alone = fluctuate_between_plates<Cpu>({.periodic = all_periodic}, 7);
  EXPECT_EQ(fluctuate_between_plates<TypeParam>(shared({2, 2, 2}), 7), alone);
  EXPECT_NE(fluctuate_between_plates<TypeParam>({.periodic = all_periodic}, 8), alone);
}

TYPED_TEST(Transports, BringIonsInAClosedBoxToTheBoltzmannProfile) {
  Solute<TypeParam> s({8, 6, 5}, shared({2, 2, 1}, {}), nullptr);
  const auto phi = [](Cell c) { return 0.5 * std::sin(0.3 * c.x + 0.2 * c.y) - 0.02 * c.z * c.z; };
  const auto weight = [&](Cell cell) { return std::exp(2 * phi(cell)); };
  fill(s.domain, potential, phi);
  fill(s.domain, rho, 1);
  double partition = 0;
  for_each_cell(s.cells, [&](Cell cell) { partition += weight(cell); });
  EXPECT_TRUE(holds(
      s.advance(800, s.diffuse, s.walls, s.balance), s.cells,
      [&](Cell cell, int) { return 240 * weight(cell) / partition; }, 1e-4));
}

TYPED_TEST(Transports, CarryAFixedFluxFromAHeldPlateAndFromHeldGhostCells) {
  // Held at x = 2 and beyond x = 7, while each step takes 0.01 through x = 0 and both sides of 5.
  Solute<TypeParam> s({8, 2, 2}, shared({2, 2, 1}, {false, true, true}),
                      [](Cell cell) { return cell.x == 5; });
  const Flag held = s.flags.add("held");
  s.flags.set(held, [](Cell cell) { return cell.x == 2 || cell.x >= 8; });
  library::Dirichlet<double, TypeParam> source({.u = rho});
  source.bind(s.domain, s.flags, {.boundary = held, .domain = fluid}, 42.0);
  s.walls.bind(s.domain, s.flags, walls_of_fluid, 0.01);
  const auto found = s.advance(700, source, s.diffuse, s.walls, s.balance);
  for (const auto& [x, distance] : {std::pair{0, 2}, {1, 1}, {3, 1}, {4, 2}, {6, 2}, {7, 1}}) {
    EXPECT_NEAR(found({x, 1, 1}), 42 - 0.1 * distance, 1e-9) << x;
  }
}

TYPED_TEST(Transports, GiveEachLinkItsOwnFluxZeroIncluded) {
  Solute<TypeParam> s({3, 1, 1}, {}, nullptr);
  s.walls.bind(s.domain, s.flags, walls_of_fluid,
               [](Link link) { return link.cell.x == 3 ? -42.0 : 0.0; });
  fill(s.domain, j, 5);
  EXPECT_TRUE(holds(s.advance(1, s.diffuse, s.walls, s.balance), s.cells,
                    [](Cell cell, int) { return cell.x == 2 ? 42 : 0; }));
}

TYPED_TEST(Transports, TouchEachFaceAndCellOnceInInnerAndOuterOnThinBlocks) {
  for (const int depth : {1, 2, 7}) {
    const auto step = [&](bool in_parts) {
      Solute<TypeParam> s({9, 8, depth}, {.periodic = all_periodic}, nullptr);
      fill(s.domain, rho, noisy(1));
      fill(s.domain, velocity, [](Cell cell, int k) { return noise(3, cell, k) - 0.5; });
      const Block<TypeParam>& block = s.domain.blocks()[0];
      const auto run = [&](auto& kernel) {
        if (!in_parts) return kernel.run(block);
        kernel.inner(block);
        kernel.outer(block);
      };
      run(s.diffuse);
      run(s.advect);
      run(s.balance);
      return checksum(block, rho);
    };
    EXPECT_EQ(step(true), step(false)) << depth;
  }
}

TEST(Weaves, GiveEachUnitOneTurn) {
  for (std::uint32_t among = 0; among < 30; ++among) {
    for (std::uint32_t count = 0; count < 30; ++count) {
      const detail::Weave weave(among, count);
      std::set<std::uint32_t> units;
      for (std::uint32_t turn = 0; turn < 60; ++turn) units.insert(weave(turn));
      ASSERT_TRUE(units.size() == 60 && *units.rbegin() == 59) << count << " among " << among;
    }
  }
  EXPECT_EQ(detail::Weave(12, 3)(5), 13);
}

template <class Backend>
struct Mixture {
  Domain<Backend> domain{{5, 4, 3}, shared({2, 2, 1})};
  Box cells{{}, domain.grid()};
  Field<double> a = domain.template add<double>("a");
  Field<double> b = domain.template add<double>("b");
  Field<double> c = domain.template add<double>("c");
};

TYPED_TEST(Transports, ReactByTheRateEquationInEachCell) {
  // From a = b: a = 1 / (1 / a0 + k t).
  Mixture<TypeParam> m;
  fill(m.domain, m.a, noisy(1));
  fill(m.domain, m.b, noisy(1));
  React<double, TypeParam> react({.a = m.a, .b = m.b, .c = m.c, .rate = 0.002});
  for (int step = 0; step < 500; ++step) react.run(m.domain);
  const auto left = [](Cell cell, int) { return 1 / (1 / noise(1, cell) + 1); };
  const auto made = [&](Cell cell, int) { return 2 * (noise(1, cell) - left(cell, 0)); };
  EXPECT_TRUE(holds(gather(m.domain, m.a, m.cells), m.cells, left, 4e-4));
  EXPECT_TRUE(holds(gather(m.domain, m.c, m.cells), m.cells, made, 8e-4));
}

TYPED_TEST(Transports, ReactOnListedCellsAloneAtTheirOwnRates) {
  Mixture<TypeParam> m;
  fill(m.domain, m.a, 1);
  const auto listed = [](Cell cell) { return noise(4, cell) < 0.4; };
  const auto rate = [](Cell cell) { return 0.001 * (1 + cell.x); };
  ReactOnCells<double, TypeParam> catalyst({.a = m.a, .b = m.b});
  catalyst.bind(m.domain, listed, rate);
  for (int step = 0; step < 200; ++step) catalyst.run(m.domain);
  const auto made = [&](Cell cell, int) {
    return listed(cell) ? -std::expm1(-200 * rate(cell)) : 0;
  };
  EXPECT_TRUE(holds(gather(m.domain, m.b, m.cells), m.cells, made, 1e-3));
}

/// By equipartition along each axis, ρ u² = kT. Also gives the populations' checksum.
template <class Backend>
std::pair<std::array<double, 3>, std::uint64_t> warm_up(const DomainOptions& options, double kt) {
  constexpr int samples = 200;
  Domain<Backend> domain({16, 16, 16}, options);
  const Box cells{{}, domain.grid()};
  const auto f = domain.template add<float>("f", {.lattice = D3Q19});
  Fluctuating<float, Backend> step({.f = f, .seed = 3U, .omega = 1, .temperature = kt});
  std::array<double, 3> temperatures{};
  for (int sample = -100; sample < samples; ++sample) {
    domain.exchange(f);
    step.run(domain);
    domain.end_step();
    if (sample < 0) continue;
    const HostField<float> populations = gather(domain, f, cells);
    for_each_cell(cells, [&](Cell cell) {
      double density = 1;
      std::array<double, 3> momentum{};
      for (int q = 0; q < 19; ++q) {
        const double value = populations(cell, q);
        const Cell c = D3Q19.offset(q);
        density += value;
        momentum = {momentum[0] + c.x * value, momentum[1] + c.y * value,
                    momentum[2] + c.z * value};
      }
      for (std::size_t axis = 0; axis < 3; ++axis) {
        temperatures[axis] += momentum[axis] * momentum[axis] / (density * samples * 4096);
      }
    });
  }
  return {temperatures, checksum(domain, f)};
}

TYPED_TEST(Transports, WarmAFluidAtRestToItsTemperatureWithTheSameBitsOnAnyBlocks) {
  const auto [temperatures, bits] = warm_up<TypeParam>(shared({1, 2, 2}), 1e-4);
  EXPECT_THAT(temperatures, ::testing::Each(::testing::DoubleNear(1e-4, 1e-6)));
  EXPECT_EQ(bits, warm_up<Cpu>({.periodic = all_periodic}, 1e-4).second);
}

}  // namespace
}  // namespace limen::test
