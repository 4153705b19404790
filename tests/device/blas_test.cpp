// The entries are small integers, so every type and compute mode must give exact results.
#include <gmock/gmock.h>

#include <complex>
#include <limen/device/blas.hpp>
#include <random>
#include <vector>

#include "support/backends.hpp"
#include "transfer.hpp"

namespace limen::blas {
namespace {

using Exact = std::complex<double>;
using Numbers = std::vector<Exact>;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

template <class T>
constexpr bool is_complex = !std::is_floating_point_v<Scalar<T>>;

template <class T>
T narrowed(Exact value) {
  const auto real = static_cast<float>(value.real());
  const auto imag = static_cast<float>(value.imag());
  if constexpr (!is_complex<T>) {
    return T(real);
  } else if constexpr (std::is_same_v<T, Scalar<T>>) {
    return T(real, imag);
  } else {
    return {decltype(T::real)(real), decltype(T::imag)(imag)};
  }
}

template <class T>
Exact widened(T value) {
  if constexpr (std::is_same_v<T, Scalar<T>>) {
    return Exact(value);
  } else if constexpr (is_complex<T>) {
    return {static_cast<float>(value.real), static_cast<float>(value.imag)};
  } else {
    return static_cast<float>(value);
  }
}

/// Random numbers, kept both exactly and as T in the back end's memory.
template <class T, class Backend>
struct Operand {
  Operand(std::size_t size, unsigned seed) {
    std::mt19937 random(seed);
    const auto draw = [&] { return static_cast<double>(random() % 5) - 2; };
    std::vector<T> stored;
    for (std::size_t i = 0; i < size; ++i) {
      stored.push_back(narrowed<T>(Exact{draw(), draw()}));
      exact.push_back(widened(stored.back()));
    }
    buffer = test::upload<Backend>(stored);
  }

  [[nodiscard]] Numbers computed() const {
    Numbers numbers;
    for (const T& value : test::download(buffer)) {
      numbers.push_back(widened(value));
    }
    return numbers;
  }

  Numbers exact;
  Buffer<T, Backend> buffer;
};

constexpr std::size_t leading = 8;

Exact entry(const Numbers& matrix, Operation operation, std::size_t row, std::size_t column) {
  if (operation == Operation::n) {
    return matrix[row + leading * column];
  }
  const Exact mirrored = matrix[column + leading * row];
  return operation == Operation::t ? mirrored : std::conj(mirrored);
}

/// Stored so that `operation` makes it rows × columns.
template <class T>
Matrix<T> stored_as(T* data, Operation operation, std::int64_t rows, std::int64_t columns) {
  const bool plain = operation == Operation::n;
  return {data, plain ? rows : columns, plain ? columns : rows, leading, operation};
}

template <class Backend, class Input, class Output = Input>
void expect_gemm(const Handle<Backend>& handle, Compute compute = Compute::full) {
  constexpr std::size_t m = 3;
  constexpr std::size_t n = 5;
  constexpr std::size_t k = 4;
  const auto alpha = narrowed<Scalar<Output>>({2, -1});
  const auto beta = narrowed<Scalar<Output>>({-1, 3});
  const Operand<Input, Backend> a(leading * leading, 1);
  const Operand<Input, Backend> b(leading * leading, 2);
  for (const Operation on_a : {Operation::n, Operation::t, Operation::c}) {
    for (const Operation on_b : {Operation::n, Operation::t, Operation::c}) {
      Operand<Output, Backend> c(leading * leading, 3);
      gemm(handle, alpha, stored_as(a.buffer.data(), on_a, m, k),
           stored_as(b.buffer.data(), on_b, k, n), beta,
           stored_as(c.buffer.data(), Operation::n, m, n), compute);
      for (std::size_t i = 0; i < m * n; ++i) {
        Exact& expected = c.exact[i % m + leading * (i / m)];
        expected *= widened(beta);
        for (std::size_t j = 0; j < k; ++j) {
          expected +=
              widened(alpha) * entry(a.exact, on_a, i % m, j) * entry(b.exact, on_b, j, i / m);
        }
      }
      EXPECT_EQ(c.computed(), c.exact) << "data type " << static_cast<int>(data_type<Input>);
    }
  }
}

template <class Backend, class T>
void expect_dot_and_axpy(const Handle<Backend>& handle) {
  constexpr std::size_t size = 11;
  const Operand<T, Backend> x(2 * size, 4);
  Operand<T, Backend> y(3 * size, 5);
  const Vector<const T> strided_x{x.buffer.data(), size, 2};
  const Vector<T> strided_y{y.buffer.data(), size, 3};
  const auto alpha = narrowed<Scalar<T>>({3, -2});
  Exact product = 0;
  for (std::size_t i = 0; i < size; ++i) {
    product += std::conj(x.exact[2 * i]) * y.exact[3 * i];
    y.exact[3 * i] += widened(alpha) * x.exact[2 * i];
  }
  EXPECT_EQ(widened(dot(handle, strided_x, strided_y)), product);
  axpy(handle, alpha, strided_x, strided_y);
  EXPECT_EQ(y.computed(), y.exact) << "data type " << static_cast<int>(data_type<T>);
}

template <class... Types, class Backend>
void expect_all_calls(const Handle<Backend>& handle) {
  (expect_gemm<Backend, Types>(handle), ...);
  (expect_dot_and_axpy<Backend, Types>(handle), ...);
}

LIMEN_BACKEND_SUITE(Blas);

TYPED_TEST(Blas, MatchesTheDefinitionsIn32And64Bits) {
  const Stream<TypeParam> stream;
  const Handle<TypeParam> handle(stream);
  EXPECT_EQ(handle.stream().native(), stream.native());
  expect_all_calls<float, double, std::complex<float>, std::complex<double>>(handle);
}

TYPED_TEST(Blas, MatchesTheDefinitionsIn16Bits) {
  const Handle<TypeParam> handle;
  expect_all_calls<Half, BFloat16>(handle);
  expect_gemm<TypeParam, Half, float>(handle);
  expect_gemm<TypeParam, BFloat16, float>(handle);
}

TYPED_TEST(Blas, ComputesOrRefusesComplexNumbersOf16Bits) {
  try {
    expect_all_calls<Complex16<Half>, Complex16<BFloat16>>(Handle<TypeParam>());
  } catch (const BlasError& error) {
    EXPECT_TRUE((std::is_same_v<TypeParam, Gpu>)) << error.what();
    EXPECT_THAT(error.status(), ::testing::AnyOf(Status::not_supported, Status::invalid_value));
    EXPECT_THAT(error.what(), HasSubstr("Ex failed"));
  }
}

TYPED_TEST(Blas, TakesEveryComputeMode) {
  const Handle<TypeParam> handle;
  for (const Compute mode : {Compute::fast_tf32, Compute::fast_16f, Compute::fast_16bf}) {
    expect_gemm<TypeParam, float>(handle, mode);
    expect_gemm<TypeParam, std::complex<float>>(handle, mode);
    expect_gemm<TypeParam, double>(handle, mode);
  }
}

TYPED_TEST(Blas, KeepsAll24BitsUnlessAFastModeIsAskedFor) {
  constexpr std::size_t n = 128;  // large enough for tensor cores to be chosen
  const float value = 1 + 0x1p-16F;
  const auto a = test::upload<TypeParam>(std::vector<float>(n * n, value));
  const auto ones = test::upload<TypeParam>(std::vector<float>(n * n, 1));
  Buffer<float, TypeParam> c(n * n);
  const Handle<TypeParam> handle;
  gemm(handle, 1, Matrix<const float>{a.data(), n, n}, Matrix<const float>{ones.data(), n, n}, 0,
       Matrix<float>{c.data(), n, n});
  EXPECT_EQ(test::download(c).back(), n * value);
}

TYPED_TEST(Blas, RefusesSizesThatDoNotFit) {
  const Handle<TypeParam> handle;
  Buffer<float, TypeParam> buffer(16);
  const Matrix<float> wide{buffer.data(), 2, 3};
  const Matrix<float> squeezed{buffer.data(), 3, 3, 2};
  const Vector<float> two{buffer.data(), 2};
  const Vector<float> huge{buffer.data(), std::int64_t{1} << 31};
  const auto says = [](const char* text) { return ThrowsMessage<BlasError>(HasSubstr(text)); };
  EXPECT_THAT([&] { gemm(handle, 1, wide, wide, 0, wide); }, says("2x3 times 2x3"));
  EXPECT_THAT([&] { gemm(handle, 1, wide, squeezed, 0, wide); }, says("leading dimension is 2"));
  EXPECT_THAT([&] { dot(handle, two, huge); }, says("dot: x has 2 elements"));
  EXPECT_THAT([&] { axpy(handle, 1, huge, huge); }, says("axpy: the size is 2147483648"));
}

}  // namespace
}  // namespace limen::blas
