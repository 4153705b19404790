// Turns a number of steps into launches.
#include "course.hpp"

#include <algorithm>
#include <type_traits>
#include <utility>

#include <limen/device/device.hpp>
#include <limen/device/error.hpp>
#include <limen/device/graph.hpp>
#include <limen/grid/wrap.hpp>

namespace limen::detail {

template <class Backend>
Course<Backend>::Course(const Stepper<Backend>& stepper, const BlockState& block,
                        Participants kernels)
    : stepper_(&stepper),
      geometry_(block.geometry),
      kernels_(std::move(kernels)),
      analysis_(kernels_, block) {}

template <class Backend>
void Course<Backend>::build_maps() {
  if (Graph::capturing()) {
    throw Error(stepper_->name() +
                std::string(": call plan with this block before capturing its steps"));
  }
  synchronize<Backend>();
  single_ = stepper_->tiles(geometry_, false, analysis_.marked);
  if (analysis_.why_not_tiled.empty())
    several_ = stepper_->tiles(geometry_, true, analysis_.marked);
  try {
    maps_ = std::make_unique<Maps<Backend>>(
        streams()          ? Maps<Backend>::of_links(geometry_, kernels_, analysis_.first_fused,
                                                     several_.steps > 1)
        : analysis_.marked ? Maps<Backend>::of_marked_cells(geometry_, kernels_)
                           : Maps<Backend>::of_held_cells(geometry_, kernels_));
  } catch (const DeviceError& error) {
    if (!error.status().out_of_memory()) throw;
    maps_ = std::make_unique<Maps<Backend>>();
    maps_->obstacle = "there is no memory left for a map of its boundaries";
  }
}

template <class Backend>
std::string Course<Backend>::obstacle(Schedule schedule) {
  if (schedule == Schedule::lists) return {};
  const std::string& known =
      schedule == Schedule::tiled ? analysis_.why_not_tiled : analysis_.why_not_fused;
  if (!known.empty() || !fuses(schedule)) return known;
  if (!maps_) build_maps();
  if (!maps_->obstacle.empty()) return maps_->obstacle;
  if (single_.steps == 0 || (schedule == Schedule::tiled && several_.steps < 2)) {
    return "a tile does not fit the device's shared memory, registers or kernel arguments";
  }
  return {};
}

template <class Backend>
PassShape Course<Backend>::shape(const Tiles& tiles) const {
  // Lists write into ghost cells, which the pass must then read in place of their images.
  const Cell period = analysis_.first_fused == 1 ? geometry_.own_period() : Cell{};
  return {tiles,           geometry_.size, period,      analysis_.in_place,
          analysis_.owned, maps_->map,     maps_->held, maps_->marked};
}

template <class Backend>
void Course<Backend>::start(Schedule schedule, const Block<Backend>& block, std::int64_t steps,
                            StreamView<Backend> stream) const {
  const BlockState& state = *block.state();
  for (const std::string& name : analysis_.constant) wrap(state, state.find(name), stream);
  if (!fuses(schedule) || streams()) return;

  // Held cells get their values once, and the ghost cells of both arrays keep them.
  const StoredField& field = state.find(analysis_.field);
  for (std::size_t k = 1; k < kernels_.size(); ++k) {
    stepper_->run_kernel(k, block, stream);
    // A ghost cell that the domain meets only across a seam is listed only as its image.
    copy_from_images(geometry_, field, state.odd, kernels_[k].entries, stream);
  }
  wrap(state, field, stream);
  if (steps == 1) return;
  for (const Box& slab : shell(geometry_.with_ghosts(field.ghost), geometry_.interior())) {
    copy_to_next(geometry_, field, state.odd, slab, stream);
  }
}

template <class Backend>
void Course<Backend>::step(Schedule schedule, const Block<Backend>& block,
                           StreamView<Backend> stream) const {
  const BlockState& state = *block.state();
  const std::size_t lists_end = fuses(schedule) ? analysis_.first_fused : kernels_.size();
  for (const std::string& name : analysis_.changing) {
    if (!fuses(schedule) || lists_end > 1 || name != analysis_.field)
      wrap(state, state.find(name), stream);
  }
  for (std::size_t k = 1; k < lists_end; ++k) stepper_->run_kernel(k, block, stream);
  if (fuses(schedule)) {
    stepper_->run_pass(state, state.odd, shape(single_), stream);
  } else {
    stepper_->run_kernel(0, block, stream);
  }
  block.end_step();
}

template <class Backend>
void Course<Backend>::take(Schedule schedule, const Block<Backend>& block, std::int64_t steps,
                           StreamView<Backend> stream) const {
  const BlockState& state = *block.state();
  if constexpr (std::is_same_v<Backend, Cpu>) {
    // A CPU pass changes arrays with each step, and may be shorter than planned.
    const std::int64_t most = steps_per_pass(schedule);
    for (std::int64_t passes = most > 1 ? (steps + most - 1) / most : 0; passes > 0; --passes) {
      Tiles tiles = several_;
      tiles.steps = static_cast<int>(steps / passes);
      stepper_->run_pass(state, state.odd, shape(tiles), stream);
      for (int k = 0; k < tiles.steps; ++k) block.end_step();
      steps -= tiles.steps;
    }
  }
  // A GPU pass ends in the other array, so passes of an even number of steps come in pairs.
  const int passes = several_.steps % 2 == 0 ? 2 : 1;
  const int stride = passes * several_.steps;
  for (; schedule == Schedule::tiled && steps >= stride; steps -= stride) {
    for (int pass = 0; pass < passes; ++pass)
      stepper_->run_pass(state, state.odd != (pass == 1), shape(several_), stream);
    for (int k = 0; k < stride; ++k) block.end_step();
  }
  for (; steps > 0; --steps) step(schedule, block, stream);
}

template class Course<Cpu>;
#if LIMEN_HAS_GPU
template class Course<Gpu>;
#endif

}  // namespace limen::detail
