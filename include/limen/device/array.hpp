// A fixed-size array that kernels can use, which std::array is not under nvcc.
#pragma once

#include <cstddef>
#include <limen/device/backend.hpp>

namespace limen {

template <class T, std::size_t N>
struct Array {
  T values[N == 0 ? 1 : N];  // C++ has no empty arrays, hence the 1

  LIMEN_INLINE static constexpr std::size_t size() { return N; }

  template <class Index>
  LIMEN_INLINE constexpr T& operator[](Index index) {
    return values[index];
  }
  template <class Index>
  LIMEN_INLINE constexpr const T& operator[](Index index) const {
    return values[index];
  }

  LIMEN_INLINE constexpr T* begin() { return values; }
  LIMEN_INLINE constexpr T* end() { return values + N; }
  LIMEN_INLINE constexpr const T* begin() const { return values; }
  LIMEN_INLINE constexpr const T* end() const { return values + N; }

  LIMEN_INLINE constexpr bool operator==(const Array& other) const {
    for (std::size_t i = 0; i != N; ++i) {
      if (!(values[i] == other.values[i])) {
        return false;
      }
    }
    return true;
  }
};

}  // namespace limen
