// The committed file of version 1 against the equations of its two bodies.
#include <gmock/gmock.h>

#include <cmath>
#include <cstdint>
#include <vector>

#include <limen/device/error.hpp>
#include <limen/domain/fields.hpp>
#include <limen/io/voxels.hpp>
#include <limen/lbm/wall_distance.hpp>

#include "CurvedWallD3Q19.hpp"
#include "support/backends.hpp"

namespace limen {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

constexpr Cell shape{72, 40, 37};

// In the file's cells, as test_voxel_file.py has them.
double to_block(lbm::Point p) {
  return std::max({-0.5 - p[0], -0.5 - p[1], -0.5 - p[2], p[0] - 4.75, p[1] - 3.25, p[2] - 2.5});
}
double to_octahedron(lbm::Point p) {
  return std::abs(p[0] - 65.9) + std::abs(p[1] - 33.9) + std::abs(p[2] - 30.9) - 5.6;
}

int body_in_file(Cell cell) {
  if (to_block(lbm::centre_of(cell)) < 0) return 0;
  return to_octahedron(lbm::centre_of(cell)) < 0 ? 1 : Voxels::no_body;
}

/// Checks each cell and link of a block and its ghost layers, and counts the solid cells within.
template <class Backend>
int check(const Voxels& voxels, const Flags<Backend>& flags, Cell at) {
  const Geometry& geometry = flags.geometry();
  const Box box = geometry.with_ghosts(flags.view().ghost);
  std::vector<std::uint8_t> values(static_cast<std::size_t>(box.count()));
  copy(values.data(), flags.view().origin - box.index_of({}), values.size());
  int solid = 0;
  int wrong = 0;
  for_each_cell(box, [&](Cell local) {
    const Cell cell = geometry.global(local);
    const Cell own = wrapped(cell - at, geometry.period);
    const int body = body_in_file(own);
    const int value = values[static_cast<std::size_t>(box.index_of(local))];
    wrong += voxels.body_at(cell) != body;
    if (body == Voxels::no_body) {
      wrong += value != (Box{{}, geometry.grid}.contains(cell) ? 1 : 0);
      return;
    }
    solid += geometry.interior().contains(local);
    wrong += value != flags.value_of(voxels.flags().at(static_cast<std::size_t>(body)));
    for_each_cell({{-1, -1, -1}, {2, 2, 2}}, [&](Cell c) {
      if (body_in_file(own - c) != Voxels::no_body) return;
      const double expected = lbm::wall_distance({own, 0, c}, body == 0 ? to_block : to_octahedron);
      wrong += std::abs(voxels.distance({cell, 0, c}) - expected) > 1e-4;
    });
  });
  EXPECT_EQ(wrong, 0) << "in the block at " << to_string(geometry.origin);
  return solid;
}

int solid_cells_in_file() {
  int count = 0;
  for_each_cell({{}, shape}, [&](Cell cell) { count += body_in_file(cell) != Voxels::no_body; });
  return count;
}

LIMEN_BACKEND_SUITE(VoxelLoading);

TEST(VoxelFile, TheHeaderDescribesTheMeshes) {
  const VoxelHeader header = read_voxel_header(VOXEL_FILE);
  EXPECT_EQ(header.shape, shape);
  EXPECT_NEAR(header.spacing, 0.5, 1e-6);
  EXPECT_THAT(header.origin, ::testing::Each(::testing::DoubleNear(0, 1e-5)));
  EXPECT_NEAR(header.silhouette[2], 5.25 * 3.75 + 2 * 5.6 * 5.6, 1);
  EXPECT_TRUE(header.has_distances);
  ASSERT_EQ(header.bodies.size(), 2);
  EXPECT_EQ(header.bodies[0].cells, 5 * 4 * 3);
  EXPECT_EQ(header.bodies[1].name, "Oktaeder_ä");
}

TYPED_TEST(VoxelLoading, ABlockGetsAFlagForEachBodyAndTheWallsOfTheirEquations) {
  const Block<TypeParam> block(shape + Cell{3, 2, 1});
  Flags flags(block);
  flags.set(flags.add("fluid"));
  const Voxels voxels(VOXEL_FILE, flags, {.at = {3, 1, 0}});
  EXPECT_EQ(check(voxels, flags, {3, 1, 0}), solid_cells_in_file());
  EXPECT_EQ(voxels.flags().at(0).name(), "body block");
  EXPECT_EQ(flags.value_of(voxels.flags().at(1)), 3);
  EXPECT_EQ(voxels.distance({{20, -1, 20}, 0, {0, -1, 0}}), 0.5);
}

TYPED_TEST(VoxelLoading, ADomainGetsThemInAllGhostLayersAndAcrossSeams) {
  Domain<TypeParam> domain({80, 44, 40}, {.blocks = {3, 2, 2}, .periodic = {true, true, false}});
  domain.template add<float>("u");
  DomainFlags flags(domain);
  flags.set(flags.add("fluid"));
  const Cell at{13, -12, 2};
  const Voxels voxels(VOXEL_FILE, domain, flags, {.at = at, .flag = flags.add("wall")});
  int solid = 0;
  for (std::size_t k = 0; k < domain.blocks().size(); ++k) solid += check(voxels, flags.of(k), at);
  EXPECT_EQ(solid, solid_cells_in_file());
  EXPECT_GE(flags.of(0).view().ghost, 5);
  EXPECT_EQ(voxels.flags().at(1).name(), "wall");
}

TEST(VoxelFile, ACurvedWallBindsToAllBodiesAndTellsThemApart) {
  Domain<Cpu> domain(shape + Cell{2, 2, 2}, {.blocks = {2, 1, 1}});
  const auto f = domain.add<float>("f", {.lattice = D3Q19});
  DomainFlags flags(domain);
  const Flag fluid = flags.add("fluid");
  flags.set(fluid);
  const Voxels voxels(VOXEL_FILE, domain, flags, {.at = {1, 1, 1}});
  library::CurvedWallD3Q19<float, Cpu> curved({.f = f, .omega = 1.5});
  curved.bind(domain, flags, {.boundary = voxels.flags(), .domain = fluid},
              [&](Link link) { return voxels.distance(link); });
  curved.label(domain, [&](Link link) { return voxels.body_at(link.cell); });

  // Only populations along +x, just before the block, whose face of 4 × 3 cells reflects them.
  fill(domain, f, [](Cell cell, int q) { return q == 4 && cell.x == 0 ? 1.0F : 0.0F; });
  const auto sums = curved.measure_each(domain);
  ASSERT_EQ(sums.size(), 2);
  EXPECT_NEAR(sums[0].force[0], 2 * 4 * 3, 1e-3);
  EXPECT_EQ(sums[1].force[0], 0);
}

TEST(VoxelFile, ABlockReadsOnlyTheBricksThatItAndItsGhostLayersTouch) {
  const Block<Cpu> block({7, 6, 4}, {.origin = {65, 34, 26}, .grid = shape});
  Flags flags(block);
  flags.set(flags.add("fluid"));
  const Voxels voxels(VOXEL_FILE, flags);
  EXPECT_GT(check(voxels, flags, {}), 0);
  EXPECT_EQ(voxels.bricks_read(), 2);  // of 12
  EXPECT_THAT([&] { return voxels.body_at({}); }, ThrowsMessage<Error>(HasSubstr("has not read")));
}

TEST(VoxelFile, AFileThatReachesBeyondTheGridMustBeClipped) {
  const Block<Cpu> slice({72, 40});
  Flags flags(slice);
  flags.set(flags.add("fluid"));
  EXPECT_THAT(
      [&] { return Voxels(VOXEL_FILE, flags); },
      ThrowsMessage<Error>(HasSubstr("(72, 40, 37) cells at (0, 0, 0) reach beyond the grid")));
  const Cell at{0, 0, -1};
  EXPECT_EQ(check(Voxels(VOXEL_FILE, flags, {.at = at, .clip = true}), flags, at), 5 * 4);
}

}  // namespace
}  // namespace limen
