// Small stencils on the GPU: a thread takes a vector of cells in each of a few planes.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

#include <limen/execute/memory_site.hpp>

namespace limen::detail {

/// The distinct rows that a packet reads, as accesses with no x offset.
struct PacketRows {
  static constexpr std::size_t most = 20;  // vectors, which leaves registers for the arithmetic
  std::array<Access, most + 1> rows{};
  std::size_t count = 0;

  [[nodiscard]] constexpr std::size_t find(int slot, Cell offset, int component) const {
    std::size_t k = 0;
    while (k < count && (rows[k].slot != slot || rows[k].component != component ||
                         rows[k].offset != Cell{0, offset.y, offset.z})) {
      ++k;
    }
    return k;
  }
};

/// From one plane of a packet to the next; in 2D, a plane is a row.
template <class Kernel>
inline constexpr Cell packet_step = Kernel::traits.dimensions == 3 ? Cell{0, 0, 1} : Cell{0, 1, 0};

template <class Kernel>
constexpr PacketRows packet_rows(int planes) {
  PacketRows found;
  for (int plane = 0; plane < planes; ++plane) {
    for (const Access& read : Kernel::reads) {
      const Cell offset = Cell{0, read.offset.y, read.offset.z} + plane * packet_step<Kernel>;
      if (found.count > PacketRows::most) return found;
      if (found.find(read.slot, offset, read.component) == found.count) {
        found.rows[found.count++] = {read.slot, offset, read.component};
      }
    }
  }
  return found;
}

/// 0 where a thread has enough to do with one cell, or the slots are not all plain reals.
template <class Kernel, class Number>
inline constexpr int packet_planes = [] {
  constexpr std::size_t most_reads = 64;
  // One plane of 13 faces still pays, as their loads are few and shared.
  constexpr std::size_t most_stores = Kernel::traits.faces != 0 && write_count<Kernel> > 8 ? 13 : 8;
  constexpr int most_threads = 512;  // more would leave too few registers
  const auto plain = [](const SlotFacts& slot) {
    return slot.use.lattice == Stencil{} && slot.element->parts == 1 &&
           slot.element->name[0] == element_of<Real<Number>>.name[0];
  };
  if (!is_sweep<Kernel> || Kernel::reads.size() > most_reads ||
      Kernel::traits.threads > most_threads ||
      !std::ranges::all_of(slot_facts<Kernel, Number>, plain)) {
    return 0;
  }
  int planes = 2;
  while (planes > 0 && (packet_rows<Kernel>(planes).count > PacketRows::most ||
                        static_cast<std::size_t>(planes) * write_count<Kernel> > most_stores)) {
    planes /= 2;
  }
  return planes;
}();

template <class Number>
inline constexpr int vector_length = vector_bytes / static_cast<int>(sizeof(Real<Number>));

template <class Number, int Length = vector_length<Number>>
struct alignas(Length * sizeof(Real<Number>)) Vector {
  Array<Real<Number>, Length> lanes;
};

/// Cells along x. Four with many random numbers each make too much code, and take too many
/// registers.
template <class Kernel, class Number>
inline constexpr int packet_length =
    Kernel::traits.timed && write_count<Kernel> > 8 ? 2 : vector_length<Number>;
template <class Kernel, class Number>
using PacketVector = Vector<Number, packet_length<Kernel, Number>>;

template <class Kernel, class Number>
inline constexpr PacketRows rows_of = packet_rows<Kernel>(packet_planes<Kernel, Number>);
template <class Kernel, class Number>
inline constexpr std::size_t row_count = rows_of<Kernel, Number>.count;
template <class Kernel, class Number, std::size_t K>
inline constexpr Access row_of = rows_of<Kernel, Number>.rows[K];
template <class Kernel, class Number, int Slot, int Y, int Z, int C>
inline constexpr std::size_t row_index = rows_of<Kernel, Number>.find(Slot, {0, Y, Z}, C);

template <class Kernel, class Number>
struct Packet {
  Cell corner;
  int cells_in_row = 0;  ///< From the corner to the end of the box.
  Array<PacketVector<Kernel, Number>, row_count<Kernel, Number>> loaded{};
  Array<Array<PacketVector<Kernel, Number>, write_count<Kernel>>, packet_planes<Kernel, Number>>
      results{};
};

template <class Kernel, class Number, int Plane, int Lane>
struct PacketSite : SiteBase<Kernel, Number> {
  Packet<Kernel, Number>& packet;

  template <int Slot, int X, int Y, int Z, int C>
  [[nodiscard]] LIMEN_INLINE Real<Number> load() const {
    constexpr Cell step = packet_step<Kernel>;
    constexpr Cell at = Cell{Lane + X, Y, Z} + Plane * step;
    if constexpr (at.x >= 0 && at.x < packet_length<Kernel, Number>) {
      return packet.loaded[row_index<Kernel, Number, Slot, at.y, at.z, C>].lanes[at.x];
    } else {
      if (Lane > 0 && Lane >= packet.cells_in_row) return 0;
      return *this->job.template address<Number, Slot, C, true>(packet.corner, at);
    }
  }
  template <int Slot, int X, int Y, int Z, int C>
  LIMEN_INLINE void store(Real<Number> value) {
    packet.results[Plane][store_index<Kernel, Slot, C>].lanes[Lane] = value;
  }
};

/// Sweeps those cells of a packet that lie in a box, which is at least one packet thick.
template <class Kernel, class Number>
LIMEN_INLINE void sweep_packet(const Job<Kernel>& job, Box box, Cell corner,
                               const ConstantsOf<Kernel, Number>& k) {
  constexpr int planes = packet_planes<Kernel, Number>;
  constexpr int length = packet_length<Kernel, Number>;
  constexpr Cell step = packet_step<Kernel>;
  constexpr int axis = step.z == 1 ? 2 : 1;
  // The last packet moves back so that it reads nothing past the box, and stores only its own
  // planes.
  const int back = larger(corner[axis] + planes - box.end[axis], 0);
  Packet<Kernel, Number> packet{corner - back * step, box.end.x - corner.x};

  unrolled<row_count<Kernel, Number>>([&](auto i) LIMEN_INLINED {
    constexpr Access row = row_of<Kernel, Number, decltype(i)::value>;
    packet.loaded[i.value] = *reinterpret_cast<const PacketVector<Kernel, Number>*>(
        job.template address<Number, row.slot, row.component, true>(packet.corner, row.offset));
  });
  unrolled<planes * length>([&](auto i) LIMEN_INLINED {
    constexpr int plane = decltype(i)::value / length;
    constexpr int lane = decltype(i)::value % length;
    constexpr Cell along = packet_step<Kernel>;
    PacketSite<Kernel, Number, plane, lane> site{
        {job, packet.corner + Cell{lane, 0, 0} + plane * along}, packet};
    Kernel::template apply<Real<Number>>(site, k);
  });

  const bool whole = corner.x >= box.begin.x && packet.cells_in_row >= length;
  unrolled<planes * write_count<Kernel>>([&](auto i) LIMEN_INLINED {
    constexpr int plane = decltype(i)::value % planes;
    constexpr Access write = write_of<Kernel, decltype(i)::value / planes>;
    constexpr Cell along = packet_step<Kernel>;
    if (plane < back) return;
    const PacketVector<Kernel, Number>& result =
        packet.results[plane][store_index<Kernel, write.slot, write.component>];
    auto* to = job.template address<Number, write.slot, write.component, true>(packet.corner,
                                                                               plane * along);
    if (whole) {
      *reinterpret_cast<PacketVector<Kernel, Number>*>(to) = result;
      return;
    }
    unrolled<length>([&](auto lane) LIMEN_INLINED {
      if (corner.x + lane.value >= box.begin.x && lane.value < packet.cells_in_row) {
        to[lane.value] = result.lanes[lane.value];
      }
    });
  });
}

}  // namespace limen::detail
