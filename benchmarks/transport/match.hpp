// Runs a kernel of ours and the peer's on the same fields, compares them, and times both.
#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "cases.hpp"

namespace limen::benchmark {

struct FieldUse {
  Field<float> field;
  FieldOptions options{};
  double mean = 0;  ///< Of the noise that it starts with.
  /// How many times a cell's or an entry's work has to move each component.
  int passes = 1;
  bool compared = false;
};

class Match {
 public:
  Match(Extent extent, std::vector<FieldUse> uses)
      : ours_(extent), theirs_(extent), uses_(std::move(uses)) {
    for (const FieldUse& use : uses_) {
      ours_.add<float>(use.field.name(), use.options);
      theirs_.add<float>(use.field.name(), use.options);
    }
    reset();
  }

  [[nodiscard]] const Block<Device>& block() const { return ours_; }

  /// `beyond` is how many more cells than the block's the kernel covers along each axis.
  void add_peer_sweep(const std::string& name, double parameter, Cell beyond = {}) {
    const Cell n = ours_.size() + beyond;
    add_peer(name, parameter, {n.x, n.y, n.z});
  }
  void add_peer_list(const std::string& name, double parameter, PeerList<Device> list) {
    list_ = std::move(list);
    add_peer(name, parameter, {list_.count});
  }

  /// Kernels with random numbers can agree only in the mean square of what they write.
  template <class Kernel>
  Result time_sweep(const Kernel& kernel, bool random = false) const {
    const auto seconds = time([&] { kernel.run(ours_, stream_); }, true, random);
    double numbers = 0;
    for (const FieldUse& use : uses_) numbers += use.passes * ours_.view(use.field).components;
    const auto cells = static_cast<double>(ours_.interior().count());
    return {.unit = "MLUPS",
            .ours = cells / seconds[0] * 1e-6,
            .peer = cells / seconds[1] * 1e-6,
            .share = share_of_copy<Device>(cells * numbers * sizeof(float), seconds[0])};
  }

  /// `numbers` is how many values an entry reads and writes.
  template <class Kernel>
  Result time_list(const Kernel& kernel, int numbers) const {
    const auto seconds = time([&] { kernel.run(ours_, stream_); }, false, false);
    const auto entries = static_cast<double>(list_.count);
    return {.ours = seconds[0] * 1e6,
            .peer = seconds[1] * 1e6,
            .share = share_of_copy<Device>(entries * (numbers + 1) * sizeof(float), seconds[0]),
            .count = entries};
  }

 private:
  using Loops = ValueLoops<Device>;

  static Values values(const Block<Device>& block, const FieldUse& use) {
    Values found = values_of(block, use.field);
    for (double& bias : found.bias) bias = use.mean;
    return found;
  }

  void reset() const {
    for (const Block<Device>& block : {ours_, theirs_}) {
      for (const FieldUse& use : uses_) {
        Loops::fill_ghosts(values(block, use), 0);
        Loops::fill_noise(values(block, use));
      }
    }
  }

  void add_peer(const std::string& name, double parameter, LaunchExtent items) {
    PeerCall<Device> call = peer_call(theirs_, uses_[0].field, StreamView<Device>(stream_));
    for (const FieldUse& use : uses_) {
      const PeerCall<Device> own = peer_call(theirs_, use.field, call.stream);
      if (own.stride != call.stride) throw Error("the peer's fields differ in their strides");
      call.arrays.emplace_back(use.field.name(), own.now);
      call.arrays.emplace_back(use.field.name() + "Next", own.next);
    }
    call.links = list_.words.data();
    call.count = list_.count;
    call.parameter = parameter;
    const PeerKernel<Device>& kernel = fastest_variant(name, call, items);
    call.shape = shape_of(kernel, items);
    peer_.emplace_back([&kernel, call] { kernel.run(call); });
  }

  [[nodiscard]] std::vector<double> time(const Work& ours, bool sweeps, bool random) const {
    const Work theirs = [&] {
      for (const Work& kernel : peer_) kernel();
    };
    const auto swap = [&] {
      if (!sweeps) return;
      ours_.end_step();
      theirs_.end_step();
    };
    reset();
    ours();
    theirs();
    swap();
    for (const FieldUse& use : uses_) {
      if (use.compared) compare(values(ours_, use), values(theirs_, use), sweeps ? 0 : 1, random);
    }
    swap();
    return median_seconds({ours, theirs}, synchronize<Device>);
  }

  static void compare(const Values& ours, const Values& theirs, int ghost, bool random) {
    if (!random) return Loops::require_equal(ours, theirs, ours.geometry.with_ghosts(ghost));
    const double ratio = Loops::sum_of_squares(ours) / Loops::sum_of_squares(theirs);
    if (!(std::abs(ratio - 1) < 0.01)) {
      throw Error("our mean square is " + std::to_string(ratio) + " of the peer's");
    }
  }

  Stream<Device> stream_;
  Block<Device> ours_;
  Block<Device> theirs_;
  std::vector<FieldUse> uses_;
  PeerList<Device> list_;
  std::vector<Work> peer_;
};

}  // namespace limen::benchmark
