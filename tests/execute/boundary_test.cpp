// Boundaries: the ways to bind them, their payloads, their parts and what they refuse.
#include <cmath>
#include <cstdlib>
#include <memory>

#include "Dirichlet.hpp"
#include "Dirichlet2D.hpp"
#include "DirichletWall.hpp"
#include "HoldPair.hpp"
#include "ramp.hpp"
#include "support/backends.hpp"
#include "support/caller_array.hpp"
#include "support/grids.hpp"

namespace limen::test::boundaries {
namespace {

using library::Dirichlet;
using library::DirichletWall;

const Field<float> u("u");
constexpr float untouched = -5;

template <class Backend>
Block<Backend> block_of(Extent extent, const BlockOptions& options = {}, int ghost = 1) {
  Block<Backend> block(extent, options);
  fill(block, block.template add<float>("u", {.ghost = ghost}), untouched);
  return block;
}

/// Whether u is as expected in every cell, ghost cells included.
template <class Backend, class Expected>
::testing::AssertionResult u_is(const Block<Backend>& block, Expected expected,
                                double tolerance = 0) {
  const auto values = download(block, u);
  return holds(values, values.cells(), [&](Cell cell, int) { return expected(cell); }, tolerance);
}

/// Whether a cell is a ghost cell that shares a face with the box.
bool on_a_face(Box box, Cell cell) {
  int outside = 0;
  for (int a = 0; a < 3; ++a) outside += cell[a] < box.begin[a] || cell[a] >= box.end[a] ? 1 : 0;
  return outside == 1 && box.distance_to(cell) == 1;
}

float by_cell(Link link) { return static_cast<float>(noise(1, link.cell)); }

/// An entry of waLBerla's index vector for a Dirichlet condition.
struct Record {
  std::int32_t x, y, z, dir;
  float value;
};
static_assert(sizeof(Record) == 20);

LIMEN_BACKEND_SUITE(Boundaries);

TYPED_TEST(Boundaries, SetEveryCellOfAThinPlateAndASingleCell) {
  const auto is_solid = [](Cell cell) {
    return Box{{3, 0, 0}, {4, 5, 4}}.contains(cell) || cell == Cell{6, 2, 2};
  };
  for (const float value : {42.0F, 0.0F}) {
    const auto block = block_of<TypeParam>({9, 5, 4});
    Dirichlet<float, TypeParam> hold({.u = u});
    hold.bind(block, is_solid, [&](Link) { return value; });
    EXPECT_EQ(hold.entry_count(block, Part::all), 21);
    hold.run(block);
    EXPECT_TRUE(u_is(block, [&](Cell cell) { return is_solid(cell) ? value : untouched; }));
  }
}

TYPED_TEST(Boundaries, AskAPredicateAboutGlobalCellsAndTheirPeriodicImages) {
  const auto block =
      block_of<TypeParam>({4, 3, 3}, {.origin = {4, 0, 0}, .periodic = {true, true, true}});
  Dirichlet<float, TypeParam> hold({.u = u});
  hold.bind(
      block, [](Cell cell) { return cell == Cell{0, 1, 2}; },
      [](Link link) { return static_cast<float>(link.cell.x + 10 * link.cell.z); });
  hold.run(block);
  EXPECT_TRUE(u_is(block, [](Cell cell) { return cell == Cell{4, 1, 2} ? 20 : untouched; }));
}

TYPED_TEST(Boundaries, LeaveACornerToTheFlagThatWasSetLast) {
  for (const bool west_runs_last : {false, true}) {
    const auto block = block_of<TypeParam>({8, 8});
    Flags<TypeParam> flags(block);
    flags.set(flags.add("fluid"));
    flags.set(flags.add("west"), Box{{0, 0}, {1, 8}});
    flags.set(flags.add("north"), Box{{0, 7}, {8, 8}});
    flags.set(fluid, Box{{0, 8}, {1, 9}});  // so that the corner has a neighbour in the domain
    library::Dirichlet2D<float, TypeParam> west({.u = u});
    library::Dirichlet2D<float, TypeParam> north({.u = u});
    west.bind(block, flags, {.boundary = Flag("west"), .domain = fluid}, 1.0F);
    north.bind(block, flags, {.boundary = Flag("north"), .domain = fluid}, 2.0F);
    (west_runs_last ? north : west).run(block);
    (west_runs_last ? west : north).run(block);
    EXPECT_TRUE(holds(download(block, u), block.interior(), [](Cell cell, int) {
      return cell.y == 7 ? 2 : cell.x == 0 ? 1 : untouched;
    }));
  }
}

TYPED_TEST(Boundaries, TakeASolversRecordsOnItsPitchedField) {
  Block<TypeParam> block({13, 6, 5});
  const CallerArray<float, TypeParam> array(block.geometry());
  const auto listed = [](Cell cell) { return noise(2, cell) < 0.3; };
  std::vector<Record> records;
  for_each_cell(block.geometry().with_ghosts(1), [&](Cell cell) {
    if (!listed(cell)) return;
    records.insert(records.begin(),
                   {cell.x, cell.y, cell.z, -99, static_cast<float>(noise(3, cell))});
  });
  Dirichlet<float, TypeParam> hold({.u = block.adopt("u", array.view())});
  hold.bind(block, records, Naming::boundary_cell);
  hold.outer(block);
  hold.inner(block);
  const auto expect_values = [&](int seed) {
    const auto values = array.values();
    for_each_cell(block.geometry().with_ghosts(1), [&](Cell cell) {
      ASSERT_EQ(values(cell), listed(cell) ? noise(seed, cell) : array.padding) << cell;
    });
    EXPECT_TRUE(array.padding_is_intact());
  };
  expect_values(3);

  std::vector<float> values;  // in the order of the records
  values.reserve(records.size());
  for (const Record& r : records) values.push_back(static_cast<float>(noise(4, {r.x, r.y, r.z})));
  hold.update(block, values);
  hold.run(block);
  expect_values(4);
}

TYPED_TEST(Boundaries, TakeRecordsIn2DThatNameTheDomainCell) {
  struct Flat {
    std::int32_t x, y, dir;
    double value;  // after four bytes of padding
  };
  Block<TypeParam> block({3, 2});
  const auto w = block.template add<double>("u");
  library::Dirichlet2D<double, TypeParam> hold({.u = w});
  hold.bind(block, std::vector<Flat>{{2, 0, 4, 0.1}, {1, 1, 1, 0.2}}, Naming::domain_cell);
  hold.run(block);
  EXPECT_TRUE(holds(download(block, w), block.geometry().with_ghosts(1), [](Cell cell, int) {
    return cell == Cell{3, 0} ? 0.1 : cell == Cell{1, 2} ? 0.2 : 0;
  }));
}

TYPED_TEST(Boundaries, TakeNewPayloadsFromTheHostAndFromAKernel) {
  using Hold = HoldPair<float, TypeParam>;
  using Payload = typename Hold::Payload;
  for (const Layout layout : {Layout::planar, Layout::interleaved}) {
    Block<TypeParam> block({5, 4, 3});
    const auto v = block.template add<float>("v", {.components = 2, .layout = layout});
    Hold hold({.v = v});
    const auto top_holds = [&](auto expected) {
      Hold(hold).run(block);  // a copy shares the list
      return holds(download(block, v), {{0, 0, 3}, {5, 4, 4}}, expected);
    };
    hold.bind(block, walled(block), walls_of_fluid, Payload{{{1, 2}}});
    EXPECT_TRUE(top_holds([](Cell, int k) { return 1 + k; }));

    const Stream<TypeParam> stream;
    ramp<TypeParam>(hold.payloads(block), 2, stream);
    EXPECT_TRUE(top_holds([](Cell cell, int k) { return 100 * k + cell.x + 30; }));

    hold.update(block, [](Link link) { return Payload{{{by_cell(link), 0}}}; });
    EXPECT_TRUE(top_holds([](Cell cell, int k) { return k == 0 ? noise(1, cell) : 0; }));

    std::vector<Payload> items;
    for (const Link& link : hold.links(block)) items.push_back({{{0, by_cell(link)}}});
    hold.update(block, items);
    EXPECT_TRUE(top_holds([](Cell cell, int k) { return k == 1 ? noise(1, cell) : 0; }));

    hold.update(block, Payload{{{7, 8}}});
    EXPECT_TRUE(top_holds([](Cell, int k) { return 7 + k; }));
  }
}

TYPED_TEST(Boundaries, SplitByWalberlasRule) {
  const auto block = block_of<TypeParam>({6, 5, 4});
  const auto is_solid = [&](Cell cell) {
    return block.interior().contains(cell) && (cell.x + cell.y + cell.z) % 2 == 0;
  };
  Dirichlet<float, TypeParam> hold({.u = u});
  hold.bind(block, is_solid, 1.0F);
  EXPECT_EQ(hold.entry_count(block, Part::inner), 4 * 3 * 2 / 2);
  EXPECT_EQ(hold.entry_count(block, Part::outer), (6 * 5 * 4 - 4 * 3 * 2) / 2);
  hold.inner(block);
  EXPECT_TRUE(u_is(block, [&](Cell cell) {
    return is_solid(cell) && Box{{1, 1, 1}, {5, 4, 3}}.contains(cell) ? 1 : untouched;
  }));
  hold.outer(block);
  EXPECT_TRUE(u_is(block, [&](Cell cell) { return is_solid(cell) ? 1 : untouched; }));
}

// From a quarter of a million entries on, a GPU thread takes several.
TYPED_TEST(Boundaries, SetEachCellOfALongList) {
  const auto block = block_of<TypeParam>({93, 81, 79});
  const auto is_solid = [&](Cell cell) {
    return block.interior().contains(cell) && (cell.x + cell.y + cell.z) % 2 == 0;
  };
  Dirichlet<float, TypeParam> hold({.u = u});
  hold.bind(block, is_solid, by_cell);
  hold.run(block);
  EXPECT_TRUE(u_is(block, [&](Cell cell) { return is_solid(cell) ? noise(1, cell) : untouched; }));
}

TYPED_TEST(Boundaries, FillAsManyGhostLayersAsTheFieldHas) {
  const auto block = block_of<TypeParam>({3, 3, 3}, {}, 2);
  Dirichlet<float, TypeParam> hold({.u = u});
  hold.bind(block, walled(block), walls_of_fluid, 1.0F);
  hold.run(block);
  EXPECT_TRUE(holds(download(block, u), {{-2, 0, 0}, {0, 3, 3}}, [](Cell, int) { return 1; }));
}

TYPED_TEST(Boundaries, GiveASharedCellTheMeanOverItsLinks) {
  // A cube of 2^3 cells across the seam: each has three links, one of them from a ghost cell.
  const auto is_solid = [](Cell c) { return Box{{0, 2, 2}, {2, 4, 4}}.contains(c); };
  const BlockOptions periodic{.periodic = {true, true, true}};
  const auto block =
      block_of<TypeParam>({6, 6, 6}, periodic, DirichletWall<float, TypeParam>::ghost_width);
  DirichletWall<float, TypeParam> hold({.u = u});
  const auto on_wall = [](Link link) { return 0.125F * static_cast<float>(link.direction); };
  hold.bind(block, walled(block, is_solid), walls_of_fluid, on_wall);
  fill(block, u, noisy(5));
  hold.run(block);
  EXPECT_TRUE(holds(
      download(block, u), {{0, 0, 0}, {7, 6, 6}},
      [&](Cell at, int) {
        const Cell cell = image(at, {6, 6, 6});
        if (!is_solid(cell)) return noise(5, cell);
        double sum = 0;
        for (int d = 1; d < 7; ++d) {
          const Cell inside = image(cell - D3Q7.offset(d), {6, 6, 6});
          if (!is_solid(inside)) sum += 2 * 0.125 * d - noise(5, inside);
        }
        return sum / 3;
      },
      5e-7));

  // Where all links agree, no rounding creeps in.
  for (const float value : {0.1F, 0.7F, 1.0F / 3, 0.9F, 3e38F / 2}) {
    fill(block, u, 0);
    hold.update(block, [&](Link) { return value; });
    hold.run(block);
    EXPECT_TRUE(
        holds(download(block, u), {{0, 2, 2}, {2, 4, 4}}, [&](Cell, int) { return 2 * value; }));
  }
}

TYPED_TEST(Boundaries, TakeManyBlocksInOneLaunchEmptyOnesToo) {
  Dirichlet<float, TypeParam> hold({.u = u});
  std::vector<Block<TypeParam>> blocks;
  for (int k = 0; k < 12; ++k) {
    const auto& block = blocks.emplace_back(block_of<TypeParam>({1 + 3 * k, 12 - k, 1 + k % 4}));
    if (k % 4 == 0 || k == 11) {
      hold.bind(block, [](Cell) { return false; }, 1.0F);
    } else if (k % 4 == 1) {
      hold.bind(block, walled(block), walls_of_fluid, static_cast<float>(k));
    } else {
      hold.bind(block, walled(block), walls_of_fluid, by_cell);
    }
  }
  hold.prepare(blocks);
  for (const bool in_parts : {false, true}) {
    if (in_parts) hold.inner(blocks);
    in_parts ? hold.outer(blocks) : hold.run(blocks);
    int k = 0;
    for (const auto& block : blocks) {
      EXPECT_TRUE(u_is(block,
                       [&](Cell cell) -> double {
                         if (k % 4 == 0 || k == 11 || !on_a_face(block.interior(), cell))
                           return untouched;
                         return k % 4 == 1 ? k : noise(1, cell);
                       }))
          << "block " << k;
      fill(block, u, untouched);
      ++k;
    }
  }

  hold.update(blocks[2], [](Link) { return 9.0F; });
  hold.run(blocks);
  EXPECT_EQ(download(blocks[2], u)({-1, 0, 0}), 9);
  hold.bind(blocks[0], walled(blocks[0]), walls_of_fluid, 1.0F);
  EXPECT_TRUE(refused([&] { hold.run(blocks); }, {"Dirichlet", "prepare"}));
}

TYPED_TEST(Boundaries, DoNothingOnceAllWallsAreRemoved) {
  const auto block = block_of<TypeParam>({4, 4, 4});
  Dirichlet<float, TypeParam> hold({.u = u});
  hold.bind(block, walled(block), walls_of_fluid, 1.0F);
  hold.bind(block, std::vector<Record>{}, Naming::boundary_cell);
  hold.update(block, std::vector<float>{});
  hold.run(block);
  EXPECT_EQ(hold.entry_count(block, Part::all), 0);
  EXPECT_TRUE(u_is(block, [](Cell) { return untouched; }));
}

TYPED_TEST(Boundaries, DoNotMistakeANewBlockForOneThatIsGone) {
  Dirichlet<float, TypeParam> hold({.u = u});
  for (int round = 0; round < 4; ++round) {
    const auto block = block_of<TypeParam>({9 - round, 4, 4});
    EXPECT_TRUE(refused([&] { hold.run(block); }, {"Dirichlet", block.state()->label(), "bound"}));
    hold.bind(block, walled(block), walls_of_fluid, 1.0F);
  }
}

TYPED_TEST(Boundaries, RefuseABadSetUpAndKeepTheListThatTheyHad) {
  const auto block = block_of<TypeParam>({4, 4, 4});
  const auto flags = walled(block);
  Dirichlet<float, TypeParam> hold({.u = u});
  hold.bind(block, flags, walls_of_fluid, 1.0F);
  const auto expect_refusal = [&](const std::function<void()>& action, const std::string& word) {
    EXPECT_TRUE(refused(action, {"Dirichlet", word}));
  };
  expect_refusal([&] { hold.bind(block, flags, {Flag("wal"), fluid}, 2.0F); },
                 "unknown flag 'wal'");
  expect_refusal([&] { hold.bind(block, flags, walls_of_fluid, std::vector<float>(95)); }, "96");
  expect_refusal([&] { hold.bind(block, flags, walls_of_fluid); }, "needs a payload");
  expect_refusal([&] { hold.update(block, std::vector<float>(97)); }, "96");
  expect_refusal([&] { hold.update(block, std::vector<float>{}); }, "96");
  expect_refusal(
      [&] { hold.bind(block, walled(Block<TypeParam>({4, 4, 5})), walls_of_fluid, 2.0F); },
      "flags");
  for (const int x : {-2, 5, 1000000}) {
    expect_refusal(
        [&] { hold.bind(block, std::vector<Record>{{x, 0, 0, 0, 2}}, Naming::boundary_cell); },
        x > 5 ? "outside" : "ghost");
  }
  DirichletWall<float, TypeParam> mean({.u = u});
  EXPECT_TRUE(refused([&] { mean.bind(block, [](Cell cell) { return cell.z == 2; }, 2.0F); },
                      {"DirichletWall", "(0, 0, 2)", "flux"}));
  EXPECT_TRUE(u_is(block, [](Cell) { return untouched; }));
  hold.run(block);
  EXPECT_TRUE(u_is(block, [&](Cell c) { return on_a_face(block.interior(), c) ? 1 : untouched; }));
}

TYPED_TEST(Boundaries, RefuseAFieldThatHasLostItsGhostLayer) {
  Block<TypeParam> block({4, 4, 4});
  const CallerArray<float, TypeParam> with(block.geometry(), 1, 1);
  const CallerArray<float, TypeParam> without(block.geometry(), 1, 0);
  Dirichlet<float, TypeParam> hold({.u = block.adopt("u", with.view())});
  hold.bind(block, walled(block), walls_of_fluid, 1.0F);
  block.adopt("u", without.view());
  EXPECT_TRUE(refused([&] { hold.run(block); }, {"Dirichlet", "'u'", "ghost"}));
  EXPECT_TRUE(without.padding_is_intact());
}

TYPED_TEST(Boundaries, ReachValuesMoreThanTwoBillionElementsApart) {
  // On the host, pages that are never touched take no memory.
  constexpr std::int64_t stride = (std::int64_t{1} << 31) + 64;
  constexpr auto count = static_cast<std::size_t>(stride + 64);
  constexpr bool on_gpu = std::is_same_v<TypeParam, Gpu>;
  if (on_gpu && gpu_free_bytes() < 2 * count * sizeof(float)) GTEST_SKIP() << "too little memory";
  Buffer<float, TypeParam> device(on_gpu ? count : 0);
  const std::unique_ptr<void, void (*)(void*)> host(
      on_gpu ? nullptr : std::malloc(count * sizeof(float)), std::free);
  float* const memory = on_gpu ? device.data() : static_cast<float*>(host.get());
  if (memory == nullptr) GTEST_SKIP() << "too little address space";

  Block<TypeParam> block({2, 2, 2});
  const FieldView<float> view{memory + 21, {2, 2, 2}, 1, 2, {1, 4, 16, stride}};
  HoldPair<float, TypeParam> hold({.v = block.adopt("v", view)});
  hold.bind(block, walled(block), walls_of_fluid, typename decltype(hold)::Payload{{{1, 2}}});
  hold.run(block);
  float found = 0;
  copy(&found, &view({1, 1, 2}, 1), 1);
  EXPECT_EQ(found, 2);
}

}  // namespace
}  // namespace limen::test::boundaries
