// A link list's memory, and its links as the host sees them.
#include <limen/grid/link_list.hpp>

#include <algorithm>
#include <bit>
#include <string>
#include <tuple>
#include <utility>

#include <limen/device/error.hpp>
#include <limen/device/loops.hpp>
#include <limen/grid/staging.hpp>

namespace limen {

template <class Backend>
LinkList<Backend>::LinkList(const Geometry& geometry, const ListRule& rule, int margin,
                            const Array<std::int64_t, segment_count>& sizes)
    : geometry_(geometry), kind_(rule.kind), stencil_(rule.stencil) {
  std::int64_t total = 0;
  for (std::size_t segment = 0; segment < segment_count; ++segment) {
    total += sizes[segment];
    entries_.first[segment + 1] = static_cast<std::uint32_t>(total);
  }
  const Box box = geometry.with_ghosts(margin);
  const Cell n = box.size();
  if (total > most_entries || std::int64_t{n.y} * n.z > UINT32_MAX) {
    throw Error("a list holds fewer than 2^31 entries, on fewer than 2^32 rows; split the block");
  }
  entries_.corner = box.begin;
  entries_.row_length = Divider(static_cast<std::uint32_t>(n.x));
  entries_.rows_per_plane = Divider(static_cast<std::uint32_t>(n.y));

  const bool wide = box.count() > UINT32_MAX;
  const bool masked = rule.kind == Kind::mean || rule.tests_domain;
  const auto count = static_cast<std::size_t>(total);
  const bool chained = rule.chained != End::none;
  const std::size_t rows_end = count * (wide ? 2 : 1);
  const std::size_t masks_end = rows_end + (masked ? count : 0);
  words_ = Buffer<std::uint32_t, Backend>(masks_end + (chained ? 2 * count : 0));
  entries_.cells = words_.data();
  if (wide) entries_.rows = words_.data() + count;
  if (masked) entries_.masks = words_.data() + rows_end;
  if (chained) entries_.chains = words_.data() + masks_end;
}

template <class Backend>
void LinkList<Backend>::count_like(Strides stride)
  requires std::is_same_v<Backend, Cpu>
{
  const Box box = geometry_.with_ghosts(std::max(overhang_.inside, overhang_.outside));
  const Cell n = box.size();
  if (entries_.rows != nullptr || stride.x != 1 || stride.y < n.x || stride.z % stride.y != 0 ||
      stride.z / stride.y < n.y || stride.z > INT32_MAX / n.z)
    return;
  const Entries before = entries_;
  entries_.corner = box.begin;
  entries_.row_length = Divider(static_cast<std::uint32_t>(stride.y));
  entries_.rows_per_plane = Divider(static_cast<std::uint32_t>(stride.z / stride.y));
  parallel_for(StreamView<Cpu>{}, before.size(), [before, after = entries_](std::int64_t k) {
    const auto entry = static_cast<std::uint32_t>(k);
    after.set_cell(entry, before.cell(entry));
  });
}

template <class Backend>
void LinkList<Backend>::chain(End shared) {
  if (shared == End::none || words_.empty()) return;
  std::vector<std::uint32_t> words = to_host(words_);
  const Entries host = entries_in(words);
  // By direction within a cell, which is an order that no split into blocks or parts changes.
  const Box cells = geometry_.with_ghosts(most_ghost_layers + 1);
  std::vector<std::tuple<std::int64_t, int, std::uint32_t>> order;
  for (std::uint32_t entry = 0; entry < host.size(); ++entry) {
    const int d = host.direction(entry);
    const Cell end = host.cell(entry) + stencil_.offset(shared == End::outside ? d : 0);
    order.emplace_back(cells.index_of(end), d, entry);
  }
  std::ranges::sort(order);

  std::uint32_t first = no_entry;
  std::uint32_t highest = 0;  // is an outer entry if any of the chain is
  for (std::size_t k = 0; k < order.size(); ++k) {
    const auto [cell, direction, entry] = order[k];
    const bool last = k + 1 == order.size() || std::get<0>(order[k + 1]) != cell;
    if (first == no_entry) first = highest = entry;
    highest = std::max(highest, entry);
    host.chain_of(entry) = no_entry;
    host.next_in_chain(entry) = last ? no_entry : std::get<2>(order[k + 1]);
    if (last) host.chain_of(highest) = std::exchange(first, no_entry);
  }
  copy(words_.data(), words.data(), words.size());
}

template <class Backend>
void LinkList<Backend>::for_each_batch(bool located,
                                       detail::Callback<const LinkBatch&> visit) const {
  std::vector<std::uint32_t> words;
  if (std::is_same_v<Backend, Gpu> && (located || kind_ == Kind::mean)) words = to_host(words_);
  const Entries host = words.empty() ? entries_ : entries_in(words);
  LinkBatch batch;
  std::size_t size = 0;
  const auto hand_over = [&] {
    batch.size = std::exchange(size, 0);
    visit(batch);
    batch.first += batch.size;
  };
  const auto take = [&](std::uint32_t entry, std::uint32_t end, int direction) {
    // Copies, so that the compiler knows that no store changes them.
    const Kind kind = kind_;
    const Stencil stencil = stencil_;
    const Geometry geometry = geometry_;
    while (entry < end) {
      const std::size_t full = std::min<std::size_t>(size + (end - entry), LinkBatch::most);
      for (std::size_t k = size; k < full; ++k, ++entry) {
        batch.entries[k] = entry;
        if (located) batch.links[k] = host.link(kind, stencil, geometry, entry, direction);
      }
      size = full;
      if (size == LinkBatch::most) hand_over();
    }
  };
  for (std::size_t record = 0; record < record_entries_.size(); ++record) {
    take(record_entries_[record], record_entries_[record] + 1, record_directions_[record]);
  }
  for (std::size_t segment = 0; !has_records() && segment < segment_count; ++segment) {
    const auto direction = static_cast<int>(segment % segments_per_part);
    if (kind_ != Kind::mean || direction != 0) {
      take(host.first[segment], host.first[segment + 1], direction);
      continue;
    }
    for (std::uint32_t entry = host.first[segment]; entry < host.first[segment + 1]; ++entry) {
      for (std::uint32_t rest = host.links(kind_, entry, 0); rest != 0; rest &= rest - 1)
        take(entry, entry + 1, std::countr_zero(rest));
    }
  }
  hand_over();
}

template <class Backend>
std::size_t LinkList<Backend>::link_count() const {
  if (has_records()) return record_entries_.size();
  if (kind_ != Kind::mean) return entries_.size();
  std::size_t count = 0;
  const auto add = [&](const LinkBatch& batch) { count += batch.size; };
  for_each_batch(false, detail::Callback<const LinkBatch&>(add));
  return count;
}

template <class Backend>
ListedLinks LinkList<Backend>::links() const {
  ListedLinks listed;
  const auto add = [&](const LinkBatch& batch) {
    listed.links.append_range(std::span(batch.links.begin(), batch.size));
    listed.entries.append_range(std::span(batch.entries.begin(), batch.size));
  };
  for_each_batch(true, detail::Callback<const LinkBatch&>(add));
  return listed;
}

template <class Backend>
Entries LinkList<Backend>::entries_in(std::vector<std::uint32_t>& words) const {
  Entries moved = entries_;
  for (std::uint32_t** array : {&moved.cells, &moved.rows, &moved.masks, &moved.chains}) {
    if (*array != nullptr) *array = words.data() + (*array - entries_.cells);
  }
  return moved;
}

template class LinkList<Cpu>;
#if LIMEN_HAS_GPU
template class LinkList<Gpu>;
#endif

}  // namespace limen
