// Builds a link list from a solver's own index vector.
#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <string>

#include <limen/grid/link_list.hpp>

#include "list_faults.hpp"

namespace limen {

namespace {

struct Record {
  Cell outside;
  Cell inside;
  int direction = 0;  ///< From inside to outside; 0 under Kind::cell.
};

/// The records from `begin` to `end` of the sorted order, which make one entry.
struct Group {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::uint32_t links = 0;
  std::size_t segment = 0;
};

[[noreturn]] void refuse(std::size_t record, const std::string& cause) {
  throw Error("record " + std::to_string(record) + " " + cause);
}

Record parse(const Geometry& geometry, const Records& records, const ListRule& rule,
             std::size_t index) {
  const auto axes = static_cast<std::size_t>(geometry.dimensions);
  std::array<std::int32_t, 4> words{};
  std::memcpy(words.data(), &records.bytes[index * records.record_size],
              (axes + 1) * sizeof(std::int32_t));
  const Cell cell{words[0], words[1], axes == 3 ? words[2] : 0};
  if (!geometry.with_ghosts(most_ghost_layers).contains(cell)) {
    refuse(index, "names cell " + to_string(cell) + ", which lies outside the field");
  }
  const bool names_boundary = records.naming == Naming::boundary_cell;
  if (names_boundary && rule.kind == Kind::cell) return {cell, cell, 0};

  int d = words[axes];
  if (d < 1 || d >= rule.stencil.size) {
    refuse(index, "has direction " + std::to_string(d) + ", which is no link of " +
                      to_string(rule.stencil));
  }
  if (names_boundary) d = rule.stencil.opposite(d);
  if (!has_bit(rule.directions, d)) refuse(index, "has a direction that the spec leaves out");
  const Cell outside = names_boundary ? cell : cell + rule.stencil.offset(d);
  if (rule.kind == Kind::cell) return {outside, outside, 0};
  return {outside, outside - rule.stencil.offset(d), d};
}

/// Sorted records: those of one entry lie together.
class SortedRecords {
 public:
  SortedRecords(const Geometry& geometry, const Records& given, const ListRule& rule)
      : cells_(geometry.with_ghosts(most_ghost_layers + 1)) {
    std::vector<Record> parsed;
    parsed.reserve(given.size());
    keys_.reserve(given.size());
    for (std::size_t k = 0; k < given.size(); ++k) {
      const Record& record = parsed.emplace_back(parse(geometry, given, rule, k));
      keys_.push_back({cells_.index_of(record.outside), k});
    }
    // A merge sort, as solvers' records come nearly in this order.
    std::ranges::stable_sort(keys_, [&](Key a, Key b) {
      return a.cell != b.cell ? a.cell < b.cell
                              : parsed[a.given].direction < parsed[b.given].direction;
    });
    records_.reserve(keys_.size());
    for (const Key key : keys_) records_.push_back(parsed[key.given]);
  }

  [[nodiscard]] std::size_t size() const { return keys_.size(); }
  [[nodiscard]] const Record& operator[](std::size_t k) const { return records_[k]; }
  [[nodiscard]] std::size_t given_index(std::size_t k) const { return keys_[k].given; }

  [[nodiscard]] bool is_boundary(Cell cell) const {
    return cells_.contains(cell) &&
           std::ranges::binary_search(keys_, cells_.index_of(cell), {}, &Key::cell);
  }

 private:
  struct Key {
    std::int64_t cell;  ///< The boundary cell's index.
    std::size_t given;
  };

  Box cells_;
  std::vector<Key> keys_;
  std::vector<Record> records_;
};

std::vector<Group> groups_of(const SortedRecords& records, const Geometry& geometry,
                             const ListRule& rule) {
  const Box inner = geometry.with_ghosts(-rule.reach);
  std::vector<Group> groups;
  groups.reserve(records.size());
  bool outer = false;
  for (std::size_t k = 0; k < records.size(); ++k) {
    const Record& record = records[k];
    const bool same_cell = k > 0 && records[k - 1].outside == record.outside;
    if (same_cell && rule.kind != Kind::cell && records[k - 1].direction == record.direction) {
      refuse(records.given_index(k),
             "repeats record " + std::to_string(records.given_index(k - 1)));
    }
    if (!same_cell || rule.kind == Kind::link) {
      groups.push_back({.begin = k});
      outer = false;
    }
    Group& group = groups.back();
    group.end = k + 1;
    group.links |= 1U << record.direction;
    outer |= !inner.contains(record.inside);
    group.segment = segment_of(outer, std::has_single_bit(group.links) ? record.direction : 0);
  }
  return groups;
}

void check_faults(const SortedRecords& records, const Group& group, const Geometry& geometry,
                  const ListRule& rule) {
  const Cell cell = records[group.begin].outside;
  if (!std::has_single_bit(group.links)) {
    // Records say nothing of the other cells, which therefore count as open.
    std::uint32_t open = 0;
    for_each_cell(Box{{}, {1, 1, 1}}.grown(geometry.layers(1)), [&](Cell offset) {
      if (!records.is_boundary(cell + offset)) open |= 1U << neighbour_bit(offset);
    });
    if (detail::separates_domain(rule.stencil, group.links, open)) {
      detail::refuse_thin_wall(geometry.global(cell));
    }
  }
  for (const Hazard& hazard : rule.hazards) {
    const Cell inside = cell - rule.stencil.offset(hazard.direction);
    if (has_bit(group.links, hazard.direction) && records.is_boundary(inside + hazard.offset)) {
      detail::refuse_hazard(geometry.global(inside));
    }
  }
}

}  // namespace

template <class Backend>
LinkList<Backend> LinkList<Backend>::from_records(const Geometry& geometry, const Records& given,
                                                  const ListRule& rule) {
  if (rule.tests_domain) {
    throw Error("the spec asks which neighbours are domain cells, which only flags can tell");
  }
  const SortedRecords records(geometry, given, rule);
  Overhang overhang;
  for (std::size_t k = 0; k < records.size(); ++k) {
    overhang.inside = std::max(overhang.inside, geometry.interior().distance_to(records[k].inside));
    overhang.outside =
        std::max(overhang.outside, geometry.interior().distance_to(records[k].outside));
  }
  const std::vector<Group> groups = groups_of(records, geometry, rule);
  Array<std::int64_t, segment_count> sizes{};
  for (const Group& group : groups) {
    check_faults(records, group, geometry, rule);
    ++sizes[group.segment];
  }

  LinkList list(geometry, rule, std::max(overhang.inside, overhang.outside), sizes);
  list.overhang_ = overhang;
  list.record_entries_.resize(records.size());
  list.record_directions_.resize(records.size());
  std::vector<std::uint32_t> words(list.words_.size());
  const Entries host = list.entries_in(words);
  auto next = host.first;
  for (const Group& group : groups) {
    const std::uint32_t entry = next[group.segment]++;
    const Record& first = records[group.begin];
    host.set_cell(entry, rule.kind == Kind::link ? first.inside : first.outside);
    if (host.masks != nullptr) host.masks[entry] = group.links;
    for (std::size_t k = group.begin; k < group.end; ++k) {
      list.record_entries_[records.given_index(k)] = entry;
      list.record_directions_[records.given_index(k)] =
          static_cast<std::uint8_t>(records[k].direction);
    }
  }
  if (!words.empty()) copy(list.words_.data(), words.data(), words.size());
  list.chain(rule.chained);
  return list;
}

template LinkList<Cpu> LinkList<Cpu>::from_records(const Geometry&, const Records&,
                                                   const ListRule&);
#if LIMEN_HAS_GPU
template LinkList<Gpu> LinkList<Gpu>::from_records(const Geometry&, const Records&,
                                                   const ListRule&);
#endif

}  // namespace limen
