// The entries of one boundary on one block, in the form that kernels read.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

#include <limen/device/divider.hpp>
#include <limen/device/memory.hpp>
#include <limen/device/threads.hpp>
#include <limen/grid/flags.hpp>
#include <limen/grid/link.hpp>

namespace limen {

/// Entries are sorted into segments: inner before outer, then by direction, then by address.
/// Direction 0 holds cells, and the boundary cells that several links share.
inline constexpr std::size_t segments_per_part = 32;
inline constexpr std::size_t segment_count = 2 * segments_per_part;
inline constexpr std::int64_t most_entries = INT32_MAX;
inline constexpr std::uint32_t no_entry = UINT32_MAX;

LIMEN_INLINE constexpr std::size_t segment_of(bool outer, int direction) {
  return (outer ? segments_per_part : 0) + static_cast<std::size_t>(direction);
}

/// An entry names a link's domain cell under Kind::link, and else its boundary cell.
struct Entries {
  /// The cell's index in the block and its margin: one word, whatever the fields' layout.
  std::uint32_t* cells = nullptr;
  /// Only where 32 bits cannot number those cells: the row, while `cells` holds x.
  std::uint32_t* rows = nullptr;
  /// Kind::mean: the directions of a shared cell's links. Kind::link: the domain cells around.
  std::uint32_t* masks = nullptr;
  /// Where links are chained, two words for each: the first link of the chain that its thread
  /// takes, and the next link of its own chain. Either may be `no_entry`.
  std::uint32_t* chains = nullptr;
  Cell corner;  ///< The cell with index 0.
  Divider row_length;
  Divider rows_per_plane;
  Array<std::uint32_t, segment_count + 1> first{};  ///< Of each segment, then the end.

  [[nodiscard]] LIMEN_INLINE Cell cell(std::uint32_t entry) const {
    const Divider::Result x = rows == nullptr ? row_length.divide(cells[entry])
                                              : Divider::Result{rows[entry], cells[entry]};
    const Divider::Result y = rows_per_plane.divide(x.quotient);
    return corner + Cell{static_cast<int>(x.remainder), static_cast<int>(y.remainder),
                         static_cast<int>(y.quotient)};
  }

  LIMEN_INLINE void set_cell(std::uint32_t entry, Cell cell) const {
    const Cell at = cell - corner;
    const std::uint32_t row = static_cast<std::uint32_t>(at.z) * rows_per_plane.divisor() +
                              static_cast<std::uint32_t>(at.y);
    cells[entry] = static_cast<std::uint32_t>(at.x);
    if (rows == nullptr) {
      cells[entry] += row * row_length.divisor();
    } else {
      rows[entry] = row;
    }
  }

  [[nodiscard]] LIMEN_INLINE std::size_t segment(std::uint32_t entry) const {
    std::size_t found = 0;
    for (std::size_t step = segments_per_part; step > 0; step /= 2) {
      if (first[found + step] <= entry) found += step;
    }
    return found;
  }
  [[nodiscard]] LIMEN_INLINE int direction(std::uint32_t entry) const {
    return static_cast<int>(segment(entry) % segments_per_part);
  }

  [[nodiscard]] LIMEN_INLINE std::uint32_t begin(Part part) const {
    return part == Part::outer ? first[segments_per_part] : 0;
  }
  [[nodiscard]] LIMEN_INLINE std::uint32_t end(Part part) const {
    return first[part == Part::inner ? segments_per_part : segment_count];
  }
  [[nodiscard]] LIMEN_INLINE std::uint32_t size() const { return end(Part::all); }

  [[nodiscard]] LIMEN_INLINE std::uint32_t& chain_of(std::uint32_t entry) const {
    return chains[entry];
  }
  [[nodiscard]] LIMEN_INLINE std::uint32_t& next_in_chain(std::uint32_t entry) const {
    return chains[std::size_t{size()} + entry];
  }

  /// The directions of an entry's links as a bit mask; bit 0 stands for a listed cell.
  [[nodiscard]] LIMEN_INLINE std::uint32_t links(Kind kind, std::uint32_t entry) const {
    return links(kind, entry, direction(entry));
  }
  /// The same for an entry whose direction is known.
  [[nodiscard]] LIMEN_INLINE std::uint32_t links(Kind kind, std::uint32_t entry, int d) const {
    return kind == Kind::mean && d == 0 ? masks[entry] : 1U << d;
  }

  [[nodiscard]] LIMEN_INLINE Link link(Kind kind, Stencil stencil, const Geometry& geometry,
                                       std::uint32_t entry, int direction) const {
    const Cell c = stencil.offset(direction);
    return {geometry.global(kind == Kind::link ? cell(entry) + c : cell(entry)), direction, c};
  }
};

/// How many ghost layers the two ends of a list's links lie in.
struct Overhang {
  int inside = 0;
  int outside = 0;
};

/// A solver's index vector: int32 x, y, z (no z in 2D) and dir at the start of each record.
struct Records {
  std::span<const std::byte> bytes;
  std::size_t record_size = 0;
  Naming naming = Naming::domain_cell;

  [[nodiscard]] std::size_t size() const { return bytes.size() / record_size; }
};

/// The links of a list on the host, and the entry that each belongs to.
struct ListedLinks {
  std::vector<Link> links;
  std::vector<std::uint32_t> entries;
};

/// Some links in a row, few enough to stay in the cache.
struct LinkBatch {
  static constexpr std::size_t most = 256;

  std::size_t first = 0;  ///< How many links came before.
  std::size_t size = 0;
  Array<std::uint32_t, most> entries{};
  Array<Link, most> links{};
};

template <class Backend>
class LinkList {
 public:
  /// Built where the flags are: on all cores, or on the GPU.
  static LinkList from_flags(const Flags<Backend>& flags, const Selection& selection,
                             const ListRule& rule);
  static LinkList from_records(const Geometry& geometry, const Records& given,
                               const ListRule& rule);

  /// Where it can, counts cells as a field with these strides does, so that an entry's word is its
  /// place in that field.
  void count_like(Strides stride)
    requires std::is_same_v<Backend, Cpu>;

  [[nodiscard]] const Entries& entries() const { return entries_; }
  [[nodiscard]] Overhang overhang() const { return overhang_; }
  [[nodiscard]] bool has_records() const { return !record_entries_.empty(); }
  /// In the order of the records, if the list came from some; else in the order of the entries.
  [[nodiscard]] ListedLinks links() const;
  /// Visits them in that order, without keeping them. Unless `located`, only their entries are set.
  void for_each_batch(bool located, detail::Callback<const LinkBatch&> visit) const;
  [[nodiscard]] std::size_t link_count() const;

 private:
  /// Allocates for segments of these sizes, with cells up to `margin` layers outside the block.
  LinkList(const Geometry& geometry, const ListRule& rule, int margin,
           const Array<std::int64_t, segment_count>& sizes);
  /// Once the entries have their cells.
  void chain(End shared);
  /// The entries over a copy of their words on the host.
  [[nodiscard]] Entries entries_in(std::vector<std::uint32_t>& words) const;

  Geometry geometry_;
  Kind kind_;
  Stencil stencil_;
  Buffer<std::uint32_t, Backend> words_;
  Entries entries_;
  Overhang overhang_;
  std::vector<std::uint32_t> record_entries_;
  std::vector<std::uint8_t> record_directions_;
};

}  // namespace limen
