// Where and how populations are kept: in 16 bits, in a solver's array, in place, past 2^31 values.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include <limen/device/memory.hpp>
#include <limen/execute/cpu_caches.hpp>
#include <limen/grid/inspect.hpp>

#include "PlainStep.hpp"
#include "PlainWall.hpp"
#include "Step.hpp"
#include "TrtD3Q19.hpp"
#include "Wall.hpp"
#include "couette.hpp"
#include "flow.hpp"

namespace limen::test {
namespace {

LIMEN_BACKEND_SUITE(LbmStorage);

TYPED_TEST(LbmStorage, SixteenBitsGiveCouetteFlowWithTheSameBitsInEveryPattern) {
  Couette<Half, Cpu> reference(0.05);
  reference.run(301);
  for (const Streaming streaming : patterns) {
    Couette<Half, TypeParam> channel(0.05, streaming);
    channel.run(301);
    // A half has 11 bits, and the flow stalls within a few roundings of its steady state.
    for (int y = 0; y < 8; ++y) EXPECT_NEAR(channel.momentum(y), 0.05 * (y + 0.5) / 8, 0.05 / 256);
    EXPECT_EQ(checksum(channel.block, channel.f), checksum(reference.block, reference.f));
  }
}

/// On a block whose planar results go past the CPU's caches, which interleaved ones never do.
template <class Number>
std::uint64_t after_a_large_step(int width, Layout layout) {
  int height = 100;
  while (
      !detail::exceeds_caches(std::int64_t{width} * (height - 100) * 2 * 9 * int{sizeof(Number)}))
    height += 100;
  Block<Cpu> block({width, height});
  const auto f = block.add<Number>("f", {.layout = layout, .lattice = D2Q9});
  const FieldView<Number> view = block.view(f);
  for_each_cell(block.interior(), [&](Cell cell) {
    view(cell, cell.x % 9) = Number(1e-4F * static_cast<float>(cell.x + cell.y % 97));
  });
  Step<Number, Cpu>({.f = f, .omega = 1.3, .force = {1e-3, 0}}).run(block);
  block.end_step();
  return checksum(block, f);
}

TEST(CpuLbmStorage, GivesTheSameBitsWhereResultsGoPastTheCaches) {
  for (const int width : {256, 283}) {
    EXPECT_EQ(after_a_large_step<Half>(width, Layout::planar),
              after_a_large_step<Half>(width, Layout::interleaved));
    EXPECT_EQ(after_a_large_step<double>(width, Layout::planar),
              after_a_large_step<double>(width, Layout::interleaved));
  }
}

TEST(CpuLbmStorage, AWallWithSoManyLinksThatItPrefetchesTurnsEachOneBack) {
  int height = 64;
  while (!detail::gains_by_prefetching(std::int64_t{100} * height * detail::line_bytes))
    height *= 2;
  Block<Cpu> block({100, height});
  const auto f = block.add<double>("f", {.lattice = D2Q9});
  const auto flags = walled(block, [](Cell cell) { return (cell.x + 2 * cell.y) % 5 == 0; });
  fill(block, f, ripple);
  Wall<double, Cpu> walls({.f = f});
  walls.bind(block, flags, walls_of_fluid);
  ASSERT_TRUE(detail::gains_by_prefetching(walls.entry_count(block) * detail::line_bytes));

  walls.run(block);
  const FieldView<double> view = block.view(f);
  const auto turned_back = [&](Link link) {
    return view(link.cell, D2Q9.opposite(link.direction)) == ripple(link.inside(), link.direction);
  };
  EXPECT_TRUE(std::ranges::all_of(walls.links(block), turned_back));
}

TYPED_TEST(LbmStorage, PlainPopulationsInASolversOwnArraysFlowLikeOurs) {
  const Channel<double, TypeParam> ours(6);
  Step<double, TypeParam> step({.f = ours.f, .omega = 1.3, .force = {1e-4, 0}});
  Wall<double, TypeParam> walls({.f = ours.f});
  fill(ours.block, ours.f, ripple);
  walls.bind(ours.block, ours.flags, walls_of_fluid);
  take_steps(21, Order::whole, ours.block, ours.f, step, walls);
  const auto expected = download(ours.block, ours.f);

  const auto weight = [](int q) { return q == 0 ? 4.0 / 9 : q < 5 ? 1.0 / 9 : 1.0 / 36; };
  // 6 by 8 cells with the ghost layer, in rows of 7: waLBerla's fzyx, then its zyxf.
  for (const Strides stride : {Strides{1, 7, 0, 56}, Strides{9, 63, 0, 1}}) {
    constexpr std::size_t length = 7UL * 8 * 9;
    Buffer<double, TypeParam> first(length);
    Buffer<double, TypeParam> second(length);
    const std::int64_t origin = stride.to({1, 1, 0});
    Block<TypeParam> block({4, 6}, {.periodic = {true, false, false}});
    const auto f =
        block.adopt("pdfs", FieldView<double>{first.data() + origin, block.size(), 1, 9, stride},
                    {.next = second.data() + origin, .lattice = D2Q9});
    fill(block, f, [&](Cell cell, int q) { return weight(q) + ripple(cell, q); });
    PlainStep<double, TypeParam> plain_step({.f = f, .omega = 1.3, .force = {1e-4, 0}});
    PlainWall<double, TypeParam> plain_walls({.f = f});
    plain_walls.bind(block, walled(block), walls_of_fluid);
    take_steps(21, Order::whole, block, f, plain_step, plain_walls);

    std::vector<double> raw(length);
    copy(raw.data(), second.data(), length);
    const FieldView<double> theirs{raw.data() + origin, block.size(), 1, 9, stride};
    EXPECT_TRUE(holds(
        expected, block.interior(), [&](Cell cell, int q) { return theirs(cell, q) - weight(q); },
        1e-15));
  }
}

/// A cube's bytes per cell, ghost cells counted as cells. Untouched memory costs the test nothing.
template <class Number>
double bytes_per_cell(int size, Streaming streaming) {
  Block<Cpu> block({size, size, size});
  const auto f = block.add<Number>("f", {.lattice = D3Q19, .streaming = streaming});
  const FieldView<Number> now = block.view(f);
  block.end_step();
  const int arrays = block.view(f).origin == now.origin ? 1 : 2;
  const auto values = static_cast<double>(now.stride.component * now.components);
  return arrays * values * sizeof(Number) / std::pow(size + 2, 3);
}

TEST(LbmMemory, InPlaceStreamingKeepsOneArray) {
  // Rows of 64 need no padding in either precision. One line parts each population from the next.
  constexpr double gap = 64.0 / (64 * 64 * 64);
  for (const Streaming streaming : {Streaming::aa, Streaming::esoteric_pull}) {
    EXPECT_EQ(bytes_per_cell<float>(62, streaming), 19 * (4 + gap));
    EXPECT_EQ(bytes_per_cell<Half>(62, streaming), 19 * (2 + gap));
  }
  EXPECT_EQ(bytes_per_cell<float>(62, Streaming::pull), 2 * 19 * (4 + gap));
}

#if LIMEN_HAS_GPU
using LbmLargeField = GpuTest;

TEST_F(LbmLargeField, TheLastOfOverTwoBillionValuesStreamsAndReadsBack) {
  constexpr int size = 484;
  constexpr std::size_t needed = std::size_t{20} << 30;
  if (gpu_free_bytes() < needed) GTEST_SKIP() << "needs 20 GiB of GPU memory";
  Block<Gpu> block({size, size, size});
  const auto f = block.add<float>("f", {.lattice = D3Q19});
  const auto value = [&](Cell cell, int q) {
    const FieldView<float> view = block.view(f);
    return view.origin + view.stride.to(cell, q);
  };
  constexpr int q = 18;
  const Cell last{size - 1, size - 1, size - 1};
  ASSERT_GT(value(last, q) - value({}, 0), std::int64_t{1} << 31);

  const float marker = 1e-3F;
  copy(value(last - D3Q19.offset(q), q), &marker, 1);
  library::TrtD3Q19<float, Gpu>({.f = f, .omega = 1.2}).run(block);
  block.end_step();

  // The collision spreads the marker over the last cell's populations, and keeps its mass.
  double mass = 0;
  float found = 0;
  for (int k = 0; k <= q; ++k) {
    copy(&found, value(last, k), 1);
    mass += static_cast<double>(found);
  }
  EXPECT_NEAR(mass, 1e-3, 1e-9);
  EXPECT_NE(found, 0);
}
#endif

}  // namespace
}  // namespace limen::test
