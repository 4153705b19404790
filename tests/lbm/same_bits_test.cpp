// Every boundary gives the same bits under each streaming pattern, order and back end.
#include <cmath>
#include <cstdint>
#include <vector>

#include <limen/grid/inspect.hpp>
#include <limen/lbm/wall_distance.hpp>

#include "CurvedWallD3Q19.hpp"
#include "Entropic.hpp"
#include "FarField.hpp"
#include "FixedPressure.hpp"
#include "FreeSlip.hpp"
#include "InitialiseD3Q19.hpp"
#include "Inlet.hpp"
#include "MovingWallD3Q19.hpp"
#include "NoSlipD3Q19.hpp"
#include "OneCellWall.hpp"
#include "OutflowD3Q19.hpp"
#include "ReadOutD3Q19.hpp"
#include "ReadStress.hpp"
#include "Start.hpp"
#include "TrtD3Q19.hpp"
#include "ZouHe.hpp"
#include "flow.hpp"

namespace limen::test {
namespace {

/// Checksums of fields and values of forces, for exact comparison.
using Outcome = std::pair<std::vector<std::uint64_t>, std::vector<double>>;

/// A stream along x, periodic in z, past a sphere across that seam which nearly touches the floor.
template <class Number, class Backend>
Outcome past_a_sphere(Streaming streaming, Order order, int steps) {
  using namespace library;
  Block<Backend> block({14, 9, 7}, {.periodic = {false, false, true}});
  const auto f = block.template add<Number>("f", {.lattice = D3Q19, .streaming = streaming});
  const auto density = block.template add<Number>("density");
  const auto velocity = block.template add<Number>("velocity", {.components = 3});
  fill(block, density, [](Cell cell) { return 1 + ripple(cell, 3); });
  fill(block, velocity, ripple);

  const auto sphere = [](lbm::Point p) {
    return std::hypot(p[0] - 6.2, p[1] - 2.9, std::remainder(p[2] - 0.4, 7)) - 2.6;
  };
  Flags flags = walled(block);
  const Flag in = flags.add("in"), out = flags.add("out"), body = flags.add("body");
  flags.set(in, Box{{-1, 0, 0}, {0, 9, 7}});
  flags.set(out, Box{{14, 0, 0}, {15, 9, 7}});
  flags.set(body, lbm::solid_cells(sphere));

  TrtD3Q19<Number, Backend> step({.f = f, .omega = 1.6});
  NoSlipD3Q19<Number, Backend> walls({.f = f});
  MovingWallD3Q19<Number, Backend> inlet({.f = f, .velocity = {0.04, 0, 0.01}});
  OutflowD3Q19<Number, Backend> outlet({.f = f, .pressure = 1e-3});
  CurvedWallD3Q19<Number, Backend> curved({.f = f, .omega = 1.6});
  walls.bind(block, flags, walls_of_fluid);
  inlet.bind(block, flags, {.boundary = in, .domain = fluid});
  outlet.bind(block, flags, {.boundary = out, .domain = fluid});
  curved.bind(block, flags, {.boundary = body, .domain = fluid},
              [&](Link link) { return lbm::wall_distance(link, sphere); });

  InitialiseD3Q19<Number, Backend>({.f = f, .density = density, .velocity = velocity}).run(block);
  take_steps(steps, order, block, f, step, walls, inlet, outlet, curved);
  ReadOutD3Q19<Number, Backend>({.f = f, .density = density, .velocity = velocity}).run(block);
  check_finite(block, f, flags, fluid);
  wrap(block, f);
  const auto sums = curved.measure(block);
  EXPECT_GT(sums.force[0], 0);
  return {{checksum(block, f, flags, fluid), checksum(block, velocity, flags, fluid)},
          {sums.force[0], sums.force[1], sums.torque[2], walls.measure(block).force[0]}};
}

/// The other boundaries in 2D: one on each side, and scattered solid cells of two kinds.
template <class Backend>
Outcome through_rubble(Streaming streaming, Order order, int steps) {
  Block<Backend> block({19, 13});
  const auto f = block.template add<float>("f", {.lattice = D2Q9, .streaming = streaming});
  const auto velocity = block.template add<float>("velocity", {.components = 2});
  const auto stress = block.template add<float>("stress", {.components = 3});
  fill(block, velocity, ripple);

  Flags flags = walled(block, [](Cell cell) { return noise(2, cell) < 0.1; });
  const auto claim = [&](const char* name, const auto& region) {
    Flag flag = flags.add(name);
    flags.set(flag, region);
    return flag;
  };
  const Flag east = claim("east", Box{{19, 0, 0}, {20, 13, 1}});
  const Flag west = claim("west", Side::west), north = claim("north", Side::north);
  const Flag south = claim("south", Side::south);
  const Flag smooth = claim("smooth", [](Cell cell) { return noise(3, cell) < 0.1; });

  Entropic<float, Backend> step({.f = f, .omega = 1.7});
  Inlet<float, Backend> inlet({.f = f});
  ZouHe<float, Backend> outlet({.f = f});
  FarField<float, Backend> sky({.f = f, .velocity = {0.02, 0}});
  FixedPressure<float, Backend> drain({.f = f, .omega = 1.7, .pressure = -1e-4});
  OneCellWall<float, Backend> rough({.f = f, .omega = 1.7});
  FreeSlip<float, Backend> slippery({.f = f});
  inlet.bind(block, flags, {.boundary = west, .domain = fluid}, [](Link link) {
    return typename decltype(inlet)::Payload{{{2e-3F * static_cast<float>(link.cell.y), 0}}};
  });
  outlet.bind(block, flags, {.boundary = east, .domain = fluid});
  sky.bind(block, flags, {.boundary = north, .domain = fluid});
  drain.bind(block, flags, {.boundary = south, .domain = fluid});
  rough.bind(block, flags, walls_of_fluid,
             [](Link link) { return noise(4, link.cell, link.direction); });
  slippery.bind(block, flags, {.boundary = smooth, .domain = fluid});

  Start<float, Backend>({.f = f, .velocity = velocity}).run(block);
  ReadStress<float, Backend> read({.f = f, .stress = stress, .omega = 1.7});
  take_steps(steps, order, block, f, step, inlet, outlet, sky, drain, rough, slippery);
  [&](auto&... boundary) { (boundary.run(block), ...); }(inlet, outlet, sky, drain, rough,
                                                         slippery);
  read.run(block);
  check_finite(block, stress, flags, fluid);
  return {{checksum(block, f, flags, fluid), checksum(block, stress, flags, fluid)},
          {rough.measure(block).force[0], slippery.measure(block).torque}};
}

/// Compares with pull streaming in whole steps on the CPU, after an even and an odd count.
template <class Flow>
void expect_same_bits(Flow flow, Flow reference) {
  for (const int steps : {12, 13}) {
    const Outcome expected = reference(Streaming::pull, Order::whole, steps);
    for (const Streaming streaming : patterns) {
      for (const Order order : {Order::whole, Order::overlapped}) {
        EXPECT_EQ(flow(streaming, order, steps), expected)
            << steps << " steps, pattern " << static_cast<int>(streaming) << ", order "
            << static_cast<int>(order);
      }
    }
  }
}

LIMEN_BACKEND_SUITE(LbmSameBits);

TYPED_TEST(LbmSameBits, PastASphereInSinglePrecision) {
  expect_same_bits(past_a_sphere<float, TypeParam>, past_a_sphere<float, Cpu>);
}

TYPED_TEST(LbmSameBits, PastASphereInDoublePrecision) {
  expect_same_bits(past_a_sphere<double, TypeParam>, past_a_sphere<double, Cpu>);
}

TYPED_TEST(LbmSameBits, ThroughRubble) {
  expect_same_bits(through_rubble<TypeParam>, through_rubble<Cpu>);
}

}  // namespace
}  // namespace limen::test
