// The stencils, with their directions in waLBerla's order.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include <limen/grid/cell.hpp>

namespace limen {

namespace detail {

/// The directions of D3Q27 that carry a compass letter, as a bit mask.
consteval std::uint32_t directions_towards(char letter) {
  constexpr std::array<std::string_view, 27> names{
      "C",  "N",  "S",  "W",  "E",  "T",   "B",   "NW",  "NE",  "SW",  "SE",  "TN",  "TS", "TW",
      "TE", "BN", "BS", "BW", "BE", "TNE", "TNW", "TSE", "TSW", "BNE", "BNW", "BSE", "BSW"};
  std::uint32_t mask = 0;
  for (std::size_t d = 0; d < names.size(); ++d) {
    if (names[d].find(letter) != std::string_view::npos) mask |= 1U << d;
  }
  return mask;
}
template <char Letter>
inline constexpr std::uint32_t towards = directions_towards(Letter);

}  // namespace detail

LIMEN_INLINE constexpr bool has_bit(std::uint32_t mask, int bit) { return (mask >> bit & 1U) != 0; }

inline constexpr int most_directions = 27;

/// A set of directions; direction 0 rests. `Stencil{}` is "none".
struct Stencil {
  int dimensions = 0;
  int size = 0;

  /// The offset that a direction points along. E is +x, N is +y, T is +z.
  [[nodiscard]] LIMEN_INLINE constexpr Cell offset(int direction) const {
    using detail::towards;
    const int d = direction + (direction >= axial() ? skipped() : 0);
    return {sign(towards<'E'>, towards<'W'>, d), sign(towards<'N'>, towards<'S'>, d),
            sign(towards<'T'>, towards<'B'>, d)};
  }

  [[nodiscard]] LIMEN_INLINE constexpr int opposite(int direction) const {
    if (direction == 0) return 0;
    if (direction < axial()) return ((direction - 1) ^ 1) + 1;
    const int d = direction + skipped();
    return (d < 11 ? 17 - d : d < 19 ? ((d - 11) ^ 5) + 11 : 45 - d) - skipped();
  }

  /// Every direction but the resting one, as a bit mask.
  [[nodiscard]] LIMEN_INLINE constexpr std::uint32_t moving() const {
    return ((1U << size) - 1) & ~1U;
  }

  /// Directions below this number rest or follow an axis.
  [[nodiscard]] LIMEN_INLINE constexpr int axial() const { return 2 * dimensions + 1; }

 private:
  // The directions of D3Q27 that lie between this stencil's axial and diagonal ones.
  [[nodiscard]] LIMEN_INLINE constexpr int skipped() const {
    return dimensions == 2 ? 2 : size == 15 ? 12 : 0;
  }
  LIMEN_INLINE static constexpr int sign(std::uint32_t up, std::uint32_t down, int d) {
    return static_cast<int>(up >> d & 1U) - static_cast<int>(down >> d & 1U);
  }
};

LIMEN_INLINE constexpr bool operator==(Stencil a, Stencil b) {
  return a.dimensions == b.dimensions && a.size == b.size;
}

inline constexpr Stencil D2Q5{2, 5};
inline constexpr Stencil D2Q9{2, 9};
inline constexpr Stencil D3Q7{3, 7};
inline constexpr Stencil D3Q15{3, 15};
inline constexpr Stencil D3Q19{3, 19};
inline constexpr Stencil D3Q27{3, 27};

template <Stencil S, int Direction>
inline constexpr Cell offset_of = S.offset(Direction);
template <Stencil S, int Direction>
inline constexpr int opposite_of = S.opposite(Direction);

std::string to_string(Stencil stencil);

}  // namespace limen
