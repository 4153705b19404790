// Flags, and the lists built from them: against waLBerla's, and against a search of every cell.
#include <algorithm>
#include <random>

#include <limen/grid/link_list.hpp>
#include <limen/grid/staging.hpp>

#include "support/backends.hpp"
#include "support/grids.hpp"
#include "support/reference.hpp"

namespace limen::test {
namespace {

Row row_of(Cell cell, int direction, bool inner) {
  return {cell.x, cell.y, cell.z, direction, inner ? 1 : 0};
}

Rows sorted(Rows rows) {
  std::ranges::sort(rows);
  return rows;
}

/// A list's links, each named by its global boundary cell.
template <class Backend>
Rows rows_of(const LinkList<Backend>& list) {
  const ListedLinks listed = list.links();
  Rows rows;
  for (std::size_t k = 0; k < listed.links.size(); ++k) {
    rows.push_back(row_of(listed.links[k].cell, listed.links[k].direction,
                          listed.entries[k] < list.entries().end(Part::inner)));
  }
  return sorted(rows);
}

ListRule rule_of(Kind kind, Stencil stencil) {
  ListRule rule;
  rule.kind = kind;
  rule.stencil = stencil;
  rule.directions = stencil.moving();
  return rule;
}

template <class Backend>
LinkList<Backend> list_of(const Flags<Backend>& flags, const ListRule& rule) {
  return LinkList<Backend>::from_flags(flags, walls_of_fluid, rule);
}

template <class Backend>
LinkList<Backend> list_of(const Block<Backend>& block,
                          const std::vector<std::array<int, 4>>& records, Naming naming,
                          const ListRule& rule) {
  return LinkList<Backend>::from_records(
      block.geometry(), {std::as_bytes(std::span(records)), sizeof(records[0]), naming}, rule);
}

LIMEN_BACKEND_SUITE(Lists);

TYPED_TEST(Lists, MatchWalberlas) {
  const Block<TypeParam> block({8, 8, 8});
  HostField<int> given(block.geometry().with_ghosts(2), 1);
  for (const Row& row : read_csv("links_flags.csv")) given({row[0], row[1], row[2]}) = row[3];
  Flags<TypeParam> flags(block);
  flags.set(flags.add("wall"), [&](Cell cell) { return given(cell) == 1; });
  flags.set(flags.add("fluid"), [&](Cell cell) { return given(cell) == 2; });

  Rows expected;
  std::vector<std::array<int, 4>> records;
  for (const auto& [x, y, z, d, inner] : read_csv("links_walberla.csv")) {
    expected.push_back(row_of(Cell{x, y, z} + D3Q19.offset(d), d, inner == 1));
    records.push_back({x, y, z, d});
  }
  ASSERT_EQ(expected.size(), 1682U);
  const ListRule rule = rule_of(Kind::link, D3Q19);
  EXPECT_EQ(rows_of(list_of(flags, rule)), sorted(expected));
  EXPECT_EQ(rows_of(list_of(block, records, Naming::domain_cell, rule)), sorted(expected));
}

TYPED_TEST(Lists, OfAClosedBoxHaveALinkForEachPairOfNeighbours) {
  const auto list = list_of(walled(Block<TypeParam>({4, 4, 4})), rule_of(Kind::link, D3Q27));
  EXPECT_EQ(list.entries().size(), 728U);
  EXPECT_EQ(list.entries().end(Part::inner), 0U);
  EXPECT_EQ(list.entries().rows, nullptr) << "one word per link";
  EXPECT_EQ(list.entries().masks, nullptr);
}

/// A block somewhere in a grid of random wall, fluid and unflagged cells.
struct RandomGrid {
  RandomGrid(int number, Kind kind) : seed(number) {
    std::mt19937 random(static_cast<unsigned>(seed));
    const auto below = [&](int n) { return static_cast<int>(random() % static_cast<unsigned>(n)); };
    rule = rule_of(kind, std::array{D2Q5, D2Q9, D3Q7, D3Q15, D3Q19, D3Q27}.at(random() % 6));
    if (below(4) == 0) rule.directions &= static_cast<std::uint32_t>(random());
    rule.reach = 1 + below(2);
    rule.depth = kind == Kind::cell ? rule.reach : seed % 2;
    // Rows end just short of, on and past a word of 64 flags.
    size = {std::array{1, 2, 5, 9, 59, 60, 61, 64, 130}.at(random() % 9), 1 + below(7), 1};
    if (rule.stencil.dimensions == 3) size.z = 1 + below(6);
    for (int axis = 0; axis < rule.stencil.dimensions; ++axis) {
      const bool split = below(3) == 0;
      options.origin[axis] = split ? below(4) : 0;
      options.grid[axis] = options.origin[axis] + size[axis] + (split ? below(4) : 0);
      // Lumps of two cells, or else the mean would leak through most geometries.
      const bool periodic = below(2) == 0 && (kind != Kind::mean || options.grid[axis] % 2 == 0);
      options.periodic.at(static_cast<std::size_t>(axis)) = periodic;
      period[axis] = periodic ? options.grid[axis] : 0;
    }
    share = std::array{0.01, 0.3, 0.7}.at(random() % 3);
  }

  [[nodiscard]] Extent extent() const {
    return rule.stencil.dimensions == 2 ? Extent(size.x, size.y) : Extent(size);
  }
  [[nodiscard]] Cell global(Cell local) const { return image(options.origin + local, period); }
  [[nodiscard]] double draw(Cell cell) const {
    return noise(seed,
                 rule.kind == Kind::mean ? Cell{cell.x >> 1, cell.y >> 1, cell.z >> 1} : cell);
  }
  [[nodiscard]] bool is_wall(Cell cell) const { return draw(cell) < share; }
  [[nodiscard]] bool is_fluid(Cell cell) const { return !is_wall(cell) && draw(cell) < 0.95; }

  /// Whether a cell lies at least `margin` cells inside the block's faces.
  [[nodiscard]] bool within(Cell cell, int margin) const {
    for (int axis = 0; axis < rule.stencil.dimensions; ++axis) {
      if (cell[axis] < margin || cell[axis] >= size[axis] - margin) return false;
    }
    return true;
  }

  /// Adds the links of one boundary cell, and returns how many entries they make.
  std::size_t search(Cell cell, Rows& rows) const {
    Rows own;
    bool wanted = false;
    bool all_inner = true;
    for (int d = 1; d < rule.stencil.size; ++d) {
      for (int k = 1;
           k <= (rule.kind == Kind::cell ? rule.depth : 1) && has_bit(rule.directions, d); ++k) {
        const Cell inside = cell - k * rule.stencil.offset(d);
        if (!is_fluid(global(inside)) || (rule.kind == Kind::link && !within(inside, 0))) continue;
        wanted |= within(inside, 0) || (rule.kind == Kind::cell && within(cell, 0));
        wanted |= rule.kind == Kind::mean && rule.depth > 0 && within(cell, -rule.depth);
        all_inner &= within(inside, rule.reach);
        own.push_back(row_of(global(cell), d, within(inside, rule.reach)));
      }
    }
    if (!wanted) return 0;
    if (rule.kind == Kind::cell) own = {row_of(global(cell), 0, within(cell, rule.reach))};
    for (Row row : own) {
      if (rule.kind == Kind::mean) row[4] = all_inner ? 1 : 0;
      rows.push_back(row);
    }
    return rule.kind == Kind::link ? own.size() : 1;
  }

  int seed;
  ListRule rule;
  Cell size;
  BlockOptions options;
  Cell period;
  double share = 0;
};

template <class Backend>
void compare_with_search(Kind kind) {
  std::size_t total = 0;
  for (int seed = 0; seed < (std::is_same_v<Backend, Gpu> ? 20 : 150); ++seed) {
    const RandomGrid grid(seed, kind);
    const Block<Backend> block(grid.extent(), grid.options);
    Flags<Backend> flags(block);
    flags.set(flags.add("fluid"), [&](Cell cell) { return grid.is_fluid(cell); });
    flags.set(flags.add("wall"), [&](Cell cell) { return grid.is_wall(cell); });

    Rows expected;
    std::size_t entries = 0;
    for_each_cell(block.geometry().with_ghosts(3), [&](Cell cell) {
      if (grid.is_wall(grid.global(cell))) entries += grid.search(cell, expected);
    });
    const auto list = list_of(flags, grid.rule);
    ASSERT_EQ(rows_of(list), sorted(expected)) << "seed " << seed;
    ASSERT_EQ(list.entries().size(), entries) << "seed " << seed;
    total += entries;
  }
  EXPECT_GT(total, 1000U);
}

TYPED_TEST(Lists, OfLinksMatchASearchOfEveryCell) { compare_with_search<TypeParam>(Kind::link); }
TYPED_TEST(Lists, OfCellsMatchASearchOfEveryCell) { compare_with_search<TypeParam>(Kind::cell); }
TYPED_TEST(Lists, OfMeansMatchASearchOfEveryCell) { compare_with_search<TypeParam>(Kind::mean); }

TYPED_TEST(Lists, AreSortedByPartThenDirectionThenAddress) {
  // The builder has several groups of chunks on either back end.
  const Block<TypeParam> block({3, 130, 131});
  const auto list = list_of(walled(block, [](Cell cell) { return noise(1, cell) < 0.02; }),
                            rule_of(Kind::link, D3Q7));
  std::vector<std::tuple<bool, int, std::int64_t>> keys;
  for (const Link& link : list.links().links) {
    keys.emplace_back(!block.geometry().with_ghosts(-1).contains(link.inside()), link.direction,
                      block.interior().index_of(link.inside()));
  }
  EXPECT_GT(keys.size(), 2U * 127 * 128);
  EXPECT_EQ(std::ranges::adjacent_find(keys, std::greater_equal{}), keys.end());
}

TYPED_TEST(Lists, AreSortedWhateverTheOrderOfTheirRecords) {
  const Block<TypeParam> block({6, 6, 6});
  const auto entries_of = [&](const std::vector<std::array<int, 4>>& records) {
    return list_of(block, records, Naming::domain_cell, rule_of(Kind::link, D3Q7)).links().entries;
  };
  using ::testing::ElementsAre;
  EXPECT_THAT(entries_of({{3, 1, 1, 2}, {1, 1, 1, 1}, {2, 2, 1, 2}}), ElementsAre(1, 0, 2));
  EXPECT_THAT(entries_of({{2, 2, 1, 2}, {1, 1, 1, 1}, {3, 1, 1, 2}}), ElementsAre(2, 0, 1));
}

TYPED_TEST(Lists, NameCellsBeyondThirtyTwoBits) {
  const Block<TypeParam> block({3000, 3000, 3000});
  const auto list = list_of(block, {{2999, 2998, 2997, 4}, {1, 2, 2000, 6}}, Naming::domain_cell,
                            rule_of(Kind::link, D3Q7));
  EXPECT_EQ(rows_of(list), (Rows{{1, 2, 1999, 6, 1}, {3000, 2998, 2997, 4, 0}}));
}

TYPED_TEST(Lists, RefuseAMeanThatWouldLeakThroughAThinWall) {
  const Block<TypeParam> block({7, 5, 5}, {.periodic = {true, false, false}});
  const ListRule rule = rule_of(Kind::mean, D3Q7);
  for (const int x : {0, 3}) {
    const auto plate = walled(block, [&](Cell cell) { return cell.x == x; });
    EXPECT_TRUE(refused([&] { list_of(plate, rule); }, {"one cell thick", "flux"}));
  }
  EXPECT_TRUE(
      refused([&] { list_of(walled(block, [](Cell c) { return c.y == 2; }), rule); }, {", 2, 0)"}));
  // Heat can flow round a single cell anyway.
  EXPECT_NO_THROW(list_of(walled(block, [](Cell cell) { return cell == Cell{3, 2, 2}; }), rule));
}

TYPED_TEST(Lists, RefuseALinkThatReadsWhatAnotherWrites) {
  ListRule rule = rule_of(Kind::mean, D2Q5);
  rule.hazards = {{.direction = 1, .offset = {0, -1}}};
  EXPECT_NO_THROW(list_of(walled(Block<TypeParam>({4, 2})), rule));
  EXPECT_TRUE(
      refused([&] { list_of(walled(Block<TypeParam>({4, 1})), rule); }, {"(0, 0, 0)", "gap"}));
}

TYPED_TEST(Lists, KeepTheOrderOfRecordsUnderEitherNaming) {
  const Block<TypeParam> block({4, 4, 4});
  const ListRule rule = rule_of(Kind::mean, D3Q7);
  const auto by_domain =
      list_of(block, {{3, 0, 0, 4}, {1, 2, 2, 4}, {2, 1, 2, 1}}, Naming::domain_cell, rule);
  const auto by_boundary =
      list_of(block, {{4, 0, 0, 3}, {2, 2, 2, 3}, {2, 2, 2, 2}}, Naming::boundary_cell, rule);
  for (const auto* list : {&by_domain, &by_boundary}) {
    const ListedLinks listed = list->links();
    EXPECT_THAT(listed.entries, ::testing::ElementsAre(1, 0, 0));
    EXPECT_EQ(listed.links.at(0).cell, (Cell{4, 0, 0}));
    EXPECT_EQ(listed.links.at(2).inside(), (Cell{2, 1, 2}));
  }
}

TYPED_TEST(Lists, RefuseBadRecordsByNumber) {
  const Block<TypeParam> block({4, 4, 4});
  const auto second = [&](std::array<int, 4> record) {
    return [&block, record] {
      list_of(block, {{0, 0, 0, 3}, record}, Naming::domain_cell, rule_of(Kind::link, D3Q7));
    };
  };
  EXPECT_TRUE(refused(second({INT32_MAX, 0, 0, 4}), {"record 1", "outside"}));
  EXPECT_TRUE(refused(second({0, 0, 0, 7}), {"record 1", "direction 7", "D3Q7"}));
  EXPECT_TRUE(refused(second({0, 0, 0, 0}), {"record 1", "direction 0"}));
  EXPECT_TRUE(refused(second({0, 0, 0, 3}), {"record 1", "repeats record 0"}));
}

LIMEN_BACKEND_SUITE(FlagFields);

template <class Backend>
auto flag_values(const Flags<Backend>& flags) {
  const FieldView<std::uint8_t> view = flags.view();
  HostField<std::uint8_t> values(flags.geometry().with_ghosts(view.ghost), 1);
  copy(values.data(), &view(values.cells().begin),
       static_cast<std::size_t>(values.cells().count()));
  return values;
}

TYPED_TEST(FlagFields, GiveACellToTheFlagThatWasSetLast) {
  Flags<TypeParam> flags(Block<TypeParam>({8, 8}));
  flags.set(flags.add("west"), Side::west);
  flags.set(flags.add("north"), Side::north);
  const auto values = flag_values(flags);
  EXPECT_TRUE(holds(values, values.cells(), [&](Cell cell, int) {
    return cell.y >= 8  ? flags.value_of(Flag("north"))
           : cell.x < 0 ? flags.value_of(Flag("west"))
                        : 0;
  }));
}

TYPED_TEST(FlagFields, TakeBoxesInGlobalCellsAndAcrossTheSeam) {
  const Block<TypeParam> block({4, 5, 3},
                               {.origin = {0, 2, 0}, .grid = {9, 7, 3}, .periodic = {true}});
  Flags<TypeParam> flags(block);
  flags.set(flags.add("wall"), Box{{8, 3, -100}, {11, 5, 2}});
  const auto values = flag_values(flags);
  EXPECT_TRUE(holds(values, values.cells(), [](Cell cell, int) {
    return Box{{-1, 1, -2}, {2, 3, 2}}.contains(cell) ? 1 : 0;
  }));
}

TYPED_TEST(FlagFields, StayAsTheyWereIfAPredicateThrows) {
  Flags<TypeParam> flags(Block<TypeParam>({4, 3}));
  const auto fails = [](Cell cell) { return cell.y < 2 ? true : throw Error("no answer"); };
  EXPECT_TRUE(refused([&] { flags.set(flags.add("wall"), fails); }, {"no answer"}));
  const auto values = flag_values(flags);
  EXPECT_TRUE(holds(values, values.cells(), [](Cell, int) { return 0; }));
}

TYPED_TEST(FlagFields, SelectAnyOfTheirManyFlags) {
  const Block<TypeParam> block({4, 3});
  Flags<TypeParam> flags = walled(block);
  for (int k = 2; k < 254; ++k) flags.add("unused " + std::to_string(k));
  const Flag lid = flags.add("lid");
  flags.set(lid, Side::north);
  const auto count = [&](const AnyOf& boundary) {
    return LinkList<TypeParam>::from_flags(flags, {boundary, fluid}, rule_of(Kind::link, D2Q5))
        .entries()
        .size();
  };
  EXPECT_EQ(count(lid), 4U);
  EXPECT_EQ(count({wall, lid}), 14U);
  EXPECT_TRUE(refused([&] { flags.add("more"); }, {"'more'", "255"}));
}

TYPED_TEST(FlagFields, RefuseWhatTheyCannotMean) {
  const Block<TypeParam> block({4, 3}, {.periodic = {true}});
  Flags<TypeParam> flags = walled(block);
  const ListRule rule = rule_of(Kind::link, D2Q9);
  EXPECT_TRUE(refused([&] { flags.add("wall"); }, {"'wall'", "exists"}));
  EXPECT_TRUE(refused([&] { flags.set(Flag("wal")); }, {"unknown flag 'wal'", "'fluid'"}));
  EXPECT_TRUE(refused([&] { flags.set(wall, Side::east); }, {"periodic"}));
  EXPECT_TRUE(refused([&] { flags.set(wall, Side::top); }, {"2D"}));
  EXPECT_TRUE(refused([&] { LinkList<TypeParam>::from_flags(flags, {wall, {fluid, wall}}, rule); },
                      {"both"}));
  EXPECT_TRUE(
      refused([&] { flags.require_cells_of(*Block<TypeParam>({4, 4}).state()); }, {"block 4x4"}));
}

}  // namespace
}  // namespace limen::test
