// The cells of one thread of a stencil tile: where they lie, which of them keep their values, and
// their way from and to memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <limen/advance/gpu_tiles.hpp>
#include <limen/device/shared_memory.hpp>
#include <limen/execute/packet.hpp>

namespace limen::detail {

/// In each plane, a patch of one vector along x by `Height` rows. Cell k of it has bit k of a mask.
template <class Spec, class Number, int Height>
class StencilColumn {
  using Sweep = KernelOf<Spec, 0>;
  using ThePass = Pass<Spec, Number>;
  static constexpr int slot = evolution<Spec, Number>.slot;
  static constexpr int components = evolution<Spec, Number>.components;
  static constexpr int dimensions = Sweep::traits.dimensions;
  static constexpr int reach = slot_facts<Sweep, Number>[slot].reach;
  static constexpr int length = vector_length<Number>;
  static constexpr std::uint32_t row_bits = (1U << length) - 1;
  static constexpr std::uint32_t all_bits = (1U << length * Height) - 1;
  static constexpr std::uint32_t row_starts = all_bits / row_bits;

 public:
  static constexpr int cells = length * Height;
  using Patch = Array<Array<Vector<Number>, Height>, components>;
  /// For each row, the word of HeldCells that has the patch's bits.
  using HeldWords = Array<std::uint32_t, Height>;

  /// `first` is the patch's first cell, and `own` what the tile stores, as (x, row, plane).
  __device__ __forceinline__ StencilColumn(const ThePass& pass, Cell first, Box own)
      : pass_(pass), x_(first.x) {
    const Cell size = marching<dimensions>(pass.size);
    const Cell period = marching<dimensions>(pass.period);
    // A patch beyond the ghost cells follows the last vector that has one, and nothing reads it.
    const bool padded = pass.padded && period.x == 0;
    const int image = padded ? clamped(first.x, -(reach + length - 1) / length * length,
                                       (size.x + reach - 1) / length * length)
                             : wrapped(first.x, period.x);
    whole_ = std::is_same_v<SlotElement<Sweep, Number, slot>, Real<Number>> &&
             pass.rows == Rows::aligned &&
             (padded || (image >= 0 && image % length == 0 && image + length <= size.x));
    if (whole_) x_ = image;

    // The cells of the patch that lie from `begin` to `end` along an axis.
    const auto across = [&](int begin, int end) LIMEN_INLINED {
      return ((1U << clamped(end - first.x, 0, length)) -
              (1U << clamped(begin - first.x, 0, length))) *
             row_starts;
    };
    const auto down = [&](int begin, int end) LIMEN_INLINED {
      return (1U << length * clamped(end - first.y, 0, Height)) -
             (1U << length * clamped(begin - first.y, 0, Height));
    };
    const std::uint32_t outside = (period.x != 0 ? 0 : all_bits ^ across(0, size.x)) |
                                  (period.y != 0 ? 0 : all_bits ^ down(0, size.y));
    const std::uint32_t stored = across(own.begin.x, own.end.x) & down(own.begin.y, own.end.y);
    all_or_none_ = whole_ && (stored == 0 || stored == all_bits);
    outside_ = kept_in_register(outside);
    stored_ = kept_in_register(stored);
    unrolled<Height>([&](auto j) LIMEN_INLINED {
      y_[j.value] = nearest_image(first.y + j.value, size.y, period.y, reach);
      rows_[j.value] = kept_in_register(stride().to(marching<dimensions>({x_, y_[j.value], 0})) *
                                        static_cast<int>(sizeof(Real<Number>)));
    });
    x_ = kept_in_register(x_);
  }

  /// Its rows are whole vectors, and alike in which of their cells are ghost cells. None is held.
  [[nodiscard]] __device__ __forceinline__ bool is_plain() const {
    return all_or_none_ && pass_.held.words == nullptr &&
           outside_ == (outside_ & row_bits) * row_starts;
  }
  /// A copy of a plain column, of which the compiler knows that it moves whole vectors.
  [[nodiscard]] __device__ __forceinline__ StencilColumn as_plain() const {
    StencilColumn same = *this;
    same.whole_ = same.all_or_none_ = true;
    return same;
  }
  /// The ghost cells, in a plane of the interior.
  [[nodiscard]] __device__ __forceinline__ std::uint32_t outside() const { return outside_; }

  /// The interior cell that stands for cell k of the patch.
  [[nodiscard]] __device__ __forceinline__ Cell interior(int k, int plane) const {
    const Cell size = marching<dimensions>(pass_.size);
    return marching<dimensions>({nearest_image(x_ + k % length, size.x, pass_.period.x),
                                 clamped(y_[k / length], 0, size.y - 1), plane});
  }

  /// Starts to copy a plane to `place(row, component)`.
  template <class Place>
  __device__ __forceinline__ void load(int plane, const Place& place) const {
    if (whole_) {
      for_each_row<slot>(plane, [&](int c, int j, const Real<Number>* from) LIMEN_INLINED {
        start_copy(place(j, c), reinterpret_cast<const Vector<Number>*>(from));
      });
    } else {
#pragma unroll 1
      for (int i = 0; i < length; ++i) {
        const std::int64_t along =
            (nearest_image(x_ + i, pass_.size.x, pass_.period.x, reach) - x_) * stride().x;
        for_each_row<slot>(plane, [&](int c, int j, const Real<Number>* from) LIMEN_INLINED {
          start_copy(&place(j, c)->lanes[i], from + along);
        });
      }
    }
    close_copies();
  }

  __device__ __forceinline__ void store(int plane, const Patch& patch) const {
    if (stored_ == 0) return;
    if (all_or_none_) {
      for_each_row<slot + 1>(plane, [&](int c, int j, Real<Number>* to) LIMEN_INLINED {
        *reinterpret_cast<Vector<Number>*>(to) = patch[c][j];
      });
    } else {
      for_each_row<slot + 1>(plane, [&](int c, int j, Real<Number>* to) LIMEN_INLINED {
        unrolled<length>([&](auto i) LIMEN_INLINED {
          if (has_bit(kept_in_register(stored_), j * length + i.value))
            to[i.value * stride().x] = patch[c][j].lanes[i.value];
        });
      });
    }
  }

  /// Starts the loads that `kept` needs.
  [[nodiscard]] __device__ __forceinline__ HeldWords held_words(int plane) const {
    HeldWords words{};
    if (pass_.held.words == nullptr || !inside(plane)) return words;
    const Cell size = marching<dimensions>(pass_.size);
    unrolled<Height>([&](auto j) LIMEN_INLINED {
      const int y = clamped(kept_in_register(y_[j.value]), 0, size.y - 1);
      if (whole_) {
        words[j.value] =
            pass_.held.word(marching<dimensions>({clamped(x_, 0, size.x - 1), y, plane}));
        return;
      }
#pragma unroll 1
      for (int i = 0; i < length; ++i) {
        const Cell cell =
            marching<dimensions>({nearest_image(x_ + i, size.x, pass_.period.x), y, plane});
        words[j.value] |= (pass_.held.word(cell) >> HeldCells::bit(cell.x) & 1U)
                          << (HeldCells::bit(x_) + i);
      }
    });
    return words;
  }

  /// The cells that keep their values: ghost cells and held cells.
  [[nodiscard]] __device__ __forceinline__ std::uint32_t kept(int plane,
                                                              const HeldWords& words) const {
    std::uint32_t bits = inside(plane) ? outside_ : UINT32_MAX;
    unrolled<Height>([&](auto j) LIMEN_INLINED {
      bits |= (words[j.value] >> HeldCells::bit(x_) & row_bits) << (j.value * length);
    });
    return bits;
  }

 private:
  [[nodiscard]] __device__ __forceinline__ const Job<Sweep>& job() const {
    return pass_.template member<0>().job;
  }
  [[nodiscard]] __device__ __forceinline__ bool inside(int plane) const {
    return plane >= 0 && plane < marching<dimensions>(pass_.size).z;
  }

  /// Of both arrays.
  [[nodiscard]] __device__ __forceinline__ const Strides& stride() const {
    return job().slots[slot].stride;
  }

  /// Calls `visit(component, row, its first value)`.
  template <int Slot, class Visit>
  __device__ __forceinline__ void for_each_row(int plane, const Visit& visit) const {
    unrolled<components * Height>([&](auto k) LIMEN_INLINED {
      constexpr int c = decltype(k)::value / Height;
      auto* const corner = reinterpret_cast<std::byte*>(
          job().template address<Number, Slot, c>(marching<dimensions>({0, 0, plane})));
      visit(c, k.value % Height, reinterpret_cast<Real<Number>*>(corner + rows_[k.value % Height]));
    });
  }

  const ThePass& pass_;
  int x_;                             ///< If the patch is a whole vector in memory, where that is.
  Array<int, Height> y_;              ///< The rows that stand for the patch's.
  Array<std::int64_t, Height> rows_;  ///< In bytes from the first cell of a plane.
  std::uint32_t outside_;
  std::uint32_t stored_;
  bool whole_;
  bool all_or_none_;  ///< The tile stores it as whole vectors, or not at all.
};

}  // namespace limen::detail
