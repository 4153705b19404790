// Cells and stencils in messages.
#include <string>

#include <limen/grid/stencil.hpp>

namespace limen {

std::string to_string(Cell a) {
  return "(" + std::to_string(a.x) + ", " + std::to_string(a.y) + ", " + std::to_string(a.z) + ")";
}

std::string to_string(Stencil stencil) {
  return "D" + std::to_string(stencil.dimensions) + "Q" + std::to_string(stencil.size);
}

}  // namespace limen
