// Turns a number of steps into launches.
#include "course.hpp"

#include <algorithm>
#include <type_traits>
#include <utility>

#include <limen/advance/cpu_tiles.hpp>
#include <limen/device/device.hpp>
#include <limen/device/error.hpp>
#include <limen/device/graph.hpp>
#include <limen/grid/wrap.hpp>

namespace limen::detail {

template <class Backend>
Course<Backend>::Course(const Stepper<Backend>& stepper, const Block<Backend>& block,
                        Participants kernels)
    : Course(stepper, block, std::move(kernels), block.interior(), most_ghost_layers) {}

template <class Backend>
Course<Backend>::Course(const Stepper<Backend>& stepper, const Block<Backend>& wide,
                        Participants kernels, Box own, int halo)
    : stepper_(&stepper),
      geometry_(wide.geometry()),
      own_(own),
      needed_(own.grown(geometry_.layers(std::max(halo - 1, 0)))),
      kernels_(std::move(kernels)),
      analysis_(kernels_, *wide.state()) {
  if (halo == 0) analysis_.why_not_tiled = "the block has no halo";
}

template <class Backend>
Tiles Course<Backend>::tiles(Box stored, bool several_steps, int index, int count) const {
  const bool late = index >= count - count / 16;
  TileRequest request{geometry_, several_steps, analysis_.marked, count, late, one_array_};
  if (std::is_same_v<Backend, Gpu>) request.geometry.size = stored.size();
  return stepper_->tiles(request);
}

template <class Backend>
void Course<Backend>::build_maps() {
  if (Graph::capturing()) {
    throw Error(stepper_->name() +
                std::string(": call plan with this block before capturing its steps"));
  }
  synchronize<Backend>();
  single_ = tiles(geometry_.interior(), false);
  if (analysis_.why_not_tiled.empty()) several_ = tiles(geometry_.interior(), true);
  try {
    maps_ = std::make_unique<Maps<Backend>>(
        analysis_.streams() ? Maps<Backend>::of_links(geometry_, needed_, kernels_,
                                                      analysis_.first_fused, several_.steps > 1)
        : analysis_.marked  ? Maps<Backend>::of_marked_cells(geometry_, needed_, kernels_)
                            : Maps<Backend>::of_held_cells(geometry_, kernels_));
  } catch (const DeviceError& error) {
    if (!error.status().out_of_memory()) throw;
    maps_ = std::make_unique<Maps<Backend>>();
    maps_->obstacle = "there is no memory left for a map of its boundaries";
  }
  if constexpr (std::is_same_v<Backend, Cpu>) {
    one_array_ = several_.steps > 1 && maps_->obstacle.empty() && analysis_.could_be_in_place &&
                 suits_one_array(maps_->map, geometry_.size);
    if (one_array_) several_ = tiles(geometry_.interior(), true);
  }
}

template <class Backend>
std::string Course<Backend>::obstacle(Schedule schedule) {
  if (schedule == Schedule::lists) return {};
  const std::string& known =
      schedule == Schedule::tiled ? analysis_.why_not_tiled : analysis_.why_not_fused;
  if (!known.empty() || !analysis_.fuses(schedule)) return known;
  if (!maps_) build_maps();
  if (!maps_->obstacle.empty()) return maps_->obstacle;
  if (single_.steps == 0 || (schedule == Schedule::tiled && several_.steps < 2)) {
    return "a tile does not fit the device's shared memory, registers or kernel arguments";
  }
  return {};
}

template <class Backend>
void Course<Backend>::pass(const BlockState& block, int ahead, const Tiles& tiles, Box stored,
                           const FaceImages& images, StreamView<Backend> stream) const {
  // Lists write into ghost cells, which the pass must then read in place of their images.
  const Cell period = analysis_.first_fused == 1 ? geometry_.own_period() : Cell{};
  stepper_->run_pass(block, ahead,
                     {tiles, geometry_.size, stored, period, analysis_.in_place, analysis_.owned,
                      maps_->map, maps_->held, maps_->marked, images.moved(own_.begin)},
                     stream);
}

template <class Backend>
void Course<Backend>::start(Schedule schedule, const Block<Backend>& block, std::int64_t steps,
                            StreamView<Backend> stream) const {
  const BlockState& state = *block.state();
  for (const std::string& name : analysis_.constant) wrap(state, state.find(name), stream);
  if (!analysis_.fuses(schedule) || analysis_.streams()) return;

  // Held cells get their values once, and the ghost cells of both arrays keep them.
  const StoredField& field = state.find(analysis_.field);
  for (std::size_t k = 1; k < kernels_.size(); ++k) {
    stepper_->run_kernel(k, block, stream);
    // A ghost cell that the domain meets only across a seam is listed only as its image.
    copy_from_images(geometry_, field, state.odd, kernels_[k].entries, stream);
  }
  wrap(state, field, stream);
  if (steps == 1) return;
  for (const Box& slab : shell(geometry_.with_ghosts(field.ghost), own_)) {
    copy_to_next(geometry_, field, state.odd, slab, stream);
  }
}

template <class Backend>
void Course<Backend>::step(Schedule schedule, const Block<Backend>& block,
                           StreamView<Backend> stream) const {
  const BlockState& state = *block.state();
  const std::size_t lists_end = analysis_.fuses(schedule) ? analysis_.first_fused : kernels_.size();
  for (const std::string& name : analysis_.changing) {
    if (!analysis_.fuses(schedule) || lists_end > 1 || name != analysis_.field)
      wrap(state, state.find(name), stream);
  }
  for (std::size_t k = 1; k < lists_end; ++k) stepper_->run_kernel(k, block, stream);
  if (analysis_.fuses(schedule)) {
    pass(state, 0, single_, own_, {}, stream);
  } else {
    stepper_->run_kernel(0, block, stream);
  }
  block.end_step();
}

template <class Backend>
void Course<Backend>::take(Schedule schedule, const Block<Backend>& block, std::int64_t steps,
                           StreamView<Backend> stream) const {
  const auto take_pass = [&](int length, int ahead) {
    Tiles tiles = several_;
    tiles.steps = length;
    pass(*block.state(), ahead, tiles, own_, {}, stream);
  };
  steps =
      take_passes<Backend>(steps, steps_per_pass(schedule), take_pass, [&] { block.end_step(); });
  for (; steps > 0; --steps) step(schedule, block, stream);
}

template class Course<Cpu>;
#if LIMEN_HAS_GPU
template class Course<Gpu>;
#endif

}  // namespace limen::detail
