// Force and torque on each of several bodies that share one boundary.
#include <array>
#include <vector>

#include "Step.hpp"
#include "Wall.hpp"
#include "flow.hpp"

namespace limen::test {
namespace {

LIMEN_BACKEND_SUITE(LbmBodies);

TYPED_TEST(LbmBodies, EachWallOfAChannelCarriesHalfTheForceAtItsOwnArm) {
  for (const Streaming streaming : patterns) {
    const Channel<double, TypeParam> channel(6, streaming);
    Step<double, TypeParam> step({.f = channel.f, .omega = 0.8, .force = {1e-7, 0}});
    Wall<double, TypeParam> walls({.f = channel.f});
    walls.bind(channel.block, channel.flags, walls_of_fluid);
    walls.label(channel.block, [](Link link) { return link.c.y > 0 ? 2 : 0; });
    take_steps(601, Order::whole, channel.block, channel.f, step, walls);
    wrap(channel.block, channel.f);

    const auto bodies = walls.measure_each(channel.block);
    ASSERT_EQ(bodies.size(), 3U);
    const double half = 1e-7 * 4 * 6 / 2;
    EXPECT_NEAR(bodies[0].force[0], half, 1e-15);
    EXPECT_NEAR(bodies[2].force[0], half, 1e-15);
    EXPECT_EQ(bodies[1].force[0], 0);
    // The walls lie at y = -0.5 and 5.5. Where along the periodic axis a link acts is a convention,
    // but it is the same on both, so it drops out of the sum.
    EXPECT_NEAR(bodies[0].torque + bodies[2].torque, 0.5 * half - 5.5 * half, 1e-14);
  }
}

TYPED_TEST(LbmBodies, LabelledBodiesEqualBoundariesOfTheirOwnToTheBit) {
  const std::array boxes{Box{{2, 3, 0}, {5, 5, 1}}, Box{{9, 6, 0}, {10, 10, 1}}};
  Block<TypeParam> block({14, 12}, {.periodic = {true, true, false}});
  const auto f = block.template add<double>("f", {.lattice = D2Q9});
  Step<double, TypeParam> step({.f = f, .omega = 1.2, .force = {1e-5, 2e-5}});
  Wall<double, TypeParam> both({.f = f});
  both.bind(block, [&](Cell cell) { return boxes[0].contains(cell) || boxes[1].contains(cell); });
  both.label(block, [&](Link link) { return boxes[1].contains(link.cell) ? 1 : 0; });
  take_steps(50, Order::whole, block, f, step, both);
  wrap(block, f);

  const auto bodies = both.measure_each(block);
  ASSERT_EQ(bodies.size(), boxes.size());
  for (std::size_t body = 0; body < boxes.size(); ++body) {
    Wall<double, TypeParam> alone({.f = f});
    alone.bind(block, [&](Cell cell) { return boxes[body].contains(cell); });
    const auto sums = alone.measure(block);
    EXPECT_GT(sums.force[0], 0);
    EXPECT_EQ(bodies[body].force, sums.force);
    EXPECT_EQ(bodies[body].torque, sums.torque);
  }
}

TYPED_TEST(LbmBodies, EachOfManyLinksCountsOnceForItsBody) {
  // Enough links that a GPU thread takes several. Each post returns a population of 1 along x.
  constexpr int posts = 211;
  Block<TypeParam> block({3 * posts, 3 * posts});
  const auto f = block.template add<double>("f", {.lattice = D2Q9});
  fill(block, f, [](Cell /*cell*/, int q) { return D2Q9.offset(q) == Cell{1, 0, 0} ? 1 : 0; });
  Wall<double, TypeParam> walls({.f = f});
  walls.bind(block,
             [&](Cell c) { return block.interior().contains(c) && c.x % 3 == 1 && c.y % 3 == 1; });
  walls.label(block, [](Link link) { return link.cell.x / 3; });
  EXPECT_NEAR(walls.measure(block).force[0], 2 * posts * posts, 1e-9);
  const auto columns = walls.measure_each(block);
  ASSERT_EQ(columns.size(), std::size_t{posts});
  for (const auto& column : columns) EXPECT_NEAR(column.force[0], 2 * posts, 1e-11);
}

}  // namespace
}  // namespace limen::test
