// Draws a plane of a domain, which no rank holds whole.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include <limen/domain/fields.hpp>

#include "common/simulation.hpp"

namespace limen::example {

/// Draws `value(values, cell)` for the picture's cells along x and y from `corner` on, where
/// `values` has the field in that cell and around it in the plane. All ranks call this. A plane
/// with more than 2048 cells on a side is thinned to that.
template <class T, class Backend, class Value>
void draw_plane(const Simulation& simulation, const std::string& path, Picture picture,
                const Domain<Backend>& domain, const Field<T>& field, Cell corner, Value value) {
  constexpr int most_pixels = 2048;
  constexpr int band_cells = 1 << 16;
  const Cell end = corner + Cell{picture.width, picture.height, 1};
  const int stride = pieces(std::max(picture.width, picture.height), most_pixels);
  const int band_rows = std::max(1, band_cells / (picture.width * stride));

  std::vector<double> pixels;
  for (int first = corner.y; first < end.y; first += band_rows * stride) {
    const int last = std::min(first + (band_rows - 1) * stride, end.y - 1);
    const Box band{{corner.x, first, corner.z}, {end.x, last + 1, end.z}};
    const HostField<T> values = gather(domain, field, band.grown({1, 1, 0}));
    if (domain.ranks().rank() != 0) continue;
    for (int y = first; y <= last; y += stride) {
      for (int x = corner.x; x < end.x; x += stride)
        pixels.push_back(value(values, Cell{x, y, corner.z}));
    }
  }
  picture.width = pieces(picture.width, stride);
  picture.height = pieces(picture.height, stride);
  simulation.draw(path, picture, [&](int x, int y) {
    const int index = y * picture.width + x;
    return pixels[static_cast<std::size_t>(index)];
  });
}

}  // namespace limen::example
