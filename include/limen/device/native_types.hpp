// Maps limen's and the standard library's number types to the vendor's, at compile time.
//
// This header includes the vendor's own. Without a GPU back end every type maps to itself.
#pragma once

#include <complex>
#include <cstring>
#include <limen/device/half.hpp>
#include <type_traits>

#if !LIMEN_HAS_GPU
#elif defined(__HIP_PLATFORM_AMD__) || defined(__HIP__)
#include <hip/hip_bfloat16.h>
#include <hip/hip_complex.h>
#ifdef __clang_analyzer__
struct __half;  // NOLINT: a current clang-tidy cannot parse HIP 5's definition
#else
#include <hip/hip_fp16.h>
#endif
#else  // HIP's NVIDIA platform uses CUDA's types
#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#endif

namespace limen {

#if !LIMEN_HAS_GPU
using NativeComplexFloat = std::complex<float>;
using NativeComplexDouble = std::complex<double>;
using NativeHalf = Half;
using NativeBFloat16 = BFloat16;
#elif defined(__HIP_PLATFORM_AMD__) || defined(__HIP__)
using NativeComplexFloat = hipFloatComplex;
using NativeComplexDouble = hipDoubleComplex;
using NativeHalf = __half;
using NativeBFloat16 = hip_bfloat16;
#else
using NativeComplexFloat = cuFloatComplex;
using NativeComplexDouble = cuDoubleComplex;
using NativeHalf = __half;
using NativeBFloat16 = __nv_bfloat16;
#endif

namespace detail {

template <class T>
struct NativeOf : std::type_identity<T> {
  static_assert(std::is_arithmetic_v<T> && !std::is_same_v<T, long double>,
                "limen: this type has no native GPU type. Those that do are integers, float, "
                "double, Half, BFloat16, std::complex<float|double>, and pointers to them");
};
template <class T>
struct NativeOf<const T> : std::add_const<typename NativeOf<T>::type> {};
template <class T>
struct NativeOf<T*> : std::add_pointer<typename NativeOf<T>::type> {};
template <>
struct NativeOf<std::complex<float>> : std::type_identity<NativeComplexFloat> {};
template <>
struct NativeOf<std::complex<double>> : std::type_identity<NativeComplexDouble> {};
template <>
struct NativeOf<Half> : std::type_identity<NativeHalf> {};
template <>
struct NativeOf<BFloat16> : std::type_identity<NativeBFloat16> {};

}  // namespace detail

/// The vendor's type for T, through any depth of pointers and const.
template <class T>
using NativeType = typename detail::NativeOf<T>::type;

/// The same bits as NativeType<T>. The vendors align a complex number to its whole size, as the
/// elements of a Buffer are; a lone std::complex need not be, so cast its value, not its address.
template <class T>
NativeType<T> native_cast(T value) {
  NativeType<T> native{};
  static_assert(sizeof(NativeType<T>) == sizeof(T));
  std::memcpy(static_cast<void*>(&native), static_cast<const void*>(&value), sizeof(T));
  return native;
}

}  // namespace limen
