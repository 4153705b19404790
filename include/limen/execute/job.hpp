// Where a kernel's fields lie on one block at one step.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include <limen/execute/facts.hpp>
#include <limen/grid/link_list.hpp>

namespace limen::detail {

/// Strides count the parts of a complex number.
struct SlotAddress {
  std::byte* origin = nullptr;
  Strides stride;

  LIMEN_INLINE bool operator==(const SlotAddress& other) const {
    return origin == other.origin && stride.x == other.stride.x && stride.y == other.stride.y &&
           stride.z == other.stride.z && stride.component == other.stride.component;
  }
};

/// The populations of the slots before this one.
template <class Kernel, std::size_t Slot>
inline constexpr std::size_t places_before = [] {
  int count = 0;
  for (std::size_t slot = 0; slot != Slot; ++slot) count += Kernel::slots[slot].lattice.size;
  return static_cast<std::size_t>(count);
}();

template <class Kernel, std::size_t Slot>
inline constexpr bool holds_populations = Kernel::slots[Slot].lattice.size > 0;

/// 2 for complex numbers, and else 1.
template <class Kernel, class Number, int Slot>
inline constexpr int parts_of = element_of<SlotElement<Kernel, Number, Slot>>.parts;

template <class Kernel>
struct Job {
  Array<SlotAddress, slot_count<Kernel>> slots;
  /// Each population's distance from its cell. This is all that kernels see of streaming patterns.
  Array<std::int64_t, places_before<Kernel, slot_count<Kernel>>> places;
  Cell origin;
  Cell period;
  Cell size;

  /// Component C of the cell that lies `offset` from `cell`.
  template <class Number, int Slot, int C, bool UnitStride = false>
  [[nodiscard]] LIMEN_INLINE auto* address(Cell cell, Cell offset = {}) const {
    using Part = Stored<Kernel, Number, Slot>;
    constexpr int parts = parts_of<Kernel, Number, Slot>;
    Strides stride = slots[Slot].stride;
    if constexpr (UnitStride) stride.x = parts;
    Part* const at = reinterpret_cast<Part*>(slots[Slot].origin) + stride.to(cell);
    if constexpr (holds_populations<Kernel, Slot>) {
      return at + (stride.to(offset) + places[places_before<Kernel, Slot> + C]);
    } else {
      return at + (stride.to(offset, C / parts) + C % parts);
    }
  }
};

/// Where the members of a Job lie, in bytes. Its slots come first.
struct JobLayout {
  std::size_t bytes;
  std::size_t places;
  std::size_t origin;
  std::size_t period;
  std::size_t size;
};

template <class Kernel>
inline constexpr JobLayout job_layout{sizeof(Job<Kernel>), offsetof(Job<Kernel>, places),
                                      offsetof(Job<Kernel>, origin), offsetof(Job<Kernel>, period),
                                      offsetof(Job<Kernel>, size)};

/// How fast a kernel may go through its slots' rows.
enum class Rows : std::uint8_t {
  strided,
  contiguous,
  aligned,  ///< Contiguous, and made of whole, aligned vectors.
};
inline constexpr int vector_bytes = 16;

/// Throws an Error that starts with the kernel's name.
[[noreturn]] void refuse(const Facts& facts, const std::string& cause);

/// Throws unless each value lies in its range, in the kernel's precision.
void check_parameters(const Facts& facts, const double* values);

/// Fills in the addresses at a parity of the step. Throws if the fields do not suit the kernel.
Rows locate(const Facts& facts, FieldNames fields, const BlockState& block, bool odd,
            Overhang overhang, SlotAddress* slots, std::int64_t* places);

}  // namespace limen::detail
