// Every schedule of `advance` leaves the bits of plain steps on the CPU, in every domain cell.
#include <limen/device/graph.hpp>

#include "cases.hpp"
#include "property.hpp"
#include "support/backends.hpp"

namespace limen::test {
namespace {

LIMEN_BACKEND_SUITE(Schedules);

TYPED_TEST(Schedules, AgreeWithInletsOutletsAndCurvedWalls) {
  try_random_worlds<TunnelCase, TypeParam>();
}
TYPED_TEST(Schedules, AgreeIn2DWithHalfPrecisionAndFreeSlip) {
  try_random_worlds<CanalCase, TypeParam>();
}
TYPED_TEST(Schedules, AgreeWithMovingWallsInDoublePrecision) {
  try_random_worlds<CavityCase, TypeParam>();
}
// The CPU takes such rows through pairs of steps within one array, unless a side is open.
TYPED_TEST(Schedules, AgreeOnRowsOfWholeVectors) {
  for (int seed = 0; seed < std::min(seed_count(), 12); ++seed) {
    const World world(seed, CavityCase<Cpu>::needs,
                      {40 + seed % 2 * 8, 1 + seed, 2 + seed % 5 * 3});
    expect_the_bits_of_plain_steps<CavityCase, TypeParam>(seed % 3 == 1 ? world.with_an_open_side()
                                                                        : world);
  }
}
TYPED_TEST(Schedules, AgreeOnHeatWithHeldCells) { try_random_worlds<BoxCase, TypeParam>(); }
// A GPU's tiles have a loop of their own for planes with no body and no ghost plane near.
TYPED_TEST(Schedules, AgreeOnHeatInAnEmptyBox) {
  constexpr std::array<Cell, 3> sizes{{{128, 28, 12}, {8, 8, 112}, {250, 30, 17}}};
  for (int seed = 0; seed < std::min(seed_count(), 9); ++seed) {
    World world(seed, BoxCase<Cpu>::needs, sizes[static_cast<std::size_t>(seed % 3)]);
    if (seed < 3) world.period = {};
    world.least_steps = 8;
    expect_the_bits_of_plain_steps<BoxCase, TypeParam>(world.without_bodies().with_plain_memory());
  }
}
TYPED_TEST(Schedules, AgreeOnHeatWithCooledWalls) { try_random_worlds<CastingCase, TypeParam>(); }
TYPED_TEST(Schedules, AgreeOnAWideStencilWithCoordinatesAndTwoFields) {
  try_random_worlds<PlateCase, TypeParam>();
}

TYPED_TEST(Schedules, AgreeWhereTwoBoundariesClaimALinkOrCell) {
  try_crowded_worlds<CavityCase, TypeParam>(Binding::overlapping);
  try_crowded_worlds<CastingCase, TypeParam>(Binding::overlapping);
}
TYPED_TEST(Schedules, AgreeOrRefuseWithListsFromRecords) {
  try_crowded_worlds<CavityCase, TypeParam>(Binding::records);
  try_crowded_worlds<BoxCase, TypeParam>(Binding::records);
  try_crowded_worlds<CastingCase, TypeParam>(Binding::records);
}
TYPED_TEST(Schedules, AgreeOrRefuseWithListsFromPredicates) {
  try_crowded_worlds<BoxCase, TypeParam>(Binding::predicates);
  try_crowded_worlds<PlateCase, TypeParam>(Binding::predicates);
}

TYPED_TEST(Schedules, AgreeOverCallsLongEnoughForTrialsAndGraphs) {
  const auto for_long = [](World world) {
    world.least_steps = 400;
    return world;
  };
  expect_the_bits_of_plain_steps<CavityCase, TypeParam>(
      for_long({0, CavityCase<Cpu>::needs, {9, 6, 5}}));
  expect_the_bits_of_plain_steps<CanalCase, TypeParam>(
      for_long({1, CanalCase<Cpu>::needs, {13, 8}}));
  expect_the_bits_of_plain_steps<BoxCase, TypeParam>(
      for_long({3, BoxCase<Cpu>::needs, {33, 19, 21}}));
}

LIMEN_BACKEND_SUITE(LongSchedules);

TYPED_TEST(LongSchedules, AgreeOnATunnelThatFitsNoCache) {
  expect_the_bits_of_plain_steps<TunnelCase, TypeParam>({0, TunnelCase<Cpu>::needs, {131, 57, 61}});
}
TYPED_TEST(LongSchedules, AgreeOnACanalThatFitsNoCache) {
  expect_the_bits_of_plain_steps<CanalCase, TypeParam>({2, CanalCase<Cpu>::needs, {1501, 1303}});
}
TYPED_TEST(LongSchedules, AgreeOnABoxThatFitsNoCache) {
  expect_the_bits_of_plain_steps<BoxCase, TypeParam>({5, BoxCase<Cpu>::needs, {301, 173, 163}});
}

// These have enough columns for all multiprocessors of an H100, and planes to skew them.
TYPED_TEST(LongSchedules, AgreeWhereTilesFollowOneFront) {
  if (std::is_same_v<TypeParam, Cpu>) GTEST_SKIP() << "only a GPU's tiles do";
  for (const int seed : {0, 2})
    expect_the_bits_of_plain_steps<TunnelCase, TypeParam>(
        {seed, TunnelCase<Cpu>::needs, {seed == 0 ? 36 : 3, seed == 0 ? 1200 : 1700, 161}});
  expect_the_bits_of_plain_steps<BoxCase, TypeParam>({5, BoxCase<Cpu>::needs, {5, 3300, 411}});
}

TYPED_TEST(LongSchedules, AgreeOnAlignedSizes) {
  try_aligned_worlds<TunnelCase, TypeParam>();
  try_aligned_worlds<CanalCase, TypeParam>();
  try_aligned_worlds<CavityCase, TypeParam>();
  try_aligned_worlds<BoxCase, TypeParam>();
  try_aligned_worlds<CastingCase, TypeParam>();
  try_aligned_worlds<PlateCase, TypeParam>();
}

LIMEN_BACKEND_SUITE(Schemes);

TYPED_TEST(Schemes, RefuseABadCallAndLeaveTheBlockAsItIs) {
  Simulation<CavityCase, TypeParam> run(World(1, CavityCase<TypeParam>::needs));
  const std::uint64_t before = run.state().checksum;
  EXPECT_TRUE(refused([&] { run.scheme.advance(run.block, -1); }, {"CavityD3Q19", "-1"}));

  Block<TypeParam> unbound({4, 4, 4});
  unbound.template add<double>("u", {.lattice = D3Q19});
  EXPECT_TRUE(refused([&] { run.scheme.advance(unbound, 1); }, {"NoSlipD3Q19", "block 4x4x4"}));

  run.kernels.sweep.arguments().omega = 2;
  EXPECT_TRUE(refused([&] { run.scheme.advance(run.block, 4); }, {"omega"}));
  EXPECT_EQ(run.block.step(), 0);
  EXPECT_EQ(run.state().checksum, before);
}

TYPED_TEST(Schemes, ServeBlocksOfDifferentSizesInTurn) {
  std::vector<std::uint64_t> checksums;
  for (const bool plain : {true, false}) {
    BoxCase<TypeParam> kernels;
    auto& hold = std::get<0>(kernels.boundaries);
    typename BoxCase<TypeParam>::Scheme scheme(kernels.sweep, hold);
    std::vector<Block<TypeParam>> blocks{Block<TypeParam>({40, 9, 12}),
                                         Block<TypeParam>({7, 33, 5})};
    for (auto& block : blocks) {
      fill(block, block.template add<float>("u", {.next = true}), noisy(3));
      hold.bind(block, walled(block), walls_of_fluid, static_cast<float>(block.size().x));
    }
    for (std::size_t turn = 0; turn < 4; ++turn) {
      const auto& block = blocks[turn % 2];
      if (!plain) scheme.advance(block, 7);
      for (int step = 0; plain && step < 7; ++step, block.end_step()) {
        hold.run(block);
        kernels.sweep.run(block);
      }
    }
    checksums.push_back(checksum(blocks[0], u<float>) + checksum(blocks[1], u<float>));
  }
  EXPECT_EQ(checksums[0], checksums[1]);
}

TYPED_TEST(Schemes, FollowTheirKernelsToAFieldThatIsAddedAndMoved) {
  std::vector<std::uint64_t> checksums;
  for (const Schedule schedule : {Schedule::lists, Schedule::fused, Schedule::tiled}) {
    Simulation<BoxCase, TypeParam> run(World(1, BoxCase<TypeParam>::needs));
    run.scheme.set_schedule(schedule);
    const auto take_steps = [&](int steps) {
      if (schedule != Schedule::lists) return run.scheme.advance(run.block, steps);
      run.plain_steps(steps);
    };
    take_steps(9);
    std::uint64_t sum = run.state().checksum;

    run.u = Field<float>("v");
    run.kernels.sweep.arguments().u = std::get<0>(run.kernels.boundaries).arguments().u = run.u;
    for (const int ghost : {1, 3}) {
      const CallerArray<float, TypeParam> first(run.block.geometry(), 1, ghost);
      const CallerArray<float, TypeParam> second(run.block.geometry(), 1, ghost);
      fill(run.block, run.block.adopt("v", first.view(), {.next = second.view().origin}),
           noisy(ghost));
      take_steps(11);
      sum += run.state().checksum;
    }
    checksums.push_back(sum);
  }
  EXPECT_THAT(checksums, ::testing::Each(checksums[0]));
}

TEST(CpuTiles, TakePairsOfStepsWithinOneArrayUnlessASideIsOpen) {
  const auto touches_the_other_array = [](const World& world) {
    Simulation<CavityCase, Cpu> run(world);
    const auto other_array = [&] {
      run.block.end_step();
      const std::uint64_t sum = checksum(run.block, run.u);
      run.block.end_step();
      return sum;
    };
    const std::uint64_t before = other_array();
    run.scheme.set_schedule(Schedule::tiled);
    run.scheme.advance(run.block, 2);
    return other_array() != before;
  };
  const World closed = World(0, CavityCase<Cpu>::needs, {48, 7, 6}).without_bodies();
  EXPECT_FALSE(touches_the_other_array(closed));
  EXPECT_TRUE(touches_the_other_array(closed.with_an_open_side()));
}

#if LIMEN_HAS_GPU
using GpuSchemes = GpuTest;

TEST_F(GpuSchemes, CaptureTheirOwnGraphsAgainAfterANewOuterWidth) {
  const World world(0, CavityCase<Gpu>::needs, {9, 7, 5});
  Simulation<CavityCase, Cpu> plain(world);
  plain.plain_steps(200);
  Simulation<CavityCase, Gpu> run(world);
  run.scheme.set_schedule(Schedule::lists);
  run.scheme.advance(run.block, 100);
  run.kernels.sweep.set_outer_width(2);
  run.scheme.advance(run.block, 100);
  EXPECT_EQ(run.state().checksum, plain.state().checksum);
}

TEST_F(GpuSchemes, CanBeCapturedUntilAParameterChanges) {
  const World world(0, CavityCase<Gpu>::needs, {21, 13, 9});
  Simulation<CavityCase, Cpu> plain(world);
  plain.plain_steps(16);
  for (const Schedule schedule : {Schedule::lists, Schedule::fused, Schedule::tiled}) {
    Simulation<CavityCase, Gpu> run(world);
    ASSERT_EQ(refusal(run.scheme, schedule, run.block), "");
    const Stream<Gpu> stream;
    Graph graph;
    graph.capture(stream, [&] { run.scheme.advance(run.block, 8, stream); });
    graph.launch(stream);
    graph.launch(stream);
    run.kernels.retune();
    EXPECT_TRUE(refused([&] { graph.launch(stream); }, {"stale"}));
    EXPECT_EQ(run.block.step(), 16);
    EXPECT_EQ(run.state().checksum, plain.state().checksum) << to_string(schedule);
  }
}
#endif

}  // namespace
}  // namespace limen::test
