// The copies and messages of one rank's exchange, at one parity of the step.
#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <vector>

#include <limen/domain/exchange.hpp>

#include "copies.hpp"
#include "parcels.hpp"
#include "routes.hpp"

namespace limen::detail {

template <class Backend>
class Packing {
 public:
  /// The partition and the blocks must outlive `use_buffers`.
  Packing(const Partition& partition, int rank, Blocks<Backend> blocks, const Halo& halo, bool odd);

  [[nodiscard]] const Parcels& sends() const { return sends_; }
  [[nodiscard]] const Parcels& receives() const { return receives_; }
  [[nodiscard]] Traffic traffic() const { return traffic_; }
  [[nodiscard]] std::span<const Box> arrivals(std::size_t block) const { return arrivals_[block]; }

  [[nodiscard]] std::span<const RowEnds> row_ends() const { return row_ends_; }

  /// Makes the launches, for buffers that hold `sends` and `receives`.
  void use_buffers(std::byte* out, std::byte* in);

  /// This makes the copies between the rank's own blocks too.
  void pack(bool ends_stored, StreamView<Backend> stream) const {
    (ends_stored ? pack_but_ends_ : pack_).run(stream);
  }
  void unpack(StreamView<Backend> stream) const { unpack_.run(stream); }

 private:
  /// None for another rank's block.
  [[nodiscard]] const BlockState* own(std::size_t block) const;
  std::size_t reserve(const Route& route);
  /// Notes a copy of whole sectors as row ends, if it can be taken as such.
  bool take_as_row_ends(const Route& route, const Copy& copy);

  const Partition* partition_;
  Blocks<Backend> blocks_;
  std::map<std::size_t, std::size_t> positions_;  ///< In `blocks_`, by the block's number.
  bool odd_;
  std::vector<Route> routes_;
  std::vector<std::size_t> places_;  ///< Of each route in its message.

  Parcels sends_;
  Parcels receives_;
  Traffic traffic_;
  std::vector<std::vector<Box>> arrivals_;
  std::vector<RowEnds> row_ends_;  ///< None unless the halo is of one field.
  Copies<Backend> pack_;
  Copies<Backend> pack_but_ends_;
  Copies<Backend> unpack_;
};

}  // namespace limen::detail
