// A launch's work, cut into units: thread blocks on the GPU, and tasks on the CPU.
#pragma once

#include <cstddef>
#include <cstdint>

#include <limen/device/threads.hpp>
#include <limen/execute/job.hpp>

namespace limen::detail {

/// How a sweep's cells are dealt out. An item is a packet of cells for one thread.
struct Tiling {
  Cell packet{1, 1, 1};
  int items_per_unit = 1;
  bool shares_rows = false;  ///< Single cells read so many neighbours that a unit should span rows.
};

/// A box of cells for a sweep.
struct Slab {
  Box box;
  Cell first;  ///< Of the first packet, which may start before the box for the sake of alignment.
  Cell packet;
  /// Items run through a tile of 2^lane_bits by 2^row_bits packets, then through the tiles.
  std::uint32_t lane_bits = 0;
  std::uint32_t row_bits = 0;
  Divider tiles_x;
  Divider tiles_y;
  std::uint32_t first_unit = 0;
  std::uint32_t units = 0;

  /// The first cell of an item's packet, which may lie past the box.
  [[nodiscard]] LIMEN_INLINE Cell corner(std::uint32_t item) const {
    const std::uint32_t lane = item & ((1U << lane_bits) - 1);
    const std::uint32_t row = item >> lane_bits & ((1U << row_bits) - 1);
    const Divider::Result x = tiles_x.divide(item >> (lane_bits + row_bits));
    const Divider::Result y = tiles_y.divide(x.quotient);
    return first + Cell{static_cast<int>(x.remainder << lane_bits | lane) * packet.x,
                        static_cast<int>(y.remainder << row_bits | row) * packet.y,
                        static_cast<int>(y.quotient) * packet.z};
  }
};

/// Covers a box with slabs whose items 32 bits can count.
void cut_into_slabs(Box box, const Tiling& tiling, Callback<const Slab&> visit);

/// Packets that keep a stencil's rows in cache, and are enough for all threads. `accesses` counts
/// a cell's loads and stores.
Tiling cpu_tiling(Box box, std::size_t accesses, Rows rows);

/// One array per number of the payload, or one value of each for all entries.
struct PayloadArrays {
  std::byte* values = nullptr;
  std::uint32_t entry_stride = 0;
  std::uint32_t number_stride = 0;

  template <class Real>
  [[nodiscard]] LIMEN_INLINE Real& at(std::uint32_t entry, int number) const {
    return reinterpret_cast<Real*>(
        values)[std::int64_t{number_stride} * number + entry * entry_stride];
  }
};

/// Entries of a list for a boundary.
struct ListRange {
  PayloadArrays payloads;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  std::uint32_t entries_per_unit = 0;
  std::uint32_t first_unit = 0;
  std::uint32_t units = 0;
  Entries entries;
  /// On the CPU: see `landmarks_of`.
  const std::uint64_t* landmarks = nullptr;
  std::uint32_t landmark_count = 0;

  [[nodiscard]] LIMEN_INLINE std::uint32_t first_entry(std::uint32_t unit) const {
    return begin + (unit - first_unit) * entries_per_unit;
  }
};

template <class Kernel>
inline constexpr bool is_sweep = Kernel::traits.kind == Kind::sweep;

template <class Kernel>
using Work = std::conditional_t<is_sweep<Kernel>, Slab, ListRange>;

/// In which order a GPU should take a launch's units.
enum class Heading : std::uint8_t {
  any,  ///< They are too few to leave much in the cache.
  forwards,
  alternating,  ///< From the end where the sweep before has stopped, which is in the cache.
};

/// The work on one block, which travels with the launch.
template <class Work>
struct Units {
  static constexpr std::size_t capacity = std::is_same_v<Work, Slab> ? 6 : 1;

  Array<Work, capacity> works{};
  std::uint32_t count = 0;
  Rows rows = Rows::strided;
  bool backwards = false;  ///< The order in which a GPU takes a sweep's units.

  [[nodiscard]] LIMEN_INLINE const Work& work(std::uint32_t unit) const {
    std::size_t k = 0;
    while (k + 1 != capacity && unit >= works[k].first_unit + works[k].units) ++k;
    return works[k];
  }
};

struct Owner {
  std::uint32_t job;
  std::uint32_t work;
};

/// The work on many blocks, as tables in the back end's memory.
template <class Work>
struct UnitTables {
  const Work* works;
  const Owner* owners;  ///< Of each unit.
  std::uint32_t count;
  Rows rows;
  bool backwards;

  [[nodiscard]] LIMEN_INLINE const Work& work(std::uint32_t unit) const {
    return works[owners[unit].work];
  }
};

}  // namespace limen::detail
