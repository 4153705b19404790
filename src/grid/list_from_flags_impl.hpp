// Builds a link list from flags: count each segment per chunk of rows, then fill.
#pragma once

#include <utility>
#include <vector>

#include <limen/device/atomic.hpp>
#include <limen/device/device.hpp>
#include <limen/grid/link_list.hpp>
#include <limen/grid/staging.hpp>

#include "bit_planes.hpp"
#include "list_faults.hpp"

namespace limen {

namespace detail {

/// Finds the entries among 64 cells at a time.
struct EntryFinder {
  BitPlane boundary;
  BitPlane domain;
  Kind kind;
  Stencil stencil;
  std::uint32_t directions;
  int depth;
  bool from_ghosts;
  Box interior;
  Box inner;
  std::int64_t rows_per_chunk;

  [[nodiscard]] LIMEN_INLINE std::int64_t rows() const {
    return std::int64_t{boundary.cells.size().y} * boundary.cells.size().z;
  }

  /// Calls `found(segment, first, bits)` for the entries of a chunk, in order of address.
  template <class Found>
  LIMEN_INLINE void scan(std::int64_t chunk, Found& found) const {
    const Box& box = boundary.cells;
    const Box words{{}, {boundary.row_words, box.size().y, box.size().z}};
    const std::int64_t end = (chunk + 1) * rows_per_chunk;
    for (std::int64_t row = chunk * rows_per_chunk; row < end && row < rows(); ++row) {
      Cell first = box.begin + words.cell_at(row * boundary.row_words);
      for (; first.x < box.end.x; first.x += word_bits) {
        if (kind == Kind::link) {
          find_links(first, found);
        } else if (const Word cells = boundary.from(first); cells == 0) {
          continue;
        } else if (kind == Kind::cell) {
          find_cells(first, cells, found);
        } else {
          find_shared_cells(first, cells, found);
        }
      }
    }
  }

  /// The directions of the links into a boundary cell.
  [[nodiscard]] LIMEN_INLINE std::uint32_t links_into(Cell cell) const {
    const std::uint32_t around = domain.around(cell);
    std::uint32_t links = 0;
    for (int d = 1; d < stencil.size; ++d) {
      links |= has_bit(around, neighbour_bit(-stencil.offset(d))) ? 1U << d : 0;
    }
    return links & directions;
  }

 private:
  template <class Found>
  LIMEN_INLINE static void report(int direction, Cell first, Word entries, Word are_inner,
                                  Found& found) {
    if ((entries & are_inner) != 0) found(segment_of(false, direction), first, entries & are_inner);
    if ((entries & ~are_inner) != 0)
      found(segment_of(true, direction), first, entries & ~are_inner);
  }

  template <class Found>
  LIMEN_INLINE void find_links(Cell first, Found& found) const {
    const Word own = bits_in(interior, first);
    const Word cells = domain.from(first) & (from_ghosts ? ~Word{0} : own);
    if (cells == 0) return;
    const Word are_inner = bits_in(inner, first);
    for (int d = 1; d < stencil.size; ++d) {
      if (!has_bit(directions, d)) continue;
      const Cell outside = first + stencil.offset(d);
      const Word wanted = from_ghosts ? cells & (own | bits_in(interior, outside)) : cells;
      report(d, first, wanted & boundary.from(outside), are_inner, found);
    }
  }

  // A ghost cell is listed only for the sake of an interior domain cell.
  template <class Found>
  LIMEN_INLINE void find_cells(Cell first, Word cells, Found& found) const {
    const Word own = bits_in(interior, first);
    Word near_domain = stencil == Stencil{} ? own : 0;  // a plain list has no domain
    for (int d = 1; d < stencil.size; ++d) {
      for (int k = 1; k <= depth && has_bit(directions, d); ++k) {
        const Cell inside = first - k * stencil.offset(d);
        near_domain |= domain.from(inside) & (own | bits_in(interior, inside));
      }
    }
    report(0, first, cells & near_domain, bits_in(inner, first), found);
  }

  template <class Found>
  LIMEN_INLINE void find_shared_cells(Cell first, Word cells, Found& found) const {
    Word linked = 0;
    Word shared = 0;
    Word wanted = 0;
    Word outer = 0;
    for (int d = 1; d < stencil.size; ++d) {
      if (!has_bit(directions, d)) continue;
      const Cell inside = first - stencil.offset(d);
      const Word links = cells & domain.from(inside);
      shared |= linked & links;
      linked |= links;
      wanted |= links & bits_in(interior, inside);
      outer |= links & ~bits_in(inner, inside);
    }
    const Box seen = interior.grown({depth, depth, stencil.dimensions == 3 ? depth : 0});
    if (depth > 0) wanted |= linked & bits_in(seen, first);
    if (wanted == 0) return;
    report(0, first, wanted & shared, ~outer, found);
    for (int d = 1; d < stencil.size; ++d) {
      if (!has_bit(directions, d)) continue;
      report(d, first, wanted & ~shared & domain.from(first - stencil.offset(d)), ~outer, found);
    }
  }
};

using SegmentCounts = Array<std::uint32_t, segment_count>;

struct CountEntries {
  EntryFinder finder;
  SegmentCounts* counts;

  LIMEN_INLINE void operator()(std::int64_t chunk) const {
    SegmentCounts own{};
    auto found = [&](std::size_t segment, Cell /*first*/, Word bits) {
      own[segment] += static_cast<std::uint32_t>(set_bits(bits));
    };
    finder.scan(chunk, found);
    counts[chunk] = own;
  }
};

/// What filling a list finds out. A fault is the lowest index of a cell that has it.
struct Findings {
  Overhang overhang;
  std::uint64_t thin_wall = UINT64_MAX;
  std::uint64_t hazard = UINT64_MAX;
};

struct FillEntries {
  EntryFinder finder;
  const SegmentCounts* starts;
  Entries entries;
  const Hazard* hazards;
  std::size_t hazard_count;
  Findings* findings;

  LIMEN_INLINE void operator()(std::int64_t chunk) const {
    SegmentCounts next = starts[chunk];
    Overhang overhang;
    auto found = [&](std::size_t segment, Cell first, Word bits) {
      const auto direction = static_cast<int>(segment % segments_per_part);
      for (; bits != 0; bits &= bits - 1) {
        add(next[segment]++, first + Cell{lowest_set_bit(bits), 0, 0}, direction, overhang);
      }
    };
    finder.scan(chunk, found);
    if (overhang.inside > 0) atomic_max(&findings->overhang.inside, overhang.inside);
    if (overhang.outside > 0) atomic_max(&findings->overhang.outside, overhang.outside);
  }

 private:
  LIMEN_INLINE void add(std::uint32_t entry, Cell cell, int direction, Overhang& overhang) const {
    entries.set_cell(entry, cell);
    if (finder.kind == Kind::link) {
      if (entries.masks != nullptr) entries.masks[entry] = finder.domain.around(cell);
      if (finder.from_ghosts && !finder.interior.contains(cell)) overhang.inside = 1;
      check_hazards(cell, direction);
      return;
    }
    overhang.outside = larger(overhang.outside, finder.interior.distance_to(cell));
    if (finder.kind == Kind::cell) return;

    const std::uint32_t links = direction == 0 ? finder.links_into(cell) : 1U << direction;
    entries.masks[entry] = links;
    if (direction == 0 && separates_domain(finder.stencil, links, finder.domain.around(cell))) {
      note(findings->thin_wall, cell);
    }
    for (std::uint32_t rest = links; rest != 0; rest &= rest - 1) {
      const int d = lowest_set_bit(rest);
      const Cell inside = cell - finder.stencil.offset(d);
      overhang.inside = larger(overhang.inside, finder.interior.distance_to(inside));
      check_hazards(inside, d);
    }
  }

  LIMEN_INLINE void check_hazards(Cell inside, int direction) const {
    for (std::size_t k = 0; k < hazard_count; ++k) {
      if (hazards[k].direction == direction && finder.boundary.at(inside + hazards[k].offset)) {
        note(findings->hazard, inside);
      }
    }
  }

  LIMEN_INLINE void note(std::uint64_t& fault, Cell cell) const {
    atomic_min(&fault, static_cast<std::uint64_t>(finder.boundary.cells.index_of(cell)));
  }
};

template <class Backend>
void check_selection(const Flags<Backend>& flags, const Selection& selection,
                     const ListRule& rule) {
  const FlagSet domain_values = flags.values_of(selection.domain);
  for (const Flag& flag : selection.boundary.flags()) {
    if (domain_values.contains(flags.value_of(flag))) {
      throw Error("flag '" + flag.name() + "' is given as both boundary and domain");
    }
  }
  if (rule.depth > flags.view().ghost) {
    throw Error("the flags have fewer ghost layers than the field; make them after adding it");
  }
}

template <class Backend>
EntryFinder finder_in(const BitPlanes<Backend>& planes, const Geometry& geometry,
                      const ListRule& rule) {
  EntryFinder finder{.boundary = planes.boundary,
                     .domain = planes.domain,
                     .kind = rule.kind,
                     .stencil = rule.stencil,
                     .directions = rule.directions,
                     .depth = rule.depth,
                     .from_ghosts = rule.from_ghosts,
                     .interior = geometry.interior(),
                     .inner = geometry.with_ghosts(-rule.reach),
                     .rows_per_chunk = 1};
  // Enough chunks to fill the device, few enough that their counts are quick to add up.
  constexpr std::int64_t most_chunks = std::is_same_v<Backend, Gpu> ? 16384 : 1024;
  finder.rows_per_chunk = (finder.rows() + most_chunks - 1) / most_chunks;
  return finder;
}

inline Array<std::int64_t, segment_count> sizes_of(const std::vector<SegmentCounts>& chunks) {
  Array<std::int64_t, segment_count> sizes{};
  for (const SegmentCounts& chunk : chunks) {
    for (std::size_t s = 0; s < segment_count; ++s) sizes[s] += chunk[s];
  }
  return sizes;
}

}  // namespace detail

template <class Backend>
LinkList<Backend> LinkList<Backend>::from_flags(const Flags<Backend>& flags,
                                                const Selection& selection, const ListRule& rule) {
  using namespace detail;
  check_selection(flags, selection, rule);
  synchronize<Backend>();
  const Geometry& geometry = flags.geometry();
  const BitPlanes<Backend> planes(flags, flags.values_of(selection.boundary),
                                  flags.values_of(selection.domain));
  const EntryFinder finder = finder_in(planes, geometry, rule);
  const std::int64_t chunks = (finder.rows() + finder.rows_per_chunk - 1) / finder.rows_per_chunk;

  const StreamView<Backend> stream;
  Buffer<SegmentCounts, Backend> table(static_cast<std::size_t>(chunks));
  parallel_for(stream, chunks, CountEntries{finder, table.data()});
  std::vector<SegmentCounts> counts = to_host(table);

  LinkList list(geometry, rule, flags.view().ghost, sizes_of(counts));
  auto next = list.entries_.first;
  for (SegmentCounts& chunk : counts) {
    for (std::size_t s = 0; s < segment_count; ++s)
      chunk[s] = std::exchange(next[s], next[s] + chunk[s]);
  }
  copy(table.data(), counts.data(), counts.size());
  const auto hazards = to_backend<Backend>(rule.hazards);
  auto findings = to_backend<Backend>(std::vector<Findings>(1));
  parallel_for(stream, chunks,
               FillEntries{finder, table.data(), list.entries_, hazards.data(), hazards.size(),
                           findings.data()});

  const Findings found = to_host(findings).front();
  const auto cell_at = [&](std::uint64_t index) {
    return geometry.global(planes.boundary.cells.cell_at(static_cast<std::int64_t>(index)));
  };
  if (found.thin_wall != UINT64_MAX) refuse_thin_wall(cell_at(found.thin_wall));
  if (found.hazard != UINT64_MAX) refuse_hazard(cell_at(found.hazard));
  list.overhang_ = found.overhang;
  list.chain(rule.chained);
  return list;
}

}  // namespace limen
