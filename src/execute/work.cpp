// Cuts boxes of cells into units of work.
#include <limen/execute/work.hpp>

#include <algorithm>
#include <bit>

#include <limen/execute/cpu_caches.hpp>

namespace limen::detail {

namespace {

/// Shapes a slab's tiles so that warps cover whole sectors, and share the rows that they read.
void align_for_warps(Slab& slab, bool shares_rows) {
  constexpr int sector_cells = 8;
  constexpr int short_row = 32;
  const Cell size = slab.box.size();
  if (slab.packet.x == 1 && size.x < short_row) return;
  slab.first.x -= slab.first.x % sector_cells;
  slab.lane_bits = 3;
  if (slab.packet.x == 1 && !shares_rows) return;

  // The widest tile that leaves few lanes idle.
  const auto packets =
      static_cast<std::uint32_t>(pieces(slab.box.end.x - slab.first.x, slab.packet.x));
  slab.lane_bits = 5;
  while (slab.lane_bits > 2 && (0 - packets) % (1U << slab.lane_bits) > packets / 8)
    --slab.lane_bits;
  const std::uint32_t tile_bits = slab.packet.x == 1 ? 7 : 8;
  const auto rows = static_cast<std::uint32_t>(pieces(size.y, slab.packet.y));
  slab.row_bits =
      std::min(tile_bits - slab.lane_bits, static_cast<std::uint32_t>(std::bit_width(rows / 16)));
}

}  // namespace

void cut_into_slabs(Box box, const Tiling& tiling, Callback<const Slab&> visit) {
  constexpr std::int64_t most_cells = std::int64_t{1} << 30;  // leaves room for idle items
  const Cell size = box.size();
  if (box.count() == 0) return;
  if (box.count() > most_cells) {
    const int axis = size.z > 16 ? 2 : size.y > 16 ? 1 : 0;
    Box upper = box;
    box.end[axis] = upper.begin[axis] += size[axis] / 2;
    cut_into_slabs(box, tiling, visit);
    cut_into_slabs(upper, tiling, visit);
    return;
  }

  Slab slab;
  slab.box = box;
  slab.first = box.begin;
  slab.packet = tiling.packet;
  if (tiling.items_per_unit > 1) align_for_warps(slab, tiling.shares_rows);
  const Cell tiles{pieces(box.end.x - slab.first.x, slab.packet.x << slab.lane_bits),
                   pieces(size.y, slab.packet.y << slab.row_bits), pieces(size.z, slab.packet.z)};
  slab.tiles_x = Divider(static_cast<std::uint32_t>(tiles.x));
  slab.tiles_y = Divider(static_cast<std::uint32_t>(tiles.y));
  const auto items =
      static_cast<std::uint32_t>(Box{{}, tiles}.count() << (slab.lane_bits + slab.row_bits));
  slab.units = (items - 1) / static_cast<std::uint32_t>(tiling.items_per_unit) + 1;
  visit(slab);
}

Tiling cpu_tiling(Box box, std::size_t accesses, Rows rows) {
  constexpr int cell_bytes = 32;  // three planes of doubles are read, and one is written
  const Cell size = box.size();
  const auto plane = static_cast<int>(cpu_caches().per_core / cell_bytes);
  const int width = std::clamp(size.x, 1, size.z == 1 ? plane : plane / 8);
  Cell packet{width, std::clamp(size.y, 1, plane / width), std::clamp(size.z, 1, 32)};
  // In accesses: fewer are not worth waking any thread for, and fewer not worth a packet.
  const auto cost = static_cast<std::int64_t>(std::max<std::size_t>(accesses, 1));
  if (box.count() < (1 << 17) / cost) return {size, 1};
  // An interleaved cell brings all its values along, for which the planes beside it come back.
  const bool thick = rows == Rows::strided;
  const std::int64_t share =
      std::max(box.count() / (std::int64_t{thick ? 4 : 16} * thread_count()), (1 << 13) / cost);
  while (Box{{}, packet}.count() > share && packet.y * packet.z > 1) {
    int& longer = packet.z > (thick ? packet.y : 1) ? packet.z : packet.y;
    longer = (longer + 1) / 2;
  }
  return {packet, 1};
}

}  // namespace limen::detail
