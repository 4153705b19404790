// Cuts a grid into blocks, and deals them out.
#include <limen/domain/partition.hpp>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <ranges>
#include <string>

#include <limen/device/error.hpp>

namespace limen {

namespace {

/// The cut with the least to exchange, where a face across the rows costs four times as much.
Cell cheapest_counts(Cell grid, int blocks) {
  Cell best;
  double least = std::numeric_limits<double>::infinity();
  for (int x = 1; x <= std::min(blocks, grid.x); ++x) {
    for (int y = 1; blocks % x == 0 && y <= std::min(blocks / x, grid.y); ++y) {
      const int z = blocks / x / y;
      const double cost = 4.0 * (x - 1) / grid.x + (y - 1.0) / grid.y + (z - 1.0) / grid.z;
      if (x * y * z != blocks || z > grid.z || cost >= least) continue;
      least = cost;
      best = {x, y, z};
    }
  }
  if (best == Cell{}) {
    throw Error("a grid of size " + to_string(grid) + " cannot be cut into one block for each of " +
                std::to_string(blocks) + " ranks");
  }
  return best;
}

std::vector<int> edges_along(int axis, int size, int count, const std::vector<int>& cuts) {
  const std::string name = "the " + std::to_string(size) + " cells along " + "xyz"[axis];
  if (count < 0 || count > std::min(size, most_blocks)) {
    throw Error("cannot cut " + name + " into " + std::to_string(count) + " blocks");
  }
  if (!cuts.empty() && count != 0 && count != std::ssize(cuts) + 1) {
    throw Error(name + " are given both " + std::to_string(count) + " blocks and " +
                std::to_string(cuts.size()) + " cuts");
  }
  std::vector<int> edges{0};
  edges.append_range(cuts);
  for (std::int64_t k = 1; cuts.empty() && k < count; ++k)
    edges.push_back(static_cast<int>(size * k / count));
  edges.push_back(size);
  if (std::ranges::adjacent_find(edges, std::greater_equal{}) != edges.end()) {
    throw Error("the cuts through " + name + " must ascend, and leave each block a cell");
  }
  return edges;
}

bool is_solid(Box box, const std::function<bool(Cell)>& solid) {
  for (std::int64_t k = 0; k < box.count(); ++k) {
    if (!solid(box.cell_at(k))) return false;
  }
  return true;
}

/// Cells along one axis that lie in one block.
struct Run {
  int block;
  int begin;  ///< In the block.
  int end;
  int offset;
};

std::vector<Run> runs_along(const std::vector<int>& edges, int period, int begin, int end) {
  if (period == 0) {
    begin = std::max(begin, 0);
    end = std::min(end, edges.back());
  }
  std::vector<Run> runs;
  while (begin < end) {
    const int image = wrapped(begin, period);
    const auto next = std::ranges::upper_bound(edges, image);
    const int first = image - next[-1];
    const int length = std::min(end - begin, *next - image);
    runs.push_back(
        {static_cast<int>(next - edges.begin()) - 1, first, first + length, begin - first});
    begin += length;
  }
  return runs;
}

}  // namespace

Partition::Partition(Extent extent, const DomainOptions& options)
    : grid_(extent.size),
      period_(Block<Cpu>(extent, {.periodic = options.periodic}).geometry().period),
      dimensions_(extent.dimensions) {
  const bool given =
      options.blocks != Cell{} || !std::ranges::all_of(options.cuts, &std::vector<int>::empty);
  const Cell wanted = given ? options.blocks : cheapest_counts(grid_, options.ranks.size());
  for (int axis = 0; axis < 3; ++axis) {
    const auto a = static_cast<std::size_t>(axis);
    edges_[a] = edges_along(axis, grid_[axis], wanted[axis], options.cuts[a]);
  }
  const Cell n = counts();
  const double blocks = 1.0 * n.x * n.y * n.z;
  if (blocks > most_blocks || blocks < options.ranks.size()) {
    throw Error(to_string(n) + " blocks do not suit " + std::to_string(options.ranks.size()) +
                " ranks: each needs one, and there can be 2^22");
  }
  owners_.resize(static_cast<std::size_t>(blocks));
  deal_out(options);
}

void Partition::deal_out(const DomainOptions& options) {
  const Ranks& ranks = options.ranks;
  const auto count = static_cast<std::size_t>(ranks.size());
  std::vector<std::uint64_t> solid(size());
  if (options.solid) {
    ranks.together([&] {
      for (auto block = static_cast<std::size_t>(ranks.rank()); block < size(); block += count)
        solid[block] = is_solid(cells(block), options.solid) ? 1 : 0;
    });
    ranks.add(solid);
  }
  auto left = static_cast<std::size_t>(std::ranges::count(solid, 0U));
  double total = 0;
  for (std::size_t block = 0; block < size(); ++block) {
    if (left < count && solid[block] != 0) {
      solid[block] = 0;
      ++left;
    }
    if (solid[block] == 0) total += static_cast<double>(cells(block).count());
  }

  // Runs of blocks with about the same number of cells, none of them empty.
  double before = 0;
  int rank = -1;
  for (std::size_t block = 0; block < size(); ++block) {
    owners_[block] = left_out;
    if (solid[block] != 0) continue;
    const auto weight = static_cast<double>(cells(block).count());
    const auto fair = static_cast<int>((before + weight / 2) / total * ranks.size());
    const int least = std::max({ranks.size() - static_cast<int>(left), rank, 0});
    rank = std::clamp(fair, least, std::min(rank + 1, ranks.size() - 1));
    owners_[block] = rank;
    before += weight;
    --left;
  }
}

Cell Partition::counts() const {
  const auto along = [&](std::size_t axis) { return static_cast<int>(edges_[axis].size()) - 1; };
  return {along(0), along(1), along(2)};
}

Box Partition::cells(std::size_t block) const {
  const Cell at = Box{{}, counts()}.cell_at(static_cast<std::int64_t>(block));
  Box box;
  for (int axis = 0; axis < 3; ++axis) {
    const auto edge = edges_[static_cast<std::size_t>(axis)].begin() + at[axis];
    box.begin[axis] = edge[0];
    box.end[axis] = edge[1];
  }
  return box;
}

std::vector<std::size_t> Partition::blocks_of(int rank) const {
  std::vector<std::size_t> blocks;
  for (std::size_t block = 0; block < size(); ++block) {
    if (owners_[block] == rank) blocks.push_back(block);
  }
  return blocks;
}

std::vector<Partition::Share> Partition::shares(Box box) const {
  const auto along = [&](int axis) {
    return runs_along(edges_[static_cast<std::size_t>(axis)], period_[axis], box.begin[axis],
                      box.end[axis]);
  };
  const std::array runs{along(0), along(1), along(2)};
  std::vector<Share> found;
  for (const auto& [z, y, x] : std::views::cartesian_product(runs[2], runs[1], runs[0])) {
    const auto block =
        static_cast<std::size_t>(Box{{}, counts()}.index_of({x.block, y.block, z.block}));
    if (owners_[block] == left_out) continue;
    found.push_back({block,
                     {{x.begin, y.begin, z.begin}, {x.end, y.end, z.end}},
                     {x.offset, y.offset, z.offset}});
  }
  return found;
}

}  // namespace limen
