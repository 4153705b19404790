// Turns reads into boxes of ghost cells, and finds the blocks that have them.
#include "routes.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <utility>

#include "../grid/values.hpp"

namespace limen::detail {

namespace {

/// The faces, edges and corners of a block, as the offsets of D3Q27.
using Layers = std::array<Cell, most_directions>;

/// Adds the layers that a read reaches beyond each face, edge and corner.
void cover(Layers& layers, const HaloRead& read, Cell own_period) {
  for (int d = 1; d < most_directions; ++d) {
    const Cell side = D3Q27.offset(d);
    Cell depth;
    bool reached = true;
    for (int axis = 0; axis < 3; ++axis) {
      if (side[axis] == 0) continue;
      depth[axis] = read.margin + side[axis] * read.offset[axis];
      reached &= depth[axis] > 0 && !(read.wraps && own_period[axis] != 0);
    }
    Cell& known = layers[static_cast<std::size_t>(d)];
    for (int axis = 0; reached && axis < 3; ++axis) known[axis] = larger(known[axis], depth[axis]);
  }
}

Box beyond(Box interior, Cell side, Cell depth) {
  Box box = interior;
  for (int axis = 0; axis < 3; ++axis) {
    if (side[axis] == 0) continue;
    box.begin[axis] = side[axis] < 0 ? -depth[axis] : interior.end[axis];
    box.end[axis] = box.begin[axis] + depth[axis];
  }
  return box;
}

/// By field and component.
std::map<std::pair<std::string, int>, Layers> layers_of(const Halo& halo, const BlockState& block) {
  std::map<std::pair<std::string, int>, Layers> layers;
  for (const HaloRead& read : halo) {
    const StoredField& field = block.find(read.field);
    if (read.component < 0 || read.component >= field.components)
      block.refuse(read.field, "has no component " + std::to_string(read.component));
    if (reach_of(read.offset) > field.ghost) {
      block.refuse(read.field, "has " + std::to_string(field.ghost) +
                                   " ghost layers, but is read at " + to_string(read.offset));
    }
    if (!read.beyond_grid)
      cover(layers[{read.field, read.component}], read, block.geometry.own_period());
  }
  return layers;
}

/// Removes a box from others, and returns the parts that they lose.
std::vector<Box> take_from(std::vector<Box>& boxes, Box taken) {
  std::vector<Box> parts;
  for (const Box& box : std::exchange(boxes, {})) {
    const Box part = common(box, taken);
    if (part.count() > 0) parts.push_back(part);
    for (const Box& rest : shell(box, part)) {
      if (rest.count() > 0) boxes.push_back(rest);
    }
  }
  return parts;
}

/// Adds the routes that bring a block's halo its ghost cells beyond the grid. Each value comes from
/// a block that reads it in plain steps: the one that a population moves into, or else the nearest.
void add_beyond_grid(std::vector<Route>& routes, const Partition& partition, int rank,
                     std::size_t block, const StoredField& field, int component) {
  const Cell origin = partition.cells(block).begin;
  const Cell move = field.lattice.size > 0 ? field.lattice.offset(component) : Cell{};
  Box wide = partition.cells(block);
  Box grid{{}, partition.grid()};
  Cell ghost;
  for (int axis = 0; axis < partition.dimensions(); ++axis) {
    const int halo = partition.counts()[axis] > 1 ? field.halo : 0;
    ghost[axis] = field.ghost - field.halo;
    wide.begin[axis] -= halo;
    wide.end[axis] += halo;
    if (partition.period()[axis] == 0) continue;
    grid.begin[axis] -= field.ghost;
    grid.end[axis] += field.ghost;
  }
  const auto read_by = [&](Box cells) {
    for (int axis = 0; axis < partition.dimensions(); ++axis) {
      const bool whole = partition.counts()[axis] == 1;
      cells.begin[axis] -=
          whole || cells.begin[axis] == grid.begin[axis] ? ghost[axis] : move[axis];
      cells.end[axis] -= whole || cells.end[axis] == grid.end[axis] ? -ghost[axis] : move[axis];
    }
    return cells;
  };
  std::vector<Box> wanted{read_by(common(wide, grid))};
  take_from(wanted, grid);
  const std::vector<Partition::Share> shares = partition.shares(wide);
  const auto fetch = [&](const Partition::Share& share, Box cells) {
    for (const Box& part : take_from(wanted, cells)) {
      if (share.block == block && share.offset == origin) continue;
      if (partition.owner(block) != rank && partition.owner(share.block) != rank) continue;
      routes.push_back({field.name, component, share.block, part.begin - share.offset, block,
                        part.moved(-origin), true});
    }
  };
  for (const auto& share : shares) fetch(share, read_by(share.cells.moved(share.offset)));
  if (field.lattice.size > 0) return;
  // Those beside a block that is left out may still be read along a diagonal.
  take_from(wanted, partition.cells(block).grown(ghost));
  for (const auto& share : shares) fetch(share, share.cells.moved(share.offset).grown(ghost));
}

/// A rank's blocks, and those whose ghost layers may lie in them.
std::set<std::size_t> blocks_around(const Partition& partition, int rank, Cell layers) {
  std::set<std::size_t> blocks;
  for (const std::size_t own : partition.blocks_of(rank)) {
    for (const auto& share : partition.shares(partition.cells(own).grown(layers)))
      blocks.insert(share.block);
  }
  return blocks;
}

}  // namespace

std::vector<Route> routes_of(const Partition& partition, int rank, const Halo& halo,
                             const BlockState& sample, bool odd) {
  const auto layers = layers_of(halo, sample);
  int widest = 0;
  for (const HaloRead& read : halo) widest = std::max(widest, sample.find(read.field).ghost);

  std::vector<Route> routes;
  for (const std::size_t block : blocks_around(partition, rank, sample.geometry.layers(widest))) {
    const Cell origin = partition.cells(block).begin;
    Geometry geometry = sample.geometry;
    geometry.size = partition.cells(block).size();
    const Box interior = geometry.interior();
    for (const HaloRead& read : halo) {
      if (read.beyond_grid)
        add_beyond_grid(routes, partition, rank, block, sample.find(read.field), read.component);
    }
    for (const auto& [value, depths] : layers) {
      const auto& [name, component] = value;
      const Values values(geometry, sample.find(name), odd);
      const Box held = values.held(component * values.parts());
      for (int d = 1; d < most_directions; ++d) {
        const Box ghosts =
            common(held, beyond(interior, D3Q27.offset(d), depths[static_cast<std::size_t>(d)]));
        if (ghosts.count() == 0) continue;
        for (const auto& share : partition.shares(ghosts.moved(origin))) {
          if (partition.owner(block) != rank && partition.owner(share.block) != rank) continue;
          routes.push_back({name, component, share.block, share.cells.begin, block,
                            share.cells.moved(share.offset - origin)});
        }
      }
    }
  }
  return routes;
}

}  // namespace limen::detail
