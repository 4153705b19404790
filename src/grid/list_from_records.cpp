// Builds a link list from a solver's own index vector.
#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <limen/grid/link_list.hpp>

#include "list_faults.hpp"

namespace limen {

namespace {

struct Record {
  Cell outside;
  std::uint8_t direction = 0;  ///< From inside to outside; 0 under Kind::cell.
  bool outer = false;
  std::size_t given = 0;  ///< Its place in the solver's vector.
};

/// The records that make one entry.
struct Group {
  std::span<const Record> records;
  std::uint32_t links = 0;
  std::size_t segment = 0;
};

/// Orders cells by their address.
auto key_of(Cell cell) { return std::tuple(cell.z, cell.y, cell.x); }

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
  const Box inner = geometry.with_ghosts(-rule.reach);
  if (names_boundary && rule.kind == Kind::cell) return {cell, 0, !inner.contains(cell), index};

  int d = words[axes];
  if (d < 1 || d >= rule.stencil.size) {
    refuse(index, "has direction " + std::to_string(d) + ", which is no link of " +
                      to_string(rule.stencil));
  }
  if (names_boundary) d = rule.stencil.opposite(d);
  if (!has_bit(rule.directions, d)) refuse(index, "has a direction that the spec leaves out");
  const Cell c = rule.stencil.offset(d);
  const Cell outside = names_boundary ? cell : cell + c;
  if (rule.kind == Kind::cell) return {outside, 0, !inner.contains(outside), index};
  return {outside, static_cast<std::uint8_t>(d), !inner.contains(outside - c), index};
}

/// Puts the records of one entry together, and the entries of one direction in order of address.
/// Where entries can have faults, all records come in order of their boundary cells.
std::vector<Record> in_order(const Geometry& geometry, const Records& given, const ListRule& rule) {
  std::vector<Record> records(given.size());
  // A solver's links mostly come in such an order.
  bool ordered = rule.kind == Kind::link && rule.hazards.empty();
  std::array<const Record*, most_directions> latest{};
  for (std::size_t k = 0; k < records.size(); ++k) {
    const Record& record = records[k] = parse(geometry, given, rule, k);
    const Record* const before = std::exchange(latest[record.direction], &record);
    ordered = ordered && (before == nullptr || key_of(before->outside) < key_of(record.outside));
  }
  if (ordered) return records;

  const auto key = [](const Record& own) { return std::pair(key_of(own.outside), own.direction); };
  // A merge sort, as the order is seldom far off.
  std::ranges::stable_sort(records, {}, key);
  const auto twice = std::ranges::adjacent_find(records, {}, key);
  if (rule.kind != Kind::cell && twice != records.end())
    refuse(twice[1].given, "repeats record " + std::to_string(twice->given));
  return records;
}

template <class Visit>
void for_each_group(std::span<const Record> records, Kind kind, const Visit& visit) {
  for (auto end = records.begin(); end != records.end();) {
    const auto begin = end;
    std::uint32_t links = 0;
    bool outer = false;
    do {
      links |= 1U << end->direction;
      outer |= end->outer;
      ++end;
    } while (end != records.end() && kind != Kind::link && end->outside == begin->outside);
    visit(Group{
        {begin, end}, links, segment_of(outer, std::has_single_bit(links) ? begin->direction : 0)});
  }
}

void check_faults(std::span<const Record> records, const Group& group, const Geometry& geometry,
                  const ListRule& rule) {
  const auto is_boundary = [&](Cell cell) {
    return std::ranges::binary_search(records, key_of(cell), {},
                                      [](const Record& record) { return key_of(record.outside); });
  };
  const Cell cell = group.records.front().outside;
  if (!std::has_single_bit(group.links)) {
    // Records say nothing of the other cells, which therefore count as open.
    std::uint32_t open = 0;
    for_each_cell(Box{{}, {1, 1, 1}}.grown(geometry.layers(1)), [&](Cell offset) {
      if (!is_boundary(cell + offset)) open |= 1U << neighbour_bit(offset);
    });
    if (detail::separates_domain(rule.stencil, group.links, open)) {
      detail::refuse_thin_wall(geometry.global(cell));
    }
  }
  for (const Hazard& hazard : rule.hazards) {
    const Cell inside = cell - rule.stencil.offset(hazard.direction);
    if (has_bit(group.links, hazard.direction) && is_boundary(inside + hazard.offset)) {
      detail::refuse_hazard(geometry.global(inside));
    }
  }
}

/// The sizes of the segments and the overhang. Throws if an entry has a fault.
auto checked_shape(std::span<const Record> records, const Geometry& geometry,
                   const ListRule& rule) {
  Overhang overhang;
  Array<std::int64_t, segment_count> sizes{};
  for_each_group(records, rule.kind, [&](const Group& group) {
    if (group.records.size() > 1 || !rule.hazards.empty())
      check_faults(records, group, geometry, rule);
    ++sizes[group.segment];
    if (group.segment < segments_per_part) return;  // inner entries lie inside the block
    const Box interior = geometry.interior();
    for (const Record& record : group.records) {
      const Cell inside = record.outside - rule.stencil.offset(record.direction);
      overhang.inside = std::max(overhang.inside, interior.distance_to(inside));
      overhang.outside = std::max(overhang.outside, interior.distance_to(record.outside));
    }
  });
  return std::pair(sizes, overhang);
}

}  // namespace

template <class Backend>
LinkList<Backend> LinkList<Backend>::from_records(const Geometry& geometry, const Records& given,
                                                  const ListRule& rule) {
  if (rule.tests_domain) {
    throw Error("the spec asks which neighbours are domain cells, which only flags can tell");
  }
  const std::vector<Record> records = in_order(geometry, given, rule);
  const auto [sizes, overhang] = checked_shape(records, geometry, rule);
  LinkList list(geometry, rule, std::max(overhang.inside, overhang.outside), sizes);
  list.overhang_ = overhang;
  list.record_entries_.resize(records.size());
  list.record_directions_.resize(records.size());
  std::vector<std::uint32_t> words(list.words_.size());
  const Entries host = list.entries_in(words);
  auto next = host.first;
  for_each_group(records, rule.kind, [&](const Group& group) {
    const std::uint32_t entry = next[group.segment]++;
    const Record& first = group.records.front();
    const int back = rule.kind == Kind::link ? first.direction : 0;
    host.set_cell(entry, first.outside - rule.stencil.offset(back));
    if (host.masks != nullptr) host.masks[entry] = group.links;
    for (const Record& record : group.records) {
      list.record_entries_[record.given] = entry;
      list.record_directions_[record.given] = record.direction;
    }
  });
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
