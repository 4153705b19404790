// A field's values as bits, by cell and component, whatever its type and streaming pattern.
#pragma once

#include <cstddef>
#include <cstdint>

#include <limen/grid/block_state.hpp>

namespace limen::detail {

/// Complex numbers count as two components.
class Values {
 public:
  Values(const Geometry& geometry, const StoredField& field, bool odd)
      : origin_(field.origin(odd)),
        stride_(field.stride),
        cells_(geometry.with_ghosts(field.ghost)),
        bytes_(field.element->bytes),
        parts_(field.element->parts),
        components_(field.components * parts_),
        in_place_(field.streaming != Streaming::pull) {
    for (int k = 0; in_place_ && k < field.components; ++k) places_[k] = field.place(k, odd);
  }

  [[nodiscard]] LIMEN_INLINE int components() const { return components_; }
  [[nodiscard]] LIMEN_INLINE int parts() const { return parts_; }

  /// False for the populations of ghost cells that in-place streaming has no room for.
  [[nodiscard]] LIMEN_INLINE bool holds(Cell cell, int component) const {
    return cells_.contains(cell + place(component).shift);
  }

  /// The cells that hold a component.
  [[nodiscard]] Box held(int component) const {
    return common(cells_, cells_.moved(-place(component).shift));
  }

  [[nodiscard]] Strides byte_strides() const {
    const int bytes = bytes_ * parts_;
    return {stride_.x * bytes, stride_.y * bytes, stride_.z * bytes};
  }
  [[nodiscard]] LIMEN_INLINE std::byte* address(Cell cell, int component) const {
    const Place at = place(component);
    const std::int64_t element = stride_.to(cell + at.shift, at.component);
    return origin_ + (element * parts_ + (component & (parts_ - 1))) * bytes_;
  }

  [[nodiscard]] LIMEN_INLINE std::uint64_t get(Cell cell, int component) const {
    return read(address(cell, component));
  }
  LIMEN_INLINE void set(Cell cell, int component, std::uint64_t bits) const {
    write(address(cell, component), bits);
  }

  /// One value of this field's width, anywhere.
  [[nodiscard]] LIMEN_INLINE std::uint64_t read(const std::byte* from) const {
    return bytes_ == 2   ? read_as<std::uint16_t>(from)
           : bytes_ == 4 ? read_as<std::uint32_t>(from)
                         : read_as<std::uint64_t>(from);
  }
  LIMEN_INLINE void write(std::byte* to, std::uint64_t bits) const {
    if (bytes_ == 2) {
      write_as(to, static_cast<std::uint16_t>(bits));
    } else if (bytes_ == 4) {
      write_as(to, static_cast<std::uint32_t>(bits));
    } else {
      write_as(to, bits);
    }
  }

  template <class Word>
  LIMEN_INLINE static Word read_as(const std::byte* from) {
    Word word{};
    __builtin_memcpy(&word, __builtin_assume_aligned(from, sizeof(Word)), sizeof(Word));
    return word;
  }

 private:
  [[nodiscard]] LIMEN_INLINE Place place(int component) const {
    const int k = component >> (parts_ - 1);
    return in_place_ ? places_[k] : Place{{}, k};
  }

  template <class Word>
  LIMEN_INLINE static void write_as(std::byte* to, Word word) {
    __builtin_memcpy(__builtin_assume_aligned(to, sizeof(Word)), &word, sizeof(Word));
  }

  std::byte* origin_;
  Strides stride_;
  Box cells_;
  int bytes_;
  int parts_;
  int components_;
  bool in_place_;
  Array<Place, most_directions> places_{};
};

}  // namespace limen::detail
