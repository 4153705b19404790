// Fills and compares fields where they lie, whatever their number type and streaming pattern.
#pragma once

#include <cstdint>
#include <limen/grid/inspect.hpp>

namespace limen::benchmark {

struct Values {
  void* origin = nullptr;
  int bytes = 0;  ///< Of one number.
  int components = 0;
  Strides stride{};
  Geometry geometry{};
  Array<std::int64_t, most_directions> place{};  ///< Of each component, from its cell.
  Array<double, most_directions> bias{};         ///< What is stored on top of each value.
};

/// The current array. Take it anew after a step.
template <class T, class Backend>
Values values_of(const Block<Backend>& block, const Field<T>& field, Stencil lattice = {},
                 Streaming streaming = Streaming::pull) {
  const FieldView<T> view = block.view(field);
  Values values{view.origin, sizeof(T), view.components, view.stride, block.geometry()};
  for (int k = 0; k < view.components; ++k) {
    const Place place = place_of(k, lattice, streaming, block.step() % 2 != 0);
    values.place[static_cast<std::size_t>(k)] = view.stride.to(place.shift, place.component);
  }
  return values;
}

template <class Backend>
struct ValueLoops {
  /// Sets the interior to noise that depends on the cell and component alone.
  static void fill_noise(const Values& values);
  /// Sets the first ghost layer. Not for in-place streaming.
  static void fill_ghosts(const Values& values, double value);
  /// Throws unless the two sides agree to rounding in the cells of `box` that lie in `domain`.
  static void require_equal(const Values& ours, const Values& peer, Box box,
                            const detail::CellSet& domain = {});
  /// Over the interior.
  static double sum_of_squares(const Values& values);
  /// Bytes read and written per second.
  static double copy_bandwidth();
};

}  // namespace limen::benchmark
