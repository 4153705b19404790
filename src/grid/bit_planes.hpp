// A flag field as one bit per cell for "boundary" and one for "domain", 64 cells to a word.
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

/// Reads as 0 outside its box.
struct BitPlane {
  Word* words = nullptr;
  Box cells;
  int row_words = 0;

  /// The bits of the 64 cells from `first` on.
  [[nodiscard]] LIMEN_INLINE Word from(Cell first) const {
    if (!cells.contains({cells.begin.x, first.y, first.z})) return 0;
    const Cell at = first - cells.begin;
    const Word* row = words + (std::int64_t{at.z} * cells.size().y + at.y) * row_words;
    const int index = at.x >> 6;
    const int shift = at.x & (word_bits - 1);
    const Word low = index >= 0 && index < row_words ? row[index] : 0;
    const Word high = index >= -1 && index + 1 < row_words ? row[index + 1] : 0;
    return low >> shift | high << 1U << (word_bits - 1 - shift);
  }
  [[nodiscard]] LIMEN_INLINE bool at(Cell cell) const { return (from(cell) & 1U) != 0; }

  /// The 3×3×3 cells around one, by `neighbour_bit`.
  [[nodiscard]] LIMEN_INLINE std::uint32_t around(Cell cell) const {
    std::uint32_t mask = 0;
    for (int row = 0; row < 9; ++row) {
      const Word three = from(cell + Cell{-1, row % 3 - 1, row / 3 - 1}) & 7U;
      mask |= static_cast<std::uint32_t>(three) << (3 * row);
    }
    return mask;
  }
};

/// Fills one word of both planes, from the periodic image of the flags.
struct PackWord {
  FieldView<std::uint8_t> flags;
  Cell period;
  FlagSet boundary_values;
  FlagSet domain_values;
  BitPlane boundary;
  BitPlane domain;

  LIMEN_INLINE void operator()(std::int64_t word) const {
    const Box& box = boundary.cells;
    const Cell at = Box{{}, {boundary.row_words, box.size().y, box.size().z}}.cell_at(word);
    const Cell first = box.begin + Cell{at.x * word_bits, at.y, at.z};
    const std::uint8_t* row = &flags(wrapped(Cell{0, first.y, first.z}, period));
    const int count = smaller(box.end.x - first.x, word_bits);

    // Most words hold a single flag.
    std::uint8_t differences = 1;
    if (count == word_bits && (period.x == 0 || (first.x >= 0 && first.x + count <= period.x))) {
      differences = 0;
      for (int k = 0; k < word_bits; ++k) {
        differences |= static_cast<std::uint8_t>(row[first.x + k] ^ row[first.x]);
      }
    }
    Word is_boundary = 0;
    Word is_domain = 0;
    const Word cells_per_test = differences == 0 ? ~Word{0} : 1;
    for (int k = 0; k < (differences == 0 ? 1 : count); ++k) {
      const std::uint8_t value = row[wrapped(first.x + k, period.x)];
      is_boundary |= boundary_values.contains(value) ? cells_per_test << k : 0;
      is_domain |= domain_values.contains(value) ? cells_per_test << k : 0;
    }
    boundary.words[word] = is_boundary;
    domain.words[word] = is_domain;
  }
};

template <class Backend>
struct BitPlanes {
  BitPlanes(const Flags<Backend>& flags, FlagSet boundary_values, FlagSet domain_values) {
    const Box cells = flags.geometry().with_ghosts(flags.view().ghost);
    const Cell n = cells.size();
    const int row_words = (n.x + word_bits - 1) / word_bits;
    const std::int64_t count = std::int64_t{row_words} * n.y * n.z;
    memory = Buffer<Word, Backend>(2 * static_cast<std::size_t>(count));
    boundary = {memory.data(), cells, row_words};
    domain = {memory.data() + count, cells, row_words};
    parallel_for(StreamView<Backend>{}, count,
                 PackWord{flags.view(), flags.geometry().own_period(), boundary_values,
                          domain_values, boundary, domain});
  }

  Buffer<Word, Backend> memory;
  BitPlane boundary;
  BitPlane domain;
};

}  // namespace limen::detail
