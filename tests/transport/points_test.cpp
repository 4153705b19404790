// Interpolation to points and spreading from them.
#include <algorithm>
#include <bit>
#include <cmath>

#include <limen/domain/fields.hpp>
#include <limen/grid/staging.hpp>
#include <limen/points/points.hpp>

#include "support/backends.hpp"
#include "support/grids.hpp"
#include "support/ranks.hpp"

namespace limen::test {
namespace {

LIMEN_BACKEND_SUITE(PointSets);

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::Pointwise;
using Positions = std::vector<Position>;

constexpr std::array footprints{Footprint::linear, Footprint::three_point, Footprint::four_point};
constexpr Cell grid{9, 8, 7};
/// Periodic along x and y, and closed along z.
constexpr std::array channel{true, true, false};

/// A field of three components, and points on it.
template <class T, class Backend>
struct Coupled {
  Coupled(Extent extent, const DomainOptions& options, Footprint footprint, const Positions& at)
      : domain(extent, options), points(domain, footprint) {
    points.place(at);
  }

  std::vector<T> interpolate() {
    auto values = to_backend<Backend>(std::vector<T>(3 * points.size(), -1));
    points.interpolate(field, {values.data(), values.size()});
    return to_host(values);
  }
  HostField<T> spread(const std::vector<T>& amounts) {
    const auto given = to_backend<Backend>(amounts);
    points.spread(field, {given.data(), given.size()});
    return gather(domain, field, {{}, domain.grid()});
  }

  Domain<Backend> domain;
  Field<T> field = domain.template add<T>("u", {.components = 3});
  Points<Backend> points;
};

Positions scattered(int count, Position low, Position high) {
  Positions all;
  for (int i = 0; i < count; ++i) {
    Position& at = all.emplace_back();
    for (int a = 0; a < 3; ++a) at[a] = low[a] + (high[a] - low[a]) * noise(1, {i, 0, 0}, a);
  }
  return all;
}

/// Unfolded along the periodic axes, and right up to the closed sides.
Positions everywhere(int count) {
  Positions all = scattered(count - 2, {{-30, -30, -0.5}}, {{30, 30, 6.5}});
  all.insert(all.end(), {{{8.5, -0.5, -0.5}}, {{-1e-20, 8, 6.5}}});
  return all;
}

/// Of both signs, over `decades` powers of ten.
template <class T>
std::vector<T> forces(int count, double decades) {
  std::vector<T> all;
  for (int i = 0; i < 3 * count; ++i) {
    const double size = std::pow(10, decades * noise(3, {i / 3, 0, 0}));
    all.push_back(static_cast<T>((noise(2, {i, 0, 0}) - 0.5) * size));
  }
  return all;
}

TYPED_TEST(PointSets, InterpolateALinearFieldExactly) {
  const auto linear = [](Position at, int k) { return k + 0.5 * at[0] - k * at[1] + 3 * at[2]; };
  const Positions at = scattered(50, {{1, 1, 1}}, {{7, 6, 5}});
  std::vector<double> expected;
  for (const Position& point : at) {
    for (int k = 0; k < 3; ++k) expected.push_back(linear(point, k));
  }
  for (const Footprint footprint : footprints) {
    Coupled<double, TypeParam> c(grid, {}, footprint, at);
    fill(c.domain, c.field,
         [&](Cell i, int k) { return linear({{1. * i.x, 1. * i.y, 1. * i.z}}, k); });
    EXPECT_THAT(c.interpolate(), Pointwise(DoubleNear(1e-13), expected));
  }
}

TYPED_TEST(PointSets, WeighCellsAsThePapersDo) {
  // On a cell's centre, along each of two axes.
  const std::array<std::array<double, 2>, 3> own_and_next{{{1, 0}, {2. / 3, 1. / 6}, {0.5, 0.25}}};
  for (std::size_t k = 0; k < 3; ++k) {
    Coupled<double, TypeParam> c({5, 5}, {.periodic = channel}, footprints[k], {{{5, -5, 77}}});
    const auto weight = [&](int i) {
      return i == 0 ? own_and_next[k][0] : i % 3 == 1 ? own_and_next[k][1] : 0;
    };
    const auto expected = [&](Cell cell, int n) { return n * weight(cell.x) * weight(cell.y); };
    EXPECT_TRUE(holds(c.spread({0, 1, 2}), {{}, {5, 5, 1}}, expected, 1e-15));
  }
}

TYPED_TEST(PointSets, SpreadTheTotalForceAsTheTransposeOfInterpolation) {
  const auto amounts = forces<double>(300, 0);
  for (const Footprint footprint : footprints) {
    Coupled<double, TypeParam> c(grid, {.periodic = channel}, footprint, everywhere(300));
    fill(c.domain, c.field, noisy(5));
    const std::vector<double> values = c.interpolate();
    const HostField<double> after = c.spread(amounts);
    for (int k = 0; k < 3; ++k) {
      double force = 0;
      double power = 0;
      for (auto i = static_cast<std::size_t>(k); i < amounts.size(); i += 3) {
        force += amounts[i];
        power += amounts[i] * values[i];
      }
      for_each_cell(after.cells(), [&](Cell cell) {
        const double gained = after(cell, k) - noise(5, cell, k);
        force -= gained;
        power -= gained * noise(5, cell, k);
      });
      EXPECT_NEAR(force, 0, 1e-13);
      EXPECT_NEAR(power, 0, 1e-13);
    }
  }
}

TYPED_TEST(PointSets, GiveTheSameBitsInAnyOrderOnAnyBlocks) {
  constexpr int count = 2000;
  const Positions at = everywhere(count);
  const auto amounts = forces<double>(count, 3);
  const Positions at_reversed(at.rbegin(), at.rend());
  std::vector<double> reversed;
  for (auto end = amounts.end(); end != amounts.begin(); end -= 3) {
    reversed.insert(reversed.end(), end - 3, end);
  }
  const DomainOptions cut{.ranks = all_ranks(), .cuts = {{{1, 5}, {4}, {6}}}, .periodic = channel};
  for (const Footprint footprint : footprints) {
    Coupled<double, Cpu> one(grid, {.periodic = channel}, footprint, at);
    Coupled<double, TypeParam> many(grid, cut, footprint, at_reversed);
    for (int round = 0; round < 2; ++round) {
      one.spread(amounts);
      many.spread(reversed);
    }
    EXPECT_EQ(checksum(many.domain, many.field), checksum(one.domain, one.field));

    // Each point has its value on one rank, and zeros on the others.
    many.points.place(at);
    std::vector<std::uint64_t> words;
    for (const double value : many.interpolate())
      words.push_back(std::bit_cast<std::uint64_t>(value));
    all_ranks().add(words);
    const auto bits = [](double value) { return std::bit_cast<std::uint64_t>(value); };
    EXPECT_TRUE(std::ranges::equal(words, one.interpolate(), {}, {}, bits));
  }
}

TYPED_TEST(PointSets, SpreadAlikeHoweverMuchOfTheGridIsEmpty) {
  const Positions at = scattered(200, {{1, 1, 1}}, {{7, 6, 5}});
  const auto amounts = forces<double>(200, 3);
  Coupled<double, TypeParam> full(grid, {}, Footprint::linear, at);
  Coupled<double, TypeParam> sparse({30, 30, 30}, {}, Footprint::linear, at);
  for (int round = 0; round < 2; ++round)
    EXPECT_TRUE(holds(sparse.spread(amounts), {{}, grid}, full.spread(amounts)));
}

TYPED_TEST(PointSets, KeepTheCallersOrderWhenThereAreEnoughToSort) {
  constexpr int count = 20000;
  const Positions at = everywhere(count);
  const auto amounts = forces<double>(count, 0);
  Coupled<double, TypeParam> all(grid, {.periodic = channel}, Footprint::linear, at);
  Coupled<double, TypeParam> halves(grid, {.periodic = channel}, Footprint::linear, {});
  for (const auto* c : {&all, &halves}) fill(c->domain, c->field, noisy(5));
  std::vector<double> values;
  for (const int first : {0, count / 2}) {
    halves.points.place(std::span(at).subspan(static_cast<std::size_t>(first), count / 2));
    std::ranges::copy(halves.interpolate(), std::back_inserter(values));
  }
  EXPECT_EQ(all.interpolate(), values);

  halves.spread({amounts.begin() + 3 * count / 2, amounts.end()});
  halves.points.place(std::span(at).first(count / 2));
  const auto expected = halves.spread({amounts.begin(), amounts.begin() + 3 * count / 2});
  EXPECT_TRUE(holds(all.spread(amounts), {{}, grid}, expected, 1e-12));
}

TYPED_TEST(PointSets, KeepASmallForceBesideALargeOneAndShowAnInfiniteOne) {
  Positions at(1000, {{2, 2, 2}});
  at.insert(at.end(), {{{3, 2, 2}}, {{6, 2, 2}}});
  std::vector<float> amounts(3000, 0x1p100F);
  amounts.insert(amounts.end(), {0x1p-120F, 0, 0, HUGE_VALF, 0, 0});
  Coupled<float, TypeParam> c(grid, {}, Footprint::linear, at);
  const HostField<float> found = c.spread(amounts);
  EXPECT_EQ(found({2, 2, 2}, 1), 1000 * 0x1p100F);
  EXPECT_EQ(found({3, 2, 2}), 0x1p-120F);
  EXPECT_TRUE(std::isnan(found({6, 2, 2})));
  EXPECT_EQ(found({7, 2, 2}), 0);
}

TYPED_TEST(PointSets, ServeOneBlockOfASolversGridThroughItsGhostCells) {
  Block<TypeParam> block({4, 4}, {.origin = {4, 0, 0}, .grid = {8, 4, 1}, .periodic = channel});
  const auto u = block.template add<double>("u", {.next = true});
  fill(block, u, [](Cell cell) { return cell.x; });
  block.end_step();
  Points<TypeParam> points(block);
  points.place(Positions{{{3.75, 1, 0}}, {{-0.75, 3.5, 0}}, {{3.25, 0, 0}}});
  auto values = to_backend<TypeParam>(std::vector<double>(3, 1));
  points.interpolate(u, {values.data(), 3});
  EXPECT_THAT(to_host(values), ElementsAre(3.75, 0.75 * 7, 0));

  const auto amounts = to_backend<TypeParam>(std::vector<double>{0, 0, 8});
  points.spread(u, {amounts.data(), 3});
  EXPECT_EQ(download(block, u)({0, 0, 0}), 4 + 2);

  Points<TypeParam> wide(block, Footprint::four_point);
  EXPECT_TRUE(refused([&] { wide.interpolate(u, {}); }, {"'u'", "2 ghost layers"}));
}

TYPED_TEST(PointSets, RefuseBadInputAndChangeNothing) {
  Coupled<double, TypeParam> c(grid, {.periodic = channel}, Footprint::linear, {{{1, 2, 3}}});
  const auto place = [&](Position bad) {
    return [&c, bad] { c.points.place(Positions{{{0, 0, 0}}, bad, bad}); };
  };
  EXPECT_TRUE(refused(place({{0, 0, 6.51}}), {"point 1", "6.51", "outside"}));
  EXPECT_TRUE(refused(place({{std::nan(""), 0, 0}}), {"point 1"}));
  EXPECT_TRUE(refused(place({{0, 1e300, 0}}), {"point 1"}));
  EXPECT_TRUE(refused([&] { c.spread({1, 2}); }, {"'u'", "3 component", "2 numbers"}));
  EXPECT_TRUE(refused([&] { c.points.spread(Field<double>("v"), {}); }, {"'v'"}));
  const auto f = c.domain.template add<double>("f", {.lattice = D3Q7});
  EXPECT_TRUE(refused([&] { c.points.interpolate(f, {}); }, {"'f'", "populations"}));
  if constexpr (std::is_same_v<TypeParam, Gpu>) {
    const std::vector<double> on_host(3);
    if (!reachable_from<Gpu>(on_host.data())) {
      EXPECT_TRUE(refused([&] { c.points.spread(c.field, on_host); }, {"memory"}));
    }
  }
  EXPECT_TRUE(holds(c.spread({1, 1, 1}), {{}, grid},
                    [](Cell cell, int) { return cell == Cell{1, 2, 3} ? 1 : 0; }));
  c.points.place({});
  EXPECT_TRUE(c.interpolate().empty());
}

}  // namespace
}  // namespace limen::test
