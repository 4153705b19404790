#include <gmock/gmock.h>

#include <chrono>
#include <cmath>
#include <cstdint>
#include <future>
#include <limen/device/event.hpp>
#include <limen/device/graph.hpp>
#include <limen/device/loops.hpp>
#include <limen/device/memory.hpp>
#include <numeric>
#include <string>
#include <vector>

#include "device/vendor.hpp"
#include "support/backends.hpp"
#include "transfer.hpp"

namespace limen::test {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

std::vector<int> counting(std::size_t size) {
  std::vector<int> values(size);
  std::ranges::iota(values, 1);
  return values;
}

LIMEN_BACKEND_SUITE(Memory);

TYPED_TEST(Memory, StartsAlignedAndZeroedAfterNansWereFreed) {
  for (const std::size_t size : {std::size_t{1000}, std::size_t{1100001}}) {
    upload<TypeParam>(std::vector<float>(size, NAN));
    const Buffer<float, TypeParam> buffer(size);
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(buffer.data()) % 256, 0U);
    EXPECT_TRUE(download(buffer) == std::vector<float>(size));
  }
}

TYPED_TEST(Memory, MovesWithItsBuffer) {
  auto first = upload<TypeParam>(counting(3));
  const Buffer<int, TypeParam> second = std::move(first);
  EXPECT_EQ(download(second), counting(3));
  EXPECT_TRUE(first.empty() && first.data() == nullptr);  // NOLINT(*-use-after-move, *.Move)
}

TYPED_TEST(Memory, RefusesASizeThatOverflows) {
  EXPECT_THAT([] { (Buffer<double, TypeParam>(SIZE_MAX / 4)); },
              ThrowsMessage<Error>(HasSubstr("too large")));
}

TYPED_TEST(Memory, IsCopiedInEveryDirectionOnAStream) {
  const std::size_t size = 1000;
  const Stream<TypeParam> stream;
  PinnedBuffer<int> pinned(size);
  Buffer<int, TypeParam> first(size);
  Buffer<int, TypeParam> second(size);
  std::vector<int> result(size);
  limen::copy(first.data(), counting(size).data(), size, stream);
  limen::copy(second.data(), first.data(), size, stream);
  limen::copy(pinned.data(), second.data(), size, stream);
  limen::copy(result.data(), pinned.data(), size, stream);
  stream.synchronize();
  EXPECT_EQ(result, counting(size));
}

TYPED_TEST(Memory, CopiesAPitchedSubBoxAndNothingElse) {
  const std::vector<int> source = counting(7 * 5 * 4);
  const Stream<TypeParam> stream;
  for (const CopyExtent extent : {CopyExtent{3, 2, 3}, {3, 1, 3}, {1, 4, 1}, {0, 2, 2}}) {
    for (const std::size_t slice : {std::size_t{16}, std::size_t{19}}) {  // whole rows, or not
      Buffer<int, TypeParam> first(3 * slice + 1);
      Buffer<int, TypeParam> second(first.size());
      const Pitched<int> middle{first.data(), 4, slice};
      limen::copy(middle, Pitched<const int>{&source[8], 7, 35}, extent);
      limen::copy(Pitched<int>{second.data() + 1, 4, slice}, middle, extent, stream);

      std::vector<int> expected(second.size());
      for (std::size_t i = 0; i < extent.x * extent.y * extent.z; ++i) {
        const std::size_t x = i % extent.x;
        const std::size_t y = i / extent.x % extent.y;
        const std::size_t z = i / extent.x / extent.y;
        expected[1 + x + 4 * y + slice * z] = source[8 + x + 7 * y + 35 * z];
      }
      EXPECT_EQ(download(second), expected);
    }
  }
}

TYPED_TEST(Memory, RefusesPitchesThatOverlap) {
  Buffer<int, TypeParam> buffer(200);
  const auto copy_with = [&](std::size_t row, std::size_t slice) {
    limen::copy(Pitched<int>{buffer.data(), row, slice}, Pitched<int>{buffer.data() + 100, 4, 16},
                {4, 4, 4}, StreamView<TypeParam>{});
  };
  EXPECT_THAT([&] { copy_with(3, 16); }, ThrowsMessage<Error>(HasSubstr("rows of the dest")));
  EXPECT_THAT([&] { copy_with(4, 15); }, ThrowsMessage<Error>(HasSubstr("slices of the dest")));
}

TYPED_TEST(Memory, IsReachableFromItsOwnBackendOnly) {
  const Buffer<int, TypeParam> buffer(8);
  const PinnedBuffer<int> pinned(8);
  constexpr bool on_gpu = std::is_same_v<TypeParam, Gpu>;
  EXPECT_EQ(reachable_from<Gpu>(buffer.data() + 3), on_gpu);
  EXPECT_EQ(reachable_from<Cpu>(buffer.data() + 3), !on_gpu);
  EXPECT_TRUE(reachable_from<TypeParam>(pinned.data()));
  EXPECT_TRUE(peek_error().ok());
}

LIMEN_BACKEND_SUITE(Streams);

TYPED_TEST(Streams, AreOrderedAndTimedByEvents) {
  const std::size_t size = 1 << 22;
  const auto source = upload<TypeParam>(counting(size));
  Buffer<int, TypeParam> middle(size);
  PinnedBuffer<int> last(1);
  const Stream<TypeParam> producer(stream_priorities<TypeParam>().lowest);
  const Stream<TypeParam> consumer(stream_priorities<TypeParam>().highest);
  Event<TypeParam> start;
  Event<TypeParam> produced(Timing::off);
  Event<TypeParam> stop;

  start.record(producer);
  limen::copy(middle.data(), source.data(), size, producer);
  produced.record(producer);
  produced.wait(consumer);
  limen::copy(last.data(), middle.data() + size - 1, 1, consumer);
  stop.record(consumer);
  EXPECT_GT(stop.seconds_since(start), 0);
  EXPECT_EQ(*last.data(), static_cast<int>(size));
}

TEST(NoGpu, GivesErrorsThatNameTheCall) {
  if (gpu_count() > 0) {
    GTEST_SKIP() << "there is a GPU";
  }
  EXPECT_THAT([] { (Buffer<int, Gpu>(2)); },
              ThrowsMessage<DeviceError>(HasSubstr("Malloc of 8 bytes failed")));
  EXPECT_THAT([] { Stream<Gpu>(); }, ThrowsMessage<DeviceError>(HasSubstr("StreamCreate")));
  EXPECT_THAT([] { select_gpu(0); }, ThrowsMessage<Error>(HasSubstr("no GPU 0")));
}

using GpuRuntime = GpuTest;

TEST_F(GpuRuntime, DescribesTheChosenDevice) {
  select_gpu(gpu_count() - 1);
  EXPECT_EQ(current_gpu(), gpu_count() - 1);
  select_gpu(0);
  EXPECT_THROW(select_gpu(gpu_count()), Error);
  const GpuProperties gpu = gpu_properties();
  EXPECT_FALSE(gpu.name.empty());
  EXPECT_GT(gpu.multiprocessors, 0);
  EXPECT_GE(gpu.most_shared_bytes_per_block, gpu.shared_bytes_per_block);
  EXPECT_LE(gpu_free_bytes(), gpu.memory_bytes);
}

TEST_F(GpuRuntime, ReportsAFailedAllocationOnce) {
  EXPECT_THAT([] { (Buffer<char, Gpu>(std::size_t{1} << 50)); },
              ThrowsMessage<DeviceError>(HasSubstr("Malloc of 1125899906842624 bytes failed")));
  EXPECT_TRUE(peek_error().ok());
  void* data = nullptr;
  EXPECT_TRUE(LIMEN_TRY(Malloc, &data, std::size_t{1} << 50).out_of_memory());
  EXPECT_FALSE(last_error().ok());
}

TEST_F(GpuRuntime, KeepsANativeErrorUntilItIsTaken) {
  const DeviceStatus status = LIMEN_TRY(SetDevice, gpu_count());
  EXPECT_THAT(status.name(), HasSubstr("InvalidDevice"));
  EXPECT_EQ(peek_error().code, status.code);
  EXPECT_EQ(last_error().code, status.code);
  EXPECT_TRUE(peek_error().ok());
}

TEST_F(GpuRuntime, GivesAStreamItsPriorityAndMovesIt) {
  const int highest = stream_priorities<Gpu>().highest;
  Stream<Gpu> first(highest);
  NativeStream native = first.native();
  const Stream<Gpu> second = std::move(first);
  EXPECT_EQ(second.priority(), highest);
  EXPECT_EQ(second.native(), native);
  EXPECT_EQ(first.native(), nullptr);  // NOLINT(*-use-after-move, *.Move)
}

// A build without a GPU has no vendor's type for the callback.
#if LIMEN_HAS_GPU
TEST_F(GpuRuntime, HoldsAStreamBehindTheDefaultOneUnlessItIsIndependent) {
  const auto source = upload<Gpu>(counting(1));
  PinnedBuffer<int> early(1);
  PinnedBuffer<int> late(1);
  const Stream<Gpu> independent(0, Order::independent);
  const Stream<Gpu> ordered;
  std::promise<void> gate;
  std::future<void> opened = gate.get_future();
  // It gives up, so that a stream which waits by mistake fails the test and does not hang it.
  const auto wait = [](auto /*stream*/, auto /*status*/, void* future) -> void {
    static_cast<std::future<void>*>(future)->wait_for(std::chrono::seconds(20));
  };
  LIMEN_CALL(StreamAddCallback, NativeStream{}, wait, &opened, 0);

  limen::copy(early.data(), source.data(), 1, independent);
  independent.synchronize();
  EXPECT_EQ(*early.data(), 1);
  limen::copy(late.data(), source.data(), 1, ordered);
  EXPECT_THAT(LIMEN_TRY(StreamQuery, NativeStream{}).name(), HasSubstr("NotReady"));
  EXPECT_THAT(LIMEN_TRY(StreamQuery, ordered.native()).name(), HasSubstr("NotReady"));
  static_cast<void>(last_error());
  EXPECT_EQ(*late.data(), 0);
  gate.set_value();
  ordered.synchronize();
  EXPECT_EQ(*late.data(), 1);
}
#endif

TEST_F(GpuRuntime, BorrowsANativeStream) {
  NativeStream native = nullptr;
  LIMEN_CALL(StreamCreate, &native);
  const auto source = upload<Gpu>(counting(1));
  PinnedBuffer<int> result(1);
  limen::copy(result.data(), source.data(), 1, StreamView<Gpu>(native));
  LIMEN_CALL(StreamSynchronize, native);
  EXPECT_EQ(*result.data(), 1);
  LIMEN_CALL(StreamDestroy, native);
}

TEST(Graph, RefusesTheDefaultStreamAndAnEmptyLaunch) {
  Graph graph;
  EXPECT_THAT([&] { graph.capture({}, [] {}); }, ThrowsMessage<Error>(HasSubstr("default stream")));
  EXPECT_THAT([&] { graph.launch({}); }, ThrowsMessage<Error>(HasSubstr("nothing has been")));
}

/// Effects that log their replay in lower case and their undo in upper case.
class HostEffects : public ::testing::Test {
 protected:
  void record_both() {
    Graph::record({.replay = [this] { log += 'a'; }, .undo = [this] { log += 'A'; }});
    Graph::record({.replay = [this] { log += 'b'; }, .undo = [this] { log += 'B'; }});
  }

  std::string log;
};

TEST_F(HostEffects, AreUndoneAfterCaptureAndReplayedBeforeTheLaunch) {
  const auto effects = detail::HostEffects::collect([this] {
    EXPECT_TRUE(Graph::capturing());
    record_both();
  });
  EXPECT_FALSE(Graph::capturing());
  effects.replay([this] { log += '!'; });
  EXPECT_EQ(log, "BAab!");
}

TEST_F(HostEffects, AreUndoneWhenALaterOneFindsTheGraphStale) {
  const auto effects = detail::HostEffects::collect([this] {
    record_both();
    Graph::record({.replay = [] { throw Error("stale"); }});
  });
  EXPECT_THROW(effects.replay([this] { log += '!'; }), Error);
  EXPECT_EQ(log, "BAabBA");
}

TEST_F(HostEffects, AreUndoneWhenTheCaptureThrows) {
  const auto fail = [this] {
    record_both();
    throw Error("bad work");
  };
  EXPECT_THROW(detail::HostEffects::collect(fail), Error);
  EXPECT_FALSE(Graph::capturing());
  EXPECT_EQ(log, "BA");
}

#ifdef _OPENMP
TEST(Team, SharesALoopInsideTheCallersOwnRegion) {
  std::vector<int> owner(9, -1);
#pragma omp parallel num_threads(3) default(none) shared(owner)
  parallel_for(Team{}, 9, [&](std::int64_t i) { owner[static_cast<size_t>(i)] = thread_index(); });
  EXPECT_EQ(owner, (std::vector{0, 0, 0, 1, 1, 1, 2, 2, 2}));
}
#endif

}  // namespace
}  // namespace limen::test
