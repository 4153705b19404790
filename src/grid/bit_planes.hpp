// A flag field as one bit per cell for each thing that lists ask about, 64 cells to a word.
#pragma once

#include <cstdint>

#include <limen/device/bits.hpp>
#include <limen/device/loops.hpp>
#include <limen/grid/flags.hpp>

namespace limen::detail {

using Word = std::uint64_t;
inline constexpr int word_bits = 64;

/// Which of the 64 cells from `first` on lie in a box.
LIMEN_INLINE Word bits_in(Box box, Cell first) {
  const int from = larger(box.begin.x - first.x, 0);
  const int to = smaller(box.end.x - first.x, word_bits);
  if (from >= to || !box.contains({first.x + from, first.y, first.z})) return 0;
  return ~Word{0} >> (word_bits - (to - from)) << from;
}

/// The 64 bits that start `shift` bits after a word.
LIMEN_INLINE Word shifted(const Word* word, std::int64_t shift) {
  const Word* const low = word + (shift >> 6);
  const auto rest = static_cast<int>(shift & (word_bits - 1));
  return low[0] >> rest | low[1] << 1U << (word_bits - 1 - rest);
}

/// Zeros surround the flags' cells, so that a neighbour is a fixed number of bits away.
struct BitPlanes {
  static constexpr int planes = 4;

  /// For neighbours up to `reach` cells away.
  BitPlanes(Box flagged, int reach, int dimensions)
      : cells(flagged),
        row_words(cells.size().x / word_bits + 1),
        padded(cells.grown({0, reach + 2, dimensions == 3 ? reach : 0})),
        words({.end = {row_words, padded.size().y, padded.size().z}}) {
    padded.end.x = padded.begin.x + row_words * word_bits;
  }

  void lie_in(Word* memory) {
    boundary = memory;
    domain = boundary + words.count();
    interior = domain + words.count();
    inner = interior + words.count();
  }

  [[nodiscard]] LIMEN_INLINE std::int64_t shift_by(Cell offset) const {
    return padded.index_of(padded.begin + offset);
  }
  [[nodiscard]] LIMEN_INLINE std::int64_t word_of(Cell cell) const {
    return padded.index_of(cell) / word_bits;
  }
  [[nodiscard]] LIMEN_INLINE Cell first_cell(std::int64_t word) const {
    const auto at = words.index(word);
    return padded.begin + Cell{static_cast<int>(at[0]) * word_bits, static_cast<int>(at[1]),
                               static_cast<int>(at[2])};
  }

  [[nodiscard]] LIMEN_INLINE bool is_boundary(Cell cell) const {
    return cells.contains(cell) && (shifted(boundary, padded.index_of(cell)) & 1U) != 0;
  }
  /// The domain cells among the 3×3×3 around one, by `neighbour_bit`.
  [[nodiscard]] LIMEN_INLINE std::uint32_t domain_around(Cell cell) const {
    std::uint32_t mask = 0;
    for (int row = 0; row < 9; ++row) {
      const Cell middle = cell + Cell{0, row % 3 - 1, row / 3 - 1};
      const Word three = cells.contains(middle) ? shifted(domain, padded.index_of(middle) - 1) : 0;
      mask |= static_cast<std::uint32_t>(three & 7U) << (3 * row);
    }
    return mask;
  }

  Box cells;
  int row_words;
  Box padded;
  NumberedBox<3> words;
  Word* boundary = nullptr;
  Word* domain = nullptr;
  Word* interior = nullptr;
  Word* inner = nullptr;
};

/// What a flag's value counts as: 0 or 1 for each.
struct Role {
  std::uint8_t boundary;
  std::uint8_t domain;
};
using Roles = Array<Role, 256>;

/// Fills one word of each plane, from the periodic image of the flags.
struct PackWord {
  FieldView<std::uint8_t> flags;
  Cell period;
  Roles roles;
  Box inner;
  BitPlanes planes;

  LIMEN_INLINE void operator()(std::int64_t x, std::int64_t y, std::int64_t z) const {
    const Cell first = planes.cells.begin + Cell{static_cast<int>(x) * word_bits,
                                                 static_cast<int>(y), static_cast<int>(z)};
    const std::uint8_t* row = &flags(wrapped(Cell{0, first.y, first.z}, period));
    const int count = smaller(planes.cells.end.x - first.x, word_bits);
    const bool wraps = period.x != 0 && (first.x < 0 || first.x + count > period.x);

    // Most words hold a single flag.
    std::uint8_t differences = 1;
    if (count == word_bits && !wraps) {
      differences = 0;
      for (int k = 0; k < word_bits; ++k) {
        differences |= static_cast<std::uint8_t>(row[first.x + k] ^ row[first.x]);
      }
    }
    Word is_boundary = 0;
    Word is_domain = 0;
    for (int k = differences == 0 ? 0 : count - 1; k >= 0; --k) {
      const Role& role = roles[row[wraps ? wrapped(first.x + k, period.x) : first.x + k]];
      is_boundary = 2 * is_boundary + role.boundary;
      is_domain = 2 * is_domain + role.domain;
    }
    const Word cells_per_bit = differences == 0 ? ~Word{0} : 1;
    const std::int64_t word = planes.word_of(first);
    planes.boundary[word] = is_boundary * cells_per_bit;
    planes.domain[word] = is_domain * cells_per_bit;
    planes.interior[word] = bits_in({{}, flags.size}, first);
    planes.inner[word] = bits_in(inner, first);
  }
};

}  // namespace limen::detail
