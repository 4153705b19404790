// Wall distances from signed-distance functions.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include <limen/lbm/wall_distance.hpp>

namespace limen::lbm {
namespace {

Link link_from(Cell inside, Cell c) { return {.cell = inside + c, .direction = 1, .c = c}; }

double sphere(Point p) { return std::hypot(p[0], p[1], p[2]) - 2.5; }

TEST(WallDistance, IsWhereTheLinkMeetsASphere) {
  EXPECT_NEAR(wall_distance(link_from({3, 0, 0}, {-1, 0, 0}), sphere), 0.5, 1e-12);
  EXPECT_NEAR(wall_distance(link_from({3, 2, 0}, {-1, -1, 0}), sphere), (5 - std::sqrt(11.5)) / 2,
              1e-12);
  EXPECT_NEAR(wall_distance(link_from({2, 2, 1}, {0, -1, 0}), sphere), 2 - std::sqrt(1.25), 1e-12);
}

TEST(WallDistance, NeedsOnlyTheRightSign) {
  const Link link = link_from({0, 0, 0}, {1, 0, 0});
  EXPECT_NEAR(wall_distance(link, [](Point p) { return 1 - std::exp(60 * (p[0] - 0.3)); }), 0.3,
              1e-12);
  EXPECT_NEAR(wall_distance(link, [](Point p) { return p[0] < 0.7 ? 1 : -1; }), 0.7, 1e-12);
}

TEST(WallDistance, ASurfaceThroughACentreMakesThatCellSolid) {
  const auto floor = [](Point p) { return p[1] - 2; };
  EXPECT_TRUE(solid_cells(floor)(Cell{0, 2, 0}));
  EXPECT_FALSE(solid_cells(floor)(Cell{0, 3, 0}));
  EXPECT_EQ(wall_distance(link_from({0, 3, 0}, {1, -1, 0}), floor), 1);
}

TEST(WallDistance, RefusesALinkThatMissesTheSurface) {
  EXPECT_THAT([] { return wall_distance(link_from({5, 0, 0}, {-1, 0, 0}), sphere); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("(5, 0, 0) to (4, 0, 0)")));
  EXPECT_THROW(wall_distance(link_from({1, 0, 0}, {-1, 0, 0}), sphere), Error);
  EXPECT_THROW(wall_distance(link_from({3, 0, 0}, {-1, 0, 0}), [](Point) { return NAN; }), Error);
}

}  // namespace
}  // namespace limen::lbm
