// How a GPU's passes are cut into tiles, which needs no GPU to check.
#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <vector>

#include <limen/advance/gpu_tiles.hpp>

namespace limen::detail {
namespace {

TEST(GpuTiles, StoreEachCellOnce) {
  std::mt19937 random(3);
  const auto upto = [&](int n) {
    return 1 + static_cast<int>(random() % static_cast<unsigned>(n));
  };
  int skewed = 0;
  for (int trial = 0; trial < 200; ++trial) {
    const Cell size{upto(24), upto(24), upto(90)};
    const TileKernel kernel{.steps = 3,
                            .halo = 2,
                            .core_x = upto(5),
                            .most_rows = 4 + upto(4),
                            .shares_halos = trial % 2 == 0,
                            .chunk_in_front = upto(20) - 1};
    const GpuProperties gpu{.name = {}, .multiprocessors = upto(30)};
    const Tiles tiles = choose_tiles(
        kernel, {.geometry = {.size = size, .origin = {}, .grid = size, .period = {}}}, gpu);
    skewed += tiles.skew > 0 ? 1 : 0;

    const Box stored = Box{{}, size}.moved({4, 2, 3});
    std::vector<int> stores(static_cast<std::size_t>(stored.count()));
    for_each_cell({{}, grid_of(tiles)}, [&](Cell index) {
      const Box own = tile_core(tiles, stored, index, kernel.core_x, tiles.rows - 2 * kernel.halo);
      for_each_cell(
          own, [&](Cell cell) { ++stores.at(static_cast<std::size_t>(stored.index_of(cell))); });
    });
    ASSERT_EQ(std::ranges::count(stores, 1), stored.count()) << "trial " << trial;
  }
  EXPECT_GT(skewed, 50);
}

}  // namespace
}  // namespace limen::detail
