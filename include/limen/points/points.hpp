// Couples points, such as particles, to fields: interpolation, and spreading as its transpose.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <type_traits>

#include <limen/device/stream.hpp>
#include <limen/domain/domain.hpp>
#include <limen/grid/block.hpp>

namespace limen {

/// In global coordinates, where a cell's centre lies at its index. A 2D grid ignores z.
using Position = Array<double, 3>;

/// How a point is weighted over the cells around it. The value is their number along each axis.
enum class Footprint : std::uint8_t {
  linear = 2,
  three_point = 3,  ///< Roma, Peskin and Berger 1999.
  four_point = 4,   ///< Peskin 2002.
};

/// A set of points on a grid, for one stream at a time. A handle: copies share their state.
/// Fields hold float or double. Values are laid out by point and then by component.
template <class Backend>
class Points {
 public:
  static constexpr std::size_t most_points = (std::size_t{1} << 26U) - 1;

  /// Of a block that is a part of its grid, the caller fills the ghost layers.
  explicit Points(const Block<Backend>& block, Footprint footprint = Footprint::linear);
  /// Each rank places the points that reach its cells, or simply all.
  explicit Points(const Domain<Backend>& domain, Footprint footprint = Footprint::linear);

  /// Copies the positions, from the host or the back end's memory, and waits to check them.
  void place(std::span<const Position> positions, StreamView<Backend> stream = {});
  [[nodiscard]] std::size_t size() const;

  /// Writes the field's values at the points; zeros where the nearest cell is in no block here.
  template <class T>
  void interpolate(const Field<T>& field, std::type_identity_t<std::span<T>> values,
                   StreamView<Backend> stream = {});

  /// Adds each point's amounts to the cells around it, with the same bits in any order of points.
  template <class T>
  void spread(const Field<T>& field, std::type_identity_t<std::span<const T>> amounts,
              StreamView<Backend> stream = {});

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace limen
