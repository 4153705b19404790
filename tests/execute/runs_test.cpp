#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <random>
#include <utility>
#include <vector>

#include <limen/execute/cpu_runs.hpp>
#include <limen/grid/block.hpp>

namespace limen::detail {
namespace {

TEST(EntryRuns, FractionsVisitEachEntryOfAPartOnceAndInItsDirection) {
  std::mt19937 random(5);
  for (const int percent : {0, 1, 30, 99}) {
    const Block<Cpu> block({37, 21, 18});
    Flags<Cpu> flags(block);
    const Flag fluid = flags.add("fluid");
    const Flag wall = flags.add("wall");
    flags.set(fluid);
    for_each_cell(block.interior(), [&](Cell cell) {
      if (std::cmp_less(random() % 100, percent)) flags.view()(cell) = flags.value_of(wall);
    });
    flags.set(wall, Side::top);
    const auto list = LinkList<Cpu>::from_flags(
        flags, {wall, fluid}, {.stencil = D3Q19, .directions = D3Q19.moving(), .hazards = {}});
    const Entries& entries = list.entries();

    for (const Part part : {Part::all, Part::inner, Part::outer}) {
      const std::vector<std::uint64_t> landmarks = landmarks_of(entries, part);
      const ListRange range{.payloads = {},
                            .begin = entries.begin(part),
                            .end = entries.end(part),
                            .entries = entries,
                            .landmarks = landmarks.data(),
                            .landmark_count = static_cast<std::uint32_t>(landmarks.size())};
      std::vector<int> expected(entries.size());
      std::fill(expected.begin() + range.begin, expected.begin() + range.end, 1);
      for (const int whole : {1, 3, 16, 500}) {
        std::vector<int> visits(entries.size());
        const auto visit = [&](EntryRun run) {
          EXPECT_LE(run.count, EntryRun::longest);
          for (std::uint32_t entry = run.first; entry < run.first + run.count; ++entry)
            visits[entry] += entries.direction(entry) == run.direction ? 1 : 100;
        };
        for (int k = 0; k < whole; ++k)
          for_each_run(range, {k, k + 1, whole}, Callback<EntryRun>(visit));
        EXPECT_EQ(visits, expected) << percent << "% solid, in " << whole;
      }
    }
  }
}

TEST(EntryRuns, KeepTheirCellsWhenCountedLikeAField) {
  const Block<Cpu> block({7, 5, 4});
  Flags<Cpu> flags(block);
  const Flag fluid = flags.add("fluid");
  const Flag wall = flags.add("wall");
  flags.set(wall, [](Cell) { return true; });
  flags.set(fluid);
  const ListRule rule{
      .kind = Kind::cell, .stencil = D3Q7, .directions = D3Q7.moving(), .hazards = {}};
  const auto plain = LinkList<Cpu>::from_flags(flags, {wall, fluid}, rule);
  // With ghost cells, a row has 9 cells and a plane 7 rows.
  for (const auto& [stride, fits] : {std::pair{Strides{1, 16, 16 * 7}, true},
                                     {{1, 9, 9 * 8}, true},
                                     {{1, 8, 8 * 7}, false},
                                     {{1, 9, 9 * 6}, false},
                                     {{1, 9, 9 * 7 + 1}, false},
                                     {{2, 18, 18 * 7}, false},
                                     {{1, 16, std::int64_t{1} << 30}, false}}) {
    auto list = LinkList<Cpu>::from_flags(flags, {wall, fluid}, rule);
    list.count_like(stride);
    const Entries& entries = list.entries();
    EXPECT_EQ(entries.row_length.divisor() == stride.y, fits) << stride.y << ", " << stride.z;
    std::vector<std::int64_t> places(entries.size());
    find_places(entries, {.count = entries.size()}, stride, places.data());
    for (std::uint32_t k = 0; k < entries.size(); ++k) {
      ASSERT_TRUE(entries.cell(k) == plain.entries().cell(k));
      ASSERT_EQ(places[k], stride.to(entries.cell(k)));
    }
  }
}

TEST(EntryRuns, PlacesAreExactUpToTheLastIndexAndForAnyOrderOfAxes) {
  constexpr std::int64_t length = 1627;
  constexpr std::int64_t rows = 49;  // 49 * (1.0 / 49) < 1
  std::vector<std::uint32_t> cells{0, 1, length - 1, length, UINT32_MAX};
  for (std::uint32_t plane = 1; plane < 53000; plane *= 2) {
    for (const std::uint32_t before : {1U, 0U})
      cells.push_back(plane * std::uint32_t{length * rows} - before);
  }
  const Entries entries{.cells = cells.data(),
                        .corner = {-2, -1, -3},
                        .row_length = Divider(length),
                        .rows_per_plane = Divider(rows)};
  for (const Strides stride : {Strides{1, 1664, 1664 * 51}, Strides{3'000'000'001, -54'001, -1}}) {
    std::vector<std::int64_t> places(cells.size());
    find_places(entries, {.count = static_cast<std::uint32_t>(cells.size())}, stride,
                places.data());
    for (std::size_t k = 0; k < cells.size(); ++k) {
      const std::int64_t index = cells[k];
      EXPECT_EQ(places[k], (index % length - 2) * stride.x +
                               (index / length % rows - 1) * stride.y +
                               (index / length / rows - 3) * stride.z);
    }
  }
}

}  // namespace
}  // namespace limen::detail
