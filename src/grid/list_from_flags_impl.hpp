// Builds a link list from flags: count each direction in each chunk of words, then fill.
#pragma once

#include <algorithm>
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
  BitPlanes planes;
  Kind kind;
  Stencil stencil;
  std::uint32_t directions;
  int depth;
  bool from_ghosts;
  Box interior;
  IndexRange words;
  std::int64_t words_per_chunk;

  /// Calls `found(word, entries, inner)` in order of address, with the bits of a chunk's entries
  /// and of those that would be inner.
  template <class Found>
  LIMEN_INLINE void scan(int direction, std::int64_t chunk, const Found& found) const {
    if (direction == 0 ? kind == Kind::link : !has_bit(directions, direction)) return;
    const std::int64_t shift = planes.shift_by(stencil.offset(direction));
    const std::int64_t begin = words.begin + chunk * words_per_chunk;
    const std::int64_t end = Minimum{}(begin + words_per_chunk, words.end);
    for (std::int64_t word = begin; word < end; ++word) {
      Word inner = planes.inner[word];
      const Word entries = kind == Kind::link           ? links(word, shift)
                           : planes.boundary[word] == 0 ? 0
                           : kind == Kind::cell         ? cells(word)
                                                        : means(word, direction, inner);
      if (entries != 0) found(word, entries, inner);
    }
  }

  /// The directions of the links into a boundary cell with these domain cells around it.
  [[nodiscard]] LIMEN_INLINE std::uint32_t links_into(std::uint32_t around) const {
    std::uint32_t links = 0;
    for (int d = 1; d < stencil.size; ++d) {
      links |= has_bit(around, neighbour_bit(-stencil.offset(d))) ? 1U << d : 0;
    }
    return links & directions;
  }

 private:
  [[nodiscard]] LIMEN_INLINE Word links(std::int64_t word, std::int64_t shift) const {
    const Word* const own = planes.interior + word;
    const Word wanted = from_ghosts ? *own | shifted(own, shift) : *own;
    return wanted & planes.domain[word] & shifted(planes.boundary + word, shift);
  }

  // A ghost cell is listed only for the sake of an interior domain cell.
  [[nodiscard]] LIMEN_INLINE Word cells(std::int64_t word) const {
    const Word* const own = planes.interior + word;
    Word near_domain = stencil == Stencil{} ? *own : 0;  // a plain list has no domain
    for (int d = 1; d < stencil.size; ++d) {
      const std::int64_t back = -planes.shift_by(stencil.offset(d));
      for (int k = 1; k <= depth && has_bit(directions, d); ++k)
        near_domain |= shifted(planes.domain + word, k * back) & (*own | shifted(own, k * back));
    }
    return planes.boundary[word] & near_domain;
  }

  /// The cells whose only link has a direction, or for direction 0 those with several links.
  LIMEN_INLINE Word means(std::int64_t word, int direction, Word& inner) const {
    Word linked = 0;
    Word shared = 0;
    Word wanted = 0;
    Word along = 0;
    inner = ~Word{0};
    for (int d = 1; d < stencil.size; ++d) {
      if (!has_bit(directions, d)) continue;
      const std::int64_t back = -planes.shift_by(stencil.offset(d));
      const Word links = planes.boundary[word] & shifted(planes.domain + word, back);
      if (links == 0) continue;
      shared |= linked & links;
      linked |= links;
      along |= d == direction ? links : 0;
      wanted |= links & shifted(planes.interior + word, back);
      inner &= ~links | shifted(planes.inner + word, back);
    }
    if (depth > 0 && wanted != linked) {
      const Box seen = interior.grown({depth, depth, stencil.dimensions == 3 ? depth : 0});
      wanted |= linked & bits_in(seen, planes.first_cell(word));
    }
    return wanted & (direction == 0 ? shared : along & ~shared);
  }
};

/// How many inner and outer entries each direction has in each chunk. The host sees only the sums
/// of groups of chunks, and replaces each by the number of the group's first entry.
struct EntryCounts {
  static constexpr std::int64_t group = 128;
  using OfChunk = Array<std::uint32_t, 2>;
  using OfGroup = Array<std::uint64_t, 2>;

  std::int64_t directions;
  OfChunk* chunks;
  OfGroup* groups;

  LIMEN_INLINE void set(std::int64_t direction, std::int64_t chunk, OfChunk count) const {
    chunks[chunk * directions + direction] = count;
    OfGroup& sum = groups[chunk / group * directions + direction];
    for (int part = 0; part < 2; ++part) {
      if (count[part] != 0) atomic_add(&sum[part], count[part]);
    }
  }
  [[nodiscard]] LIMEN_INLINE bool any(std::int64_t direction, std::int64_t chunk) const {
    const OfChunk count = chunks[chunk * directions + direction];
    return count[0] != 0 || count[1] != 0;
  }
  [[nodiscard]] LIMEN_INLINE OfChunk first(std::int64_t direction, std::int64_t chunk) const {
    const OfGroup start = groups[chunk / group * directions + direction];
    OfChunk entry{{static_cast<std::uint32_t>(start[0]), static_cast<std::uint32_t>(start[1])}};
    for (std::int64_t earlier = chunk / group * group; earlier < chunk; ++earlier) {
      for (int part = 0; part < 2; ++part)
        entry[part] += chunks[earlier * directions + direction][part];
    }
    return entry;
  }
};

struct CountEntries {
  EntryFinder finder;
  EntryCounts counts;

  LIMEN_INLINE void operator()(std::int64_t direction, std::int64_t chunk) const {
    EntryCounts::OfChunk count{};
    finder.scan(static_cast<int>(direction), chunk, [&](std::int64_t, Word entries, Word inner) {
      count[0] += static_cast<std::uint32_t>(set_bits(entries & inner));
      count[1] += static_cast<std::uint32_t>(set_bits(entries & ~inner));
    });
    counts.set(direction, chunk, count);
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
  EntryCounts counts;
  Entries entries;
  const Hazard* hazards;
  std::size_t hazard_count;
  Findings* findings;

  LIMEN_INLINE void operator()(std::int64_t direction, std::int64_t chunk) const {
    if (!counts.any(direction, chunk)) return;
    const auto d = static_cast<int>(direction);
    const bool plain = finder.kind == Kind::link && entries.masks == nullptr &&
                       !finder.from_ghosts && hazard_count == 0;
    Overhang overhang;
    EntryCounts::OfChunk next = counts.first(direction, chunk);
    finder.scan(d, chunk, [&](std::int64_t word, Word found, Word inner) {
      const Cell first = finder.planes.first_cell(word);
      for (int part = 0; part < 2; ++part) {
        const Word bits = found & (part == 0 ? inner : ~inner);
        if (bits == 0) continue;
        std::uint32_t entry = next[part];
        next[part] = set_cells(entry, first, bits);
        for (Word rest = plain ? 0 : bits; rest != 0; rest &= rest - 1)
          examine(entry++, first + Cell{lowest_set_bit(rest), 0, 0}, d, overhang);
      }
    });
    if (overhang.inside > 0) atomic_max(&findings->overhang.inside, overhang.inside);
    if (overhang.outside > 0) atomic_max(&findings->overhang.outside, overhang.outside);
  }

 private:
  /// Returns the entry after theirs.
  [[nodiscard]] LIMEN_INLINE std::uint32_t set_cells(std::uint32_t entry, Cell first,
                                                     Word bits) const {
    const Entries list = entries;  // a copy, so that the compiler knows that no store changes it
    for (; bits != 0; bits &= bits - 1)
      list.set_cell(entry++, first + Cell{lowest_set_bit(bits), 0, 0});
    return entry;
  }

  LIMEN_INLINE void examine(std::uint32_t entry, Cell cell, int direction,
                            Overhang& overhang) const {
    if (finder.kind == Kind::link) {
      if (entries.masks != nullptr) entries.masks[entry] = finder.planes.domain_around(cell);
      if (finder.from_ghosts && !finder.interior.contains(cell)) overhang.inside = 1;
      check_hazards(cell, direction);
      return;
    }
    overhang.outside = larger(overhang.outside, finder.interior.distance_to(cell));
    if (finder.kind == Kind::cell) return;

    const std::uint32_t around = direction == 0 ? finder.planes.domain_around(cell) : 0;
    const std::uint32_t links = direction == 0 ? finder.links_into(around) : 1U << direction;
    entries.masks[entry] = links;
    if (direction == 0 && separates_domain(finder.stencil, links, around)) {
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
      if (hazards[k].direction == direction &&
          finder.planes.is_boundary(inside + hazards[k].offset)) {
        note(findings->hazard, inside);
      }
    }
  }

  LIMEN_INLINE void note(std::uint64_t& fault, Cell cell) const {
    atomic_min(&fault, static_cast<std::uint64_t>(finder.planes.cells.index_of(cell)));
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
Roles roles_in(const Flags<Backend>& flags, const Selection& selection) {
  Roles roles{};
  for (const Flag& flag : selection.boundary.flags()) roles[flags.value_of(flag)].boundary = 1;
  for (const Flag& flag : selection.domain.flags()) roles[flags.value_of(flag)].domain = 1;
  return roles;
}

template <class Backend>
EntryFinder finder_in(const BitPlanes& planes, const Geometry& geometry, const ListRule& rule) {
  const IndexRange words{planes.word_of(planes.cells.begin),
                         planes.word_of(planes.cells.end - Cell{1, 1, 1}) + 1};
  // Enough chunks to fill the device, few enough that their counts are quick to add up.
  constexpr bool on_gpu = std::is_same_v<Backend, Gpu>;
  const std::int64_t words_per_chunk = (words.end - words.begin) / (on_gpu ? 16384 : 1024);
  return {.planes = planes,
          .kind = rule.kind,
          .stencil = rule.stencil,
          .directions = rule.directions,
          .depth = rule.depth,
          .from_ghosts = rule.from_ghosts,
          .interior = geometry.interior(),
          .words = words,
          .words_per_chunk = std::max<std::int64_t>(words_per_chunk, on_gpu ? 4 : 128)};
}

}  // namespace detail

template <class Backend>
LinkList<Backend> LinkList<Backend>::from_flags(const Flags<Backend>& flags,
                                                const Selection& selection, const ListRule& rule) {
  using namespace detail;
  check_selection(flags, selection, rule);
  synchronize<Backend>();
  const Geometry& geometry = flags.geometry();
  const StreamView<Backend> stream;
  BitPlanes planes(geometry.with_ghosts(flags.view().ghost), larger(rule.depth, 1),
                   geometry.dimensions);
  Buffer<Word, Backend> bits(static_cast<std::size_t>(BitPlanes::planes * planes.words.count()));
  planes.lie_in(bits.data());
  const Cell n = planes.cells.size();
  parallel_for(stream, IndexBox<3>{.end = {planes.row_words, n.y, n.z}},
               PackWord{flags.view(), geometry.own_period(), roles_in(flags, selection),
                        geometry.with_ghosts(-rule.reach), planes});

  const EntryFinder finder = finder_in<Backend>(planes, geometry, rule);
  const int directions = rule.kind == Kind::cell ? 1 : rule.stencil.size;
  const std::int64_t chunks = (finder.words.end - finder.words.begin) / finder.words_per_chunk + 1;
  const IndexBox<2> items{.end = {directions, chunks}};
  Buffer<EntryCounts::OfChunk, Backend> of_chunks(static_cast<std::size_t>(chunks * directions));
  Buffer<EntryCounts::OfGroup, Backend> of_groups(
      static_cast<std::size_t>((chunks / EntryCounts::group + 1) * directions));
  const EntryCounts counts{directions, of_chunks.data(), of_groups.data()};
  parallel_for(stream, items, CountEntries{finder, counts});

  std::vector<EntryCounts::OfGroup> groups = to_host(of_groups);
  Array<std::int64_t, segment_count> sizes{};
  std::uint64_t next = 0;
  for (const bool outer : {false, true}) {
    for (int d = 0; d < directions; ++d) {
      const std::uint64_t first = next;
      for (std::int64_t k = d; k < std::ssize(groups); k += directions)
        next += std::exchange(groups[static_cast<std::size_t>(k)][outer ? 1 : 0], next);
      sizes[segment_of(outer, d)] = static_cast<std::int64_t>(next - first);
    }
  }
  copy(of_groups.data(), groups.data(), groups.size(), stream);

  LinkList list(geometry, rule, flags.view().ghost, sizes);
  const auto hazards = to_backend<Backend>(rule.hazards);
  auto findings = to_backend<Backend>(std::vector<Findings>(1));
  parallel_for(
      stream, items,
      FillEntries{finder, counts, list.entries_, hazards.data(), hazards.size(), findings.data()});

  const Findings found = to_host(findings).front();
  const auto cell_at = [&](std::uint64_t index) {
    return geometry.global(planes.cells.cell_at(static_cast<std::int64_t>(index)));
  };
  if (found.thin_wall != UINT64_MAX) refuse_thin_wall(cell_at(found.thin_wall));
  if (found.hazard != UINT64_MAX) refuse_hazard(cell_at(found.hazard));
  list.overhang_ = found.overhang;
  list.chain(rule.chained);
  return list;
}

}  // namespace limen
