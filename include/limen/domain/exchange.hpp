// Fills the ghost layers of a domain's blocks from their neighbours.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include <limen/device/stream.hpp>
#include <limen/domain/face_images.hpp>
#include <limen/domain/halo.hpp>

namespace limen {

template <class Backend>
class Domain;

/// What one rank's exchange moves.
struct Traffic {
  std::int64_t messages = 0;  ///< That it sends.
  std::int64_t sent_bytes = 0;
  std::int64_t copied_bytes = 0;  ///< Between its own blocks.
};

/// A handle. All ranks start and finish their exchanges in the same order.
template <class Backend>
class Exchange {
 public:
  /// Allocates. Throws if a field is missing, or a read lies beyond its ghost layers.
  Exchange(const Domain<Backend>& domain, const Halo& halo) : Exchange(domain, halo, false) {}

  /// Queues one launch, which packs the messages and makes the copies between this rank's blocks.
  void start(StreamView<Backend> stream = {}) const { start(false, false, stream); }
  /// Waits on the host for the messages, while the stream goes on with what was queued since
  /// `start`. Then queues one launch that unpacks them.
  void finish(StreamView<Backend> stream = {}) const;

  [[nodiscard]] Traffic traffic() const;

  // For schemes.
  /// `with_images`: the halo is of one field, whose kernel can store `face_images`.
  Exchange(const Domain<Backend>& domain, const Halo& halo, bool with_images);
  /// `next`: of the arrays that the following step would find current. `images_stored`: the
  /// kernel that wrote them has also stored their `face_images`.
  void start(bool next, bool images_stored, StreamView<Backend> stream) const;
  /// For each of this rank's blocks, in the field's next array. Needs `with_images`.
  [[nodiscard]] std::span<const detail::FaceImages> face_images() const;
  /// The ghost cells of one of this rank's blocks that `finish` sets.
  [[nodiscard]] std::span<const Box> arrivals(std::size_t block) const;

 private:
  class State;
  std::shared_ptr<State> state_;
};

}  // namespace limen
