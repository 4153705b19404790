// Fields: their names, how they are asked for, and views of their memory.
#pragma once

#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>

#include <limen/device/half.hpp>
#include <limen/grid/streaming.hpp>

namespace limen {

/// Names a field of element type T. One name serves every block that has such a field.
template <class T>
class Field {
 public:
  explicit Field(std::string name) : name_(std::move(name)) {}
  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  std::string name_;
};

/// Distances between neighbours, in elements.
struct Strides {
  std::int64_t x = 0;
  std::int64_t y = 0;
  std::int64_t z = 0;
  std::int64_t component = 0;

  [[nodiscard]] LIMEN_INLINE constexpr std::int64_t to(Cell cell, int k = 0) const {
    return cell.x * x + cell.y * y + cell.z * z + k * component;
  }
  bool operator==(const Strides&) const = default;
};

/// Memory as a field, in any layout. Ghost cells have coordinates below 0, or from `size` on.
template <class T>
struct FieldView {
  T* origin = nullptr;  ///< Component 0 of the first interior cell.
  Cell size{};
  int ghost = 0;
  int components = 1;
  Strides stride{};

  LIMEN_INLINE T& operator()(Cell cell, int component = 0) const {
    return origin[stride.to(cell, component)];
  }
};

enum class Layout : std::uint8_t {
  planar,       ///< One array per component (waLBerla's fzyx). The fast one.
  interleaved,  ///< A cell's components side by side (zyxf).
};

struct FieldOptions {
  int components = 1;  ///< A lattice brings its own count.
  int ghost = 1;
  bool next = false;  ///< Keep a second array for kernels that write `.next`. Implied by a lattice.
  Layout layout = Layout::planar;
  Stencil lattice{};
  Streaming streaming = Streaming::pull;
};

/// An element type at run time.
struct Element {
  const char* name;
  int bytes;  ///< Of one part.
  int parts;  ///< 2 for complex numbers.
};

template <class T>
consteval Element describe_element() {
  if constexpr (std::is_same_v<T, float>) {
    return {"float", 4, 1};
  } else if constexpr (std::is_same_v<T, double>) {
    return {"double", 8, 1};
  } else if constexpr (std::is_same_v<T, Half>) {
    return {"Half", 2, 1};
  } else if constexpr (std::is_same_v<T, std::int32_t>) {
    return {"int32", 4, 1};
  } else {
    static_assert(
        requires(T value) { value.imag(); },
        "a field holds float, double, Half, std::int32_t or std::complex");
    return sizeof(T) == 8 ? Element{"complex<float>", 4, 2} : Element{"complex<double>", 8, 2};
  }
}

/// One object per type, so that addresses compare types.
template <class T>
inline constexpr Element element_of = describe_element<T>();

}  // namespace limen
