#include "common/picture.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <cstddef>
#include <limits>
#include <system_error>
#include <utility>
#include <vector>

#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb_image_write.h>

namespace limen::example {
namespace {

using Pixel = std::array<unsigned char, 3>;
using ColourMap = std::array<Pixel, 9>;

// Even samples of Matplotlib's inferno, viridis and coolwarm, in the order of Colours.
// clang-format off
constexpr std::array<ColourMap, 3> colour_maps{{
    {{{0, 0, 4}, {33, 12, 74}, {87, 16, 110}, {138, 34, 106}, {188, 55, 84},
      {228, 90, 49}, {249, 142, 9}, {249, 203, 53}, {252, 255, 164}}},
    {{{68, 1, 84}, {71, 45, 123}, {59, 82, 139}, {44, 114, 142}, {33, 145, 140},
      {40, 174, 128}, {94, 201, 98}, {173, 220, 48}, {253, 231, 37}}},
    {{{59, 76, 192}, {98, 130, 234}, {141, 176, 254}, {185, 208, 249}, {221, 220, 220},
      {245, 196, 172}, {244, 152, 122}, {221, 95, 75}, {180, 4, 38}}},
}};
// clang-format on

Pixel colour_of(double value, const Picture& picture) {
  if (!std::isfinite(value)) return {128, 128, 128};
  const ColourMap& map = colour_maps.at(std::to_underlying(picture.colours));
  const double range = picture.high - picture.low;
  const double share = range != 0 ? std::clamp((value - picture.low) / range, 0.0, 1.0) : 0.5;
  const double position = share * static_cast<double>(map.size() - 1);
  const std::size_t below = std::min(static_cast<std::size_t>(position), map.size() - 2);
  Pixel pixel{};
  for (std::size_t channel = 0; channel < pixel.size(); ++channel) {
    pixel[channel] = static_cast<unsigned char>(std::lround(std::lerp(
        map[below][channel], map[below + 1][channel], position - static_cast<double>(below))));
  }
  return pixel;
}

void fit_range(Picture& picture, const std::function<double(int, int)>& value) {
  picture.low = std::numeric_limits<double>::max();
  picture.high = std::numeric_limits<double>::lowest();
  for (int y = 0; y < picture.height; ++y) {
    for (int x = 0; x < picture.width; ++x) {
      if (const double here = value(x, y); std::isfinite(here)) {
        picture.low = std::min(picture.low, here);
        picture.high = std::max(picture.high, here);
      }
    }
  }
  if (picture.colours == Colours::diverging) {
    picture.high = std::max(-picture.low, picture.high);
    picture.low = -picture.high;
  }
}

}  // namespace

void write_picture(const std::string& path, Picture picture,
                   const std::function<double(int, int)>& value) {
  if (picture.low == picture.high) fit_range(picture, value);

  constexpr int comfortable_size = 1000;
  const int zoom = std::max(1, comfortable_size / std::max({picture.width, picture.height, 1}));
  const int width = zoom * picture.width;
  const int height = zoom * picture.height;
  std::vector<Pixel> pixels;
  pixels.reserve(static_cast<std::size_t>(width) * static_cast<std::size_t>(height));
  for (int row = height - 1; row >= 0; --row) {
    for (int x = 0; x < picture.width; ++x) {
      pixels.insert(pixels.end(), static_cast<std::size_t>(zoom),
                    colour_of(value(x, row / zoom), picture));
    }
  }
  constexpr int channels = sizeof(Pixel);
  if (stbi_write_png(path.c_str(), width, height, channels, pixels.data(), channels * width) == 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write " + path);
  }
}

}  // namespace limen::example
