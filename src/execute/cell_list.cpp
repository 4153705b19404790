// Picks a block's own cells from a list of global ones.
#include "cell_list.hpp"

#include <algorithm>
#include <string>
#include <tuple>

namespace limen::detail {

OwnCells::OwnCells(const Facts& facts, const Geometry& geometry, std::span<const Cell> cells,
                   const PayloadSource& given)
    : payload(given) {
  if (given.count && *given.count != cells.size()) {
    refuse(facts, "it is given " + std::to_string(*given.count) + " payloads for " +
                      std::to_string(cells.size()) + " cells");
  }
  // Every block checks all cells, so that a domain's blocks all accept a list or all refuse it.
  std::vector<Cell> images;
  std::vector<std::size_t> positions;
  for (const Cell cell : cells) {
    const Cell image = wrapped(cell, geometry.period);
    if (!Box{{}, geometry.grid}.contains(image)) {
      refuse(facts, "cell " + to_string(cell) + " lies outside the grid of size " +
                        to_string(geometry.grid));
    }
    if (const Cell own = image - geometry.origin; geometry.interior().contains(own)) {
      words.push_back({{own.x, own.y, own.z, 0}});
      positions.push_back(images.size());
    }
    images.push_back(image);
  }
  std::ranges::sort(images, {}, [](Cell cell) { return std::tuple(cell.z, cell.y, cell.x); });
  if (const auto twice = std::adjacent_find(images.begin(), images.end()); twice != images.end()) {
    refuse(facts, "cell " + to_string(*twice) + " is given twice");
  }

  if (!given.count) return;
  payload.count = words.size();
  payload.write = [write = given.write, positions = std::move(positions),
                   bytes = static_cast<std::size_t>(facts.real_bytes)](const PayloadRequest& all) {
    for (std::size_t k = 0; k < all.count; ++k) {
      write({positions[all.first + k], 1, nullptr, static_cast<std::byte*>(all.numbers) + k * bytes,
             all.stride});
    }
  };
}

Records OwnCells::records() const {
  return {std::as_bytes(std::span(words)), sizeof(words[0]), Naming::boundary_cell};
}

}  // namespace limen::detail
