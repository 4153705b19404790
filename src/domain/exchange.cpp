// Takes an exchange through its launches, buffers and messages.
#include <limen/domain/exchange.hpp>

#include <algorithm>
#include <type_traits>
#include <utility>

#include <limen/device/device.hpp>
#include <limen/device/error.hpp>
#include <limen/device/event.hpp>
#include <limen/device/graph.hpp>
#include <limen/domain/domain.hpp>

#include "packing.hpp"

namespace limen {

using detail::Packing;
using detail::Parcels;

template <class Backend>
class Exchange<Backend>::State {
  static constexpr bool on_gpu = std::is_same_v<Backend, Gpu>;

 public:
  State(const Domain<Backend>& domain, Halo halo, bool with_images)
      : ranks_(domain.ranks()),
        owner_(domain.state()),
        partition_(domain.partition()),
        blocks_(domain.blocks()),
        halo_(std::move(halo)),
        with_images_(with_images),
        staged_(on_gpu && ranks_.size() > 1 && !ranks_.transport()->takes_gpu_memory()) {
    plan();
  }
  State(const State&) = delete;
  State(State&&) = delete;
  State& operator=(const State&) = delete;
  State& operator=(State&&) = delete;
  /// Messages that are under way still use the buffers.
  ~State() {
    if (wait_) wait_();
  }

  void start(bool next, bool images_stored, StreamView<Backend> stream) {
    if (started_ != nullptr) throw Error("an exchange was started again before it had finished");
    if (Graph::capturing() && ranks_.size() > 1)
      throw Error("an exchange between ranks waits on the host, and so cannot be captured");
    if (revision() != revision_) plan();
    const bool odd = is_odd();
    started_ = &packings_[odd != next ? 1 : 0];
    started_->pack(images_stored, stream);
    if (ranks_.size() == 1) return;

    packed_.record(stream);
    packed_.wait(side_);
    if (staged_) copy(out_.staging.data(), out_.packed.data(), started_->sends().bytes(), side_);
    // MPI knows no streams, so a GPU's messages start only once the host can wait.
    if (!on_gpu) send();
  }

  void finish(StreamView<Backend> stream) {
    if (started_ == nullptr) throw Error("an exchange was finished without being started");
    require_domain();
    if (ranks_.size() > 1) {
      side_.synchronize();
      if (on_gpu) send();
      std::exchange(wait_, {})();
      if (staged_) copy(in_.packed.data(), in_.staging.data(), started_->receives().bytes(), side_);
      arrived_.record(side_);
      arrived_.wait(stream);
      started_->unpack(stream);
      // The next messages must not land in the buffer before this has read it.
      packed_.record(stream);
      packed_.wait(side_);
    }
    started_ = nullptr;
  }

  /// Makes a replay throw if it would use other arrays than the blocks' current ones.
  static void guard_replays(const std::shared_ptr<State>& self) {
    Graph::record({.replay = [self, odd = self->is_odd(), revision = self->revision_] {
      if (self->is_odd() == odd && self->revision() == revision) return;
      throw Error(
          "the graph of an exchange is stale, as an array has changed; capture it again, "
          "with an even number of steps");
    }});
  }

  [[nodiscard]] Traffic traffic() const { return packings_[is_odd() ? 1 : 0].traffic(); }
  [[nodiscard]] std::span<const detail::FaceImages> face_images() const {
    return packings_[is_odd() ? 0 : 1].face_images();
  }
  [[nodiscard]] std::span<const Box> arrivals(std::size_t block) const {
    return packings_[0].arrivals(block);
  }

 private:
  struct Buffers {
    Buffer<std::byte, Backend> packed;
    Buffer<std::byte, std::conditional_t<on_gpu, Pinned, Cpu>> staging;
  };

  void require_domain() const {
    if (owner_.expired()) throw Error("an exchange is used after its domain is gone");
  }

  [[nodiscard]] std::uint64_t revision() const {
    require_domain();
    std::uint64_t sum = 0;
    for (const Block<Backend>& block : blocks_) sum += block.state()->revision;
    return sum;
  }

  [[nodiscard]] bool is_odd() const {
    require_domain();
    const BlockState& first = *blocks_.front().state();
    for (const Block<Backend>& block : blocks_) {
      if (block.step() != first.step || block.state()->odd != first.odd)
        throw Error(block.state()->label() + " is out of step with the domain's " + first.label());
    }
    return first.odd;
  }

  void send() {
    const auto messages = [&](const Parcels& parcels, Buffers& buffers) {
      return parcels.messages(staged_ ? buffers.staging.data() : buffers.packed.data());
    };
    wait_ = ranks_.transport()->start(messages(started_->sends(), out_),
                                      messages(started_->receives(), in_));
  }

  void check_fields() const {
    const BlockState& first = *blocks_.front().state();
    for (const HaloRead& read : halo_) {
      const StoredField& usual = first.find(read.field);
      for (const Block<Backend>& block : blocks_) {
        const StoredField& field = block.state()->find(read.field, *usual.element);
        if (field.ghost != usual.ghost || field.components != usual.components ||
            field.streaming != usual.streaming)
          block.state()->refuse(read.field, "differs in shape from that of " + first.label());
      }
    }
  }

  void plan() {
    if (Graph::capturing()) throw Error("an exchange cannot be set up while a graph is captured");
    check_fields();
    synchronize<Backend>();
    packings_.clear();
    for (const bool odd : {false, true})
      packings_.emplace_back(partition_, ranks_.rank(), blocks_, halo_, odd);
    const auto allocate = [&](Buffers& buffers, const Parcels& even, const Parcels& odd) {
      const std::size_t bytes = std::max(even.bytes(), odd.bytes());
      buffers = {decltype(buffers.packed)(bytes), decltype(buffers.staging)(staged_ ? bytes : 0)};
    };
    allocate(out_, packings_[0].sends(), packings_[1].sends());
    allocate(in_, packings_[0].receives(), packings_[1].receives());
    for (Packing<Backend>& packing : packings_)
      packing.use_buffers(out_.packed.data(), in_.packed.data(), with_images_);
    revision_ = revision();
  }

  Ranks ranks_;
  std::weak_ptr<void> owner_;  ///< Of the next two: an exchange does not keep its domain alive.
  const Partition& partition_;
  const std::vector<Block<Backend>>& blocks_;
  Halo halo_;
  bool with_images_;
  bool staged_;

  std::uint64_t revision_ = 0;
  std::vector<Packing<Backend>> packings_;  ///< By the parity of the step.
  Buffers out_;
  Buffers in_;

  Stream<Backend> side_{stream_priorities<Backend>().highest, Order::independent};
  Event<Backend> packed_{Timing::off};
  Event<Backend> arrived_{Timing::off};
  const Packing<Backend>* started_ = nullptr;
  Transport::Wait wait_;
};

template <class Backend>
Exchange<Backend>::Exchange(const Domain<Backend>& domain, const Halo& halo, bool with_images) {
  domain.ranks().together([&] { state_ = std::make_shared<State>(domain, halo, with_images); });
}

template <class Backend>
void Exchange<Backend>::start(bool next, bool images_stored, StreamView<Backend> stream) const {
  state_->start(next, images_stored, stream);
  if (Graph::capturing()) State::guard_replays(state_);
}

template <class Backend>
void Exchange<Backend>::finish(StreamView<Backend> stream) const {
  state_->finish(stream);
}

template <class Backend>
Traffic Exchange<Backend>::traffic() const {
  return state_->traffic();
}

template <class Backend>
std::span<const Box> Exchange<Backend>::arrivals(std::size_t block) const {
  return state_->arrivals(block);
}

template <class Backend>
std::span<const detail::FaceImages> Exchange<Backend>::face_images() const {
  return state_->face_images();
}

template class Exchange<Cpu>;
#if LIMEN_HAS_GPU
template class Exchange<Gpu>;
#endif

}  // namespace limen
