#include <gmock/gmock.h>

#include <cmath>
#include <cstdint>
#include <limen/device/atomic.hpp>
#include <limen/device/error.hpp>
#include <limen/device/graph.hpp>
#include <limen/device/half.hpp>
#include <limen/device/launch.hpp>
#include <limen/device/native_types.hpp>
#include <limen/device/shared_memory.hpp>
#include <vector>

#include "support/backends.hpp"
#include "transfer.hpp"

namespace limen::test {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

using GpuLaunch = GpuTest;

__global__ void add(int* total, const LIMEN_GRID_CONSTANT Array<int, 2> by_layer) {
  atomic_add(total, by_layer[blockIdx.z]);
}

TEST_F(GpuLaunch, RunsEveryThreadOfA3dShapeAndNoneOfAnEmptyOne) {
  Buffer<int, Gpu> total(1);
  const Array<int, 2> by_layer{1, 1000};
  launch(add, {.blocks = {3, 5, 2}, .threads = {7, 2, 3}}, {}, total.data(), by_layer);
  launch(add, {.blocks = {0}}, {}, total.data(), by_layer);
  synchronize<Gpu>();
  EXPECT_EQ(download(total)[0], 3 * 5 * 42 * 1001);
}

TEST_F(GpuLaunch, ThrowsWithTheShapeThatWasRefused) {
  Buffer<int, Gpu> total(1);
  const auto run = [&](LaunchShape shape) {
    launch(add, shape, {}, total.data(), Array<int, 2>{});
  };
  EXPECT_THAT([&] { run({.threads = {2048}}); }, ThrowsMessage<Error>(HasSubstr("2048x1x1")));
  EXPECT_THAT([&] { run({.shared_bytes = 1 << 20}); },
              ThrowsMessage<DeviceError>(HasSubstr("1048576 shared bytes failed")));
  EXPECT_NO_THROW(run({}));
}

__global__ void pass_through_shared(int* value, std::size_t slot) {
  int* const shared = shared_memory<int>();
  if (threadIdx.x == 1) {
    shared[slot] = 42;
  }
  __syncthreads();
  if (threadIdx.x == 0) {
    *value = shared[slot];
  }
}

TEST_F(GpuLaunch, CanUseAllSharedMemory) {
  const std::size_t bytes = gpu_properties().most_shared_bytes_per_block;
  Buffer<int, Gpu> value(1);
  allow_shared_bytes(pass_through_shared, bytes);
  launch(pass_through_shared, {.threads = {2}, .shared_bytes = bytes}, {}, value.data(),
         bytes / sizeof(int) - 1);
  EXPECT_EQ(download(value)[0], 42);
}

struct LaneReport {
  int count;
  int index;
  double from_last;
  std::uint64_t from_neighbour;
  std::uint64_t odd_lanes;
  double from_before;
  unsigned from_after;
};

__global__ void report_lanes(LaneReport* reports) {
  const unsigned thread = threadIdx.x;
  reports[thread] = {lane_count(),
                     lane_index(),
                     shuffle(thread + 0.1, lane_count() - 1),
                     shuffle_xor(std::uint64_t{thread} << 40, 1),
                     ballot(thread % 2 == 1),
                     shuffle_from<-1>(thread + 0.1),
                     shuffle_from<2>(thread)};
}

TEST_F(GpuLaunch, ExchangesValuesBetweenLanesOfAnyCount) {
  Buffer<LaneReport, Gpu> reports(128);
  launch(report_lanes, {.threads = {128}}, {}, reports.data());
  const int lanes = gpu_properties().lanes;
  int thread = 0;
  for (const LaneReport& report : download(reports)) {
    EXPECT_EQ(report.count, lanes);
    EXPECT_EQ(report.index, thread % lanes);
    EXPECT_EQ(report.from_last, (thread | (lanes - 1)) + 0.1);
    EXPECT_EQ(report.from_neighbour, static_cast<std::uint64_t>(thread ^ 1) << 40);
    EXPECT_EQ(report.odd_lanes, 0xaaaaaaaaaaaaaaaaU >> (64 - lanes));
    // A lane with no such neighbour keeps its own value.
    EXPECT_EQ(report.from_before, thread - (thread % lanes >= 1 ? 1 : 0) + 0.1);
    EXPECT_EQ(static_cast<int>(report.from_after), thread + (thread % lanes < lanes - 2 ? 2 : 0));
    ++thread;
  }
}

__global__ void vote_in_half_the_lanes(int* results) {
  const unsigned thread = threadIdx.x;
  if (thread % 2 == 0) {
    results[thread] = any_active_lane(thread == 4) ? 2 : 1;
  }
}

TEST_F(GpuLaunch, VotesWithinAWarpWhoseLanesHaveParted) {
  Buffer<int, Gpu> results(128);
  launch(vote_in_half_the_lanes, {.threads = {128}}, {}, results.data());
  const auto found = download(results);
  EXPECT_EQ(found[4], 2);
  for (std::size_t thread = 64; thread < 128; ++thread) {
    EXPECT_EQ(found[thread], thread % 2 == 0 ? 1 : 0);
  }
}

struct Rounded {
  Half half;
  BFloat16 bfloat16;
  float widened;
};

LIMEN_INLINE Rounded rounded(std::uint32_t sample) {
  // Every float that ends in twelve 0 bits, ties among them, and the one after it.
  const auto value = detail::bits_as<float>((sample >> 1 << 12) + (sample & 1));
  return {Half(value), BFloat16(value), static_cast<float>(Half(value))};
}

__global__ void round_samples(Rounded* results) {
  const std::uint32_t sample = blockIdx.x * 256 + threadIdx.x;
  results[sample] = rounded(sample);
}

TEST_F(GpuLaunch, Rounds16BitTypesAsTheHostDoes) {
  Buffer<Rounded, Gpu> results(1 << 21);
  launch(round_samples, {.blocks = {1 << 13}, .threads = {256}}, {}, results.data());
  std::uint32_t sample = 0;
  for (const Rounded& gpu : download(results)) {
    const Rounded host = rounded(sample++);
    ASSERT_EQ(gpu.bfloat16.bits, host.bfloat16.bits);
    ASSERT_EQ(std::isnan(gpu.widened), std::isnan(host.widened));
    if (!std::isnan(host.widened)) {
      ASSERT_EQ(gpu.half.bits, host.half.bits);
      ASSERT_EQ(gpu.widened, host.widened);
    }
  }
}

__global__ void multiply(NativeComplexDouble* number, NativeComplexDouble factor) {
  const NativeComplexDouble old = *number;
  number->x = old.x * factor.x - old.y * factor.y;
  number->y = old.x * factor.y + old.y * factor.x;
}

TEST_F(GpuLaunch, TakesComplexNumbersThroughNativeCast) {
  using Complex = std::complex<double>;
  auto number = upload<Gpu>(std::vector{Complex(1, 2)});
  launch(multiply, {}, {}, native_cast(number.data()), native_cast(Complex(3, 4)));
  EXPECT_EQ(download(number)[0], Complex(-5, 10));
}

using GpuGraph = GpuTest;

TEST_F(GpuGraph, RunsNothingAtCaptureAndEverythingAtEachLaunch) {
  const Stream<Gpu> stream;
  Buffer<int, Gpu> total(1);
  int steps = 0;
  Graph graph;
  graph.capture(stream, [&] {
    launch(add, {}, stream, total.data(), Array<int, 2>{1});
    launch(add, {}, stream, total.data(), Array<int, 2>{10});
    ++steps;
    Graph::record({.replay = [&] { ++steps; }, .undo = [&] { --steps; }});
  });
  EXPECT_EQ(download(total)[0], 0);
  EXPECT_EQ(steps, 0);
  for (int repeat = 0; repeat < 3; ++repeat) {
    graph.launch(stream);
  }
  EXPECT_EQ(download(total)[0], 33);
  EXPECT_EQ(steps, 3);
}

TEST_F(GpuGraph, LeavesTheStreamUsableAfterAFailedCapture) {
  const Stream<Gpu> stream;
  Buffer<int, Gpu> total(1);
  Graph graph;
  EXPECT_THROW(graph.capture(stream, [&] { stream.synchronize(); }), DeviceError);
  EXPECT_THROW(graph.capture(stream, [&] { graph.capture(stream, [] {}); }), Error);
  launch(add, {}, stream, total.data(), Array<int, 2>{7});
  EXPECT_EQ(download(total)[0], 7);
}

}  // namespace
}  // namespace limen::test
