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

template <class Kernel>
constexpr PacketRows packet_rows(int planes) {
  PacketRows found;
  for (int plane = 0; plane < planes; ++plane) {
    for (const Access& read : Kernel::reads) {
      const Cell offset = Cell{0, read.offset.y, read.offset.z} +
                          marching<Kernel::traits.dimensions>({0, 0, plane});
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

/// Four such cells in a row make too much code, and take too many registers.
template <class Kernel>
inline constexpr bool draws_many_numbers = Kernel::traits.timed && write_count<Kernel> > 8;

/// Cells along x.
template <class Kernel, class Number>
inline constexpr int packet_length = draws_many_numbers<Kernel> ? 2 : vector_length<Number>;

/// A thread takes short packets one after the other, as finding the first costs as much as a cell.
template <class Kernel>
inline constexpr int packets_per_thread = draws_many_numbers<Kernel> ? 4 : 1;

/// The cells that a thread takes.
template <class Kernel, class Number>
inline constexpr Cell packet_cells = [] {
  constexpr int planes = packet_planes<Kernel, Number>;
  if (planes == 0) return Cell{1, 1, 1};
  return marching<Kernel::traits.dimensions>(
      {packet_length<Kernel, Number>, 1, planes * packets_per_thread<Kernel>});
}();

}  // namespace limen::detail
