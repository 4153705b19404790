// The cells that a point touches, and their weights.
#pragma once

#include <cmath>

#include <limen/points/points.hpp>

namespace limen::detail {

/// The whole grid, as points see it.
struct PointGrid {
  Cell size;
  Cell period;
  int dimensions;
  Footprint footprint;

  /// How far from a point's nearest cell its footprint can reach.
  [[nodiscard]] int reach() const { return static_cast<int>(footprint) / 2; }

  /// Along a periodic axis a point may be unfolded, as far as cell indices go. NaN is nowhere.
  [[nodiscard]] LIMEN_INLINE bool holds(const Position& at) const {
    bool inside = true;
    for (int axis = 0; axis < dimensions; ++axis) {
      inside &= period[axis] > 0 ? ::fabs(at[axis]) <= most_cells_per_axis
                                 : at[axis] >= -0.5 && at[axis] <= size[axis] - 0.5;
    }
    return inside;
  }

  /// The last cell before a closed side stands in for those beyond it, so no weight is lost.
  [[nodiscard]] LIMEN_INLINE Cell clamped(Cell cell) const {
    for (int axis = 0; axis < 3; ++axis) {
      if (period[axis] == 0) cell[axis] = larger(0, smaller(cell[axis], size[axis] - 1));
    }
    return cell;
  }
};

/// The weights along one axis, which add up to one and have their centroid at the point.
struct AxisWeights {
  int nearest = 0;
  int first = 0;
  int count = 1;
  Array<double, 4> weights{{1}};

  LIMEN_INLINE static AxisWeights at(double x, Footprint footprint) {
    const double whole = ::floor(x);
    const double t = x - whole;
    const int below = static_cast<int>(whole);
    const int nearest = t < 0.5 ? below : below + 1;
    if (footprint == Footprint::linear) return {nearest, below, 2, {{1 - t, t}}};
    if (footprint == Footprint::three_point) {
      const double r = t < 0.5 ? t : t - 1;
      const double s = ::sqrt(1 - 3 * r * r);
      return {nearest, nearest - 1, 3, {{(2 - 3 * r - s) / 6, (1 + s) / 3, (2 + 3 * r - s) / 6}}};
    }
    const double s = ::sqrt(1 + 4 * t * (1 - t));
    const double near = 3 - 2 * t;
    const double far = 1 + 2 * t;
    return {
        nearest, below - 1, 4, {{(near - s) / 8, (near + s) / 8, (far + s) / 8, (far - s) / 8}}};
  }
};

/// Cells are global, and not yet wrapped.
class Touched {
 public:
  LIMEN_INLINE Touched(const PointGrid& grid, const Position& at) : grid_(grid) {
    for (int axis = 0; axis < grid.dimensions; ++axis) {
      axes_[axis] = AxisWeights::at(at[axis], grid.footprint);
    }
  }

  [[nodiscard]] LIMEN_INLINE Cell nearest() const {
    return grid_.clamped({axes_[0].nearest, axes_[1].nearest, axes_[2].nearest});
  }

  /// Calls `visit(cell, weight)`, in a fixed order, for each cell that has a weight.
  template <class Visit>
  LIMEN_INLINE void for_each(const Visit& visit) const {
    const Cell first{axes_[0].first, axes_[1].first, axes_[2].first};
    for (int z = 0; z < axes_[2].count; ++z) {
      for (int y = 0; y < axes_[1].count; ++y) {
        const double row = axes_[2].weights[z] * axes_[1].weights[y];
        for (int x = 0; x < axes_[0].count; ++x) {
          const double weight = row * axes_[0].weights[x];
          if (weight != 0) visit(grid_.clamped(first + Cell{x, y, z}), weight);
        }
      }
    }
  }

 private:
  PointGrid grid_;
  Array<AxisWeights, 3> axes_{};
};

}  // namespace limen::detail
