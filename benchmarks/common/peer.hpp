// The peer's side of a comparison: its own arrays, lists and kernels.
#pragma once

#include <algorithm>
#include <limen/device/device.hpp>
#include <limen/device/error.hpp>
#include <string>
#include <utility>
#include <vector>

#include "peer_kernel.hpp"
#include "scene.hpp"
#include "timing.hpp"
#include "values.hpp"

namespace limen::benchmark {

/// The arrays of a field at the block's present step.
template <class Real, class Backend>
PeerCall<Backend> peer_call(const Block<Backend>& block, const Field<Real>& name,
                            StreamView<Backend> stream) {
  const StoredField& field = block.state()->find(name.name(), element_of<Real>);
  const Strides& stride = field.stride;
  const Box box = block.geometry().with_ghosts(1);
  const std::int64_t corner = stride.to(box.begin) * field.element_bytes();
  const bool flat = block.geometry().dimensions == 2;
  const bool odd = block.state()->odd;
  return {.now = field.origin(odd) + corner,
          .next = field.origin(!odd) + corner,
          .size = {box.size().x, box.size().y, box.size().z},
          .stride = {stride.x, stride.y, flat ? stride.component : stride.z, stride.component},
          .reach = stride.to(box.size() - Cell{1, 1, 1}, field.components - 1),
          .stream = stream};
}

template <class Backend>
LaunchShape shape_of(const PeerKernel<Backend>& kernel, LaunchExtent items) {
  LaunchExtent threads = kernel.threads;
  threads.z = std::min(threads.z, items.z);  // a 2D kernel would repeat its work along z
  return {.blocks = {(items.x - 1) / threads.x + 1, (items.y - 1) / threads.y + 1,
                     (items.z - 1) / threads.z + 1},
          .threads = threads};
}

/// Gives `call` the shape of the fastest variant under a name, and returns what runs it. Timing
/// them, if there are several, changes the call's arrays.
template <class Backend>
auto choose_variant(const std::string& name, PeerCall<Backend>& call, LaunchExtent items) {
  std::vector<const PeerKernel<Backend>*> variants;
  std::vector<Work> works;
  for (const PeerKernel<Backend>& kernel : peer_kernels<Backend>()) {
    if (kernel.name != name || call.reach > kernel.largest_index) continue;
    variants.push_back(&kernel);
    call.shape = shape_of(kernel, items);
    works.emplace_back([run = kernel.run, call] { run(call); });
  }
  if (variants.empty()) throw Error("the peer's " + name + " is not built: use scripts/bench");
  const auto times =
      variants.size() > 1 ? median_seconds(works, synchronize<Backend>) : std::vector{0.0};
  const auto best = std::ranges::min_element(times) - times.begin();
  const PeerKernel<Backend>& fastest = *variants[static_cast<std::size_t>(best)];
  call.shape = shape_of(fastest, items);
  return fastest.run;
}

/// Runs the fastest variant under a name on the arrays of whichever step the block is at.
/// `call_now()` describes those of the present one.
template <class Backend, class CallNow>
Work at_any_step(const std::string& name, LaunchExtent items, const Block<Backend>& block,
                 const CallNow& call_now) {
  PeerCall<Backend> now = call_now();
  const auto run = choose_variant(name, now, items);
  block.end_step();
  PeerCall<Backend> next = call_now();
  next.shape = now.shape;
  block.end_step();
  return [=, first = block.step()] { run((block.step() - first) % 2 == 0 ? now : next); };
}

/// Its arrays are laid out like ours, so that only the kernels differ.
template <class Real, class Backend>
class Peer {
 public:
  Peer(Extent extent, const FieldOptions& options, StreamView<Backend> stream)
      : block_(extent),
        field_(block_.template add<Real>("peer", options)),
        options_(options),
        stream_(stream) {}

  /// For a kernel on D3Q19 or D3Q27 that stores whole populations, weights included.
  void store_weights(Stencil lattice) {
    using ByLength = std::array<double, 4>;
    const ByLength weights = lattice == D3Q19 ? ByLength{1.0 / 3, 1.0 / 18, 1.0 / 36}
                                              : ByLength{8.0 / 27, 2.0 / 27, 1.0 / 54, 1.0 / 216};
    for (int q = 0; q < lattice.size; ++q) {
      const Cell c = lattice.offset(q);
      const int squared_length = c.x * c.x + c.y * c.y + c.z * c.z;
      bias_[static_cast<std::size_t>(q)] = weights[static_cast<std::size_t>(squared_length)];
    }
  }

  void add_boundary(const std::string& name, PeerList<Backend> list, double parameter = 0) {
    if (list.count == 0) return;
    boundaries_.push_back(fastest(name, parameter, &lists_.emplace_back(std::move(list))));
  }
  void set_sweep(const std::string& name, double parameter) {
    reset();
    sweeps_.clear();
    if (options_.streaming == Streaming::pull) {
      sweeps_.push_back(fastest(name, parameter));
      return;
    }
    const std::string pattern = name + (options_.streaming == Streaming::aa ? "Aa" : "Esopull");
    for (const char* step : {"Even", "Odd"}) sweeps_.push_back(fastest(pattern + step, parameter));
  }

  /// The state that both sides start from: noise, with `ghost` around it if there are two arrays.
  void reset(double ghost = 0) const {
    if (options_.streaming == Streaming::pull) {
      ValueLoops<Backend>::fill_ghosts(values(), ghost);
      block_.end_step();
      ValueLoops<Backend>::fill_ghosts(values(), ghost);
    }
    ValueLoops<Backend>::fill_noise(values());
  }

  void boundaries() const {
    for (const Work& boundary : boundaries_) boundary();
  }
  void sweep() const {
    sweeps_[static_cast<std::size_t>(block_.step()) % sweeps_.size()]();
    block_.end_step();
  }
  void step() const {
    boundaries();
    sweep();
  }

  [[nodiscard]] Values values() const {
    Values values = values_of(block_, field_, options_.lattice, options_.streaming);
    values.bias = bias_;
    if (options_.streaming == Streaming::esoteric_pull) place_like_lbmpy(values);
    return values;
  }

 private:
  /// Of two opposite populations, lbmpy moves the one whose first non-zero offset is positive.
  void place_like_lbmpy(Values& values) const {
    const Stencil lattice = options_.lattice;
    for (int q = 0; q < lattice.size; ++q) {
      const Cell c = lattice.offset(q);
      const bool travels = 4 * c.x + 2 * c.y + c.z > 0;
      values.place[static_cast<std::size_t>(q)] =
          values.stride.to(travels ? c : Cell{}, block_.step() % 2 == 0 ? q : lattice.opposite(q));
    }
  }

  Work fastest(const std::string& name, double parameter, PeerList<Backend>* list = nullptr) const {
    const Cell n = block_.size();
    const LaunchExtent items = list ? LaunchExtent{list->count} : LaunchExtent{n.x, n.y, n.z};
    return at_any_step(name, items, block_, [&] {
      PeerCall<Backend> call = peer_call(block_, field_, stream_);
      call.links = list ? list->words.data() : nullptr;
      call.count = list ? list->count : 0;
      call.parameter = parameter;
      return call;
    });
  }

  Block<Backend> block_;
  Field<Real> field_;
  FieldOptions options_;
  StreamView<Backend> stream_;
  Array<double, most_directions> bias_{};
  std::vector<PeerList<Backend>> lists_;
  std::vector<Work> boundaries_;
  std::vector<Work> sweeps_;  ///< One for all steps, or for even and for odd ones.
};

}  // namespace limen::benchmark
