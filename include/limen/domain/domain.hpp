// A grid that is cut into blocks, on one rank or many.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <limen/domain/exchange.hpp>
#include <limen/domain/partition.hpp>
#include <limen/grid/flags.hpp>

namespace limen {

/// A handle. All ranks make the same calls on it, and on what takes it, in the same order.
template <class Backend>
class Domain {
 public:
  struct State {
    Ranks ranks;
    Partition partition;
    std::vector<Block<Backend>> blocks;
    std::vector<std::pair<Halo, Exchange<Backend>>> exchanges;
  };

  explicit Domain(Extent extent, const DomainOptions& options = {});
  explicit Domain(std::shared_ptr<State> state) : state_(std::move(state)) {}

  /// Allocates a field of zeros on each block.
  template <class T>
  Field<T> add(const std::string& name, const FieldOptions& options = {}) {
    for_each_block(
        [&](Block<Backend> block, std::size_t /*k*/) { block.template add<T>(name, options); });
    return Field<T>(name);
  }

  /// This rank's, of which there is at least one.
  [[nodiscard]] const std::vector<Block<Backend>>& blocks() const { return state_->blocks; }

  /// Calls `visit(block, its index in blocks())`. What throws on one rank throws on all.
  template <class Visit>
  void for_each_block(const Visit& visit) const {
    ranks().together([&] {
      for (std::size_t k = 0; k < blocks().size(); ++k) visit(blocks()[k], k);
    });
  }

  /// Starts and finishes an Exchange, which is kept for the next call with that halo.
  void exchange(const Halo& halo, StreamView<Backend> stream = {}) const;
  /// The same for all of a field's ghost cells, as `wrap` does on one block.
  template <class T>
  void exchange(const Field<T>& field, StreamView<Backend> stream = {}) const {
    const StoredField& stored = blocks().front().state()->find(field.name(), element_of<T>);
    Halo halo;
    for (int k = 0; k < stored.components; ++k)
      halo.push_back({.field = field.name(), .component = k, .margin = stored.ghost - stored.halo});
    exchange(halo, stream);
  }

  void end_step() const {
    for (const Block<Backend>& block : blocks()) block.end_step();
  }
  [[nodiscard]] std::int64_t step() const { return blocks().front().step(); }
  /// For restarts. Swaps nothing.
  void set_step(std::int64_t step) const {
    for (const Block<Backend>& block : blocks()) block.set_step(step);
  }

  [[nodiscard]] Cell grid() const { return partition().grid(); }
  /// The grid's size along periodic axes, else 0.
  [[nodiscard]] Cell period() const { return partition().period(); }
  [[nodiscard]] int dimensions() const { return partition().dimensions(); }
  /// In the blocks of all ranks.
  [[nodiscard]] std::int64_t cell_count() const;
  [[nodiscard]] const Ranks& ranks() const { return state_->ranks; }
  [[nodiscard]] const Partition& partition() const { return state_->partition; }
  [[nodiscard]] const std::shared_ptr<State>& state() const { return state_; }

 private:
  std::shared_ptr<State> state_;
};

/// The Flags of each of this rank's blocks.
template <class Backend>
class DomainFlags {
 public:
  explicit DomainFlags(const Domain<Backend>& domain) : ranks_(domain.ranks()) {
    domain.for_each_block(
        [&](const Block<Backend>& block, std::size_t /*k*/) { flags_.emplace_back(block); });
  }

  Flag add(const std::string& name) {
    for (Flags<Backend>& flags : flags_) flags.add(name);
    return Flag(name);
  }

  void set(const Flag& flag) { set_each(flag); }
  void set(const Flag& flag, Side side) { set_each(flag, side); }
  void set(const Flag& flag, Box box) { set_each(flag, box); }
  void set(const Flag& flag, const std::function<bool(Cell)>& predicate) {
    ranks_.together([&] { set_each(flag, predicate); });
  }

  /// Of `domain.blocks()[block]`.
  [[nodiscard]] Flags<Backend>& of(std::size_t block) { return flags_.at(block); }
  [[nodiscard]] const Flags<Backend>& of(std::size_t block) const { return flags_.at(block); }

 private:
  template <class... Region>
  void set_each(const Flag& flag, const Region&... region) {
    for (Flags<Backend>& flags : flags_) flags.set(flag, region...);
  }

  Ranks ranks_;
  std::vector<Flags<Backend>> flags_;
};

}  // namespace limen
