// Questions about a whole field: its checksum, and whether it has blown up.
#pragma once

#include <cstdint>

#include <limen/grid/flags.hpp>

namespace limen {

namespace detail {

/// The interior cells that carry one of `values`; all of them where there is no flag field.
struct CellSet {
  FieldView<std::uint8_t> flags{};
  FlagSet values{};

  [[nodiscard]] LIMEN_INLINE bool contains(Cell cell) const {
    return flags.origin == nullptr || values.contains(flags(cell));
  }
};

template <class Backend>
CellSet cells_with(const Block<Backend>& block, const Flags<Backend>& flags, const AnyOf& domain) {
  flags.require_cells_of(*block.state());
  return {flags.view(), flags.values_of(domain)};
}

template <class Backend>
struct Inspect {
  static std::uint64_t checksum(const BlockState& block, const StoredField& field, CellSet domain);
  static void check_finite(const BlockState& block, const StoredField& field, CellSet domain);
};

}  // namespace detail

/// The wrapping sum, over interior cells, of a hash of each value's global index and bits. The
/// checksums of a grid's blocks add up to the grid's. Waits for all work on the device.
template <class T, class Backend>
std::uint64_t checksum(const Block<Backend>& block, const Field<T>& field) {
  const BlockState& state = *block.state();
  return detail::Inspect<Backend>::checksum(state, state.find(field.name(), element_of<T>), {});
}

/// The same over domain cells only.
template <class T, class Backend>
std::uint64_t checksum(const Block<Backend>& block, const Field<T>& field,
                       const Flags<Backend>& flags, const AnyOf& domain) {
  const BlockState& state = *block.state();
  return detail::Inspect<Backend>::checksum(state, state.find(field.name(), element_of<T>),
                                            detail::cells_with(block, flags, domain));
}

/// Throws, naming the step and the first cell, if an interior value is infinite or not a number.
/// Waits for all work on the device.
template <class T, class Backend>
void check_finite(const Block<Backend>& block, const Field<T>& field) {
  const BlockState& state = *block.state();
  detail::Inspect<Backend>::check_finite(state, state.find(field.name(), element_of<T>), {});
}

/// The same over domain cells only.
template <class T, class Backend>
void check_finite(const Block<Backend>& block, const Field<T>& field, const Flags<Backend>& flags,
                  const AnyOf& domain) {
  const BlockState& state = *block.state();
  detail::Inspect<Backend>::check_finite(state, state.find(field.name(), element_of<T>),
                                         detail::cells_with(block, flags, domain));
}

}  // namespace limen
