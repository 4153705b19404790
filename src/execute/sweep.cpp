// Which cells a sweep's parts cover.
#include <limen/execute/sweep.hpp>

#include <algorithm>
#include <string>

namespace limen::detail {

int SweepPlanner::outer_width(const BlockState& block) const {
  if (outer_width_) return *outer_width_;
  int width = std::max(facts_->reach + block.outer_depth, 1);
  // An exchange reads as many layers as there are ghost layers, which `inner` must not overwrite.
  for (const SlotFacts& slot : facts_->slots) {
    for (const StoredField& field : block.fields) {
      if (!slot.written || field.element != slot.element || field.components != slot.use.components)
        continue;
      if (!slot.use.next) width = std::max(width, field.ghost);
      if (slot.use.next && field.streaming != Streaming::pull)
        width = std::max(width, field.ghost + 1);
    }
  }
  return width;
}

void SweepPlanner::set_outer_width(int cells) {
  const int least = std::max(facts_->reach, 1);
  if (cells < least) {
    refuse(*facts_, "an outer width of " + std::to_string(cells) + " is less than the " +
                        std::to_string(least) + " that the kernel needs");
  }
  outer_width_ = std::min(cells, most_cells_per_axis);
  revision_ = new_revision();
}

Box SweepPlanner::box_of(const BlockState& block, Part part) const {
  return block.geometry.with_ghosts(part == Part::all ? 0 : -outer_width(block));
}

Rows SweepPlanner::rows(const BlockState& block, Part part, Rows rows, std::size_t blocks) const {
  if (!on_gpu_ || rows != Rows::aligned) return rows;
  // Fewer cells would not fill the device with packets.
  constexpr std::int64_t least_cells = std::int64_t{1} << 20;
  constexpr int shortest_row = 16;
  const Box box = box_of(block, part);
  const Cell size = box.size();
  const bool packets = packet_.x > 1 && part != Part::outer && size.x >= shortest_row &&
                       size.y >= packet_.y && size.z >= packet_.z &&
                       box.count() * static_cast<std::int64_t>(blocks) >= least_cells;
  return packets ? Rows::aligned : Rows::contiguous;
}

void SweepPlanner::cut_part(const BlockState& block, Part part, Rows rows,
                            Callback<const Slab&> visit) const {
  const auto cut_box = [&](Box box) {
    const Tiling for_gpu{rows == Rows::aligned ? packet_ : Cell{1, 1, 1}, facts_->traits.threads};
    cut_into_slabs(box, on_gpu_ ? for_gpu : cpu_tiling(box), visit);
  };
  if (part != Part::outer) {
    cut_box(box_of(block, part));
    return;
  }
  for (const Box& slab : shell(block.geometry.interior(), box_of(block, Part::inner)))
    cut_box(slab);
}

}  // namespace limen::detail
