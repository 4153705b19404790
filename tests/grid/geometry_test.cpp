// Stencils, boxes, streaming patterns and division: the parts of the grid layer that need no
// memory.
#include <algorithm>
#include <random>
#include <sstream>

#include <limen/device/divider.hpp>

#include "support/grids.hpp"

namespace limen::test {
namespace {

std::vector<Cell> compass(const std::string& names) {
  std::vector<Cell> offsets;
  std::istringstream words(names);
  for (std::string name; words >> name;) {
    const auto has = [&](char letter) {
      return static_cast<int>(std::ranges::count(name, letter));
    };
    offsets.push_back({has('E') - has('W'), has('N') - has('S'), has('T') - has('B')});
  }
  return offsets;
}

TEST(Stencils, ListTheirDirectionsInWalberlasOrder) {
  const std::string faces = "C N S W E T B ";
  const std::string edges = "NW NE SW SE TN TS TW TE BN BS BW BE ";
  const std::string corners = "TNE TNW TSE TSW BNE BNW BSE BSW";
  const std::vector<std::pair<Stencil, std::string>> orders{
      {D2Q5, "C N S W E"},      {D2Q9, "C N S W E NW NE SW SE"}, {D3Q7, faces},
      {D3Q15, faces + corners}, {D3Q19, faces + edges},          {D3Q27, faces + edges + corners}};
  for (const auto& [stencil, names] : orders) {
    std::vector<Cell> offsets;
    for (int d = 0; d < stencil.size; ++d) {
      offsets.push_back(stencil.offset(d));
      EXPECT_EQ(stencil.offset(stencil.opposite(d)), -stencil.offset(d)) << to_string(stencil);
    }
    EXPECT_EQ(offsets, compass(names)) << to_string(stencil);
  }
}

TEST(InPlaceStreaming, WritesJustThePlacesThatItPulledFrom) {
  for (const Stencil lattice : {D2Q9, D3Q15, D3Q19, D3Q27}) {
    for (const Streaming pattern : {Streaming::aa, Streaming::esoteric_pull}) {
      for (const bool odd : {false, true}) {
        std::vector<std::array<int, 4>> read;
        std::vector<std::array<int, 4>> written;
        for (int d = 0; d < lattice.size; ++d) {
          const Place from = place_of(d, lattice, pattern, odd);
          const Cell cell = from.shift - lattice.offset(d);
          read.push_back({cell.x, cell.y, cell.z, from.component});
          const Place to = place_of(d, lattice, pattern, !odd);
          written.push_back({to.shift.x, to.shift.y, to.shift.z, to.component});
        }
        std::ranges::sort(read);
        std::ranges::sort(written);
        EXPECT_EQ(read, written) << to_string(lattice);
        EXPECT_EQ(std::ranges::adjacent_find(read), read.end());
      }
    }
  }
}

TEST(Shells, HoldEachCellOutsideTheCoreOnce) {
  for_each_cell(Box{{1, 1, 1}, {6, 6, 6}}, [](Cell size) {
    const Box whole{{}, size};
    for (const int width : {1, 2}) {
      const Box core = whole.grown({-width, -width, -width});
      const auto slabs = shell(whole, core);
      for_each_cell(whole.grown({1, 1, 1}), [&](Cell cell) {
        const auto count = std::ranges::count_if(slabs, [&](Box b) { return b.contains(cell); });
        ASSERT_EQ(count, whole.contains(cell) && !core.contains(cell) ? 1 : 0) << size << cell;
      });
    }
  });
}

TEST(Dividers, AgreeWithTheProcessorAtTheEdgesOfEachQuotient) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 100000; ++trial) {
    const auto bits = static_cast<std::uint32_t>(random());
    const std::uint32_t divisor = std::max(1U, trial < 32 ? 1U << trial : bits >> (trial % 32));
    const Divider divider(divisor);
    const std::uint32_t multiple = static_cast<std::uint32_t>(random()) / divisor * divisor;
    for (const std::uint32_t n : {0U, multiple - 1, multiple, multiple + 1, UINT32_MAX}) {
      ASSERT_EQ(divider.divide(n).quotient, n / divisor) << n << " / " << divisor;
      ASSERT_EQ(divider.divide(n).remainder, n % divisor) << n << " % " << divisor;
    }
  }
}

}  // namespace
}  // namespace limen::test
