// cuBLAS and hipBLAS (2.0 or later), which agree but for their prefixes.
#include <array>
#include <cstddef>
#include <memory>
#include <string>
#include <utility>

#include "../vendor.hpp"
#include "sizes.hpp"

#ifdef LIMEN_VENDOR_IS_HIP
#define HIPBLAS_V2  // in hipBLAS 2, selects the signatures that version 3 always has
#include <hipblas/hipblas.h>
#define LIMEN_BLAS_PREFIX "hipblas"
#define LIMEN_BLAS(name) hipblas##name
#define LIMEN_BLAS_CONSTANT(name) HIPBLAS_##name
#define LIMEN_BLAS_TYPE(name) HIP_##name
#define LIMEN_BLAS_STATUS_NAME hipblasStatusToString
#else
#include <cublas_v2.h>
#define LIMEN_BLAS_PREFIX "cublas"
#define LIMEN_BLAS(name) cublas##name
#define LIMEN_BLAS_CONSTANT(name) CUBLAS_##name
#define LIMEN_BLAS_TYPE(name) CUDA_##name
#define LIMEN_BLAS_STATUS_NAME cublasGetStatusName
#endif

#define LIMEN_BLAS_CALL(name, ...) check(LIMEN_BLAS(name)(__VA_ARGS__), LIMEN_BLAS_PREFIX #name)

namespace limen::blas {
namespace {

using NativeHandle = LIMEN_BLAS(Handle_t);
using NativeStatus = LIMEN_BLAS(Status_t);

Status neutral(NativeStatus status) {
  switch (status) {
    case LIMEN_BLAS_CONSTANT(STATUS_NOT_INITIALIZED):
      return Status::not_initialized;
    case LIMEN_BLAS_CONSTANT(STATUS_ALLOC_FAILED):
      return Status::allocation_failed;
    case LIMEN_BLAS_CONSTANT(STATUS_INVALID_VALUE):
      return Status::invalid_value;
    case LIMEN_BLAS_CONSTANT(STATUS_NOT_SUPPORTED):
    case LIMEN_BLAS_CONSTANT(STATUS_ARCH_MISMATCH):
      return Status::not_supported;
    default:
      return Status::execution_failed;
  }
}

void check(NativeStatus status, const char* call) {
  if (status != LIMEN_BLAS_CONSTANT(STATUS_SUCCESS)) {
    throw BlasError(neutral(status),
                    std::string(call) + " failed: " + LIMEN_BLAS_STATUS_NAME(status));
  }
}

NativeHandle native(const Handle<Gpu>& handle) {
  return static_cast<NativeHandle>(handle.native());
}

auto native(Operation operation) {
  constexpr std::array operations{LIMEN_BLAS_CONSTANT(OP_N), LIMEN_BLAS_CONSTANT(OP_T),
                                  LIMEN_BLAS_CONSTANT(OP_C)};
  return operations.at(std::to_underlying(operation));
}

auto native(DataType type) {
  constexpr std::array types{LIMEN_BLAS_TYPE(R_16F), LIMEN_BLAS_TYPE(R_16BF),
                             LIMEN_BLAS_TYPE(R_32F), LIMEN_BLAS_TYPE(R_64F),
                             LIMEN_BLAS_TYPE(C_16F), LIMEN_BLAS_TYPE(C_16BF),
                             LIMEN_BLAS_TYPE(C_32F), LIMEN_BLAS_TYPE(C_64F)};
  return types.at(std::to_underlying(type));
}

auto native(Compute compute, DataType input) {
#ifdef __HIP_PLATFORM_AMD__
  constexpr bool has_fast_modes = false;  // hipBLAS answers "not supported" there
#else
  constexpr bool has_fast_modes = true;
#endif
  constexpr std::array modes{
      LIMEN_BLAS_CONSTANT(COMPUTE_32F), LIMEN_BLAS_CONSTANT(COMPUTE_32F_FAST_TF32),
      LIMEN_BLAS_CONSTANT(COMPUTE_32F_FAST_16F), LIMEN_BLAS_CONSTANT(COMPUTE_32F_FAST_16BF)};
  if (input == DataType::r64f || input == DataType::c64f) {
    return LIMEN_BLAS_CONSTANT(COMPUTE_64F);
  }
  const bool has_choice = has_fast_modes && (input == DataType::r32f || input == DataType::c32f);
  return modes.at(std::to_underlying(has_choice ? compute : Compute::full));
}

}  // namespace

Handle<Gpu>::Handle(StreamView<Gpu> stream) {
  LIMEN_BLAS_CALL(Create, std::out_ptr<NativeHandle>(owned_));
  bind(stream);
}

void Handle<Gpu>::bind(StreamView<Gpu> stream) {
  LIMEN_BLAS_CALL(SetStream, blas::native(*this), stream.native());
  stream_ = stream;
}

void Handle<Gpu>::Destroy::operator()(void* handle) const noexcept {
  LIMEN_BLAS(Destroy)(static_cast<NativeHandle>(handle));
}

void detail::run(const Handle<Gpu>& handle, const Gemm& call) {
  const GemmSizes size = checked_sizes(call);
  const auto input = native(call.types.input);
  LIMEN_BLAS_CALL(GemmEx, native(handle), native(call.a.operation), native(call.b.operation),
                  size.m, size.n, size.k, call.alpha, call.a.data, input, size.a_leading,
                  call.b.data, input, size.b_leading, call.beta, call.c.data,
                  native(call.types.output), size.c_leading, native(call.compute, call.types.input),
                  LIMEN_BLAS_CONSTANT(GEMM_DEFAULT));
}

void detail::run(const Handle<Gpu>& handle, const Dot& call) {
  const VectorSizes sizes = checked_sizes(call);
  const auto type = native(call.types.input);
  const bool real = call.types.scalar == DataType::r32f || call.types.scalar == DataType::r64f;
  const auto function = real ? LIMEN_BLAS(DotEx) : LIMEN_BLAS(DotcEx);
  check(function(native(handle), sizes.size, call.x.data, type, sizes.x_stride, call.y.data, type,
                 sizes.y_stride, call.result, type, native(call.types.scalar)),
        real ? LIMEN_BLAS_PREFIX "DotEx" : LIMEN_BLAS_PREFIX "DotcEx");
}

void detail::run(const Handle<Gpu>& handle, const Axpy& call) {
  const VectorSizes sizes = checked_sizes(call);
  const auto type = native(call.types.input);
  const auto scalar = native(call.types.scalar);
  LIMEN_BLAS_CALL(AxpyEx, native(handle), sizes.size, call.alpha, scalar, call.x.data, type,
                  sizes.x_stride, call.y.data, type, sizes.y_stride, scalar);
}

}  // namespace limen::blas
