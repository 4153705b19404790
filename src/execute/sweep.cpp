// Which cells a sweep's parts cover.
#include <limen/execute/sweep.hpp>

#include <algorithm>
#include <string>
#include <type_traits>
#include <utility>

#include <limen/device/device.hpp>
#include <limen/execute/batch.hpp>

#include "sweep_planner.hpp"

namespace limen::detail {

namespace {

/// A box, and the cells around it that store one of its faces.
Box with_rim(Box box, std::uint32_t faces) {
  Box whole = box;
  for (int d = 1; d < most_directions; ++d) {
    const Box storing = box.moved(has_bit(faces, d) ? -D3Q27.offset(d) : Cell{});
    for (int axis = 0; axis < 3; ++axis) {
      whole.begin[axis] = std::min(whole.begin[axis], storing.begin[axis]);
      whole.end[axis] = std::max(whole.end[axis], storing.end[axis]);
    }
  }
  return whole;
}

}  // namespace

SweepPlanner::SweepPlanner(const Facts& facts, bool on_gpu, Cell packet)
    : facts_(&facts), on_gpu_(on_gpu), packet_(packet) {
  for (const Access& read : facts.reads) {
    rereads_planes_ |= std::ranges::any_of(facts.reads, [&](const Access& other) {
      return other.slot == read.slot && other.component == read.component &&
             other.offset.z != read.offset.z;
    });
  }
}

std::int64_t SweepPlanner::crowding(Cell size) const {
  if (!on_gpu_ || !rereads_planes_ || facts_->traits.faces != 0) return 0;
  static const auto share =
      std::max<std::int64_t>(static_cast<std::int64_t>(gpu_properties().l2_bytes) / 5, 1 << 20);
  return std::int64_t{size.x} * size.y * packet_.z * facts_->cell_bytes() / share;
}

// A sweep that writes faces, or crowds the cache, is faster forwards.
Heading SweepPlanner::heading(const BlockState& block, Part part) const {
  if (!on_gpu_ || part == Part::outer) return Heading::any;
  return facts_->traits.faces == 0 && crowding(block.geometry.size) == 0 ? Heading::alternating
                                                                         : Heading::forwards;
}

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
  // On a GPU, the ends of rows cost as much as 64 bytes of them, however few are taken.
  const Cell size = block.geometry.size;
  const int shortest = std::min({size.x, size.y, block.geometry.dimensions == 3 ? size.z : size.y});
  return on_gpu_ && shortest >= 128 ? std::max(width, 64 / facts_->real_bytes) : width;
}

Tally SweepPlanner::tally(const BlockState& block, bool /*by_body*/) const {
  // A GPU's warps seldom meet at a copy, and each copy has to cross the bus twice.
  constexpr std::int64_t cells_per_copy = 16384;
  const std::int64_t copies = block.geometry.interior().count() / cells_per_copy;
  return {.copies = static_cast<std::uint32_t>(
              std::clamp<std::int64_t>(copies, 1, on_gpu_ ? 32 : Tally::most_copies))};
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

void SweepPlanner::cut(const BlockState& block, Part part, Rows rows,
                       Callback<const Slab&> visit) const {
  // Each value of an interleaved cell costs a sector, which the rows around it read too.
  const bool shares_rows = facts_->traits.faces != 0 || rows == Rows::strided;
  const auto cut_box = [&](Box box, bool rim) {
    if (box.count() == 0) return;
    const Tiling for_gpu{rows == Rows::aligned && !rim ? packet_ : Cell{1, 1, 1},
                         facts_->traits.threads, shares_rows && !rim};
    cut_into_slabs(
        box,
        on_gpu_ ? for_gpu : cpu_tiling(box, facts_->reads.size() + facts_->writes.size(), rows),
        visit);
  };
  const Box interior = block.geometry.interior();
  if (part == Part::outer) {
    for (const Box& slab : shell(interior, box_of(block, Part::inner))) cut_box(slab, false);
  } else {
    // In strips along y, whose planes stay in the cache.
    const Box box = box_of(block, part);
    const auto strips =
        static_cast<int>(std::clamp<std::int64_t>(crowding(box.size()), 1, Units<Slab>::capacity));
    const int height = pieces(box.size().y, 16 * strips) * 16;
    for (int k = 0; k < strips; ++k) {
      Box strip = box;
      strip.begin.y += k * height;
      strip.end.y = std::min(strip.begin.y + height, box.end.y);
      cut_box(strip, false);
    }
  }
  if (part == Part::inner || facts_->traits.faces == 0) return;
  for (const Box& slab : shell(with_rim(interior, facts_->traits.faces), interior))
    cut_box(slab, true);
}

template <class Backend>
AnySweep<Backend>::AnySweep(const AnyKernel<Backend, Slab>& kernel, AnyArguments arguments,
                            Cell packet)
    : SweepLauncher<Backend>(kernel, std::move(arguments),
                             SweepPlanner(*kernel.facts, std::is_same_v<Backend, Gpu>, packet)) {}

template <class Backend>
int AnySweep<Backend>::outer_width(const Block<Backend>& block) const {
  return this->planner().outer_width(*block.state());
}

template <class Backend>
void AnySweep<Backend>::set_outer_width(int cells) {
  this->mutable_planner().set_outer_width(cells);
}

template class AnySweep<Cpu>;
#if LIMEN_HAS_GPU
template class AnySweep<Gpu>;
#endif

}  // namespace limen::detail
