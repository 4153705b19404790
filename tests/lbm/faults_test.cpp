// Flows that lattice Boltzmann codes are known to get wrong.
#include <cmath>
#include <numbers>
#include <vector>

#include <limen/domain/domain.hpp>
#include <limen/grid/inspect.hpp>

#include "CumulantD3Q27.hpp"
#include "ForcedCumulant.hpp"
#include "Lid.hpp"
#include "NoSlipD3Q27.hpp"
#include "Step.hpp"
#include "Wall.hpp"
#include "couette.hpp"
#include "flow.hpp"

namespace limen::test {
namespace {

LIMEN_BACKEND_SUITE(LbmFaults);

TYPED_TEST(LbmFaults, ARateOutsideZeroToTwoIsRefusedAndLeavesTheData) {
  const Channel<double, TypeParam> channel(4, Streaming::aa);
  fill(channel.block, channel.f, ripple);
  const auto before = checksum(channel.block, channel.f);
  for (const double omega : {0.0, 2.0, -1.0, std::nan("")}) {
    EXPECT_TRUE(refused(
        [&] {
          Step<double, TypeParam>({.f = channel.f, .omega = omega, .force = {0, 0}})
              .run(channel.block);
        },
        {"Step", "omega"}));
  }
  EXPECT_EQ(checksum(channel.block, channel.f), before);
}

TYPED_TEST(LbmFaults, AWallMovingAtZeroEqualsNoSlip) {
  const auto flow_along = [](auto walls) {
    const Channel<double, TypeParam> channel(6);
    Step<double, TypeParam> step({.f = channel.f, .omega = 1.3, .force = {1e-5, 0}});
    walls.bind(channel.block, channel.flags, walls_of_fluid);
    take_steps(20, Order::whole, channel.block, channel.f, step, walls);
    return checksum(channel.block, channel.f);
  };
  const Field<double> f("f");
  EXPECT_EQ(flow_along(Lid<double, TypeParam>({.f = f, .velocity = {0, 0}})),
            flow_along(Wall<double, TypeParam>({.f = f})));
}

TYPED_TEST(LbmFaults, AnObstacleAtTheSeamGivesTheSameFlowShifted) {
  std::vector<HostField<double>> flows;
  for (const int left : {0, 6}) {
    Block<TypeParam> block({16, 16}, {.periodic = {true, true, false}});
    const auto f = block.template add<double>("f", {.lattice = D2Q9});
    const Box obstacle{{left, 6, 0}, {left + 4, 10, 1}};
    Step<double, TypeParam> step({.f = f, .omega = 1, .force = {1e-5, 0}});
    Wall<double, TypeParam> walls({.f = f});
    walls.bind(block, walled(block, [&](Cell cell) { return obstacle.contains(cell); }),
               walls_of_fluid);
    take_steps(3000, Order::whole, block, f, step, walls);

    flows.push_back(download(block, f));
    const auto is_fluid = [&](Cell cell) { return !obstacle.contains(cell); };
    EXPECT_NEAR(totals(flows.back(), D2Q9, block.interior(), is_fluid).mass, 0, 1e-13);
    EXPECT_NEAR(walls.measure(block).force[0], 2.4e-3, 1e-8);
  }
  const Box first_obstacle{{0, 6, 0}, {4, 10, 1}};
  EXPECT_TRUE(holds(flows[0], {{}, {16, 16, 1}}, [&](Cell cell, int q) {
    return first_obstacle.contains(cell) ? flows[0](cell, q)
                                         : flows[1]({(cell.x + 6) % 16, cell.y, 0}, q);
  }));
}

TYPED_TEST(LbmFaults, AClosedD3Q27BoxHas728LinksAndKeepsItsMass) {
  for (const Streaming streaming : patterns) {
    Block<TypeParam> block({4, 4, 4});
    const auto f = block.template add<double>("f", {.lattice = D3Q27, .streaming = streaming});
    fill(block, f, ripple);
    library::CumulantD3Q27<double, TypeParam> step({.f = f, .omega = 1.7});
    library::NoSlipD3Q27<double, TypeParam> walls({.f = f});
    walls.bind(block, walled(block), walls_of_fluid);
    EXPECT_EQ(walls.links(block).size(), 728U);

    const double mass = totals(download(block, f), D3Q27, block.interior()).mass;
    take_steps(51, Order::whole, block, f, step, walls);
    EXPECT_NEAR(totals(download(block, f), D3Q27, block.interior()).mass, mass, 1e-15);
  }
}

TYPED_TEST(LbmFaults, WallsAnywhereCarryTheBodyForceUntilTheyAreRemoved) {
  for (const int row : {0, 1, 4, 7}) {
    for (const Order order : {Order::whole, Order::overlapped}) {
      Block<TypeParam> block({5, 8}, {.periodic = {true, true, false}});
      const auto f = block.template add<double>("f", {.lattice = D2Q9});
      Step<double, TypeParam> step({.f = f, .omega = 0.8, .force = {1e-5, 0}});
      Wall<double, TypeParam> walls({.f = f});
      walls.bind(block, walled(block, [&](Cell cell) { return cell.y == row; }), walls_of_fluid);
      take_steps(600, order, block, f, step, walls);
      EXPECT_NEAR(walls.measure(block).force[0], 1e-5 * 5 * 7, 1e-13) << "wall in row " << row;

      walls.bind(block, walled(block), walls_of_fluid);
      EXPECT_EQ(walls.measure(block).force[0], 0);
    }
  }
}

TYPED_TEST(LbmFaults, WallsOnEitherSideOfABlocksEdgeCarryTheBodyForce) {
  for (const int row : {0, 3, 4, 5}) {
    Domain<TypeParam> domain({5, 8}, {.blocks = {2, 2, 1}, .periodic = {true, true, false}});
    const auto f = domain.template add<double>("f", {.lattice = D2Q9});
    DomainFlags flags(domain);
    flags.set(flags.add(fluid.name()));
    flags.set(flags.add(wall.name()), [&](Cell cell) { return cell.y == row; });
    Step<double, TypeParam> step({.f = f, .omega = 0.8, .force = {1e-5, 0}});
    Wall<double, TypeParam> walls({.f = f});
    walls.bind(domain, flags, walls_of_fluid);
    for (; domain.step() < 600; domain.end_step()) {
      domain.exchange(f);
      if (domain.step() % 3 == 0) {
        walls.run(domain);
        step.run(domain);
      } else {
        walls.inner(domain);
        step.inner(domain);
        walls.outer(domain);
        step.outer(domain);
      }
    }
    domain.exchange(f);
    EXPECT_NEAR(walls.measure(domain).force[0], 1e-5 * 5 * 7, 1e-13) << "wall in row " << row;
  }
}

TYPED_TEST(LbmFaults, CouetteFlowDecaysOnceTheWallStops) {
  Couette<double, TypeParam> channel(0.01);
  channel.run(600);
  EXPECT_NEAR(channel.momentum(7), 0.01 * 7.5 / 8, 1e-9);
  channel.lid.arguments().velocity = {0, 0};
  channel.run(600);
  EXPECT_NEAR(channel.momentum(7), 0, 1e-9);
}

/// The velocity at `y` in (0, 1), at `time` in H²/ν, in units of F H²/ν.
double starting_poiseuille(double y, double time) {
  double u = y * (1 - y) / 2;
  for (int n = 1; n < 20; n += 2) {
    const double k = n * std::numbers::pi;
    u -= 4 / (k * k * k) * std::sin(k * y) * std::exp(-k * k * time);
  }
  return u;
}

TYPED_TEST(LbmFaults, StartingPoiseuilleFlowIsSecondOrder) {
  constexpr double viscosity = 0.1;
  constexpr double force = 1e-7;
  std::vector<double> errors;
  for (const int height : {8, 16, 32}) {
    const Channel<double, TypeParam> channel(height);
    Step<double, TypeParam> step(
        {.f = channel.f, .omega = 1 / (3 * viscosity + 0.5), .force = {force, 0}});
    Wall<double, TypeParam> walls({.f = channel.f});
    walls.bind(channel.block, channel.flags, walls_of_fluid);
    const int steps = height * height;
    take_steps(steps, Order::whole, channel.block, channel.f, step, walls);

    // Zeroed populations lack half a step's push, and the stored momentum is half a step ahead.
    const double time = (steps - 0.5) * viscosity / (height * height);
    double squares = 0;
    for (int y = 0; y < height; ++y) {
      const double u = (channel.momentum(y) - force / 2) * viscosity / (force * height * height);
      squares += std::pow(u - starting_poiseuille((y + 0.5) / height, time), 2);
    }
    errors.push_back(std::sqrt(squares / height));
  }
  EXPECT_NEAR(std::log2(errors[0] / errors[1]), 2, 0.1);
  EXPECT_NEAR(std::log2(errors[1] / errors[2]), 2, 0.1);
}

TYPED_TEST(LbmFaults, SinglePrecisionKeepsRestAndAccumulatesATinyForce) {
  for (const Cell axis : {Cell{}, Cell{1, 0, 0}, Cell{0, 1, 0}, Cell{0, 0, 1}}) {
    Block<TypeParam> block({10, 10, 10}, {.periodic = {true, true, true}});
    const auto f = block.template add<float>("f", {.lattice = D3Q19});
    ForcedCumulant<float, TypeParam> step(
        {.f = f, .omega = 1.6, .force = {1e-7 * axis.x, 1e-7 * axis.y, 1e-7 * axis.z}});
    take_steps(1000, Order::whole, block, f, step);

    const auto flow = download(block, f);
    const Totals sum = totals(flow, D3Q19, block.interior());
    EXPECT_THAT(sum.momentum, testing::Pointwise(testing::DoubleNear(1e-5),
                                                 {0.1 * axis.x, 0.1 * axis.y, 0.1 * axis.z}));
    if (axis == Cell{}) {
      EXPECT_TRUE(holds(flow, block.interior(), [](Cell, int) { return 0; }));
    }
  }
}

TYPED_TEST(LbmFaults, ARunThatBlowsUpIsReportedWithItsStep) {
  const Channel<double, TypeParam> channel(8);
  Step<double, TypeParam> step({.f = channel.f, .omega = 1.99, .force = {0.3, 0.3}});
  Wall<double, TypeParam> walls({.f = channel.f});
  walls.bind(channel.block, channel.flags, walls_of_fluid);
  take_steps(2000, Order::whole, channel.block, channel.f, step, walls);
  EXPECT_TRUE(refused([&] { check_finite(channel.block, channel.f); }, {"2000", "(0, 0, 0)"}));
}

}  // namespace
}  // namespace limen::test
