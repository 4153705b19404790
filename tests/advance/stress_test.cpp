// Schemes beside other threads, short of memory, and over very many steps.
#include <malloc.h>

#include <future>

#include "cases.hpp"
#include "property.hpp"
#include "support/backends.hpp"

namespace limen::test {
namespace {

LIMEN_BACKEND_SUITE(Stress);

/// Sets up, binds, takes enough steps for graphs and reads back, several times over.
template <class Backend>
std::uint64_t checksum_of_busy_runs(int first_seed) {
  std::uint64_t sum = 0;
  for (int seed = first_seed; seed < first_seed + 4; ++seed) {
    Simulation<BoxCase, Backend> run(World(seed, BoxCase<Cpu>::needs, {11, 7, 5}));
    const Stream<Backend> stream;
    for (int call = 0; call < 4; ++call) {
      run.kernels.sweep.arguments().alpha = 0.1 + 0.01 * call;  // which outdates the graphs
      run.scheme.advance(run.block, 300, stream);
      sum += run.state().checksum;
    }
  }
  return sum;
}

TYPED_TEST(Stress, TwoThreadsOnTwoStreamsGetTheBitsOfOne) {
  auto other = std::async(std::launch::async, checksum_of_busy_runs<TypeParam>, 4);
  const std::uint64_t own = checksum_of_busy_runs<TypeParam>(0);
  EXPECT_EQ(other.get(), checksum_of_busy_runs<Cpu>(4));
  EXPECT_EQ(own, checksum_of_busy_runs<Cpu>(0));
}

LIMEN_BACKEND_SUITE(LongStress);

TYPED_TEST(LongStress, AMillionStepsLeakNothing) {
  const auto bytes_in_use = [] {
    synchronize<TypeParam>();
    const auto gpu = std::is_same_v<TypeParam, Gpu> ? gpu_free_bytes() : 0;
    return std::pair(mallinfo2().uordblks + mallinfo2().hblkhd, gpu);
  };
  for (const Schedule schedule : {Schedule::lists, Schedule::fused, Schedule::tiled}) {
    Simulation<BoxCase, TypeParam> run(World(0, BoxCase<Cpu>::needs, {6, 5, 4}));
    run.scheme.set_schedule(schedule);
    const auto take = [&](int calls) {
      for (int call = 0; call < calls; ++call) run.scheme.advance(run.block, 1000);
    };
    take(50);
    const auto before = bytes_in_use();
    take(1000);
    const auto after = bytes_in_use();
    // Less than one allocation in each call.
    EXPECT_LT(after.first, before.first + 16 * 1000) << to_string(schedule);
    EXPECT_EQ(after.second, before.second) << to_string(schedule);
  }
}

#if LIMEN_HAS_GPU
using LongGpuStress = GpuTest;

TEST_F(LongGpuStress, AFullDeviceIsAnExceptionAndStepsGoOnAsLists) {
  const World world(0, CavityCase<Gpu>::needs, {128, 128, 96});
  Simulation<CavityCase, Gpu> roomy(world);
  roomy.plain_steps(6);
  const std::uint64_t wanted = roomy.state().checksum;

  Simulation<CavityCase, Gpu> run(world);
  std::vector<Buffer<std::byte, Gpu>> ballast;
  for (std::size_t bytes = std::size_t{1} << 36; bytes >= std::size_t{1} << 22;) {
    try {
      ballast.emplace_back(bytes);
    } catch (const DeviceError& error) {
      ASSERT_TRUE(error.status().out_of_memory());
      bytes /= 2;
    }
  }
  EXPECT_TRUE(
      refused([&] { run.block.add<double>("more", {.lattice = D3Q19}); }, {"out of memory"}));
  EXPECT_THAT(refusal(run.scheme, Schedule::fused, run.block), ::testing::HasSubstr("no memory"));
  run.scheme.set_schedule(Schedule::automatic);
  run.scheme.advance(run.block, 6);
  ballast.clear();
  EXPECT_EQ(run.state().checksum, wanted);
}
#endif

}  // namespace
}  // namespace limen::test
