// What there is to do for a sweep on a block.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include <limen/execute/executor.hpp>

namespace limen::detail {

/// Which cells of a block a sweep's parts cover, and how its threads share them.
class SweepPlanner {
 public:
  /// `packet` is what a GPU thread can take at once, if more than a cell.
  SweepPlanner(const Facts& facts, bool on_gpu, Cell packet);

  [[nodiscard]] std::uint64_t revision() const { return revision_; }
  [[nodiscard]] static Overhang overhang(const BlockState& /*block*/) { return {}; }
  /// `blocks` is how many the launch serves.
  [[nodiscard]] Rows rows(const BlockState& block, Part part, Rows rows,
                          std::size_t blocks = 1) const;
  void cut(const BlockState& block, Part part, Rows rows, Callback<const Slab&> visit) const;
  [[nodiscard]] Heading heading(const BlockState& block, Part part) const;
  [[nodiscard]] Tally tally(const BlockState& block, bool by_body) const;

  [[nodiscard]] int outer_width(const BlockState& block) const;
  void set_outer_width(int cells);

 private:
  [[nodiscard]] Box box_of(const BlockState& block, Part part) const;
  /// How many times the planes that the sweep reads again overfill their share of a GPU's cache.
  [[nodiscard]] std::int64_t crowding(Cell size) const;

  const Facts* facts_;
  bool on_gpu_;
  Cell packet_;
  bool rereads_planes_ = false;
  std::optional<int> outer_width_;
  std::uint64_t revision_ = 0;
};

}  // namespace limen::detail
