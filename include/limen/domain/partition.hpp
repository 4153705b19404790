// How a grid is cut into blocks, and which rank has each.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <vector>

#include <limen/domain/ranks.hpp>
#include <limen/grid/block.hpp>

namespace limen {

inline constexpr int most_blocks = 1 << 22;

struct DomainOptions {
  Ranks ranks{};
  /// Blocks along each axis, as equal as can be. By default there is one for each rank.
  Cell blocks{};
  /// For an axis, in place of that: where the blocks after the first begin, in ascending order.
  std::array<std::vector<int>, 3> cuts{};
  std::array<bool, 3> periodic{};
  /// A block whose cells all meet this is left out, unless a rank would then have none.
  std::function<bool(Cell)> solid{};
  /// Ghost layers that each field gets on top of its own, for passes of several steps.
  int halo = 4;
};

/// Blocks are numbered with x fastest. The same on every rank.
class Partition {
 public:
  static constexpr int left_out = -1;

  /// Some cells of a block, and where they lie in the box that was asked about.
  struct Share {
    std::size_t block;
    Box cells;    ///< In the block's own coordinates.
    Cell offset;  ///< From those to the coordinates of the box.
  };

  Partition(Extent extent, const DomainOptions& options);

  [[nodiscard]] Cell grid() const { return grid_; }
  [[nodiscard]] Cell period() const { return period_; }
  [[nodiscard]] int dimensions() const { return dimensions_; }
  /// Blocks along each axis, and in all, with those that are left out.
  [[nodiscard]] Cell counts() const;
  [[nodiscard]] std::size_t size() const { return owners_.size(); }

  /// In global coordinates.
  [[nodiscard]] Box cells(std::size_t block) const;
  /// A rank, or `left_out`.
  [[nodiscard]] int owner(std::size_t block) const { return owners_[block]; }
  [[nodiscard]] std::vector<std::size_t> blocks_of(int rank) const;

  /// Who has the cells of a global box, or their periodic images.
  [[nodiscard]] std::vector<Share> shares(Box box) const;

 private:
  void deal_out(const DomainOptions& options);

  Cell grid_;
  Cell period_;
  int dimensions_;
  std::array<std::vector<int>, 3> edges_;  ///< From 0 to the grid's size.
  std::vector<int> owners_;
};

}  // namespace limen
