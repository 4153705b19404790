// The facts that a generated kernel states about itself, and the types of its arguments.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <tuple>
#include <type_traits>

#include <limen/grid/field.hpp>
#include <limen/grid/link.hpp>

namespace limen {

inline constexpr std::uint32_t every_direction = UINT32_MAX;

struct Traits {
  const char* name = "";
  Kind kind = Kind::sweep;
  int dimensions = 0;  ///< 0: a pointwise sweep, for blocks of either dimension.
  Stencil stencil{};
  int threads = 256;  ///< Per thread block: a multiple of 32, up to 1024.
  std::uint32_t directions = every_direction;
  int payloads = 0;  ///< Numbers per entry.
  int sums = 0;      ///< Numbers in `Sums`: minima and maxima too.
  bool tests_domain = false;
  bool timed = false;       ///< It reads the step, if only for random numbers.
  std::uint32_t faces = 0;  ///< The stored faces that it writes, as a mask of D3Q27's directions.
  End adds = End::none;     ///< Where several links add to one value.
};

/// Whether a boundary's lists have links from ghost cells. A block needs those whose results land
/// in its own cells.
LIMEN_INLINE constexpr bool lists_ghost_links(const Traits& traits) {
  return traits.kind == Kind::mean || traits.faces != 0 || traits.adds == End::outside;
}

/// The components of a field on a stencil's faces.
constexpr int face_count(Stencil stencil) { return stencil.size / 2; }

enum class Reduce : std::uint8_t { sum, minimum, maximum };

/// A field, or its `.next`, as a kernel uses it.
struct SlotUse {
  const char* name = "";
  int components = 1;
  bool next = false;
  Stencil lattice{};
};

/// One number of a parameter, and the open interval that it must lie in.
struct ParameterUse {
  const char* name = "";
  double above = -std::numeric_limits<double>::infinity();
  double below = std::numeric_limits<double>::infinity();
};

/// A load or a store. A complex field has two components, real and imaginary, for each of its own.
struct Access {
  int slot = 0;
  Cell offset{};
  int component = 0;
  /// Those that make it. In a sweep that writes faces: bit 0, and the faces that need it.
  std::uint32_t directions = every_direction;
};

/// The type of a kernel's arithmetic. `Half` is only for storing populations.
template <class Number>
using Real = std::conditional_t<std::is_same_v<Number, Half>, float, Number>;

template <class T, class... Types>
inline constexpr bool one_of = (std::is_same_v<T, Types> || ...);

/// The first member of a kernel's arguments, so that they can only be given by name.
struct ByName {
  constexpr ByName() {}  // NOLINT(modernize-use-equals-default): an aggregate would admit elision
};

/// A parameter of N numbers. It has no default, so leaving one out does not compile.
template <std::size_t N = 1>
class Parameter {
 public:
  template <class... Numbers>
    requires(sizeof...(Numbers) == N && (std::is_arithmetic_v<Numbers> && ...))
  constexpr Parameter(Numbers... numbers) : values_{static_cast<double>(numbers)...} {}

  constexpr double& operator[](std::size_t k) { return values_[k]; }
  [[nodiscard]] constexpr const std::array<double, N>& values() const { return values_; }

 private:
  std::array<double, N> values_;
};

namespace detail {

template <class T>
T element_in(const Field<T>&);

template <class T>
struct PartOf {
  using Type = T;
};
template <class T>
  requires(element_of<T>.parts == 2)
struct PartOf<T> {
  using Type = typename T::value_type;
};

// A class, as HIP would take an alias that a kernel uses to call these functions on the device.
template <class Kernel, class Number, std::size_t Slot>
struct ElementOfSlot {
  using Tied = decltype(Kernel::tie(std::declval<typename Kernel::template Arguments<Number>>()));
  using Type = decltype(element_in(std::declval<std::tuple_element_t<Slot, Tied>>()));
};

}  // namespace detail

/// The element type of a slot, and the type that kernels load from it: a part of a complex number.
template <class Kernel, class Number, std::size_t Slot>
using SlotElement = typename detail::ElementOfSlot<Kernel, Number, Slot>::Type;
template <class Kernel, class Number, std::size_t Slot>
using Stored = typename detail::PartOf<SlotElement<Kernel, Number, Slot>>::Type;

/// A kernel that has sums alone has no table of its reductions.
template <class Kernel>
constexpr Reduce reduction([[maybe_unused]] std::size_t k) {
  if constexpr (requires { Kernel::reductions; }) {
    return Kernel::reductions[k];
  } else {
    return Reduce::sum;
  }
}

// Device code cannot call into std::array, so it reads the tables through these.
template <class Kernel>
inline constexpr Traits traits_of = Kernel::traits;
template <class Kernel>
inline constexpr std::size_t slot_count = Kernel::slots.size();
template <class Kernel>
inline constexpr std::size_t write_count = Kernel::writes.size();
template <class Kernel, std::size_t I>
inline constexpr Access write_of = Kernel::writes[I];
template <class Kernel, std::size_t I>
inline constexpr Reduce reduction_of = reduction<Kernel>(I);
template <class Kernel>
inline constexpr bool is_cell_list =
    Kernel::traits.kind == Kind::cell && Kernel::traits.stencil.size == 0;
template <class Kernel>
inline constexpr std::uint32_t directions_of =
    Kernel::traits.directions & Kernel::traits.stencil.moving();

/// How far a kernel looks from its cell, per axis.
template <class Kernel>
inline constexpr Cell reach_per_axis = [] {
  Cell reach;
  const auto cover = [&](const auto& accesses) {
    for (const Access& access : accesses) {
      for (int axis = 0; axis < 3; ++axis) {
        reach[axis] = larger(reach[axis], larger(access.offset[axis], -access.offset[axis]));
      }
    }
  };
  cover(Kernel::reads);
  cover(Kernel::writes);
  return reach;
}();

}  // namespace limen
