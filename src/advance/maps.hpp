// Builds the maps of a scheme's boundaries, and copies between a field's two arrays.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "stepper.hpp"

namespace limen::detail {

template <class Backend>
struct Maps {
  Buffer<std::uint32_t, Backend> words;
  Buffer<LinkMap::Row, Backend> records;
  Buffer<std::uint32_t, Backend> columns;
  Buffer<MarkedCells::Mark, Backend> marks;
  LinkMap map;
  HeldCells held;
  MarkedCells marked;
  std::string obstacle;  ///< What in this geometry rules out fusing, if anything.

  /// Of the boundaries from `first` on. For `tiles`, a ghost cell that is pulled from with no
  /// boundary in between counts as a link too. Nothing depends on cells that are not `needed`.
  static Maps of_links(const Geometry& geometry, Box needed, const Participants& kernels,
                       std::size_t first, bool tiles);
  static Maps of_held_cells(const Geometry& geometry, const Participants& kernels);
  static Maps of_marked_cells(const Geometry& geometry, Box needed, const Participants& kernels);
};

/// Copies a box of a field from its array at a parity to the other one.
template <class Backend>
void copy_to_next(const Geometry& geometry, const StoredField& field, bool odd, Box box,
                  StreamView<Backend> stream);

/// Copies those of a list's cells that are periodic images to the cells that they stand for.
template <class Backend>
void copy_from_images(const Geometry& geometry, const StoredField& field, bool odd,
                      const Entries& entries, StreamView<Backend> stream);

}  // namespace limen::detail
