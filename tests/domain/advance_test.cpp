// Any split into blocks and ranks leaves the bits of plain steps on one block.
#include <limen/device/graph.hpp>

#include "advance/cases.hpp"
#include "advance/split_simulation.hpp"
#include "execute/coupling_scene.hpp"
#include "support/backends.hpp"
#include "support/ranks.hpp"

namespace limen::test {
namespace {

LIMEN_BACKEND_SUITE(Splits);

TYPED_TEST(Splits, AgreeWithInletsOutletsAndCurvedWalls) {
  try_random_splits<TunnelCase, TypeParam>(all_ranks());
}
TYPED_TEST(Splits, AgreeIn2DWithHalfPrecisionAndFreeSlip) {
  try_random_splits<CanalCase, TypeParam>(all_ranks());
}
TYPED_TEST(Splits, AgreeOnHeatWithHeldCells) { try_random_splits<BoxCase, TypeParam>(all_ranks()); }
TYPED_TEST(Splits, AgreeOnHeatWithCooledWalls) {
  try_random_splits<CastingCase, TypeParam>(all_ranks());
}
TYPED_TEST(Splits, AgreeOnAWideStencilWithCoordinatesAndTwoFields) {
  try_random_splits<PlateCase, TypeParam>(all_ranks());
}

TYPED_TEST(Splits, AgreeOnFluxesNoiseCellListsAndReductions) {
  coupling::Scene<Cpu> whole;
  whole.diffuse(3);
  coupling::Scene<TypeParam> split({3, 3, 3}, {true, true, true}, all_ranks());
  split.diffuse(3, true);
  EXPECT_EQ(split.outcome(), whole.outcome());
}

// Blocks that are thick enough to have cells which need nothing from other ranks.
TYPED_TEST(Splits, AgreeWhereTheExchangeIsHiddenBehindAPass) {
  const int ranks = all_ranks().size();
  if (std::is_same_v<TypeParam, Cpu> && ranks > 2) GTEST_SKIP() << "only a GPU splits its passes";
  for (int axis = 0; axis < 3; ++axis) {
    Cell size{12, 7, 6};
    Cell blocks{1, 1, 1};
    blocks[axis] = std::max(ranks, 2);
    size[axis] = blocks[axis] * (axis == 0 ? 72 : 35);
    const auto check = [&]<template <class> class Case>(int seed) {
      World world(seed, Case<Cpu>::needs, size);
      world.period[axis] = size[axis];
      expect_the_bits_of_one_block<Case, TypeParam>(
          world, {.ranks = all_ranks(), .blocks = blocks, .periodic = world.where().periodic});
    };
    check.template operator()<TunnelCase>(axis);
    check.template operator()<BoxCase>(axis);
    check.template operator()<CastingCase>(axis);
  }
}

// With their halos, these blocks have rows that the CPU takes within one array.
TYPED_TEST(Splits, AgreeOnRowsOfWholeVectors) {
  constexpr Needs walls_and_inlet{.boundaries = 2, .lattice = D3Q19};
  for (int seed = 0; seed < std::min(seed_count(), 6); ++seed) {
    World world(seed, walls_and_inlet, {seed % 2 == 0 ? 72 : 64, 16, 5});
    world.period.x = seed % 2 == 0 ? 0 : world.size.x;
    world = seed == 4 ? world.with_an_open_side() : world.with_plain_memory();
    expect_the_bits_of_one_block<TunnelCase, TypeParam>(
        world, {.ranks = all_ranks(), .blocks = {2, 2, 2}, .periodic = world.where().periodic});
  }
}

// Between the passes of a call, a GPU's tiles do the copies across faces, if the blocks are alike.
TYPED_TEST(Splits, AgreeWhereTilesStoreTheImagesOfTheirFaces) {
  if (std::is_same_v<TypeParam, Cpu>) GTEST_SKIP() << "only a GPU's tiles do";
  const auto check = [&]<template <class> class Case>(int seed, Cell size, std::vector<int> cuts) {
    World world(seed, Case<Cpu>::needs, size);
    if (seed % 2 == 1)
      world.period = {size.x, size.y, Case<Cpu>::needs.dimensions == 3 ? size.z : 0};
    world.least_steps = 6;
    const int layers = Case<Cpu>::needs.dimensions == 3 ? 2 : 1;
    const auto along_x = static_cast<int>(cuts.size()) + 1;
    expect_the_bits_of_one_block<Case, TypeParam>(world.with_plain_memory(),
                                                  {.ranks = all_ranks(),
                                                   .blocks = {along_x, 2, layers},
                                                   .cuts = {std::move(cuts)},
                                                   .periodic = world.where().periodic});
  };
  check.template operator()<TunnelCase>(1, {64, 12, 12}, {32});
  check.template operator()<CanalCase>(3, {128, 24}, {32, 64, 96});
  if (small_runs()) return;
  check.template operator()<TunnelCase>(2, {120, 30, 14}, {16, 32, 80});
  check.template operator()<TunnelCase>(5, {83, 17, 9}, {24, 48, 64});
  check.template operator()<CanalCase>(4, {1024, 40}, {256, 512, 768});
}

TYPED_TEST(Splits, AgreeOverCallsLongEnoughForTrialsAndGraphs) {
  World world(0, TunnelCase<Cpu>::needs, {9, 6, 5});
  world.least_steps = all_ranks().size() == 1 ? 300 : 60;
  expect_the_bits_of_one_block<TunnelCase, TypeParam>(world, random_split(world, 0, all_ranks()));
}

TYPED_TEST(Splits, LeaveOutTilesWhilePayloadsServeOnlyABlocksOwnLinks) {
  const World world(0, BoxCase<Cpu>::needs, {12, 9, 8});
  Simulation<BoxCase, Cpu> plain(world);
  std::get<0>(plain.kernels.boundaries).update(plain.block, 0.25F);
  plain.plain_steps(9);

  SplitSimulation<BoxCase, TypeParam> run(world, random_split(world, 0, all_ranks()));
  auto& hold = std::get<0>(run.kernels.boundaries);
  ASSERT_EQ(refusal(run.scheme, Schedule::tiled, run.domain), "");
  hold.update(run.domain, 0.25F);
  // On one rank alone, which the others must learn.
  const Block<TypeParam>& block = run.domain.blocks().back();
  if (all_ranks().rank() == 0) hold.update(block, std::vector(hold.links(block).size(), 0.25F));
  EXPECT_THAT(refusal(run.scheme, Schedule::tiled, run.domain), ::testing::HasSubstr("own cells"));
  run.scheme.set_schedule(Schedule::automatic);
  run.scheme.advance(run.domain, 9);
  EXPECT_EQ(run.state().checksum, plain.state().checksum);

  hold.update(run.domain, 0.5F);
  EXPECT_EQ(refusal(run.scheme, Schedule::tiled, run.domain), "");
}

TYPED_TEST(Splits, KeepEachBlocksOwnPayloadsUnderEverySchedule) {
  const World world = World(0, BoxCase<Cpu>::needs, {12, 9, 32}).with_plain_memory();
  const DomainOptions split{
      .ranks = all_ranks(), .blocks = {1, 1, 8}, .periodic = world.where().periodic};
  const auto walls = [](Cell cell) { return cell.x == 5; };
  for (const bool binds : {false, true}) {
    SplitSimulation<BoxCase, TypeParam> run(world, split);
    auto& hold = std::get<0>(run.kernels.boundaries);
    hold.bind(run.domain, walls, 0.25F);
    ASSERT_EQ(refusal(run.scheme, Schedule::tiled, run.domain), "");
    // The halos of the blocks around know nothing of this.
    const Block<TypeParam>& block = run.domain.blocks().back();
    binds ? hold.bind(block, walls, 1.0F) : hold.update(block, 1.0F);
    EXPECT_THAT(refusal(run.scheme, Schedule::tiled, run.domain),
                ::testing::HasSubstr("whole domain"));
  }
}

TYPED_TEST(Splits, ChangeNoBlockWhereACallIsRefusedOnTheLast) {
  const World world(0, BoxCase<Cpu>::needs, {12, 9, 32});
  Simulation<BoxCase, Cpu> plain(world);
  plain.plain_steps(2);

  SplitSimulation<BoxCase, TypeParam> run(
      world, {.ranks = all_ranks(), .blocks = {1, 1, 8}, .periodic = world.where().periodic});
  auto& hold = std::get<0>(run.kernels.boundaries);
  const auto walls = [](Cell cell) { return cell.x == 5; };
  const auto partly_known = [](Link link) {
    if (link.cell.z == 30) throw Error("no value is known");
    return 1.0F;
  };
  EXPECT_TRUE(refused([&] { hold.update(run.domain, partly_known); }, {"no value"}));
  EXPECT_TRUE(refused([&] { hold.bind(run.domain, walls, partly_known); }, {"no value"}));
  run.plain_steps(2);
  EXPECT_EQ(run.state().checksum, plain.state().checksum);
}

TYPED_TEST(Splits, FreeTheirMemoryWhileASchemeLivesOn) {
  const World world(0, BoxCase<Cpu>::needs, {12, 9, 8});
  SplitSimulation<BoxCase, TypeParam> run(world, random_split(world, 0, all_ranks()));
  run.scheme.advance(run.domain, 5);
  const std::weak_ptr<void> memory = run.domain.blocks()[0].state()->find("u").memory;
  run.domain = Domain<TypeParam>({8, 8, 8});
  EXPECT_TRUE(memory.expired());
}

}  // namespace
}  // namespace limen::test
