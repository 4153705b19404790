// The loops behind maps.hpp.
#pragma once

#include <cstring>
#include <numeric>
#include <string>
#include <vector>

#include <limen/advance/gpu_tiles.hpp>
#include <limen/device/atomic.hpp>
#include <limen/device/device.hpp>
#include <limen/grid/staging.hpp>

#include "../grid/cell_loop.hpp"
#include "../grid/values.hpp"
#include "maps.hpp"

namespace limen::detail {

/// What building a map finds out. A conflict is the lowest index of a cell that has one.
struct MapFindings {
  std::uint64_t conflict = UINT64_MAX;
  std::uint32_t held = 0;
};

template <class Body>
struct AtEntry {
  Entries entries;
  Body body;

  LIMEN_INLINE void operator()(std::int64_t index) const {
    const auto entry = static_cast<std::uint32_t>(index);
    body(entry, entries.cell(entry), entries.direction(entry));
  }
};

/// Calls `body(entry, cell, direction)`.
template <class Backend, class Body>
void for_entries(StreamView<Backend> stream, const Entries& entries, const Body& body) {
  if constexpr (std::is_same_v<Backend, Gpu>) {
    parallel_for(stream, entries.size(), AtEntry<Body>{entries, body});
  } else {
    // The same share of each segment lies in about the same cells, which so stay in one cache.
    const std::int64_t shares = entries.size() / 4096 + 1;
    parallel_for(stream, shares, [&](std::int64_t share) {
      for (std::size_t s = 0; s < segment_count; ++s) {
        const auto start = [&](std::int64_t k) {
          return entries.first[s] +
                 static_cast<std::uint32_t>((entries.first[s + 1] - entries.first[s]) * k / shares);
        };
        for (std::uint32_t entry = start(share), end = start(share + 1); entry < end; ++entry)
          body(entry, entries.cell(entry), static_cast<int>(s % segments_per_part));
      }
    });
  }
}

struct LinkMapBuilder {
  static constexpr std::uint32_t owners = ~(LinkMap::links | LinkMap::solid);

  LinkMap map;
  Box interior;
  Box needed;
  Cell period;
  Stencil lattice;
  bool tiles;
  bool complete;  ///< No boundary runs as a list.
  MapFindings* findings;
  /// For each plane, so that threads seldom meet: its records' rows, and later the next of them.
  std::uint64_t* rows_in_plane;
  Array<std::int64_t, most_directions> steps{};  ///< From a word to its neighbours'.

  [[nodiscard]] LIMEN_INLINE bool at_face(Cell cell) const {
    return !interior.grown({-1, -1, lattice.dimensions == 3 ? -1 : 0}).contains(cell);
  }
  /// Adds the rows of a record to those of its plane, and returns the earlier ones.
  LIMEN_INLINE std::uint64_t add_rows(Cell cell, std::uint32_t links) const {
    return atomic_add(rows_in_plane + (lattice.dimensions == 3 ? cell.z : cell.y),
                      static_cast<std::uint64_t>(set_bits(links)) + 1);
  }
  [[nodiscard]] LIMEN_INLINE std::uint32_t& word(Cell cell) const {
    return map.words[interior.index_of(cell)];
  }
  LIMEN_INLINE void conflict(Cell cell) const {
    if (needed.contains(cell))
      atomic_min(&findings->conflict, static_cast<std::uint64_t>(interior.index_of(cell)));
  }

  /// `owner` is a boundary's bit, or `indirect`.
  LIMEN_INLINE void mark(Cell cell, int direction, std::uint32_t owner) const {
    atomic_or(&word(cell), 1U << direction | owner);
    const Cell outside = wrapped(cell + lattice.offset(direction), period);
    if (interior.contains(outside)) atomic_or(&word(outside), LinkMap::solid);
  }

  /// The directions in which a cell has a ghost cell or a solid cell, but no link.
  [[nodiscard]] LIMEN_INLINE std::uint32_t unlinked(Cell cell, bool solids) const {
    std::uint32_t found = 0;
    if (solids && !at_face(cell)) {
      const std::uint32_t* const own = &word(cell);
      for (int d = 1; d < lattice.size; ++d) found |= (own[steps[d]] & LinkMap::solid) << d;
      return found & ~*own;
    }
    for (std::uint32_t rest = lattice.moving() & ~word(cell); rest != 0; rest &= rest - 1) {
      const int d = lowest_set_bit(rest);
      const Cell other = wrapped(cell + lattice.offset(d), period);
      const bool inside = interior.contains(other);
      if (solids ? inside && (word(other) & LinkMap::solid) != 0 : !inside) found |= 1U << d;
    }
    return found;
  }

  /// The links of the cell's record; 0 if it needs none.
  [[nodiscard]] LIMEN_INLINE std::uint32_t recorded_links(Cell cell) const {
    const std::uint32_t marks = word(cell);
    if (marks == LinkMap::solid) return 0;
    const std::uint32_t open =
        tiles && at_face(cell) && needed.contains(cell) ? unlinked(cell, false) : 0;
    const bool simple = open == 0 && !LinkMap::has_record(marks) && set_bits(marks & owners) <= 1;
    return simple ? 0 : (marks & LinkMap::links) | open;
  }

  LIMEN_INLINE void count(Cell cell) const {
    const std::uint32_t marks = word(cell);
    if (marks > LinkMap::solid &&
        ((marks & LinkMap::solid) != 0 || (complete && unlinked(cell, true) != 0)))
      conflict(cell);
    const std::uint32_t links = recorded_links(cell);
    if (links != 0) add_rows(cell, links);
  }

  LIMEN_INLINE void mark_column(Cell cell) const {
    const int axis = lattice.dimensions - 1;
    std::uint32_t sections = 0;
    for (int k = -LinkMap::near; k <= LinkMap::near; ++k) {
      sections |=
          1U << LinkMap::section(nearest_image(cell[axis] + k, interior.end[axis], period[axis]),
                                 interior.end[axis]);
    }
    cell[axis] = 0;
    atomic_or(&map.columns[interior.index_of(cell)], sections);
  }

  LIMEN_INLINE void open_record(Cell cell) const {
    const std::uint32_t links = recorded_links(cell);
    if (links == 0) return;
    if (tiles) mark_column(cell);
    const std::uint64_t row = add_rows(cell, links);
    map.records[row].head = {links, 0};
    word(cell) = LinkMap::indirect | static_cast<std::uint32_t>(row);
  }

  /// `neighbours` is 0 for a boundary that does not ask, and `assumed` is as in LinkUse.
  LIMEN_INLINE void record(Cell cell, int direction, LinkMap::Item item, std::uint32_t neighbours,
                           std::uint32_t assumed) const {
    if (!LinkMap::has_record(word(cell))) return;
    LinkMap::Row* const rows = map.record(word(cell));
    const std::uint32_t links = rows->head.links;
    rows[1 + set_bits(links & ((1U << direction) - 1))].item = item;
    // Beyond a link there is no value to read but the one that lists would have left there.
    bool bad = (assumed & links) != 0;
    for (std::uint32_t rest = neighbours == 0 ? 0 : links; rest != 0; rest &= rest - 1)
      bad |= has_bit(neighbours, neighbour_bit(lattice.offset(lowest_set_bit(rest))));
    const std::uint32_t before =
        neighbours == 0 ? 0 : atomic_or(&rows->head.neighbours, neighbours);
    if (bad || (before != 0 && before != neighbours)) conflict(cell);
  }
};

template <class Backend>
Maps<Backend> Maps<Backend>::of_links(const Geometry& geometry, Box needed,
                                      const Participants& kernels, std::size_t first, bool tiles) {
  Maps maps;
  const Box interior = geometry.interior();
  const bool all_periodic =
      geometry.own_period() ==
      Cell{geometry.size.x, geometry.size.y, geometry.dimensions == 3 ? geometry.size.z : 0};
  if (first == kernels.size() && (!tiles || all_periodic)) return maps;

  const StreamView<Backend> stream;
  const Stencil lattice = evolution_of(*kernels[0].facts).lattice;
  maps.words = Buffer<std::uint32_t, Backend>(static_cast<std::size_t>(interior.count()));
  auto findings = to_backend<Backend>(std::vector<MapFindings>(1));
  Buffer<std::uint64_t, Backend> rows_in_plane(
      static_cast<std::size_t>(geometry.size[lattice.dimensions - 1]) + 1);
  LinkMapBuilder builder{{maps.words.data()},
                         interior,
                         needed,
                         geometry.own_period(),
                         lattice,
                         tiles,
                         first == 1,
                         findings.data(),
                         rows_in_plane.data()};
  for (int d = 1; d < lattice.size; ++d) builder.steps[d] = interior.index_of(lattice.offset(d));

  int owners = 0;
  for (std::size_t k = 1; k < kernels.size(); ++k) {
    const LinkUse use = link_use_of(*kernels[k].facts, lattice);
    const bool owns = use.slot >= 0 && use.reflects && owners < LinkMap::most_owners;
    const std::uint32_t owner =
        owns ? 1U << (LinkMap::first_owner_bit + owners++) : LinkMap::indirect;
    if (k < first) continue;
    for_entries(stream, kernels[k].entries,
                [=] LIMEN_HOST_DEVICE(std::uint32_t /*entry*/, Cell cell, int direction) {
                  builder.mark(cell, direction, owner);
                });
  }
  for_cells(stream, interior, [=] LIMEN_HOST_DEVICE(Cell cell) { builder.count(cell); });

  std::vector<std::uint64_t> starts = to_host(rows_in_plane);
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), std::uint64_t{0});
  const std::uint64_t rows = starts.back();
  if (rows >= LinkMap::indirect) {
    maps.obstacle = "its boundaries have more than 2^31 links";
    return maps;
  }
  copy(rows_in_plane.data(), starts.data(), starts.size(), stream);
  maps.records = Buffer<LinkMap::Row, Backend>(rows);
  if (tiles && rows > 0)
    maps.columns = Buffer<std::uint32_t, Backend>(
        static_cast<std::size_t>(interior.count() / geometry.size[lattice.dimensions - 1]));
  maps.map = builder.map = {maps.words.data(), maps.records.data(), maps.columns.data()};
  for_cells(stream, rows > 0 ? interior : Box{},
            [=] LIMEN_HOST_DEVICE(Cell cell) { builder.open_record(cell); });
  for (std::size_t k = first; rows > 0 && k < kernels.size(); ++k) {
    const auto assumed = link_use_of(*kernels[k].facts, lattice).assumed;
    const std::uint32_t* const masks = kernels[k].entries.masks;
    for_entries(stream, kernels[k].entries,
                [=] LIMEN_HOST_DEVICE(std::uint32_t entry, Cell cell, int direction) {
                  builder.record(cell, direction, {static_cast<std::uint32_t>(k), entry},
                                 masks == nullptr ? 0 : masks[entry], assumed[direction]);
                });
  }

  const MapFindings found = to_host(findings).front();
  if (found.conflict != UINT64_MAX) {
    maps.obstacle =
        "cell " +
        to_string(geometry.global(interior.cell_at(static_cast<std::int64_t>(found.conflict)))) +
        " depends on what a boundary cell holds, beyond what its own links return";
  }
  return maps;
}

template <class Backend>
Maps<Backend> Maps<Backend>::of_held_cells(const Geometry& geometry, const Participants& kernels) {
  const StreamView<Backend> stream;
  const Box interior = geometry.interior();
  const Cell period = geometry.own_period();
  const std::int64_t row_words =
      (geometry.size.x + HeldCells::word_bits - 1) / HeldCells::word_bits;
  Maps maps;
  maps.words = Buffer<std::uint32_t, Backend>(
      static_cast<std::size_t>(row_words * geometry.size.y * geometry.size.z));
  const HeldCells held{maps.words.data(), row_words, row_words * geometry.size.y};
  auto findings = to_backend<Backend>(std::vector<MapFindings>(1));
  MapFindings* const found = findings.data();

  for (std::size_t k = 1; k < kernels.size(); ++k) {
    const Entries entries = kernels[k].entries;
    // Flags are periodic, but records may say one thing of a cell and another of its image.
    const bool trusted = !kernels[k].from_records;
    parallel_for(stream, entries.size(), [=] LIMEN_HOST_DEVICE(std::int64_t entry) {
      const Cell cell = entries.cell(static_cast<std::uint32_t>(entry));
      const Cell image = wrapped(cell, period);
      if (!trusted && image != cell) atomic_min(&found->conflict, 0);
      if (interior.contains(image) &&
          atomic_or(&held.word(image), 1U << HeldCells::bit(image.x)) == 0)
        atomic_or(&found->held, 1);
    });
  }

  const MapFindings result = to_host(findings).front();
  if (result.held == 0) maps.words = {};
  if (result.held != 0) maps.held = held;
  if (result.conflict != UINT64_MAX) {
    maps.obstacle = "a boundary's records name the periodic image of a cell";
  }
  return maps;
}

template <class Backend>
Maps<Backend> Maps<Backend>::of_marked_cells(const Geometry& geometry, Box needed,
                                             const Participants& kernels) {
  const Box interior = geometry.interior();
  const Cell period = geometry.own_period();
  const Facts& sweep = *kernels[0].facts;
  Cell ghost =
      geometry.layers(sweep.slots[static_cast<std::size_t>(evolution_of(sweep).slot)].reach);
  for (int axis = 0; axis < 3; ++axis) ghost[axis] = period[axis] == 0 ? ghost[axis] : 0;
  std::uint64_t count = 1;
  for (const Participant& kernel : kernels) count += kernel.entries.size();

  Maps maps;
  if (count > UINT32_MAX) {
    maps.obstacle = "its boundaries have more than 2^32 entries";
    return maps;
  }
  maps.words =
      Buffer<std::uint32_t, Backend>(static_cast<std::size_t>(interior.grown(ghost).count()));
  maps.marks = Buffer<MarkedCells::Mark, Backend>(count);
  const MarkedCells marked =
      maps.marked = {maps.words.data(), maps.marks.data(), interior.grown(ghost)};
  auto findings = to_backend<Backend>(std::vector<MapFindings>(1));
  MapFindings* const found = findings.data();

  // The last boundary that lists a cell or its image sets it. Then links' inside ends are checked.
  for (const bool checking : {false, true}) {
    std::uint32_t first = 1;
    for (std::size_t k = 1; k < kernels.size(); first += kernels[k++].entries.size()) {
      const Entries entries = kernels[k].entries;
      const Kind kind = kernels[k].facts->traits.kind;
      const Stencil stencil = kernels[k].facts->traits.stencil;
      const bool trusted = !kernels[k].from_records;
      parallel_for(
          StreamView<Backend>{}, entries.size(), [=] LIMEN_HOST_DEVICE(std::int64_t index) {
            const auto entry = static_cast<std::uint32_t>(index);
            const Cell cell = wrapped(entries.cell(entry), period);
            if (!marked.cells.contains(cell)) return;
            const std::uint32_t links = entries.links(kind, entry);
            const bool image = !(cell == entries.cell(entry));
            marked.marks[first + entry] = {static_cast<std::uint32_t>(k), entry, links};
            bool bad = image && !trusted;
            if (!checking) atomic_max(&marked.word(cell), first + entry);
            for (int d = 1; checking && d < stencil.size; ++d) {
              const Cell inside = wrapped(cell - stencil.offset(d), period);
              bad |= has_bit(links, d) && (!interior.contains(inside) || marked.word(inside) != 0);
            }
            if (bad && needed.contains(cell))
              atomic_min(&found->conflict, static_cast<std::uint64_t>(marked.cells.index_of(cell)));
          });
    }
  }
  if (const std::uint64_t conflict = to_host(findings).front().conflict; conflict != UINT64_MAX) {
    maps.obstacle =
        "boundary cell " +
        to_string(geometry.global(marked.cells.cell_at(static_cast<std::int64_t>(conflict)))) +
        " is set from a ghost cell or another boundary cell, or by a record of its periodic image";
  }
  return maps;
}

template <class Backend>
void copy_to_next(const Geometry& geometry, const StoredField& field, bool odd, Box box,
                  StreamView<Backend> stream) {
  const Values from(geometry, field, odd);
  const Values to(geometry, field, !odd);
  if (std::is_same_v<Backend, Cpu> && field.stride.x == 1) {
    return for_runs(box, [&](Cell first, int count) {
      const auto bytes = static_cast<std::size_t>(std::int64_t{count} * field.element_bytes());
      for (int k = 0; k < from.components(); k += from.parts())
        std::memcpy(to.address(first, k), from.address(first, k), bytes);
    });
  }
  for_cells(stream, box, [=] LIMEN_HOST_DEVICE(Cell cell) {
    for (int k = 0; k < from.components(); ++k) to.set(cell, k, from.get(cell, k));
  });
}

template <class Backend>
void copy_from_images(const Geometry& geometry, const StoredField& field, bool odd,
                      const Entries& entries, StreamView<Backend> stream) {
  const Cell period = geometry.own_period();
  if (period == Cell{}) return;
  const Values values(geometry, field, odd);
  parallel_for(stream, entries.size(), [=] LIMEN_HOST_DEVICE(std::int64_t entry) {
    const Cell image = entries.cell(static_cast<std::uint32_t>(entry));
    const Cell cell = wrapped(image, period);
    for (int k = 0; cell != image && k < values.components(); ++k)
      values.set(cell, k, values.get(image, k));
  });
}

}  // namespace limen::detail

#define LIMEN_INSTANTIATE_MAPS(Backend)                                                     \
  template struct limen::detail::Maps<Backend>;                                             \
  template void limen::detail::copy_from_images(const Geometry&, const StoredField&, bool,  \
                                                const Entries&, StreamView<Backend>);       \
  template void limen::detail::copy_to_next(const Geometry&, const StoredField&, bool, Box, \
                                            StreamView<Backend>)
