// What a World does for each cell. Unlike the tests' own code, this is optimised.
#include "world.hpp"

#include <algorithm>

#include <limen/domain/fields.hpp>

namespace limen::test {
namespace {

/// Noise at a fifth of the cost of `noise`, for the largest blocks.
constexpr auto first_value = [](Cell cell, int k) {
  constexpr std::int64_t side = 1 << 16;
  const auto place =
      static_cast<std::uint64_t>(((k * side + cell.z) * side + cell.y) * side + cell.x);
  return static_cast<float>(0.01 * (fraction_of(scrambled(place)) - 0.5));
};

/// A ghost cell beyond the grid that a caller need not set, as no plain step of this block reads
/// it.
bool is_for_another_block(const Geometry& block, Cell cell, Cell move, bool diagonal) {
  if (Box{{}, block.grid}.contains(cell)) return false;
  const Cell reader = wrapped(cell + move, block.period);
  for (int axis = 0; axis < 3; ++axis) {
    if (cell[axis] < 0 || cell[axis] >= block.grid[axis]) continue;
    const int own = std::clamp(reader[axis], 0, block.grid[axis] - 1) - block.origin[axis];
    const auto is_own = [&](int by) {
      const int i = wrapped(own + by, block.period[axis]);
      return i >= 0 && i < block.size[axis];
    };
    if (!is_own(0) && !(diagonal && (is_own(-1) || is_own(1)))) return true;
  }
  return false;
}

}  // namespace

int World::owner(Cell cell) const {
  for (int axis = 2; axis >= 0; --axis) {
    if (cell[axis] >= 0 && cell[axis] < size[axis]) continue;
    const int side = sides_[2 * axis + (cell[axis] < 0 ? 0 : 1)];
    return side == 0 ? -1 : side;
  }
  for (const Body& body : bodies_) {
    if (covers(body, cell)) return body.owner;
  }
  return 0;
}

bool World::covers(const Body& body, Cell cell) const {
  Cell apart;
  for (int axis = 0; axis < 3; ++axis) {
    if (needs_.thick > 0 && body.owner >= needs_.thick) {
      // Built of pairs of cells, which the seam must not cut.
      if (period[axis] > 1 && (cell[axis] | 1) == period[axis]) return false;
      cell[axis] &= ~1;
    }
    apart[axis] = std::abs(cell[axis] - body.centre[axis]);
    if (period[axis] > 0) apart[axis] = std::min(apart[axis], period[axis] - apart[axis]);
  }
  const Cell& r = body.reach;
  switch (body.shape) {
    case Shape::sphere:
      return apart.x * apart.x + apart.y * apart.y + apart.z * apart.z <= r.y * r.y + 1;
    case Shape::box:
      return apart.x <= r.x && apart.y <= r.y && apart.z <= r.z;
    case Shape::plate:
      return apart[body.axis] == 0 && size[body.axis] > 1;
    case Shape::rubble:
      break;
  }
  return noise(seed_, cell, body.centre.x) < 0.1;
}

template <class AnyFlags>
void set_owners(AnyFlags& flags, const World& world, int boundaries) {
  flags.set(flags.add(flag(0).name()));
  for (int k = 1; k <= boundaries; ++k)
    flags.set(flags.add(flag(k).name()), [&](Cell cell) { return world.owner(cell) == k; });
}

template <class Target, class Number>
void set_first_values(const Target& target, const Field<Number>& field,
                      [[maybe_unused]] bool diagonal) {
  if constexpr (requires { target.blocks(); }) {
    for (const auto& block : target.blocks()) {
      const StoredField& stored = block.state()->find(field.name());
      fill(block, field, [&](Cell cell, int k) {
        const Cell move = stored.lattice.size > 0 ? stored.lattice.offset(k) : Cell{};
        return is_for_another_block(block.geometry(), cell, move, diagonal) ? 7
                                                                            : first_value(cell, k);
      });
    }
  } else {
    fill(target, field, first_value);
  }
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define LIMEN_INSTANTIATE_WORLD(Target, AnyFlags)                           \
  template void set_owners(AnyFlags&, const World&, int);                   \
  template void set_first_values(const Target&, const Field<Half>&, bool);  \
  template void set_first_values(const Target&, const Field<float>&, bool); \
  template void set_first_values(const Target&, const Field<double>&, bool)
// NOLINTEND(bugprone-macro-parentheses)

LIMEN_INSTANTIATE_WORLD(Block<Cpu>, Flags<Cpu>);
LIMEN_INSTANTIATE_WORLD(Domain<Cpu>, DomainFlags<Cpu>);
#if LIMEN_HAS_GPU
LIMEN_INSTANTIATE_WORLD(Block<Gpu>, Flags<Gpu>);
LIMEN_INSTANTIATE_WORLD(Domain<Gpu>, DomainFlags<Gpu>);
#endif

}  // namespace limen::test
