// Owned memory on each back end, and copies between any two kinds of memory.
#pragma once

#include <cstddef>
#include <limen/device/stream.hpp>
#include <memory>
#include <type_traits>
#include <utility>

namespace limen {

/// Page-locked host memory, which a GPU reaches too. Plain host memory where there is no GPU.
struct Pinned {};

/// A sub-box of a 3D array: its first element, and the distances in elements to the next row
/// and the next slice.
template <class T>
struct Pitched {
  T* data;
  std::size_t row;
  std::size_t slice;
};

/// The size of a sub-box, in elements.
struct CopyExtent {
  std::size_t x = 1;
  std::size_t y = 1;
  std::size_t z = 1;
};

namespace detail {

void* allocate_zeroed(Cpu space, std::size_t count, std::size_t element_bytes);
void* allocate_zeroed(Gpu space, std::size_t count, std::size_t element_bytes);
void* allocate_zeroed(Pinned space, std::size_t count, std::size_t element_bytes);
void release(Cpu space, void* data) noexcept;
void release(Gpu space, void* data) noexcept;
void release(Pinned space, void* data) noexcept;

void copy_bytes(void* to, const void* from, std::size_t bytes, StreamView<Cpu> stream);
void copy_bytes(void* to, const void* from, std::size_t bytes, StreamView<Gpu> stream);
void copy_bytes(void* to, const void* from, std::size_t bytes);

void copy_bytes(Pitched<void> to, Pitched<const void> from, CopyExtent bytes, StreamView<Cpu>);
void copy_bytes(Pitched<void> to, Pitched<const void> from, CopyExtent bytes, StreamView<Gpu>);
void copy_bytes(Pitched<void> to, Pitched<const void> from, CopyExtent bytes);

template <class T, class From, class... OptionalStream>
void copy_box(Pitched<T> to, Pitched<From> from, CopyExtent extent, OptionalStream... stream) {
  static_assert(std::is_same_v<T, std::remove_const_t<From>>, "copy does not convert elements");
  constexpr std::size_t size = sizeof(T);
  copy_bytes({to.data, to.row * size, to.slice * size},
             {from.data, from.row * size, from.slice * size}, {extent.x * size, extent.y, extent.z},
             stream...);
}

}  // namespace detail

/// Zeroed elements on a 256-byte boundary, in Cpu, Gpu or Pinned memory.
template <class T, class Space>
class Buffer {
 public:
  Buffer() = default;
  /// Blocks until the zeros are there for every stream.
  explicit Buffer(std::size_t size)
      : data_(size == 0 ? nullptr
                        : static_cast<T*>(detail::allocate_zeroed(Space{}, size, sizeof(T)))),
        size_(size) {
    static_assert(std::is_trivially_copyable_v<T>, "a Buffer runs no constructor or destructor");
  }
  Buffer(const Buffer&) = delete;
  Buffer(Buffer&& other) noexcept { *this = std::move(other); }
  Buffer& operator=(const Buffer&) = delete;
  Buffer& operator=(Buffer&& other) noexcept {
    data_ = std::move(other.data_);
    size_ = std::exchange(other.size_, 0);
    return *this;
  }
  ~Buffer() = default;

  [[nodiscard]] T* data() { return data_.get(); }
  [[nodiscard]] const T* data() const { return data_.get(); }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }

 private:
  struct Release {
    void operator()(T* data) const noexcept { detail::release(Space{}, data); }
  };

  std::unique_ptr<T, Release> data_;
  std::size_t size_ = 0;
};

template <class T>
using PinnedBuffer = Buffer<T, Pinned>;

/// Copies in stream order: on a Gpu stream in any direction, on a Cpu stream within the host.
/// A pageable source may be freed on return, unless a graph is being captured.
template <class T, class Backend>
void copy(T* to, const T* from, std::size_t count, StreamView<Backend> stream) {
  detail::copy_bytes(to, from, count * sizeof(T), stream);
}

/// Copies in any direction, after the work in every Stream, and returns when done.
template <class T>
void copy(T* to, const T* from, std::size_t count) {
  detail::copy_bytes(to, from, count * sizeof(T));
}

/// Copies a sub-box in stream order.
template <class T, class From, class Backend>
void copy(Pitched<T> to, Pitched<From> from, CopyExtent extent, StreamView<Backend> stream) {
  detail::copy_box(to, from, extent, stream);
}

/// Copies a sub-box in any direction, and returns when done.
template <class T, class From>
void copy(Pitched<T> to, Pitched<From> from, CopyExtent extent) {
  detail::copy_box(to, from, extent);
}

/// Whether code on `Backend` may use `pointer`. Both reach pinned and managed memory.
template <class Backend>
bool reachable_from(const void* pointer);
template <>
bool reachable_from<Cpu>(const void* pointer);
template <>
bool reachable_from<Gpu>(const void* pointer);

}  // namespace limen
