// Times a kernel of ours, and any of the peer's that gives the same values on the same fields.
#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "cases.hpp"

namespace limen::benchmark {

template <class Number = float>
struct FieldUse {
  Field<Number> field;
  FieldOptions options{};
  double mean = 0;  ///< Of the noise that it starts with.
  /// How many times a cell's or an entry's work has to move each component.
  int passes = 1;
  bool compared = false;
};

template <class Backend = Device, class Number = float>
class Match {
 public:
  using Use = FieldUse<Number>;

  Match(Extent extent, std::vector<Use> uses)
      : ours_(extent), theirs_(extent), uses_(std::move(uses)) {
    add_fields(ours_);
  }

  [[nodiscard]] const Block<Backend>& block() const { return ours_; }

  /// Each call then ends a step, and so reads what the one before has written. The fields need a
  /// mean, or they would decay into subnormal numbers.
  void take_steps() { steps_ = true; }

  /// `beyond` is how many more cells than the block's the kernel covers along each axis.
  void add_peer_sweep(const std::string& name, double parameter, Cell beyond = {}) {
    const Cell n = ours_.size() + beyond;
    add_peer(name, parameter, {n.x, n.y, n.z});
  }
  void add_peer_list(const std::string& name, double parameter, PeerList<Backend> list) {
    list_ = std::move(list);
    add_peer(name, parameter, {list_.count});
  }

  /// Kernels with random numbers can agree only in the mean square of what they write.
  template <class Kernel>
  Result time_sweep(const Kernel& kernel, bool random = false) const {
    const auto seconds = time([&] { kernel.run(ours_, stream_); }, true, random);
    double numbers = 0;
    for (const Use& use : uses_) numbers += use.passes * ours_.view(use.field).components;
    const auto cells = static_cast<double>(ours_.interior().count());
    return {.unit = "MLUPS",
            .ours = cells / seconds[0] * 1e-6,
            .peer = peer_.empty() ? 0 : cells / seconds[1] * 1e-6,
            .share = share_of_copy<Backend>(cells * numbers * sizeof(Number), seconds[0])};
  }

  /// `numbers` is how many values an entry reads and writes.
  template <class Kernel>
  Result time_list(const Kernel& kernel, int numbers) const {
    const auto seconds = time([&] { kernel.run(ours_, stream_); }, false, false);
    const auto entries = static_cast<double>(kernel.entry_count(ours_));
    return {.ours = seconds[0] * 1e6,
            .peer = peer_.empty() ? 0 : seconds[1] * 1e6,
            .share = share_of_copy<Backend>(entries * (numbers + 1) * sizeof(Number), seconds[0]),
            .count = entries};
  }

 private:
  using Loops = ValueLoops<Backend>;

  static Values values(const Block<Backend>& block, const Use& use) {
    Values found = values_of(block, use.field, use.options.lattice, use.options.streaming);
    for (double& bias : found.bias) bias = use.mean;
    return found;
  }

  void add_fields(Block<Backend>& block) const {
    for (const Use& use : uses_) block.template add<Number>(use.field.name(), use.options);
    reset(block);
  }

  void reset(const Block<Backend>& block) const {
    for (const Use& use : uses_) {
      for (int array = 0; array < 2 && use.options.streaming == Streaming::pull; ++array) {
        Loops::fill_ghosts(values(block, use), 0);
        block.end_step();
      }
      Loops::fill_noise(values(block, use));
    }
  }

  [[nodiscard]] PeerCall<Backend> call_now(double parameter) {
    PeerCall<Backend> call = peer_call(theirs_, uses_[0].field, StreamView<Backend>(stream_));
    for (const Use& use : uses_) {
      const PeerCall<Backend> own = peer_call(theirs_, use.field, call.stream);
      if (own.stride != call.stride) throw Error("the peer's fields differ in their strides");
      call.reach = std::max(call.reach, own.reach);
      call.arrays.emplace_back(use.field.name(), own.now);
      call.arrays.emplace_back(use.field.name() + "Next", own.next);
    }
    call.links = list_.words.data();
    call.count = list_.count;
    call.parameter = parameter;
    return call;
  }

  void add_peer(const std::string& name, double parameter, LaunchExtent items) {
    if (peer_.empty()) add_fields(theirs_);
    peer_.push_back(at_any_step(name, items, theirs_, [&] { return call_now(parameter); }));
  }

  [[nodiscard]] std::vector<double> time(const Work& ours, bool sweeps, bool random) const {
    if (peer_.empty()) return median_seconds({ours}, synchronize<Backend>);
    const Work theirs = [&] {
      for (const Work& kernel : peer_) kernel();
    };
    const auto swap = [&] {
      if (!sweeps) return;
      ours_.end_step();
      theirs_.end_step();
    };
    reset(ours_);
    reset(theirs_);
    ours();
    theirs();
    swap();
    for (const Use& use : uses_) {
      if (use.compared) compare(values(ours_, use), values(theirs_, use), sweeps ? 0 : 1, random);
    }
    swap();
    if (!steps_) return median_seconds({ours, theirs}, synchronize<Backend>);
    const auto stepping = [](const Work& sweep, const Block<Backend>& block) {
      return [&] {
        sweep();
        block.end_step();
      };
    };
    return median_seconds({stepping(ours, ours_), stepping(theirs, theirs_)}, synchronize<Backend>);
  }

  static void compare(const Values& ours, const Values& theirs, int ghost, bool random) {
    if (!random) return Loops::require_equal(ours, theirs, ours.geometry.with_ghosts(ghost));
    const double ratio = Loops::sum_of_squares(ours) / Loops::sum_of_squares(theirs);
    if (!(std::abs(ratio - 1) < 0.01)) {
      throw Error("our mean square is " + std::to_string(ratio) + " of the peer's");
    }
  }

  Stream<Backend> stream_;
  Block<Backend> ours_;
  Block<Backend> theirs_;
  std::vector<Use> uses_;
  PeerList<Backend> list_;
  std::vector<Work> peer_;
  bool steps_ = false;
};

}  // namespace limen::benchmark
