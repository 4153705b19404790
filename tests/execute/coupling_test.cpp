// Faces, random numbers, the step, cell lists, add_to and reductions, on one block and on many.
#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include <limen/device/graph.hpp>

#include "coupling_scene.hpp"
#include "support/backends.hpp"

namespace limen::test::coupling {
namespace {

using ::testing::ElementsAre;

constexpr double infinity = std::numeric_limits<double>::infinity();

// The vectors of Random123's known-answer file.
TEST(RandomNumbers, PhiloxGivesThePublishedVectors) {
  constexpr std::uint32_t ones = UINT32_MAX;
  EXPECT_THAT(philox({}, 0, 0).values, ElementsAre(0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8));
  EXPECT_THAT(philox({{ones, ones, ones, ones}}, ones, ones).values,
              ElementsAre(0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd));
  EXPECT_THAT(
      philox({{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}}, 0xa4093822, 0x299f31d0).values,
      ElementsAre(0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1));
}

template <class Real>
void expect_box_and_mullers_numbers() {
  const auto uniform = detail::uniform_from<Real>;
  EXPECT_GT(uniform(0), 0);
  EXPECT_EQ(uniform(0), 1 - uniform(UINT32_MAX));
  for (std::uint32_t k = 0; k < 4096; ++k) {
    // Sizes of every exponent, up to either end, and turns all around.
    const std::uint32_t word = philox({{k}}, 0, 0)[0] >> (k % 32);
    const Real size = uniform(k % 64 < 32 ? word : ~word);
    const Real turn = uniform(k << 20U);
    const long double radius = std::sqrt(-2 * std::log(static_cast<long double>(size)));
    const long double angle = 4 * std::acos(0.0L) * turn;
    const auto found = detail::normal_from(size, turn);
    const long double tolerance = 3 * std::numeric_limits<Real>::epsilon() * radius;
    ASSERT_LE(std::abs(found[0] - radius * std::cos(angle)), tolerance) << size << ' ' << turn;
    ASSERT_LE(std::abs(found[1] - radius * std::sin(angle)), tolerance) << size << ' ' << turn;
  }
}

TEST(RandomNumbers, NormalNumbersAreRightToTheirLastBitsInTheTailsToo) {
  expect_box_and_mullers_numbers<float>();
  expect_box_and_mullers_numbers<double>();
}

LIMEN_BACKEND_SUITE(Coupling);

TYPED_TEST(Coupling, AnySplitIntoBlocksAndPartsGivesTheBitsOfOneBlockOnTheCpu) {
  for (const bool periodic : {true, false}) {
    Scene<Cpu> whole({1, 1, 1}, {true, periodic, periodic});
    whole.diffuse(3);
    for (const Cell blocks : {Cell{1, 1, 1}, Cell{2, 1, 1}, Cell{3, 2, 2}}) {
      Scene<TypeParam> split(blocks, {true, periodic, periodic});
      split.diffuse(3, blocks.x != 2);
      EXPECT_EQ(split.outcome(), whole.outcome()) << blocks << periodic;
    }
  }
}

TYPED_TEST(Coupling, NoisyFluxesKeepTheTotalAcrossSeamsAndLeakIntoNoWall) {
  for (const Cell blocks : {Cell{1, 1, 1}, Cell{2, 2, 1}}) {
    Scene<TypeParam> scene(blocks);
    scene.convert.update(scene.domain, 0);
    const double before = scene.balance.measure(scene.domain).total;
    scene.diffuse(20);
    EXPECT_NEAR(scene.balance.measure(scene.domain).total, before, 1e-14 * before);
    const auto values = gather(scene.domain, u, everywhere);
    double in_walls = 0;  // whose cells pass noise among themselves
    for_each_cell(everywhere, [&](Cell cell) {
      in_walls += is_solid(cell) ? values(cell) : 0;
      EXPECT_NE(values(cell), 1 + noise(1, cell)) << cell;
    });
    EXPECT_NEAR(in_walls, 0, 1e-14);
  }
}

TYPED_TEST(Coupling, AWallTakesTheFluxThatItIsGivenOncePerLink) {
  Scene<TypeParam> scene({2, 1, 2});
  scene.convert.update(scene.domain, 0);
  scene.seal.update(scene.domain, 0.125);
  scene.spread.arguments().jitter = 0;
  scene.diffuse(1);
  double total = 0;
  const auto values = gather(scene.domain, u, everywhere);
  for_each_cell(everywhere, [&](Cell cell) {
    if (!is_solid(cell)) return;
    double taken = 0;
    for (int d = 1; d < D3Q27.size; ++d)
      taken += is_solid(image(cell + D3Q27.offset(d), grid)) ? 0 : 0.125;
    EXPECT_EQ(values(cell), taken) << cell;
    total += taken;
  });
  EXPECT_EQ(scene.seal.measure(scene.domain).total, total);
}

TYPED_TEST(Coupling, AllLinksOfACellAddToIt) {
  Scene<TypeParam> scene;
  fill(scene.domain, v, 0.5);
  scene.collect.run(scene.domain);
  int links = 0;
  const auto collected = [&](Cell cell, int component) {
    double sum = 0.5;
    for (int d = 1; d < D3Q7.size && component == 1 && is_solid(cell); ++d) {
      const Cell inside = image(cell - D3Q7.offset(d), grid);
      if (is_solid(inside)) continue;
      sum += scene.share({cell, d, D3Q7.offset(d)}) * (1 + noise(1, inside));
      ++links;
    }
    return sum;
  };
  EXPECT_TRUE(holds(gather(scene.domain, v, everywhere), everywhere, collected));
  EXPECT_EQ(scene.collect.measure(scene.domain).total, links);
}

TYPED_TEST(Coupling, TheNoiseChangesWithTheSeedAndWithEveryBitOfTheStep) {
  Scene<TypeParam> scene;
  const auto fluxes = [&](std::uint32_t seed, std::int64_t step) {
    scene.spread.arguments().seed = seed;
    scene.domain.set_step(step);
    scene.spread.run(scene.domain);
    return checksum(scene.domain, j);
  };
  const std::uint64_t first = fluxes(1, 0);
  for (const int bit : {1, 15, 16, 31}) EXPECT_NE(fluxes(1U | 1U << bit, 0), first) << bit;
  for (const int bit : {1, 31, 32, 47}) EXPECT_NE(fluxes(1, std::int64_t{1} << bit), first) << bit;
  EXPECT_EQ(fluxes(1, 0), first);
}

TYPED_TEST(Coupling, ACellListTakesJustItsCellsEachWithItsOwnPayload) {
  Scene<TypeParam> scene({2, 1, 1});
  fill(scene.domain, u, 8);
  scene.domain.set_step(2);
  const std::vector<Cell> cells{{10, 5, 6}, {0, 0, 0}, {-2, 3, 3}, {4, 3, 3}};
  scene.convert.bind(scene.domain, cells, std::vector{0.5, 0.25, 0.125, 1.0});
  const auto sums = scene.convert.measure(scene.domain);
  EXPECT_EQ(sums.total, 8 + 4 + 2 + 16);
  EXPECT_EQ(sums.lowest, 0.125);
  EXPECT_THAT(scene.convert.cells(scene.block()), ElementsAre(cells[1], cells[3]));

  scene.convert.run(scene.domain);
  const auto moved = [&](Cell cell) {
    return cell == cells[0]        ? 8
           : cell == cells[1]      ? 4
           : cell == Cell{9, 3, 3} ? 2
           : cell == cells[3]      ? 16
                                   : 0;
  };
  EXPECT_TRUE(holds(gather(scene.domain, u, everywhere), everywhere,
                    [&](Cell cell, int) { return 8 - moved(cell); }));
  EXPECT_TRUE(holds(gather(scene.domain, v, everywhere), everywhere,
                    [&](Cell cell, int k) { return k == 0 ? moved(cell) : 0; }));
  EXPECT_TRUE(holds(gather(scene.domain, n, everywhere), everywhere,
                    [&](Cell cell, int) { return moved(cell) > 0 ? 1 : 0; }));

  scene.convert.bind(scene.domain, [](Cell) { return false; }, 1);
  EXPECT_EQ(scene.convert.measure(scene.domain).total, 0);
  EXPECT_EQ(scene.convert.measure(scene.domain).lowest, infinity);
}

TYPED_TEST(Coupling, BadListsAndFieldsAreRefusedAndTheOldListStays) {
  Scene<TypeParam> scene({2, 1, 1}, {true, false, false});
  const auto cells = scene.convert.cells(scene.block());
  const auto bind = [&](const std::vector<Cell>& given, const std::vector<double>& payloads) {
    return [&scene, given, payloads] { scene.convert.bind(scene.domain, given, payloads); };
  };
  EXPECT_TRUE(refused(bind({{9, 6, 0}}, {1}), {"Convert", "(9, 6, 0)", "outside the grid"}));
  EXPECT_TRUE(refused(bind({{10, 1, 1}, {-1, 1, 1}}, {1, 1}), {"Convert", "(10, 1, 1)", "twice"}));
  EXPECT_TRUE(refused(bind({{1, 1, 1}}, {1, 1}), {"Convert", "2 payloads", "1 cells"}));
  EXPECT_EQ(scene.convert.cells(scene.block()), cells);

  Block<TypeParam> bare(grid);
  bare.template add<double>("u");
  bare.template add<double>("j", {.components = 13, .ghost = 0});
  EXPECT_TRUE(refused([&] { scene.spread.run(bare); }, {"Spread", "'j'", "needs 1"}));
}

TYPED_TEST(Coupling, ASweepsReductionsAreExactWhateverItsTerms) {
  Balance<double, TypeParam> balance({.u = u, .j = j});
  for (const Layout layout : {Layout::planar, Layout::interleaved}) {
    Block<TypeParam> block({301, 19, 2});
    block.template add<double>("u");
    block.template add<double>("j", {.components = 13, .layout = layout});
    // The upper plane cancels the lower one, over 600 orders of magnitude, but for one cell.
    const auto term = [](Cell cell) {
      const Cell lower{cell.z == 0 ? cell.x : 300 - cell.x, cell.y, 0};
      const int exponent = static_cast<int>(noise(5, lower) * (cell.y < 9 ? 2000 : 20)) - 1000;
      return cell == Cell{7, 3, 1}
                 ? 0
                 : std::ldexp((cell.z == 0 ? 1 : -1) * (1 + noise(4, lower) / 3), exponent);
    };
    fill(block, u, term);
    std::vector<double> terms;
    for_each_cell(block.interior(), [&](Cell cell) { terms.push_back(term(cell)); });
    const auto sums = balance.measure(block);
    EXPECT_EQ(sums.total, term({293, 3, 0}));
    EXPECT_EQ(sums.lowest, std::ranges::min(terms));
    EXPECT_EQ(sums.highest, std::ranges::max(terms));

    const auto with = [&](double odd, double others) {
      fill(block, u, [&](Cell cell) { return cell == Cell{300, 18, 1} ? odd : others; });
      return balance.measure(block);
    };
    EXPECT_EQ(with(1, 1).total, 301 * 19 * 2);
    EXPECT_EQ(with(-infinity, 1).total, -infinity);
    EXPECT_EQ(with(-infinity, 1e308).highest, 1e308);
    EXPECT_TRUE(std::signbit(with(-0.0, 0).lowest) && !std::signbit(with(0, -0.0).highest));
    const auto spoilt = with(std::nan(""), 1);
    EXPECT_TRUE(std::isnan(spoilt.total) && std::isnan(spoilt.lowest) &&
                std::isnan(spoilt.highest));
  }
}

#if LIMEN_HAS_GPU
/// The outcome of a step on a block that is large enough for a GPU's threads to take packets.
template <class Backend>
std::pair<std::uint64_t, double> large_step() {
  Block<Backend> block({131, 91, 89}, {.periodic = {true, false, true}});
  fill(block, block.template add<double>("u"), noisy(6));
  block.template add<double>("j", {.components = face_count(D3Q27)});
  Spread<double, Backend>({.u = u, .j = j, .seed = 8U, .jitter = 0.1}).run(block);
  const Balance<double, Backend> balance({.u = u, .j = j});
  balance.run(block);
  return {checksum(block, u), balance.measure(block).total};
}

class GpuFaces : public GpuTest {};

TEST_F(GpuFaces, PacketsGiveTheBitsOfTheCpu) { EXPECT_EQ(large_step<Gpu>(), large_step<Cpu>()); }

template <class Backend>
std::uint64_t large_noisy_flux() {
  Block<Backend> block({131, 91, 89}, {.periodic = {true, false, true}});
  const auto amount = block.template add<float>("u");
  const auto flux = block.template add<float>("j", {.components = face_count(D3Q27)});
  fill(block, amount, noisy(6));
  Spread<float, Backend>({.u = amount, .j = flux, .seed = 8U, .jitter = 0.1}).run(block);
  return checksum(block, flux);
}

TEST_F(GpuFaces, PacketsOfHalfAVectorGiveTheBitsOfTheCpu) {
  EXPECT_EQ(large_noisy_flux<Gpu>(), large_noisy_flux<Cpu>());
}

class GpuClock : public GpuTest {};

TEST_F(GpuClock, EachReplayOfAGraphHasItsOwnStepsAndNoise) {
  for (const Cell blocks : {Cell{1, 1, 1}, Cell{2, 1, 1}}) {
    Scene<Cpu> plain;
    Scene<Gpu> replayed(blocks);
    const Stream<Gpu> stream;
    Graph graph;
    replayed.diffuse(1, false, stream);
    graph.capture(stream, [&] { replayed.diffuse(2, false, stream); });
    for (int k = 0; k < 3; ++k) graph.launch(stream);
    replayed.diffuse(2, false, stream);
    graph.launch(stream);
    plain.diffuse(11);
    EXPECT_EQ(replayed.outcome(), plain.outcome());
  }
}

TEST_F(GpuClock, AGraphWhoseBlocksAreNoLongerInStepIsStale) {
  const Scene<Gpu> first;
  const Scene<Gpu> second;
  const Stream<Gpu> stream;
  Graph graph;
  graph.capture(stream, [&] {
    for (const auto* scene : {&first, &second}) scene->spread.run(scene->block(), stream);
  });
  second.domain.set_step(2);
  EXPECT_TRUE(refused([&] { graph.launch(stream); }, {"stale", "same number of steps"}));
}
#endif

}  // namespace
}  // namespace limen::test::coupling
