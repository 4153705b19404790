// Makes a rank's blocks.
#include <limen/domain/domain.hpp>

#include <algorithm>

#include <limen/device/error.hpp>

namespace limen {

namespace {

/// The block with up to `halo` layers of the grid around it, along the axes that are cut.
Geometry widened(Geometry geometry, int halo) {
  for (int axis = 0; axis < 3; ++axis) {
    if (geometry.size[axis] == geometry.grid[axis]) continue;
    const bool periodic = geometry.period[axis] != 0;
    const int behind = geometry.grid[axis] - geometry.origin[axis] - geometry.size[axis];
    const int before = periodic ? halo : std::min(halo, geometry.origin[axis]);
    geometry.origin[axis] -= before;
    geometry.size[axis] += before + (periodic ? halo : std::min(halo, behind));
  }
  return geometry;
}

/// None for one block, and no more than the shortest period that is cut.
int usable_halo(const Partition& partition, int halo) {
  if (halo < 0 || halo > most_ghost_layers) {
    throw Error("a domain's halo needs 0 to " + std::to_string(most_ghost_layers) + " layers");
  }
  for (int axis = 0; axis < 3; ++axis) {
    if (partition.counts()[axis] > 1 && partition.period()[axis] != 0)
      halo = std::min(halo, partition.period()[axis]);
  }
  return partition.size() == 1 ? 0 : halo;
}

}  // namespace

template <class Backend>
Domain<Backend>::Domain(Extent extent, const DomainOptions& options)
    : state_(std::make_shared<State>(State{options.ranks, Partition(extent, options), {}, {}})) {
  const int halo = usable_halo(partition(), options.halo);
  for (const std::size_t index : partition().blocks_of(ranks().rank())) {
    const Box cells = partition().cells(index);
    extent.size = cells.size();
    const Block<Backend>& added = state_->blocks.emplace_back(
        extent, BlockOptions{.origin = cells.begin, .grid = grid(), .periodic = options.periodic});
    if (halo == 0) continue;
    BlockState& block = *added.state();
    block.halo = halo;
    block.wide = std::make_shared<BlockState>();
    block.wide->geometry = widened(block.geometry, halo);
  }
}

template <class Backend>
void Domain<Backend>::exchange(const Halo& halo, StreamView<Backend> stream) const {
  auto& known = state_->exchanges;
  auto found = std::ranges::find_if(known, [&](const auto& each) { return each.first == halo; });
  if (found == known.end()) found = known.emplace(found, halo, Exchange<Backend>(*this, halo));
  found->second.start(stream);
  found->second.finish(stream);
}

template <class Backend>
std::int64_t Domain<Backend>::cell_count() const {
  std::int64_t count = 0;
  for (std::size_t block = 0; block < partition().size(); ++block) {
    if (partition().owner(block) != Partition::left_out) count += partition().cells(block).count();
  }
  return count;
}

template class Domain<Cpu>;
#if LIMEN_HAS_GPU
template class Domain<Gpu>;
#endif

}  // namespace limen
