// Seeded set-ups for schemes: a size, periodic axes, a kind of memory and a geometry.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <random>
#include <string>
#include <vector>

#include <limen/grid/flags.hpp>

#include "support/noise.hpp"

namespace limen::test {

/// What a scheme asks of its set-ups.
struct Needs {
  int dimensions = 3;
  int boundaries = 1;
  Stencil lattice{};
  int ghost = 1;
  int thick = 0;  ///< The first boundary, counted from 1, that cannot have walls one cell thick.
  int components = 1;
  bool west_inlet = false;  ///< The last boundary has the west side, and nothing else.
  int halo = 4;             ///< That a pass on a domain needs.
  bool diagonal = false;    ///< Its stencil reads the ghost cells at a block's edges and corners.
  bool in_solids = false;   ///< A field lives in solid cells too, so no block may be left out.
};

/// How boundaries get their lists.
enum class Binding : std::uint8_t {
  flags,
  overlapping,  ///< Each boundary also claims the cells of the next.
  predicates,   ///< To each boundary, the cells of the others are domain.
  records,      ///< As a solver would make them: one for each link of an interior cell.
};

/// LIMEN_SMALL=1 asks for small blocks and one short call, as racecheck takes milliseconds for each
/// plane of a tile.
inline bool small_runs() { return std::getenv("LIMEN_SMALL") != nullptr; }

class World {
 public:
  /// Along an axis where `fixed_size` is 0, the seed chooses.
  World(int seed, const Needs& needs, Cell fixed_size = {})
      : seed_(seed), needs_(needs), random_(static_cast<unsigned>(seed)) {
    // Sizes in turn, so that a few seeds meet them all: several tiles, odd, tiny and flat.
    const std::array<Cell, 5> least{{{71, 41, 5}, {5, 5, 5}, {1, 1, 1}, {120, 3, 1}, {1, 17, 23}}};
    const std::array<Cell, 5> spread{{{9, 5, 4}, {30, 14, 14}, {4, 4, 4}, {150, 4, 3}, {5, 9, 30}}};
    // These still have several tiles.
    const Cell small_size = needs.dimensions == 3 ? Cell{35, 13, 5} : Cell{130, 9, 1};
    const auto shape = static_cast<std::size_t>(seed) % least.size();
    for (int axis = 0; axis < needs.dimensions; ++axis) {
      const int scale = needs.dimensions == 2 && shape < 2 ? 2 : 1;
      size[axis] = scale * least[shape][axis] + below(spread[shape][axis]);
      if (small_runs()) size[axis] = std::min(size[axis], small_size[axis]);
      if (fixed_size[axis] > 0) size[axis] = fixed_size[axis];
      period[axis] = below(5) < 2 ? size[axis] : 0;
    }
    options.ghost = needs.ghost;
    options.lattice = needs.lattice;
    options.next = true;
    if (needs.lattice == Stencil{}) options.components = needs.components;
    if (seed % 3 == 1 && needs.lattice != Stencil{}) {
      options.streaming = below(2) == 0 ? Streaming::aa : Streaming::esoteric_pull;
    }
    if (seed % 7 == 6) options.layout = Layout::interleaved;
    adopted = seed % 4 == 3;

    // Ghost cells of no boundary keep their values, which only two arrays allow.
    const int first = needs.lattice == Stencil{} ? 0 : 1;
    for (int& side : sides_) side = first + below(owners() + 1 - first);
    if (needs.west_inlet) sides_[0] = needs.boundaries;
    for (int count = below(4) + (small_runs() ? 1 : 0); count > 0; --count) add_body();
  }

  int below(int n) { return static_cast<int>(random_() % static_cast<unsigned>(n)); }

  /// Adds a sphere, a box, a thin wall or rubble. No solid cell becomes fluid.
  void add_body() {
    Body body{.shape = static_cast<Shape>(below(4)), .owner = 1 + below(owners())};
    for (int axis = 0; axis < needs_.dimensions; ++axis) {
      body.centre[axis] = below(size[axis]);
      body.reach[axis] = below(size[axis] / 3 + 1);
    }
    body.axis = below(needs_.dimensions);
    bodies_.push_back(body);
  }

  /// The boundary that owns a cell, counted from 1; 0 for the domain and -1 for neither.
  [[nodiscard]] int owner(Cell cell) const;

  /// The same with two planar arrays that the block owns.
  [[nodiscard]] World with_plain_memory() const {
    World plain = *this;
    plain.adopted = false;
    plain.options.layout = Layout::planar;
    plain.options.streaming = Streaming::pull;
    return plain;
  }

  [[nodiscard]] World without_bodies() const {
    World empty = *this;
    empty.bodies_.clear();
    return empty;
  }

  /// No boundary has the ghost cells of its last side, which only two arrays allow on a lattice.
  [[nodiscard]] World with_an_open_side() const {
    World open = with_plain_memory();
    open.period[needs_.dimensions - 1] = 0;
    open.sides_[2 * needs_.dimensions - 1] = 0;
    return open;
  }

  /// Enough for a GPU's tiles, which take three steps on a lattice and else up to twice four, and
  /// for a single step after them.
  [[nodiscard]] int steps_of_each_kind() const { return needs_.lattice == Stencil{} ? 9 : 4; }

  [[nodiscard]] Extent extent() const {
    return needs_.dimensions == 2 ? Extent(size.x, size.y) : Extent(size);
  }
  [[nodiscard]] BlockOptions where() const {
    return {.periodic = {period.x > 0, period.y > 0, period.z > 0}};
  }

  [[nodiscard]] std::string label() const {
    return "seed " + std::to_string(seed_) + ", size " + to_string(size) + ", period " +
           to_string(period) + ", " + std::to_string(bodies_.size()) + " bodies, " +
           std::array{"pull", "aa", "esoteric"}[static_cast<std::size_t>(options.streaming)] +
           (options.layout == Layout::planar ? "" : ", interleaved") +
           (adopted ? ", adopted" : "") +
           std::array{"", ", overlapping", ", predicates",
                      ", records"}[static_cast<std::size_t>(binding)];
  }

  Cell size{1, 1, 1};
  Cell period;
  FieldOptions options;
  bool adopted = false;
  Binding binding = Binding::flags;
  int least_steps = 0;  ///< In each call.

 private:
  enum class Shape : std::uint8_t { sphere, box, plate, rubble };
  struct Body {
    Shape shape;
    int owner;
    Cell centre{};
    Cell reach{};
    int axis = 0;
  };

  [[nodiscard]] int owners() const { return needs_.boundaries - (needs_.west_inlet ? 1 : 0); }

  [[nodiscard]] bool covers(const Body& body, Cell cell) const;

  int seed_;
  Needs needs_;
  std::mt19937 random_;
  Array<int, 6> sides_{};
  std::vector<Body> bodies_;
};

inline Flag flag(int owner) { return Flag(std::to_string(owner)); }

/// For the flags of a block or a domain.
template <class AnyFlags>
void set_owners(AnyFlags& flags, const World& world, int boundaries);

/// Fills a field of a block or a domain with small noise. A domain's blocks get wrong values in the
/// ghost cells beyond the grid that they need not have.
template <class Target, class Number>
void set_first_values(const Target& target, const Field<Number>& field, bool diagonal = false);

}  // namespace limen::test
