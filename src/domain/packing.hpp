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

  [[nodiscard]] std::span<const FaceImages> face_images() const { return face_images_; }

  /// Makes the launches, for buffers that hold `sends` and `receives`. `with_images` is that of
  /// Exchange, and `face_images` and `images_stored` need it.
  void use_buffers(std::byte* out, std::byte* in, bool with_images);

  /// This makes the copies between the rank's own blocks too.
  void pack(bool images_stored, StreamView<Backend> stream) const {
    (images_stored ? pack_but_images_ : pack_).run(stream);
  }
  void unpack(StreamView<Backend> stream) const { unpack_.run(stream); }

 private:
  /// None for another rank's block.
  [[nodiscard]] const BlockState* own(std::size_t block) const;
  std::size_t reserve(const Route& route);
  /// Leaves a copy between own blocks to the kernel, if it is of a whole face between like arrays.
  bool take_as_images(const Route& route, const Copy& copy);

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
  std::vector<FaceImages> face_images_;
  Copies<Backend> pack_;
  Copies<Backend> pack_but_images_;
  Copies<Backend> unpack_;
};

}  // namespace limen::detail
