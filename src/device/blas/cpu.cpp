// CBLAS has no 16-bit types, so those operands pass through 32-bit copies.
#include <cblas.h>

#include <cstddef>
#include <vector>

#include "sizes.hpp"

namespace limen::blas::detail {
namespace {

/// An operand as CBLAS can take it: `columns` runs of `rows` numbers, `leading` numbers apart.
/// A vector is one row.
class Widened {
 public:
  template <class Void>
  Widened(DataType type, const Matrix<Void>& matrix)
      // Only outputs are written.
      : type_(type), data_(const_cast<void*>(matrix.data)) {
    if (type != DataType::r16f && type != DataType::c16f && !is_bfloat16()) {
      return;
    }
    const std::size_t parts = type == DataType::c16f || type == DataType::c16bf ? 2 : 1;
    run_ = parts * static_cast<std::size_t>(matrix.rows);
    pitch_ = parts * static_cast<std::size_t>(matrix.leading);
    wide_.resize(pitch_ * static_cast<std::size_t>(matrix.columns));
    for_each_part([](const auto& narrow, float& wide) { wide = static_cast<float>(narrow); });
  }

  template <class Void>
  Widened(DataType type, const Vector<Void>& vector)
      : Widened(type, Matrix<Void>{vector.data, 1, vector.size, vector.stride}) {}

  template <class T = void>
  T* data() {
    return static_cast<T*>(wide_.empty() ? data_ : wide_.data());
  }

  void write_back() {
    for_each_part([]<class Narrow>(Narrow& narrow, float wide) { narrow = Narrow(wide); });
  }

 private:
  [[nodiscard]] bool is_bfloat16() const {
    return type_ == DataType::r16bf || type_ == DataType::c16bf;
  }

  template <class Visit>
  void for_each_part(Visit visit) {
    for (std::size_t start = 0; start < wide_.size(); start += pitch_) {
      for (std::size_t i = start; i < start + run_; ++i) {
        if (is_bfloat16()) {
          visit(static_cast<BFloat16*>(data_)[i], wide_[i]);
        } else {
          visit(static_cast<Half*>(data_)[i], wide_[i]);
        }
      }
    }
  }

  DataType type_;
  void* data_;
  std::size_t run_ = 0;
  std::size_t pitch_ = 0;
  std::vector<float> wide_;
};

CBLAS_TRANSPOSE native(Operation operation) {
  if (operation == Operation::n) {
    return CblasNoTrans;
  }
  return operation == Operation::t ? CblasTrans : CblasConjTrans;
}

template <class T>
T read(const void* scalar) {
  return *static_cast<const T*>(scalar);
}

}  // namespace

void run(const Handle<Cpu>& /*handle*/, const Gemm& call) {
  const GemmSizes size = checked_sizes(call);
  Widened a(call.types.input, call.a);
  Widened b(call.types.input, call.b);
  Widened c(call.types.output, call.c);
  const auto multiply = [&]<class T>(auto function, auto alpha, auto beta, T* result) {
    function(CblasColMajor, native(call.a.operation), native(call.b.operation), size.m, size.n,
             size.k, alpha, a.data<T>(), size.a_leading, b.data<T>(), size.b_leading, beta, result,
             size.c_leading);
  };
  if (call.types.scalar == DataType::r32f) {
    multiply(cblas_sgemm, read<float>(call.alpha), read<float>(call.beta), c.data<float>());
  } else if (call.types.scalar == DataType::r64f) {
    multiply(cblas_dgemm, read<double>(call.alpha), read<double>(call.beta), c.data<double>());
  } else {
    multiply(call.types.scalar == DataType::c32f ? cblas_cgemm : cblas_zgemm, call.alpha, call.beta,
             c.data());
  }
  c.write_back();
}

void run(const Handle<Cpu>& /*handle*/, const Dot& call) {
  const auto [size, x_stride, y_stride] = checked_sizes(call);
  Widened x(call.types.input, call.x);
  Widened y(call.types.input, call.y);
  Widened result(call.types.output, Vector<void>{call.result, 1});
  if (call.types.scalar == DataType::r32f) {
    *result.data<float>() = cblas_sdot(size, x.data<float>(), x_stride, y.data<float>(), y_stride);
  } else if (call.types.scalar == DataType::r64f) {
    *result.data<double>() =
        cblas_ddot(size, x.data<double>(), x_stride, y.data<double>(), y_stride);
  } else {
    const auto function = call.types.scalar == DataType::c32f ? cblas_cdotc_sub : cblas_zdotc_sub;
    function(size, x.data(), x_stride, y.data(), y_stride, result.data());
  }
  result.write_back();
}

void run(const Handle<Cpu>& /*handle*/, const Axpy& call) {
  const auto [size, x_stride, y_stride] = checked_sizes(call);
  Widened x(call.types.input, call.x);
  Widened y(call.types.output, call.y);
  if (call.types.scalar == DataType::r32f) {
    cblas_saxpy(size, read<float>(call.alpha), x.data<float>(), x_stride, y.data<float>(),
                y_stride);
  } else if (call.types.scalar == DataType::r64f) {
    cblas_daxpy(size, read<double>(call.alpha), x.data<double>(), x_stride, y.data<double>(),
                y_stride);
  } else {
    const auto function = call.types.scalar == DataType::c32f ? cblas_caxpy : cblas_zaxpy;
    function(size, call.alpha, x.data(), x_stride, y.data(), y_stride);
  }
  y.write_back();
}

}  // namespace limen::blas::detail
