// Runs the manual's blocks that need the GPU's compiler, or are about the GPU alone.
#include <vector>

#include <limen/device/atomic.hpp>
#include <limen/device/event.hpp>
#include <limen/device/graph.hpp>
#include <limen/device/loops.hpp>
#include <limen/grid/transfer.hpp>

#include "Dirichlet.hpp"

#define CASES "loops_cases.hpp"
#include "on_each_backend.hpp"

TEST_F(ManualOnCpu, ATeamSharesBothLoopsAndAddsItsParts) {
  const std::int64_t n = 1000;
  std::vector<std::int64_t> values(n), parts(static_cast<std::size_t>(limen::thread_count()));
  std::int64_t total = 0, *value = values.data(), *partial = parts.data();
  const auto first = [=](std::int64_t i) { value[i] = i; };
  const auto second = [=](std::int64_t i) { partial[limen::thread_index()] += value[n - 1 - i]; };
#include "manual/device/cpu-threads.cpp"
  EXPECT_EQ(total, n * (n - 1) / 2);
}

#if LIMEN_HAS_GPU
using limen::Gpu;

#include "manual/device/kernels.cpp"

TEST_F(ManualOnGpu, EachThreadOfTheLaunchCounts) {
  limen::Buffer<int, Gpu> total(1);
  count(limen::Stream<Gpu>(), total.data());
  int found = 0;
  limen::copy(&found, total.data(), 1);
  EXPECT_EQ(found, 4 * 2 * 256);
}

TEST_F(ManualOnGpu, TheGraphCopies) {
  const std::size_t n = 1;
  int value = 7;
  limen::Buffer<int, Gpu> from(n), to(n);
  limen::copy(from.data(), &value, n);
  const limen::Stream<Gpu> compute;
#include "manual/device/streams-events-and-graphs.cpp"
  value = 0;
  limen::copy(&value, to.data(), n);
  EXPECT_EQ(value, 7);
}
#endif
