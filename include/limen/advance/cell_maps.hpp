// A scheme's boundaries as fused kernels see them: by cell.
#pragma once

#include <cstdint>

#include <limen/device/bits.hpp>
#include <limen/grid/block_state.hpp>

namespace limen::detail {

/// One word for each interior cell. Most say all there is to know; the others name a record.
struct LinkMap {
  static constexpr std::uint32_t solid = 1;           ///< The cell is some link's boundary cell.
  static constexpr std::uint32_t links = 0x07fffffe;  ///< Bit d: a link in direction d.
  /// One bit for the owner of all links, if that is one of the first few boundaries that reflect.
  static constexpr int first_owner_bit = 27;
  static constexpr int most_owners = 4;
  /// With this bit, the others say where the cell's record is.
  static constexpr std::uint32_t indirect = 0x80000000;

  /// A record is a head, followed by one item for each link.
  struct Head {
    std::uint32_t links;
    std::uint32_t neighbours;  ///< The domain cells around, if a boundary asks.
  };
  struct Item {
    /// In the scheme. 0, the sweep, stands for a ghost cell with no boundary.
    std::uint32_t kernel;
    std::uint32_t entry;
  };
  union alignas(8) Row {
    Head head;
    Item item;
  };

  std::uint32_t* words = nullptr;  ///< None where there is nothing to say.
  Row* records = nullptr;

  /// For tiles: where each column along the last axis is near a record. A bit stands for a 32nd.
  std::uint32_t* columns = nullptr;
  static constexpr int near = 2;  ///< Planes.

  [[nodiscard]] LIMEN_INLINE static int section(int plane, int planes) {
    return plane / ((planes + 31) / 32);
  }

  [[nodiscard]] LIMEN_INLINE static bool has_record(std::uint32_t word) { return word >= indirect; }
  [[nodiscard]] LIMEN_INLINE Row* record(std::uint32_t word) const {
    return records + (word - indirect);
  }
  /// The links that a word describes by itself.
  [[nodiscard]] LIMEN_INLINE static std::uint32_t reflected(std::uint32_t word) {
    return has_record(word) ? 0 : word & links;
  }
};

/// One bit for each interior cell that a boundary holds at a value.
struct HeldCells {
  static constexpr int word_bits = 32;

  std::uint32_t* words = nullptr;  ///< None where only ghost cells are held.
  std::int64_t row_words = 0;
  std::int64_t plane_words = 0;

  [[nodiscard]] LIMEN_INLINE std::uint32_t& word(Cell cell) const {
    return words[cell.z * plane_words + cell.y * row_words + (cell.x >> 5)];
  }
  [[nodiscard]] LIMEN_INLINE static int bit(int x) { return x & (word_bits - 1); }
};

/// For a plain stencil whose boundary cells change from step to step: one word for each cell.
struct MarkedCells {
  struct Mark {
    std::uint32_t kernel;  ///< In the scheme.
    std::uint32_t entry;
    std::uint32_t links;
  };

  /// Each is an index into `marks`, or 0. None where nothing changes.
  std::uint32_t* words = nullptr;
  Mark* marks = nullptr;
  Box cells;  ///< The interior, and the ghost cells that the sweep reads, unless they are images.

  [[nodiscard]] LIMEN_INLINE std::uint32_t& word(Cell cell) const {
    return words[cells.index_of(cell)];
  }
};

}  // namespace limen::detail
