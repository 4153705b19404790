// The adapters for pointers, spans and waLBerla, the last on stand-ins for its types.
#include <gmock/gmock.h>

#include <cmath>
#include <functional>
#include <mdspan>
#include <numbers>
#include <numeric>
#include <utility>

#include <limen/adapters/mdspan.hpp>
#include <limen/adapters/walberla.hpp>
#include <limen/grid/transfer.hpp>

#include "Dirichlet.hpp"
#include "DirichletWall2D.hpp"
#include "Heat.hpp"
#include "NoSlipD3Q19.hpp"
#include "stand_ins.hpp"
#include "support/backends.hpp"
#include "support/reference.hpp"

namespace limen::test {
namespace {

using stand_in::FlagField;
using stand_in::FlagUID;
using stand_in::IBlock;
using Id = stand_in::BlockDataID;
using Storage = stand_in::StructuredBlockStorage;

void expect_refusal(const std::function<void()>& call, const std::string& cause) {
  EXPECT_THAT(call, ::testing::ThrowsMessage<Error>(::testing::HasSubstr(cause)));
}

/// Each value is its own index.
std::vector<double> counting(std::size_t size) {
  std::vector<double> values(size);
  std::ranges::iota(values, 0);
  return values;
}

TEST(Pointers, NameTheCellsOfNestedArrays) {
  float planar[2][5][6][7]{};
  const auto by_plane = view_of(&planar[0][0][0][0], {5, 4, 3}, {.components = 2});
  EXPECT_EQ(&by_plane({4, 2, -1}, 1), &planar[1][0][3][5]);

  float mixed[8][9][3]{};
  const auto by_cell = view_of(&mixed[0][0][0], {5, 4},
                               {.ghost = 2, .components = 3, .layout = Layout::interleaved});
  EXPECT_EQ(&by_cell({-2, 3, 0}, 2), &mixed[5][0][2]);

  float columns[7][16]{};
  const auto by_column = view_of(&columns[0][0], {5, 4}, {.stride = Strides{.x = 16, .y = 1}});
  EXPECT_EQ(&by_column({5, 1, 0}), &columns[6][2]);

  expect_refusal([] { view_of<float>(nullptr, {2, 2}); }, "null pointer");
}

TEST(Pointers, ToAPlaneAreRefusedByABlockWithGhostPlanes) {
  float plane[6][7]{};
  const auto view = view_of(&plane[0][0], {5, 4});
  expect_refusal([&] { Block<Cpu>(view.size).adopt("u", view); }, "a block of {nx, ny}");
  Block<Cpu> flat({5, 4});
  EXPECT_EQ(&flat.view(flat.adopt("u", view))({4, 3, 0}), &plane[4][5]);
}

TEST(Spans, AreReadInTheOrderOfTheirAxes) {
  std::vector<double> values = counting(420);
  const std::mdspan span(values.data(), 5, 2, 7, 6);
  Block<Cpu> block({5, 4, 3});
  const auto read = download(block, block.adopt("u", view_of(span, "zfxy")));
  EXPECT_EQ(read({4, -1, 2}, 1), 3 * 84 + 42 + 5 * 6);

  Block<Cpu> flat({3, 2});
  const std::mdspan pitched(
      values.data(), std::layout_stride::mapping(std::extents<int, 2, 3>{}, std::array{10, 2}));
  EXPECT_EQ(download(flat, flat.adopt("u", view_of(pitched, "yx", 0)))({2, 1, 0}), 14);
}

TEST(Spans, OfAnyLayoutNameTheSameValuesAsTheirViews) {
  const auto expect_same = [](const auto& span) {
    const auto view = view_of(span, "fzyx");
    EXPECT_EQ(view.size, (Cell{4, 3, 2}));
    EXPECT_EQ(view.components, 2);
    for_each_cell(Box{{}, {6, 5, 4}}, [&](Cell c) {
      for (const int f : {0, 1}) EXPECT_EQ(&view(c - Cell{1, 1, 1}, f), (&span[f, c.z, c.y, c.x]));
    });
  };
  std::vector<double> values(800);
  const std::dextents<int, 4> extents(2, 4, 5, 6);
  expect_same(std::mdspan(values.data(), std::layout_right::mapping(extents)));
  expect_same(std::mdspan(values.data(), std::layout_left::mapping(extents)));
  expect_same(
      std::mdspan(values.data(), std::layout_stride::mapping(extents, std::array{1, 200, 20, 3})));
  expect_same(std::mdspan(std::as_const(values).data(), extents));
}

TEST(Spans, AreRefusedWithTheWrongAxes) {
  std::vector<double> values(24);
  const std::mdspan span(values.data(), 2, 3, 4);
  expect_refusal([&] { view_of(span, "zyy"); }, "once each");
  expect_refusal([&] { view_of(span, "fzx"); }, "once each");
  expect_refusal([&] { view_of(span, "yx"); }, "it has 3 indices");
  expect_refusal([&] { view_of(span, "zyx"); }, "z has the extent 2");
}

/// Gives each block flags that `name_of(global cell)` chooses from fluid, wall and lid.
void add_flags(Storage& storage, int ghost, const std::function<const char*(Cell)>& name_of) {
  for (IBlock& block : storage) {
    auto& flags =
        block.add<FlagField>(Id::flags, ghost, std::vector<std::string>{"fluid", "wall", "lid"});
    for_each_cell(flags.cells(), [&](Cell cell) {
      if (const char* name = name_of(cell + block.cells.box.begin)) flags.addFlag(cell, name);
    });
  }
}

template <class Backend>
using Values = stand_in::GhostLayerField<double, Backend>;

template <class Backend>
auto values_of(IBlock& block) {
  return block.getData<Values<Backend>>(Id::values)->array().values();
}

const FlagUID fluid{"fluid"};
const FlagUID wall{"wall"};

LIMEN_BACKEND_SUITE(Walberla);

TYPED_TEST(Walberla, InnerAndOuterReflectJustTheLinksOfItsOwnLists) {
  const Box cells = Box{{}, {8, 8, 8}}.grown({1, 1, 1});
  HostField<int> given(cells, 1);
  for (const Row& row : read_csv("links_flags.csv")) given({row[0], row[1], row[2]}) = row[3];

  for (const Layout layout : {Layout::planar, Layout::interleaved}) {
    const auto storage = std::make_shared<Storage>(Cell{8, 8, 8}, 1);
    IBlock& block = *storage->begin();
    add_flags(*storage, 1, [&](Cell cell) {
      return std::array<const char*, 3>{nullptr, "wall", "fluid"}.at(
          static_cast<std::size_t>(given(cell)));
    });
    block.add<Values<TypeParam>>(Id::values, 19, 1, layout);

    WalberlaGrid<TypeParam, Storage> grid(storage);
    const auto f = grid.template field<Values<TypeParam>>("f", Id::values);
    fill(grid.block(&block), f,
         [&](Cell cell, int q) { return static_cast<double>(19 * cells.index_of(cell) + q); });
    HostField<double> expected = download(grid.block(&block), f);

    WalberlaKernel walls(grid, library::NoSlipD3Q19<double, TypeParam>({.f = f}));
    walls.template bind<FlagField>(Id::flags, wall, fluid);
    const Stream<TypeParam> stream;
    for (const int inner : {1, 0}) {
      inner == 1 ? walls.inner(&block, stream) : walls.outer(&block, stream);
      for (const auto& [x, y, z, d, is_inner] : read_csv("links_walberla.csv")) {
        if (is_inner != inner) continue;
        expected(Cell{x, y, z} + D3Q19.offset(d), D3Q19.opposite(d)) = expected({x, y, z}, d);
      }
      const auto found = values_of<TypeParam>(block);
      int wrong = 0;
      for_each_cell(cells, [&](Cell cell) {
        for (int q = 0; q < 19; ++q) wrong += found(cell, q) != expected(cell, q);
      });
      EXPECT_EQ(wrong, 0) << "after inner = " << inner;
    }
    EXPECT_EQ(walls.kernel().entry_count(grid.block(&block)), 1682);
  }
}

// The sine mode is an eigenvector of the Laplacian, so each step scales it.
TYPED_TEST(Walberla, ATimeLoopOfCopiesFollowsTheSwappedFields) {
  constexpr int n = 7;
  constexpr double angle = std::numbers::pi / (n + 1);
  const auto storage = std::make_shared<Storage>(Cell{n, n, n}, 1);
  IBlock& block = *storage->begin();
  add_flags(*storage, 1, [&](Cell c) { return block.cells.box.contains(c) ? "fluid" : "wall"; });
  auto& values = block.add<Values<TypeParam>>(Id::values);
  auto& spare = block.add<Values<TypeParam>>(Id::spare);

  std::vector<std::function<void(IBlock*)>> sweeps;
  {
    WalberlaGrid<TypeParam, Storage> grid(storage);
    const auto u = grid.template field<Values<TypeParam>>("u", Id::values, Id::spare);
    const auto wave = [&](int i) { return i < 0 || i == n ? 9 : std::sin(angle * (i + 1)); };
    fill(grid.block(&block), u, [&](Cell c) { return wave(c.x) * wave(c.y) * wave(c.z); });
    WalberlaKernel cold(grid, library::Dirichlet<double, TypeParam>({.u = u}));
    cold.template bind<FlagField>(Id::flags, wall, fluid, 0.0);
    const WalberlaKernel heat(grid, library::Heat<double, TypeParam>({.u = u, .alpha = 0.1}));
    sweeps = {cold, heat.inner_sweep(), heat.outer_sweep(), grid.end_step_sweep()};
    sweeps.back()(&block);
    EXPECT_EQ(grid.block(&block).step(), 1);
  }
  for (int step = 0; step < 5; ++step) {
    if (step == 3) sweeps.back() = [&](IBlock* /*block*/) { values.swapDataPointers(spare); };
    for (const auto& sweep : sweeps) sweep(&block);
  }
  const double decay = std::pow(1 - 0.6 * (1 - std::cos(angle)), 5);
  EXPECT_NEAR(values_of<TypeParam>(block)({0, 3, 3}), decay * std::sin(angle), 1e-14);
  EXPECT_TRUE(values.array().padding_is_intact());
}

/// Flat blocks of 4 by 3 cells in a row, whose field is 0.
template <class Backend>
struct Strip {
  Strip(int count, bool periodic, int flag_ghost, const std::function<const char*(Cell)>& name_of)
      : storage(std::make_shared<Storage>(Cell{4, 3, 1}, count, periodic)) {
    add_flags(*storage, flag_ghost, name_of);
    for (IBlock& block : *storage) block.add<Values<Backend>>(Id::values, 1, 2);
    for (const Block<Backend>& block : grid.blocks()) fill(block, u, 0.0);
  }

  std::shared_ptr<Storage> storage;
  WalberlaGrid<Backend, Storage> grid{storage, 2};
  Field<double> u = grid.template field<Values<Backend>>("u", Id::values);
  WalberlaKernel<Backend, Storage, library::DirichletWall2D<double, Backend>> walls{
      grid, library::DirichletWall2D<double, Backend>({.u = u})};
};

TYPED_TEST(Walberla, PayloadsSeeGlobalCellsUnderSeveralFlags) {
  Strip<TypeParam> strip(2, false, 1, [](Cell c) {
    return c.x < 0 || c.x > 7 ? nullptr : c.y < 0 ? "wall" : c.y > 2 ? "lid" : "fluid";
  });
  strip.walls.template bind<FlagField>(Id::flags, std::vector{wall, FlagUID{"lid"}}, fluid,
                                       [](Link link) { return link.cell.x + 10.0 * link.cell.y; });
  IBlock& second = *std::next(strip.storage->begin());
  strip.walls.run_sweep()(&second);
  EXPECT_EQ(values_of<TypeParam>(second)({1, -1, 0}), 2 * (5 - 10));
  EXPECT_EQ(values_of<TypeParam>(second)({3, 3, 0}), 2 * (7 + 30));
  EXPECT_EQ(values_of<TypeParam>(*strip.storage->begin())({1, -1, 0}), 0);
}

TEST(WalberlaFlags, WrapWhereOneBlockSpansAPeriodicAxis) {
  Strip<Cpu> strip(1, true, 1, [](Cell c) {
    return !Box{{}, {4, 3, 1}}.contains(c) ? nullptr : c.x < 2 ? "wall" : "fluid";
  });
  strip.walls.bind<FlagField>(Id::flags, wall, fluid, 1.0);
  strip.walls(&*strip.storage->begin());
  EXPECT_EQ(values_of<Cpu>(*strip.storage->begin())({4, 1, 0}), 2);
}

TEST(WalberlaFlags, NeedTwoGhostLayersForAMeanAtASeam) {
  const auto step = [](Cell c) {
    return c.y < 0 || c.y > 2 ? nullptr : c.x > 3 ? "wall" : "fluid";
  };
  Strip<Cpu> narrow(2, false, 1, step);
  expect_refusal([&] { narrow.walls.bind<FlagField>(Id::flags, wall, fluid, 1.0); },
                 "seam between blocks at cell (4, 0, 0)");
  Strip<Cpu> wide(2, false, 2, step);
  wide.walls.bind<FlagField>(Id::flags, wall, fluid, 1.0);
  EXPECT_EQ(wide.walls.kernel().entry_count(wide.grid.blocks()[0]), 3);
}

TEST(WalberlaMistakes, AreRefusedWithTheirCause) {
  Strip<Cpu> strip(2, false, 1, [](Cell c) { return c.y < 0 ? "wall" : "fluid"; });
  IBlock& block = *strip.storage->begin();
  const auto bind = [&strip](Id id, const FlagUID& boundary) {
    return [=, &strip] { strip.walls.bind<FlagField>(id, boundary, fluid, 1.0); };
  };
  const auto run = [&strip, &block] { strip.walls.run(&block); };
  expect_refusal(run, "never bound");
  expect_refusal(bind(Id::flags, {"wal"}), "unknown flag 'wal'");
  expect_refusal(bind(Id::flags, fluid), "both boundary and domain");
  expect_refusal(bind(Id::missing, wall), "no data for the flag field");
  expect_refusal([&strip] { strip.grid.field<Values<Cpu>>("u", Id::spare); }, "'u' already");

  bind(Id::flags, wall)();
  block.add<Values<Cpu>>(Id::spare);
  strip.walls.kernel().arguments().u = strip.grid.field<Values<Cpu>>("v", Id::values, Id::spare);
  expect_refusal(run, "a .next of another shape");
  strip.walls.kernel().arguments().u = Field<double>("w");
  expect_refusal(run, "no field 'w'");

  strip.walls.kernel().arguments().u = strip.u;
  run();
  block.cells = std::next(strip.storage->begin())->cells;  // as load balancing may
  expect_refusal(run, "never bound");
}

}  // namespace
}  // namespace limen::test
