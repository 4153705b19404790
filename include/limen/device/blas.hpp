// gemm, dot and axpy over cuBLAS, hipBLAS or a CBLAS. Link limen::blas.
#pragma once

#include <complex>
#include <cstdint>
#include <limen/device/error.hpp>
#include <limen/device/half.hpp>
#include <limen/device/stream.hpp>
#include <memory>
#include <string>
#include <type_traits>

namespace limen::blas {

/// As it is, transposed, or conjugated and transposed.
enum class Operation : std::uint8_t { n, t, c };

/// What gemm may round 32-bit inputs to. A back end that lacks a mode keeps full precision.
enum class Compute : std::uint8_t { full, fast_tf32, fast_16f, fast_16bf };

enum class Status : std::uint8_t {
  not_initialized,
  allocation_failed,
  invalid_value,
  not_supported,
  execution_failed
};

class BlasError : public Error {
 public:
  BlasError(Status status, const std::string& message) : Error(message), status_(status) {}

  [[nodiscard]] Status status() const { return status_; }

 private:
  Status status_;
};

/// A complex number of Half or BFloat16, for which std::complex is not defined.
template <class Part>
struct Complex16 {
  Part real;
  Part imag;
};

enum class DataType : std::uint8_t { r16f, r16bf, r32f, r64f, c16f, c16bf, c32f, c64f };

namespace detail {

template <DataType Type, class ScalarType>
struct Described {
  static constexpr DataType type = Type;
  using Scalar = ScalarType;
};

template <class T>
struct Description {
  static_assert(sizeof(T) == 0,
                "limen: this type has no BLAS data type. Those that do are float, double, Half, "
                "BFloat16, std::complex<float|double> and Complex16<Half|BFloat16>");
};
template <>
struct Description<Half> : Described<DataType::r16f, float> {};
template <>
struct Description<BFloat16> : Described<DataType::r16bf, float> {};
template <>
struct Description<float> : Described<DataType::r32f, float> {};
template <>
struct Description<double> : Described<DataType::r64f, double> {};
template <>
struct Description<Complex16<Half>> : Described<DataType::c16f, std::complex<float>> {};
template <>
struct Description<Complex16<BFloat16>> : Described<DataType::c16bf, std::complex<float>> {};
template <>
struct Description<std::complex<float>> : Described<DataType::c32f, std::complex<float>> {};
template <>
struct Description<std::complex<double>> : Described<DataType::c64f, std::complex<double>> {};

}  // namespace detail

template <class T>
inline constexpr DataType data_type = detail::Description<std::remove_const_t<T>>::type;

/// The type of alpha, of beta and of the arithmetic: T, with 16-bit parts widened to float.
template <class T>
using Scalar = typename detail::Description<std::remove_const_t<T>>::Scalar;

/// A column-major matrix in the back end's memory. The sizes are as stored, before `operation`.
template <class T>
struct Matrix {
  T* data;
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t leading = rows;  ///< Elements from one column to the next.
  Operation operation = Operation::n;

  [[nodiscard]] Matrix with(Operation other) const { return {data, rows, columns, leading, other}; }
};

template <class T>
struct Vector {
  T* data;
  std::int64_t size;
  std::int64_t stride = 1;
};

/// The library's state, bound to a stream. Not for two threads at once.
template <class Backend>
class Handle;

template <>
class Handle<Cpu> {
 public:
  explicit Handle(StreamView<Cpu> /*stream*/ = {}) {}

  void bind(StreamView<Cpu> /*stream*/) {}
  [[nodiscard]] StreamView<Cpu> stream() const { return {}; }
};

template <>
class Handle<Gpu> {
 public:
  explicit Handle(StreamView<Gpu> stream = {});

  void bind(StreamView<Gpu> stream);
  [[nodiscard]] StreamView<Gpu> stream() const { return stream_; }
  /// Cast it to cublasHandle_t or hipblasHandle_t, and leave its pointer mode on the host.
  [[nodiscard]] void* native() const { return owned_.get(); }

 private:
  struct Destroy {
    void operator()(void* handle) const noexcept;
  };

  std::unique_ptr<void, Destroy> owned_;
  StreamView<Gpu> stream_;
};

namespace detail {

struct Types {
  DataType input;
  DataType output;
  DataType scalar;
};

template <class Input, class Output>
constexpr Types types_of() {
  return {data_type<Input>, data_type<Output>, data_type<Scalar<Output>>};
}

struct Gemm {
  Types types;
  const void* alpha;
  Matrix<const void> a;
  Matrix<const void> b;
  const void* beta;
  Matrix<void> c;
  Compute compute;
};

struct Dot {
  Types types;
  Vector<const void> x;
  Vector<const void> y;
  void* result;
};

struct Axpy {
  Types types;
  const void* alpha;
  Vector<const void> x;
  Vector<void> y;
};

void run(const Handle<Cpu>& handle, const Gemm& call);
void run(const Handle<Gpu>& handle, const Gemm& call);
void run(const Handle<Cpu>& handle, const Dot& call);
void run(const Handle<Gpu>& handle, const Dot& call);
void run(const Handle<Cpu>& handle, const Axpy& call);
void run(const Handle<Gpu>& handle, const Axpy& call);

template <class Void, class T>
Matrix<Void> untyped(const Matrix<T>& matrix) {
  return {matrix.data, matrix.rows, matrix.columns, matrix.leading, matrix.operation};
}

template <class Void, class T>
Vector<Void> untyped(const Vector<T>& vector) {
  return {vector.data, vector.size, vector.stride};
}

/// On the boundary that the vendors' complex types have.
template <class T>
struct alignas(sizeof(T)) Aligned {
  T value;
};

}  // namespace detail

/// Queues c = alpha op(a) op(b) + beta c. With 16-bit inputs, c may be their Scalar type.
template <class Backend, class A, class B, class C>
void gemm(const Handle<Backend>& handle, Scalar<C> alpha, Matrix<A> a, Matrix<B> b, Scalar<C> beta,
          Matrix<C> c, Compute compute = Compute::full) {
  static_assert(data_type<A> == data_type<B>, "limen: gemm needs one type for a and b");
  static_assert(data_type<C> == data_type<A> || std::is_same_v<C, Scalar<A>>,
                "limen: gemm needs c to have the type of a, or its Scalar type");
  const detail::Aligned<Scalar<C>> aligned_alpha{alpha};
  const detail::Aligned<Scalar<C>> aligned_beta{beta};
  detail::run(handle, detail::Gemm{detail::types_of<A, C>(), &aligned_alpha,
                                   detail::untyped<const void>(a), detail::untyped<const void>(b),
                                   &aligned_beta, detail::untyped<void>(c), compute});
}

/// Waits for, and returns, the sum of conj(x[i]) y[i].
template <class Backend, class X, class Y>
std::remove_const_t<X> dot(const Handle<Backend>& handle, Vector<X> x, Vector<Y> y) {
  static_assert(data_type<X> == data_type<Y>, "limen: dot needs one type for x and y");
  detail::Aligned<std::remove_const_t<X>> result{};
  detail::run(handle, detail::Dot{detail::types_of<X, X>(), detail::untyped<const void>(x),
                                  detail::untyped<const void>(y), &result});
  return result.value;
}

/// Queues y += alpha x.
template <class Backend, class X, class Y>
void axpy(const Handle<Backend>& handle, Scalar<Y> alpha, Vector<X> x, Vector<Y> y) {
  static_assert(data_type<X> == data_type<Y>, "limen: axpy needs one type for x and y");
  const detail::Aligned<Scalar<Y>> aligned_alpha{alpha};
  detail::run(handle, detail::Axpy{detail::types_of<X, Y>(), &aligned_alpha,
                                   detail::untyped<const void>(x), detail::untyped<void>(y)});
}

}  // namespace limen::blas
