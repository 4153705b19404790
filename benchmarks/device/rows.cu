// The device layer against the calls that it wraps. The peers check no errors while timed.
#include <cstdint>
#include <cub/device/device_reduce.cuh>
#include <iostream>
#include <limen/device/device.hpp>
#include <limen/device/error.hpp>
#include <limen/device/launch.hpp>
#include <limen/device/loops.hpp>
#include <string>

#ifdef LIMEN_BENCHMARK_BLAS
#include <cublas_v2.h>

#include <limen/device/blas.hpp>
#endif

#include "report.hpp"
#include "timing.hpp"

namespace limen::benchmark {
namespace {

using std::int64_t;

constexpr Target wrapper_target{1 / 1.03};
constexpr Target reduce_target{1 / 1.05};

struct Comparison {
  Report& report;
  StreamView<Gpu> stream;

  /// `verify` runs after the timing, and throws if the two sides disagree.
  void row(
      const std::string& name, Target target, const Work& ours, const Work& peer,
      const Work& verify = [] {}) const {
    report.row("device", name, device_name<Gpu>(), target, [&] {
      const auto seconds = median_seconds({ours, peer}, [&] { stream.synchronize(); });
      check(last_error(), "a peer's call");
      verify();
      return Result{.ours = seconds[0] * 1e6, .peer = seconds[1] * 1e6};
    });
  }
};

std::string power_of_two(int exponent) { return "2^" + std::to_string(exponent); }

/// Small integers, so that sums are exact in any order.
template <class T>
Buffer<T, Gpu> filled(int64_t count) {
  Buffer<T, Gpu> buffer(static_cast<std::size_t>(count));
  T* const data = buffer.data();
  parallel_for(StreamView<Gpu>{}, count,
               [=] LIMEN_HOST_DEVICE(int64_t i) { data[i] = static_cast<T>(i % 7 - 3); });
  return buffer;
}

__global__ void nothing(int /*argument*/) {}

void compare_launch(Comparison& table, StreamView<Gpu> stream) {
  table.row(
      "launch, empty kernel", wrapper_target, [=] { launch(nothing, {}, stream, 0); },
      [=] { nothing<<<1, 1, 0, stream.native()>>>(0); });
}

template <class To, class From>
void compare_copy(Comparison& table, StreamView<Gpu> stream, const char* route, cudaMemcpyKind kind,
                  int exponent) {
  const std::size_t bytes = std::size_t{1} << exponent;
  Buffer<char, To> to(bytes);
  const Buffer<char, From> from(bytes);
  table.row(
      "copy " + (route + (", " + power_of_two(exponent))) + " bytes", wrapper_target,
      [&] { limen::copy(to.data(), from.data(), bytes, stream); },
      [&] { cudaMemcpyAsync(to.data(), from.data(), bytes, kind, stream.native()); });
}

__global__ void saxpy(int count, const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) {
    y[i] += 2 * x[i];
  }
}

void compare_for(Comparison& table, StreamView<Gpu> stream, int exponent) {
  const int count = 1 << exponent;
  const auto x_buffer = filled<float>(count);
  auto y_buffer = filled<float>(count);
  const float* const x = x_buffer.data();
  float* const y = y_buffer.data();
  const auto body = [=] LIMEN_HOST_DEVICE(int64_t i) { y[i] += 2 * x[i]; };
  table.row(
      "parallel_for saxpy, " + power_of_two(exponent), wrapper_target,
      [=] { parallel_for(stream, count, body); },
      [=] { saxpy<<<(count + 255) / 256, 256, 0, stream.native()>>>(count, x, y); });
}

__global__ void daxpy_cube(int64_t side, const double* x, double* y) {
  const int64_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < side) {
    const int64_t cell = i + side * (blockIdx.y + side * blockIdx.z);
    y[cell] += 2 * x[cell];
  }
}

void compare_box(Comparison& table, StreamView<Gpu> stream, int64_t side) {
  const auto x_buffer = filled<double>(side * side * side);
  auto y_buffer = filled<double>(side * side * side);
  const double* const x = x_buffer.data();
  double* const y = y_buffer.data();
  const auto body = [=] LIMEN_HOST_DEVICE(int64_t i, int64_t j, int64_t k) {
    const int64_t cell = i + side * (j + side * k);
    y[cell] += 2 * x[cell];
  };
  const dim3 blocks = detail::as_dim3({(side + 255) / 256, side, side});
  table.row(
      "parallel_for daxpy, box " + std::to_string(side) + "^3", wrapper_target,
      [=] { parallel_for(stream, IndexBox<3>{.end = {side, side, side}}, body); },
      [=] { daxpy_cube<<<blocks, 256, 0, stream.native()>>>(side, x, y); });
}

template <class T>
void compare_reduce(Comparison& table, StreamView<Gpu> stream, const char* type, int exponent) {
  const int count = 1 << exponent;
  const auto buffer = filled<T>(count);
  const T* const values = buffer.data();
  const auto body = [=] LIMEN_HOST_DEVICE(int64_t i) { return values[i]; };
  Reduction<T, Gpu> our_sum;
  Buffer<T, Gpu> peer_sum(1);
  std::size_t bytes = 0;
  cub::DeviceReduce::Sum(nullptr, bytes, values, peer_sum.data(), count);
  Buffer<char, Gpu> scratch(bytes);
  table.row(
      "parallel_reduce " + (type + (", " + power_of_two(exponent))) + " (CUB)", reduce_target,
      [&] { parallel_reduce(stream, our_sum, count, T{}, body); },
      [&] {
        cub::DeviceReduce::Sum(scratch.data(), bytes, values, peer_sum.data(), count,
                               stream.native());
      },
      [&] {
        T expected{};
        limen::copy(&expected, peer_sum.data(), 1);
        if (our_sum.value(stream) != expected) throw Error("parallel_reduce and CUB disagree");
      });
}

#ifdef LIMEN_BENCHMARK_BLAS
template <class T, class Peer>
void compare_gemm(Comparison& table, StreamView<Gpu> stream, const char* type, Peer peer, int n) {
  const auto a = filled<T>(n * n);
  const auto b = filled<T>(n * n);
  auto c = filled<T>(n * n);
  const blas::Handle<Gpu> handle(stream);
  const T one = 1;
  const T zero = 0;
  table.row(
      "gemm " + (type + (", n = " + std::to_string(n))), wrapper_target,
      [&] {
        blas::gemm(handle, one, blas::Matrix<const T>{a.data(), n, n},
                   blas::Matrix<const T>{b.data(), n, n}, zero, blas::Matrix<T>{c.data(), n, n});
      },
      [&] {
        peer(static_cast<cublasHandle_t>(handle.native()), CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one,
             a.data(), n, b.data(), n, &zero, c.data(), n);
      });
}
#endif

}  // namespace

void add_rows(Report& report) {
  const Stream<Gpu> stream;
  Comparison table{report, stream};
  compare_launch(table, stream);
  for (const int exponent : {12, 24}) {
    compare_copy<Gpu, Pinned>(table, stream, "to device", cudaMemcpyHostToDevice, exponent);
    compare_copy<Pinned, Gpu>(table, stream, "to host", cudaMemcpyDeviceToHost, exponent);
    compare_copy<Gpu, Gpu>(table, stream, "on device", cudaMemcpyDeviceToDevice, exponent);
  }
  for (const int exponent : {10, 20, 26}) {
    compare_for(table, stream, exponent);
  }
  compare_box(table, stream, 256);
  for (const int exponent : {10, 20, 24, 28}) {
    compare_reduce<float>(table, stream, "f32", exponent);
  }
  compare_reduce<double>(table, stream, "f64", 26);
#ifdef LIMEN_BENCHMARK_BLAS
  for (const int n : {64, 2048}) {
    compare_gemm<float>(table, stream, "f32", cublasSgemm, n);
    compare_gemm<double>(table, stream, "f64", cublasDgemm, n);
  }
#else
  std::cerr << "gemm skipped: limen::blas was not built\n";
#endif
}

}  // namespace limen::benchmark
