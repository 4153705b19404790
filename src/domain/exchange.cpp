// Packs, sends and unpacks what routes carry.
#include <limen/domain/exchange.hpp>

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <type_traits>
#include <utility>

#include <limen/device/device.hpp>
#include <limen/device/error.hpp>
#include <limen/device/event.hpp>
#include <limen/device/graph.hpp>
#include <limen/domain/domain.hpp>

#include "copies.hpp"
#include "parcels.hpp"
#include "routes.hpp"

namespace limen {

using detail::Copy;
using detail::Parcels;
using detail::Route;

template <class Backend>
class Exchange<Backend>::State {
  static constexpr bool on_gpu = std::is_same_v<Backend, Gpu>;

 public:
  State(const Domain<Backend>& domain, Halo halo)
      : ranks_(domain.ranks()),
        owner_(domain.state()),
        partition_(domain.partition()),
        blocks_(domain.blocks()),
        halo_(std::move(halo)),
        staged_(on_gpu && ranks_.size() > 1 && !ranks_.transport()->takes_gpu_memory()) {
    for (const std::size_t block : partition_.blocks_of(ranks_.rank()))
      positions_.emplace(block, positions_.size());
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

  void start(bool next, bool copies, StreamView<Backend> stream) {
    if (started_ != nullptr) throw Error("an exchange was started again before it had finished");
    if (Graph::capturing() && ranks_.size() > 1)
      throw Error("an exchange between ranks waits on the host, and so cannot be captured");
    if (revision() != revision_) plan();
    const bool odd = is_odd();
    started_ = &plans_[odd != next ? 1 : 0];
    started_->pack.run(copies ? 0 : started_->first_copies.back(), started_->pack.size(), stream);
    if (ranks_.size() == 1) return;

    packed_.record(stream);
    packed_.wait(side_);
    if (staged_) copy(out_.staging.data(), out_.packed.data(), started_->sends.bytes(), side_);
    // MPI knows no streams, so a GPU's messages start only once the host can wait.
    if (!on_gpu) send();
  }

  void copy_into(std::size_t block, StreamView<Backend> stream) const {
    started_->pack.run(started_->first_copies[block], started_->first_copies[block + 1], stream);
  }

  void finish(StreamView<Backend> stream) {
    if (started_ == nullptr) throw Error("an exchange was finished without being started");
    require_domain();
    if (ranks_.size() > 1) {
      side_.synchronize();
      if (on_gpu) send();
      std::exchange(wait_, {})();
      if (staged_) copy(in_.packed.data(), in_.staging.data(), started_->receives.bytes(), side_);
      arrived_.record(side_);
      arrived_.wait(stream);
      started_->unpack.run(stream);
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

  [[nodiscard]] Traffic traffic() const { return plans_[is_odd() ? 1 : 0].traffic; }
  [[nodiscard]] std::span<const Box> arrivals(std::size_t block) const { return arrivals_[block]; }

 private:
  struct Plan {
    Parcels sends;
    Parcels receives;
    detail::Copies<Backend> pack;  ///< The copies into each block, and then those into messages.
    std::vector<std::size_t> first_copies;  ///< Of each of those groups.
    detail::Copies<Backend> unpack;
    Traffic traffic;
  };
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
    wait_ = ranks_.transport()->start(messages(started_->sends, out_),
                                      messages(started_->receives, in_));
  }

  /// The other end of a route, unless that is this rank too.
  [[nodiscard]] std::optional<int> other_rank(const Route& route) const {
    for (const std::size_t block : {route.from_block, route.to_block}) {
      if (!positions_.contains(block)) return partition_.owner(block);
    }
    return {};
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
    const BlockState& sample = *blocks_.front().state();
    std::array<std::vector<Route>, 2> routes;
    std::array<std::vector<std::size_t>, 2> places;
    arrivals_.assign(blocks_.size(), {});
    plans_ = {};
    for (std::size_t odd = 0; odd < 2; ++odd) {
      routes[odd] = detail::routes_of(partition_, ranks_.rank(), halo_, sample, odd == 1);
      for (const Route& route : routes[odd]) places[odd].push_back(reserve(plans_[odd], route));
    }
    const auto allocate = [&](Buffers& buffers, Parcels Plan::* parcels) {
      const std::size_t bytes =
          std::max((plans_[0].*parcels).bytes(), (plans_[1].*parcels).bytes());
      buffers = {decltype(buffers.packed)(bytes), decltype(buffers.staging)(staged_ ? bytes : 0)};
    };
    allocate(out_, &Plan::sends);
    allocate(in_, &Plan::receives);
    for (std::size_t odd = 0; odd < 2; ++odd)
      list_copies(plans_[odd], routes[odd], places[odd], odd == 1);
    revision_ = revision();
  }

  std::size_t reserve(Plan& plan, const Route& route) {
    const std::int64_t bytes =
        route.to.count() * blocks_.front().state()->find(route.field).element_bytes();
    const std::optional<int> rank = other_rank(route);
    if (!rank) {
      plan.traffic.copied_bytes += bytes;
      return 0;
    }
    if (positions_.contains(route.to_block)) {
      arrivals_[positions_.at(route.to_block)].push_back(route.to);
      return plan.receives.reserve(*rank, bytes);
    }
    plan.traffic.sent_bytes += bytes;
    return plan.sends.reserve(*rank, bytes);
  }

  /// A GPU reads a sector before it writes a part of it. So a copy across x goes on to the end of
  /// the sector, through spare ghost cells and padding, where there are such.
  [[nodiscard]] Copy in_whole_sectors(Copy copy, const Route& route) const {
    constexpr int sector_bytes = 32;
    const BlockState& block = *blocks_[positions_.at(route.to_block)].state();
    const BlockState& source = *blocks_[positions_.at(route.from_block)].state();
    const StoredField& field = block.find(route.field);
    const int cells = sector_bytes / copy.element;
    const int length = block.geometry.size.x;
    const bool west = route.to.end.x == 0;
    const bool padded = field.memory && field.stride.x == 1 && field.streaming == Streaming::pull &&
                        field.stride.y >= length + 2 * std::max(cells, field.ghost);
    if (!padded || (!west && (route.to.begin.x != length || length % cells != 0)) ||
        copy.size.x >= cells || source.geometry.size.x < cells)
      return copy;
    const std::int64_t back = west ? cells - copy.size.x : 0;
    copy.to.first -= back * copy.to.stride.x;
    copy.from.first -= back * copy.from.stride.x;
    copy.size.x = cells;
    return copy;
  }

  void list_copies(Plan& plan, const std::vector<Route>& routes,
                   const std::vector<std::size_t>& places, bool odd) {
    const std::vector<Message> sends = plan.sends.messages(out_.packed.data());
    const std::vector<Message> receives = plan.receives.messages(in_.packed.data());
    std::vector<std::vector<Copy>> groups(blocks_.size() + 1);
    std::vector<Copy> unpack;
    for (std::size_t k = 0; k < routes.size(); ++k) {
      const Route& route = routes[k];
      const int element = blocks_.front().state()->find(route.field).element_bytes();
      const auto array = [&](std::size_t block, Cell cell, const std::vector<Message>& messages) {
        if (const auto own = positions_.find(block); own != positions_.end()) {
          return detail::field_array(blocks_[own->second].state()->find(route.field), odd,
                                     route.component, cell);
        }
        const auto message = std::ranges::find(messages, partition_.owner(block), &Message::rank);
        return detail::dense_array(message->bytes.data() + places[k], route.to.size(), element);
      };
      const Copy copy{array(route.to_block, route.to.begin, sends),
                      array(route.from_block, route.from, receives), route.to.size(), element};
      if (!positions_.contains(route.from_block)) {
        unpack.push_back(copy);
      } else if (!positions_.contains(route.to_block)) {
        groups.back().push_back(copy);
      } else {
        groups[positions_.at(route.to_block)].push_back(on_gpu ? in_whole_sectors(copy, route)
                                                               : copy);
      }
    }
    std::vector<Copy> pack;
    for (const std::vector<Copy>& group : groups) {
      plan.first_copies.push_back(pack.size());
      pack.insert(pack.end(), group.begin(), group.end());
    }
    plan.pack = detail::Copies<Backend>(pack);
    plan.unpack = detail::Copies<Backend>(unpack);
    plan.traffic.messages = std::ssize(sends);
  }

  Ranks ranks_;
  std::weak_ptr<void> owner_;  ///< Of the next two: an exchange does not keep its domain alive.
  const Partition& partition_;
  const std::vector<Block<Backend>>& blocks_;
  std::map<std::size_t, std::size_t> positions_;  ///< In `blocks_`, by the block's number.
  Halo halo_;
  bool staged_;

  std::uint64_t revision_ = 0;
  std::array<Plan, 2> plans_;  ///< By the parity of the step.
  std::vector<std::vector<Box>> arrivals_;
  Buffers out_;
  Buffers in_;

  Stream<Backend> side_{stream_priorities<Backend>().highest, Order::independent};
  Event<Backend> packed_{Timing::off};
  Event<Backend> arrived_{Timing::off};
  const Plan* started_ = nullptr;
  Transport::Wait wait_;
};

template <class Backend>
Exchange<Backend>::Exchange(const Domain<Backend>& domain, const Halo& halo) {
  domain.ranks().together([&] { state_ = std::make_shared<State>(domain, halo); });
}

template <class Backend>
void Exchange<Backend>::start(bool next, bool copies, StreamView<Backend> stream) const {
  state_->start(next, copies, stream);
  if (Graph::capturing()) State::guard_replays(state_);
}

template <class Backend>
void Exchange<Backend>::copy_into(std::size_t block, StreamView<Backend> stream) const {
  state_->copy_into(block, stream);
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

template class Exchange<Cpu>;
#if LIMEN_HAS_GPU
template class Exchange<Gpu>;
#endif

}  // namespace limen
