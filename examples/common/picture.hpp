// Writes a plane of values as a PNG picture.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <string>

namespace limen::example {

/// What pictures draw in grey.
inline constexpr double solid = std::numeric_limits<double>::quiet_NaN();

enum class Colours : std::uint8_t {
  heat,      ///< black through red to yellow, from the least value to the greatest
  speed,     ///< violet through green to yellow, likewise
  diverging  ///< blue through white to red, with white at 0
};

struct Picture {
  int width;
  int height;
  Colours colours = Colours::speed;
  /// The values at the ends of the colour map; if they are equal, the data's own range.
  double low = 0;
  double high = 0;
};

/// Draws `value(x, y)` with y upwards. Small pictures are enlarged.
void write_picture(const std::string& path, Picture picture,
                   const std::function<double(int, int)>& value);

}  // namespace limen::example
