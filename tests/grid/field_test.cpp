// Blocks and their fields: memory, transfers, periodic images, checksums and refusals.
#include <complex>
#include <limits>

#include <limen/grid/inspect.hpp>
#include <limen/grid/wrap.hpp>

#include "support/backends.hpp"
#include "support/caller_array.hpp"
#include "support/grids.hpp"

namespace limen::test {
namespace {

constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

LIMEN_BACKEND_SUITE(Fields);

TYPED_TEST(Fields, StartAsZerosWhereAnotherHeldNaN) {
  for (int round = 0; round < 3; ++round) {
    Block<TypeParam> block({17, 9, 5});
    const auto u = block.template add<float>("u", {.components = 2, .next = true});
    for (int array = 0; array < 2; ++array, block.end_step()) {
      const auto values = download(block, u);
      EXPECT_TRUE(holds(values, values.cells(), [](Cell, int) { return 0; }));
    }
    fill(block, u, not_a_number);
  }
}

TYPED_TEST(Fields, ReadBackWhatWasFilledInEveryLayoutAndPattern) {
  for (const Layout layout : {Layout::planar, Layout::interleaved}) {
    for (const Streaming streaming : {Streaming::pull, Streaming::aa, Streaming::esoteric_pull}) {
      Block<TypeParam> block({5, 3, 2});
      const auto f = block.template add<float>(
          "f", {.layout = layout, .lattice = D3Q15, .streaming = streaming});
      for (int step = 0; step < 2; ++step, block.end_step()) {
        fill(block, f, noisy(step));
        EXPECT_TRUE(holds(download(block, f), block.interior(), noisy(step)));
      }
    }
  }
}

TYPED_TEST(Fields, HoldHalvesIntegersAndComplexNumbers) {
  Block<TypeParam> block({3, 2});
  const auto half = block.template add<Half>("half");
  const auto whole = block.template add<std::int32_t>("whole");
  const auto complex = block.template add<std::complex<double>>("complex", {.components = 2});
  fill(block, half, [](Cell cell) { return static_cast<float>(cell.x) / 4; });
  fill(block, whole, [](Cell cell) { return INT32_MIN + (cell.y + 1); });
  fill(block, complex, [](Cell cell, int k) { return std::complex<double>(cell.x, k + 0.1); });
  EXPECT_EQ(static_cast<float>(download(block, half)({3, 0})), 0.75F);
  EXPECT_EQ(download(block, whole)({0, -1}), INT32_MIN);
  EXPECT_EQ(download(block, complex)({2, 1}, 1), std::complex<double>(2, 1.1));
}

TYPED_TEST(Fields, SwapWithTheirNextWhenAStepEnds) {
  Block<TypeParam> block({4, 4, 4});
  const auto u = block.template add<double>("u", {.next = true});
  const auto fixed = block.template add<double>("fixed");
  const double* first = block.view(u).origin;
  const double* only = block.view(fixed).origin;
  const Block<TypeParam> handle = block;
  handle.end_step();
  EXPECT_EQ(block.step(), 1);
  EXPECT_NE(block.view(u).origin, first);
  EXPECT_EQ(block.view(fixed).origin, only);
  block.end_step();
  EXPECT_EQ(block.view(u).origin, first);
}

TYPED_TEST(Fields, LiveInTheCallersMemoryWhenAdopted) {
  for (const Layout layout : {Layout::planar, Layout::interleaved}) {
    Block<TypeParam> block({7, 3, 4});
    block.end_step();  // the array that is given is the current one at odd steps too
    const CallerArray<float, TypeParam> array(block.geometry(), 3, 2, layout);
    const CallerArray<float, TypeParam> next(block.geometry(), 3, 2, layout);
    const auto u = block.adopt("u", array.view(), {.next = next.view().origin});
    EXPECT_EQ(block.view(u).origin, array.view().origin);
    fill(block, u, noisy(1));
    EXPECT_EQ(array.values()({-2, 4, 5}, 2), noise(1, {-2, 4, 5}, 2));
    EXPECT_TRUE(holds(download(block, u), block.geometry().with_ghosts(2), array.values()));
    EXPECT_TRUE(array.padding_is_intact());
  }
}

TEST(CpuFields, KeepTheirComponentsAnOddNumberOfLinesApart) {
  for (const int side : {14, 15, 30}) {
    Block<Cpu> block({side, side, side});
    const auto f = block.add<float>("f", {.lattice = D3Q19});
    EXPECT_EQ(block.view(f).stride.component % 32, 16) << side;
  }
}

TEST(InPlaceFields, StayWithinTheirBytesPerCell) {
  // Only the rows' padding counts, so one row of 512 cells shows the cost for 512^3.
  Block<Cpu> block({512, 1, 1});
  const FieldOptions options{.lattice = D3Q19, .streaming = Streaming::esoteric_pull};
  const auto single = block.add<float>("single", options);
  const auto half = block.add<Half>("half", options);
  EXPECT_LE(19 * 4 * block.view(single).stride.y, 81 * 512);
  EXPECT_LE(19 * 2 * block.view(half).stride.y, 43 * 512);
  const float* array = block.view(single).origin;
  block.end_step();
  EXPECT_EQ(block.view(single).origin, array);
}

TYPED_TEST(Fields, AreRefusedWhenTheyCannotWork) {
  using B = Block<TypeParam>;
  EXPECT_TRUE(refused([] { B({4, 0, 4}); }, {"(4, 0, 4)", "at least one cell"}));
  EXPECT_TRUE(refused([] { B({4, 4, 4}, {.origin = {2, 0, 0}, .grid = {5, 4, 4}}); }, {"leaves"}));
  EXPECT_TRUE(refused([] { B({4, 4}, {.periodic = {false, false, true}}); }, {"no z axis"}));

  B block({4, 5, 6});
  const auto add = [&](FieldOptions options) {
    return [&block, options] { block.template add<float>("u", options); };
  };
  EXPECT_TRUE(refused(add({.components = 0}), {"'u'", "block 4x5x6", "component"}));
  EXPECT_TRUE(refused(add({.ghost = -1}), {"ghost layers"}));
  EXPECT_TRUE(refused(add({.lattice = D2Q9}), {"D2Q9", "3D"}));
  EXPECT_TRUE(refused(add({.components = 9, .lattice = D3Q19}), {"9 components", "D3Q19"}));
  EXPECT_TRUE(refused(add({.streaming = Streaming::aa}), {"lattice"}));
  EXPECT_TRUE(refused(add({.ghost = 0, .lattice = D3Q7, .streaming = Streaming::aa}), {"ghost"}));
  add({})();
  EXPECT_TRUE(refused(add({}), {"exists already"}));
  EXPECT_TRUE(refused([&] { download(block, Field<double>("u")); }, {"float", "double"}));
  EXPECT_TRUE(refused([&] { download(block, Field<float>("v")); }, {"no field 'v'"}));
  EXPECT_TRUE(refused(
      [&] { upload(block, Field<float>("u"), HostField<float>(block.interior(), 1)); }, {"shape"}));
}

TYPED_TEST(Fields, AreRefusedOverMemoryThatCannotWork) {
  Block<TypeParam> block({4, 5, 6});
  const CallerArray<float, TypeParam> array(block.geometry());
  const FieldView<float> good = array.view();
  FieldView<float> view = good;
  const auto adopt = [&] { block.adopt("u", view); };
  view.size.x = 3;
  EXPECT_TRUE(refused(adopt, {"'u'", "(3, 5, 6)"}));
  (view = good).origin = nullptr;
  EXPECT_TRUE(refused(adopt, {"null"}));
  (view = good).stride.y = 4;  // forgets the ghost cells
  EXPECT_TRUE(refused(adopt, {"share memory"}));
  for (const std::int64_t shift : {std::int64_t{0}, good.stride.y}) {
    EXPECT_TRUE(refused([&] { block.adopt("u", good, {.next = good.origin + shift}); }, {".next"}));
  }
  // Two arrays whose values alternate share none.
  const CallerArray<float, TypeParam> pair(block.geometry(), 2, 1, Layout::interleaved);
  (view = pair.view()).components = 1;
  EXPECT_NO_THROW(block.adopt("u", view, {.next = view.origin + 1}));
}

#if LIMEN_HAS_GPU
using GpuFields = GpuTest;

TEST_F(GpuFields, AreRefusedOverTheOtherBackEndsMemory) {
  Block<Cpu> cpu({4, 4, 4});
  Block<Gpu> gpu({4, 4, 4});
  const FieldView<float> host = cpu.view(cpu.add<float>("u"));
  const FieldView<float> device = gpu.view(gpu.add<float>("u"));
  EXPECT_TRUE(refused([&] { gpu.adopt("v", host); }, {"'v'", "host memory"}));
  EXPECT_TRUE(refused([&] { cpu.adopt("v", device); }, {"'v'", "GPU memory"}));
}
#endif

LIMEN_BACKEND_SUITE(Wrap);

TYPED_TEST(Wrap, FillsGhostCellsAlongPeriodicAxesOnly) {
  for (const Cell size : {Cell{1, 2, 3}, Cell{131, 3, 1}, Cell{2, 133, 2}}) {
    for (int axes = 0; axes < 8; ++axes) {
      const Cell period{(axes & 1) * size.x, (axes >> 1 & 1) * size.y, (axes >> 2) * size.z};
      Block<TypeParam> block(size, {.periodic = {period.x > 0, period.y > 0, period.z > 0}});
      const Layout layout = size.x == 2 ? Layout::interleaved : Layout::planar;
      const auto u =
          block.template add<float>("u", {.components = 2, .ghost = 2, .layout = layout});
      HostField<float> start(block.geometry().with_ghosts(2), 2);
      for (int k = 0; k < 2; ++k) {
        for_each_cell(start.cells(),
                      [&](Cell c) { start(c, k) = static_cast<float>(noise(2, c, k)); });
      }
      upload(block, u, start);
      wrap(block, u);
      ASSERT_TRUE(holds(download(block, u), start.cells(),
                        [&](Cell cell, int k) { return noise(2, image(cell, period), k); }))
          << size << " with period " << period;
    }
  }
}

TYPED_TEST(Wrap, BringsEachCellItsIncomingPopulationsUnderInPlaceStreaming) {
  const Cell size{3, 1, 4};
  for (const Streaming streaming : {Streaming::aa, Streaming::esoteric_pull}) {
    Block<TypeParam> block(size, {.periodic = {true, true, true}});
    const auto f = block.template add<float>("f", {.lattice = D3Q27, .streaming = streaming});
    for (int step = 0; step < 2; ++step, block.end_step()) {
      HostField<float> values(block.geometry().with_ghosts(1), 27);
      for (int d = 0; d < 27; ++d) {
        for_each_cell(block.interior(),
                      [&](Cell c) { values(c, d) = static_cast<float>(noise(3, c, d)); });
      }
      upload(block, f, values);
      wrap(block, f);
      values = download(block, f);
      for (int d = 0; d < 27; ++d) {
        for_each_cell(block.interior().moved(-D3Q27.offset(d)), [&](Cell from) {
          ASSERT_EQ(values(from, d), noise(3, image(from, size), d)) << from << d;
        });
      }
    }
  }
}

LIMEN_BACKEND_SUITE(Checksums);

template <class Backend, class Value>
std::uint64_t checksum_of(Box part, const FieldOptions& options, Value value) {
  Block<Backend> block(part.size(), {.origin = part.begin, .grid = {9, 4, 3}});
  const auto f = block.template add<float>("f", options);
  fill(block, f, value);
  return checksum(block, f);
}

TYPED_TEST(Checksums, AddUpOverBlocksWhateverTheLayoutOrBackEnd) {
  const auto whole = checksum_of<Cpu>({{}, {9, 4, 3}}, {.lattice = D3Q7}, noisy(4));
  const auto west = checksum_of<TypeParam>(
      {{}, {2, 4, 3}}, {.layout = Layout::interleaved, .lattice = D3Q7}, noisy(4));
  const auto east = checksum_of<TypeParam>(
      {{2, 0, 0}, {9, 4, 3}}, {.ghost = 2, .lattice = D3Q7, .streaming = Streaming::aa}, noisy(4));
  EXPECT_EQ(west + east, whole);
}

TYPED_TEST(Checksums, SeeWhereAValueIsAndTheSignOfZero) {
  const auto with = [](Cell where, int component, float value) {
    return checksum_of<TypeParam>({{}, {9, 4, 3}}, {.components = 2}, [=](Cell cell, int k) {
      return cell == where && k == component ? value : 0.0F;
    });
  };
  EXPECT_NE(with({1, 0, 0}, 0, 1), with({0, 1, 0}, 0, 1));
  EXPECT_NE(with({1, 0, 0}, 0, 1), with({1, 0, 0}, 1, 1));
  EXPECT_NE(with({8, 3, 2}, 1, -0.0F), with({8, 3, 2}, 1, 0));
  EXPECT_EQ(with({-1, 0, 0}, 0, 1), with({-1, 0, 0}, 0, 2));
}

TYPED_TEST(Checksums, AndTheSearchForNaNSkipCellsOutsideTheDomain) {
  Block<TypeParam> block({6, 5, 4}, {.origin = {10, 0, 0}});
  const auto u = block.template add<float>("u");
  const auto is_wall = [](Cell cell) { return cell.z == 0; };
  const auto flags = walled(block, is_wall);
  const std::uint64_t zeros = checksum(block, u, flags, fluid);
  fill(block, u, [&](Cell cell) { return is_wall(cell) ? not_a_number : 0; });
  EXPECT_EQ(checksum(block, u, flags, fluid), zeros);
  EXPECT_NO_THROW(check_finite(block, u, flags, fluid));
  EXPECT_TRUE(refused([&] { check_finite(block, u); }, {"(10, 0, 0)"}));
}

template <class T, class Backend>
void expect_blow_up_found(float largest) {
  Block<Backend> block({6, 5, 4});
  const auto u = block.template add<T>("u", {.components = 2});
  fill(block, u, -largest);
  EXPECT_NO_THROW(check_finite(block, u));
  fill(block, u, [](Cell cell, int k) {
    return k == 1 && cell.x > 2 && cell.z > 1 ? std::numeric_limits<float>::infinity() : 0;
  });
  block.end_step();
  EXPECT_TRUE(refused([&] { check_finite(block, u); }, {"'u'", "step 1", "cell (3, 0, 2)"}));
}

TYPED_TEST(Fields, ThatBlowUpNameTheStepAndTheFirstCell) {
  expect_blow_up_found<Half, TypeParam>(65504);
  expect_blow_up_found<float, TypeParam>(std::numeric_limits<float>::max());
  expect_blow_up_found<double, TypeParam>(std::numeric_limits<float>::max());
}

}  // namespace
}  // namespace limen::test
