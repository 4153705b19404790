// Sweeps: which cells they take, in any memory, and what they refuse.
#include <limen/execute/cpu_caches.hpp>
#include <limen/grid/inspect.hpp>

#include "Heat.hpp"
#include "Heat2D.hpp"
#include "Mix.hpp"
#include "Tally.hpp"
#include "TrtD3Q19.hpp"
#include "WideHeat.hpp"
#include "support/backends.hpp"
#include "support/caller_array.hpp"
#include "support/grids.hpp"

namespace limen::test::sweeps {
namespace {

const Field<float> u("u");

/// What one Tally leaves in the cells that `taken` holds for, and in no other.
template <class Backend, class Taken>
::testing::AssertionResult tallied(const Block<Backend>& block, Taken taken) {
  const auto values = download(block, u);
  return holds(values, values.cells(),
               [&](Cell cell, int) {
                 const Cell global = block.geometry().origin + cell;
                 const bool counts = block.interior().contains(cell) && taken(cell);
                 return counts ? 1 + global.x + 1000 * global.y + 100000 * global.z : 0;
               })
         << " in " << block.state()->label();
}

bool every(Cell /*cell*/) { return true; }

template <class Backend>
std::vector<Block<Backend>> unequal_blocks() {
  std::vector<Block<Backend>> blocks;
  for (const Cell size : {Cell{1, 1, 1}, Cell{5, 4, 1}, Cell{7, 3, 2}, Cell{3, 3, 3}, Cell{2, 9, 5},
                          Cell{33, 7, 6}, Cell{261, 5, 5}, Cell{64, 8, 4}}) {
    const int k = static_cast<int>(blocks.size());
    blocks.emplace_back(size, BlockOptions{.origin = {3 * k, 2 * k, k}});
    blocks.back().template add<float>("u", {.ghost = k % 3});
  }
  return blocks;
}

LIMEN_BACKEND_SUITE(Sweeps);

TYPED_TEST(Sweeps, TakeEachCellOnceOnBlocksOfAnySize) {
  Tally<float, TypeParam> tally({.u = u});
  for (const auto& block : unequal_blocks<TypeParam>()) {
    tally.run(block);
    EXPECT_TRUE(tallied(block, every));
  }
}

// On a GPU, every other launch goes backwards.
TYPED_TEST(Sweeps, TakeEachCellOnceInLaunchAfterLaunch) {
  Tally<float, TypeParam> tally({.u = u});
  for (const bool together : {false, false, true, true}) {
    const auto blocks = unequal_blocks<TypeParam>();
    tally.prepare(blocks);
    together ? tally.run(blocks) : tally.run(blocks[6]);
    EXPECT_TRUE(tallied(blocks[6], every));
    EXPECT_TRUE(tallied(blocks[7], [&](Cell) { return together; }));
  }
}

TYPED_TEST(Sweeps, SplitIntoACoreAndAShellOfTheWidthThatWasSet) {
  Tally<float, TypeParam> tally({.u = u});
  EXPECT_EQ(tally.outer_width(unequal_blocks<TypeParam>().front()), 1);
  for (const int width : {1, 2}) {
    tally.set_outer_width(width);
    for (const auto& block : unequal_blocks<TypeParam>()) {
      EXPECT_EQ(tally.outer_width(block), width);
      const Box core{{width, width, width}, block.size() - Cell{width, width, width}};
      tally.inner(block);
      EXPECT_TRUE(tallied(block, [&](Cell cell) { return core.contains(cell); }));
      tally.outer(block);
      EXPECT_TRUE(tallied(block, every));
    }
  }
}

TYPED_TEST(Sweeps, TakeManyBlocksInOneLaunch) {
  Tally<float, TypeParam> tally({.u = u});
  const auto blocks = unequal_blocks<TypeParam>();
  tally.prepare(blocks);
  tally.run(blocks);
  for (const auto& block : blocks) {
    EXPECT_TRUE(tallied(block, every));
    fill(block, u, 0);
  }
  const Stream<TypeParam> compute;
  const Stream<TypeParam> exchange;
  tally.outer(blocks, exchange);
  tally.inner(blocks, compute);
  for (const auto& block : blocks) EXPECT_TRUE(tallied(block, every));
}

TYPED_TEST(Sweeps, FollowEachBlocksOwnSwapsInOneLaunch) {
  std::vector<Block<TypeParam>> together;
  std::vector<Block<TypeParam>> alone;
  for (auto* blocks : {&together, &alone}) {
    for (const Cell size : {Cell{9, 4, 3}, Cell{2, 5, 7}}) {
      blocks->emplace_back(size);
      fill(blocks->back(), blocks->back().template add<float>("u", {.next = true}), noisy(1));
    }
    blocks->front().end_step();
  }
  library::Heat<float, TypeParam> heat({.u = u, .alpha = 0.1});
  heat.prepare(together);
  for (int step = 0; step < 3; ++step) {
    heat.arguments().alpha = 0.05 * (step + 1);
    heat.run(together);
    for (const auto& block : together) block.end_step();
    for (const auto& block : alone) {
      heat.run(block);
      block.end_step();
    }
  }
  for (std::size_t k = 0; k < alone.size(); ++k) {
    EXPECT_TRUE(holds(download(together[k], u), alone[k].interior(), download(alone[k], u)));
  }
}

TYPED_TEST(Sweeps, HaveNoShellAlongZIn2D) {
  Block<TypeParam> block({5, 4});
  fill(block, block.template add<float>("u", {.next = true}), [](Cell c) { return c.x * c.x; });
  library::Heat2D<float, TypeParam> heat({.u = u, .alpha = 0.25});
  heat.inner(block);
  block.end_step();
  EXPECT_TRUE(holds(download(block, u), block.interior(), [](Cell cell, int) {
    return cell.x * cell.x + (Box{{1, 1, 0}, {4, 3, 1}}.contains(cell) ? 0.5 : 0);
  }));
}

TYPED_TEST(Sweeps, OfReachTwoHaveAShellOfTwoAndAreExactOnQuartics) {
  Block<TypeParam> block({7, 6, 5});
  const auto w = block.template add<double>("u", {.ghost = 2, .next = true});
  const auto quartic = [](Cell c) { return c.x * c.x * c.x * c.x + c.y * c.y * c.y + c.z * c.z; };
  fill(block, w, quartic);
  WideHeat<double, TypeParam> heat({.u = w, .alpha = 1});
  EXPECT_EQ(heat.outer_width(block), 2);
  heat.outer(block);
  heat.inner(block);
  block.end_step();
  EXPECT_TRUE(holds(
      download(block, w), block.interior(),
      [&](Cell c, int) { return quartic(c) + 12 * c.x * c.x + 6 * c.y + 2; }, 1e-11));
}

TYPED_TEST(Sweeps, WorkOnFieldsOfDifferentLayoutsAtOnce) {
  for (const Layout layout : {Layout::planar, Layout::interleaved}) {
    Block<TypeParam> block({37, 3, 4});
    const CallerArray<float, TypeParam> halves(block.geometry(), 1, 0);
    const auto v =
        block.template add<float>("v", {.components = 2, .next = true, .layout = layout});
    const auto n = block.template add<std::int32_t>("n", {.ghost = 2});
    fill(block, v, noisy(2));
    fill(block, n, [](Cell cell) { return cell.x - cell.z; });
    Mix<float, TypeParam>({.u = block.adopt("u", halves.view()), .v = v, .n = n}).run(block);
    block.end_step();
    EXPECT_TRUE(holds(download(block, v), block.interior(), [](Cell cell, int k) {
      return noise(2, cell + (k == 0 ? Cell{1, 0, 0} : Cell{0, -1, 1}), 1 - k);
    }));
    EXPECT_TRUE(
        holds(download(block, u), block.interior(), [](Cell c, int) { return (c.x - c.z) / 2.0; }));
    EXPECT_TRUE(halves.padding_is_intact());
  }
}

/// Three steps from noise, on the block's own memory.
template <class Backend>
HostField<float> heated(const Block<Backend>& block) {
  fill(block, u, noisy(3));
  library::Heat<float, Backend> heat({.u = u, .alpha = 0.13});
  for (int step = 0; step < 3; ++step) {
    if (step == 1) {
      heat.inner(block);
      heat.outer(block);
    } else {
      heat.run(block);
    }
    block.end_step();
  }
  return download(block, u);
}

TYPED_TEST(Sweeps, GiveTheBitsOfTheCpuInOwnedAndInUnalignedMemory) {
  for (const Cell size :
       {Cell{1, 2, 3}, Cell{6, 5, 1}, Cell{67, 9, 11}, Cell{128, 4, 35}, Cell{259, 3, 2}}) {
    Block<Cpu> reference(size);
    reference.add<float>("u", {.next = true});
    const HostField<float> expected = heated(reference);

    Block<TypeParam> owned(size);
    owned.template add<float>("u", {.next = true});
    EXPECT_TRUE(holds(heated(owned), expected.cells(), expected)) << size;

    Block<TypeParam> adopted(size);
    const CallerArray<float, TypeParam> one(adopted.geometry());
    const CallerArray<float, TypeParam> other(adopted.geometry());
    adopted.adopt("u", one.view(), {.next = other.view().origin});
    EXPECT_TRUE(holds(heated(adopted), expected.cells(), expected)) << size;
    EXPECT_TRUE(holds(expected, expected.cells(), other.values()));
    EXPECT_TRUE(one.padding_is_intact() && other.padding_is_intact());
  }
}

/// One step on noise, whole or in parts, alone or with other blocks.
template <class Sweep, class Backend>
std::uint64_t after_a_step(const std::vector<Extent>& extents, bool in_parts) {
  Sweep heat({.u = u, .alpha = 0.13});
  std::vector<Block<Backend>> blocks;
  for (const Extent& extent : extents) {
    Block<Backend>& block = blocks.emplace_back(extent);
    fill(block, block.template add<float>("u", {.next = true}), noisy(5));
  }
  const auto launch = [&](const auto& target) {
    if (in_parts) heat.inner(target);
    in_parts ? heat.outer(target) : heat.run(target);
  };
  heat.prepare(blocks);
  blocks.size() == 1 ? launch(blocks[0]) : launch(blocks);
  std::uint64_t sum = 0;
  for (const auto& block : blocks) {
    block.end_step();
    const auto values = download(block, u);
    const Box ghosts = values.cells();
    for (const Box& slab : shell(ghosts, block.interior()))
      EXPECT_TRUE(holds(values, slab, noisy(5)));
    sum += checksum(block, u);
  }
  return sum;
}

// From a million cells on, a GPU thread takes several.
TYPED_TEST(Sweeps, GiveTheBitsOfTheCpuOnLargeOddBlocks) {
  using library::Heat;
  using library::Heat2D;
  for (const auto& extents : {std::vector<Extent>{{133, 97, 91}}, {{101, 79, 77}, {63, 123, 83}}}) {
    const auto expected = after_a_step<Heat<float, Cpu>, Cpu>(extents, false);
    for (const bool in_parts : {false, true}) {
      EXPECT_EQ((after_a_step<Heat<float, TypeParam>, TypeParam>(extents, in_parts)), expected);
    }
  }
  if constexpr (std::is_same_v<TypeParam, Gpu>) {
    const std::vector<Extent> in_strips{{1701, 1203, 3}};
    EXPECT_EQ((after_a_step<Heat<float, Gpu>, Gpu>(in_strips, false)),
              (after_a_step<Heat<float, Cpu>, Cpu>(in_strips, false)));
  }
  const std::vector<Extent> flat{{1031, 1027}};
  EXPECT_EQ((after_a_step<Heat2D<float, TypeParam>, TypeParam>(flat, true)),
            (after_a_step<Heat2D<float, Cpu>, Cpu>(flat, false)));
}

TEST(CpuSweeps, LeaveALinearFieldAsItIsWhereResultsGoPastTheCaches) {
  const Field<double> wide("u");
  int height = 1;
  while (!detail::exceeds_caches(std::int64_t{200} * 100 * height * 2 * 8)) ++height;
  Block<Cpu> block({203, 100, height});
  block.add<double>("u", {.next = true});
  const FieldView<double> view = block.view(wide);
  for_each_cell(block.geometry().with_ghosts(1),
                [&](Cell cell) { view(cell) = 1 + cell.x + 256 * cell.y + 32768 * cell.z; });
  const std::uint64_t before = checksum(block, wide);
  library::Heat<double, Cpu>({.u = wide, .alpha = 0.125}).run(block);
  block.end_step();
  EXPECT_EQ(checksum(block, wide), before);
}

TYPED_TEST(Sweeps, RefuseFieldsThatDoNotFitAndLeaveThemAsTheyAre) {
  const auto attempt = [](Extent extent, FieldOptions options, std::vector<std::string> words) {
    Block<TypeParam> block(extent);
    fill(block, block.template add<float>("u", options), noisy(4));
    words.emplace_back("Heat");
    words.push_back(block.state()->label());
    library::Heat<float, TypeParam> heat({.u = u, .alpha = 0.1});
    EXPECT_TRUE(refused([&] { heat.run(block); }, words));
    block.end_step();
    EXPECT_TRUE(holds(download(block, u), block.interior(), noisy(4)));
  };
  attempt({4, 4, 4}, {.ghost = 0, .next = true}, {"'u'", "ghost"});
  attempt({4, 4, 4}, {}, {"'u'", "next"});
  attempt({4, 4, 4}, {.components = 2, .next = true}, {"'u'", "component"});
  attempt({4, 4}, {.next = true}, {"3D"});

  Block<TypeParam> block({4, 4, 4});
  const Field<double> w("u");
  WideHeat<double, TypeParam> wide({.u = w, .alpha = 0.1});
  EXPECT_TRUE(refused([&] { wide.run(block); }, {"WideHeat", "no field 'u'"}));
  block.template add<double>("u", {.next = true});
  EXPECT_TRUE(refused([&] { wide.inner(block); }, {"WideHeat", "'u'", "ghost"}));
  EXPECT_TRUE(refused([&] { Tally<float, TypeParam>({.u = u}).run(block); }, {"Tally", "double"}));
}

TYPED_TEST(Sweeps, RefuseOneArrayAsSourceAndDestination) {
  Block<TypeParam> block({4, 4, 4});
  const auto v = block.template add<float>("v", {.components = 2, .next = true});
  FieldView<float> alias = block.view(v);
  alias.components = 1;
  Mix<float, TypeParam> mix(
      {.u = block.adopt("u", alias), .v = v, .n = block.template add<std::int32_t>("n")});
  EXPECT_TRUE(refused([&] { mix.run(block); }, {"Mix", "'u'", "'v'"}));
}

TYPED_TEST(Sweeps, RefuseBlocksThatWereNotPreparedOrHaveMoved) {
  Tally<float, TypeParam> tally({.u = u});
  std::vector<Block<TypeParam>> blocks{Block<TypeParam>({3, 3, 3})};
  const CallerArray<float, TypeParam> before(blocks[0].geometry());
  const CallerArray<float, TypeParam> after(blocks[0].geometry());
  blocks[0].adopt("u", before.view());
  EXPECT_TRUE(refused([&] { tally.run(blocks); }, {"Tally", "prepare"}));
  tally.prepare(blocks);
  blocks[0].adopt("u", after.view());
  EXPECT_TRUE(refused([&] { tally.run(blocks); }, {"Tally", "prepare"}));
  fill(blocks[0], u, 0);
  tally.prepare(blocks);
  tally.run(blocks);
  EXPECT_TRUE(tallied(blocks[0], every));

  blocks.push_back(blocks[0]);
  EXPECT_TRUE(refused([&] { tally.prepare(blocks); }, {"Tally", "twice"}));
}

LIMEN_BACKEND_SUITE(LongSweeps);

TYPED_TEST(LongSweeps, ReachTheLastOfMoreThanTwoBillionValues) {
  constexpr int n = 484;
  Block<TypeParam> block({n, n, n});
  const auto f = block.template add<float>("f", {.lattice = D3Q19, .streaming = Streaming::aa});
  const FieldView<float> view = block.view(f);
  ASSERT_GT(view.stride.to({n - 1, n - 1, n - 1}, 18), INT32_MAX);
  // AA keeps what a cell is about to collide in that cell, and leaves it in the opposite slot.
  float* const last = &view({n - 1, n - 1, n - 1}, 18);
  float* const first = &view({1, 1, 1}, 18);
  const float pulse = 0.01F;
  for (float* place : {first, last}) copy(place, &pulse, 1);
  library::TrtD3Q19<float, TypeParam>({.f = f, .omega = 1.2}).run(block);
  std::array<float, 2> found{};
  copy(found.data(), first, 1);
  copy(&found[1], last, 1);
  EXPECT_NE(found[0], pulse);
  EXPECT_NE(found[0], 0);
  EXPECT_EQ(found[1], found[0]);
}

}  // namespace
}  // namespace limen::test::sweeps
