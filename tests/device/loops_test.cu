// Loop bodies sit in free functions, as nvcc takes no device lambda in a test's private member.
#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>
#include <limen/device/atomic.hpp>
#include <limen/device/cache.hpp>
#include <limen/device/error.hpp>
#include <limen/device/loops.hpp>
#include <limen/device/prefetch.hpp>
#include <numeric>
#include <vector>

#include "support/backends.hpp"
#include "transfer.hpp"

namespace limen::test {
namespace {

using std::int64_t;

/// Counts visits in a flat array whose strides are 1, 10, 100 and 1000.
struct CountVisit {
  std::int32_t* visits;
  int64_t origin = 0;

  LIMEN_INLINE void operator()(int64_t x, int64_t y = 0, int64_t z = 0, int64_t w = 0) const {
    atomic_add(visits + (x - origin) + 10 * y + 100 * z + 1000 * w, 1);
  }
};

/// Expects one visit to each slot of CountVisit for which `inside` holds, and none elsewhere.
template <class Backend, class Indices, class Inside>
void expect_visits(Indices indices, Inside inside, int64_t origin = 0) {
  Buffer<std::int32_t, Backend> visits(10000);
  const Stream<Backend> stream;
  parallel_for(stream, indices, CountVisit{visits.data(), origin});
  int slot = 0;
  for (const std::int32_t count : download(visits)) {
    ASSERT_EQ(count, inside(slot) ? 1 : 0) << "slot " << slot;
    ++slot;
  }
}

bool digit_in(int slot, int stride, int begin, int end) {
  return slot / stride % 10 >= begin && slot / stride % 10 < end;
}

LIMEN_BACKEND_SUITE(ParallelFor);

TYPED_TEST(ParallelFor, CoversACountWithItsLastPartialBlock) {
  for (const int count : {-1, 0, 1, 255, 256, 257, 1000}) {
    expect_visits<TypeParam>(count, [=](int slot) { return slot < count; });
  }
}

TYPED_TEST(ParallelFor, CoversARangeAtAnyOffset) {
  for (const int64_t origin : {int64_t{-500}, int64_t{1} << 40}) {
    expect_visits<TypeParam>(
        IndexRange{origin + 3, origin + 700}, [](int slot) { return slot >= 3 && slot < 700; },
        origin);
  }
}

TYPED_TEST(ParallelFor, CoversBoxesOfUpToFourDimensions) {
  const auto in_x = [](int slot) { return digit_in(slot, 1, 1, 8); };
  const auto in_xy = [=](int slot) { return in_x(slot) && digit_in(slot, 10, 2, 5); };
  const auto in_xyz = [=](int slot) { return in_xy(slot) && digit_in(slot, 100, 0, 9); };
  expect_visits<TypeParam>(IndexBox<1>{{1}, {8}}, [=](int s) { return s < 10 && in_x(s); });
  expect_visits<TypeParam>(IndexBox<2>{{1, 2}, {8, 5}}, [=](int s) { return s < 100 && in_xy(s); });
  expect_visits<TypeParam>(IndexBox<3>{{1, 2, 0}, {8, 5, 9}},
                           [=](int s) { return s < 1000 && in_xyz(s); });
  expect_visits<TypeParam>(IndexBox<4>{{1, 2, 0, 4}, {8, 5, 9, 9}},
                           [=](int s) { return in_xyz(s) && digit_in(s, 1000, 4, 9); });
  expect_visits<TypeParam>(IndexBox<2>{{5, 5}, {2, 2}}, [](int) { return false; });
}

TYPED_TEST(ParallelFor, CoversSitesByLanes) {
  expect_visits<TypeParam>(SitesByLanes{.sites = 7, .lanes = 45},
                           [](int slot) { return slot % 10 < 7 && slot / 10 < 45; });
}

TYPED_TEST(ParallelFor, RefusesABoxBeyond63Bits) {
  const IndexBox<2> box{.end = {int64_t{1} << 32, int64_t{1} << 31}};
  EXPECT_THROW(parallel_for(StreamView<TypeParam>{}, box, CountVisit{nullptr}), Error);
}

struct Tally {
  float singles;
  double doubles;
  std::uint32_t words;
  std::uint64_t wide_words;
  std::int32_t least;
  std::uint64_t most;
  std::uint32_t bits;
};

template <class Backend>
Tally tally_atomically(int64_t count) {
  Buffer<Tally, Backend> buffer(1);
  Tally* const tally = buffer.data();
  parallel_for(StreamView<Backend>{}, count, [=] LIMEN_HOST_DEVICE(int64_t i) {
    atomic_add(&tally->singles, 0.5F);
    atomic_add(&tally->doubles, static_cast<double>(i));
    atomic_add(&tally->words, 1U);
    atomic_add(&tally->wide_words, std::uint64_t{1} << 32);
    atomic_min(&tally->least, static_cast<std::int32_t>(-i));
    atomic_max(&tally->most, static_cast<std::uint64_t>(i) << 32);
    atomic_or(&tally->bits, 2U << (i % 31));
  });
  return download(buffer)[0];
}

TYPED_TEST(ParallelFor, LosesNoAtomicUpdate) {
  const Tally tally = tally_atomically<TypeParam>(100000);
  EXPECT_EQ(tally.singles, 50000.0F);
  EXPECT_EQ(tally.doubles, 99999.0 * 100000 / 2);
  EXPECT_EQ(tally.words, 100000U);
  EXPECT_EQ(tally.wide_words, std::uint64_t{100000} << 32);
  EXPECT_EQ(tally.least, -99999);
  EXPECT_EQ(tally.most, std::uint64_t{99999} << 32);
  EXPECT_EQ(tally.bits, ~1U);
}

template <class T>
struct StreamOut {
  T* values;

  LIMEN_INLINE void operator()(int64_t i) const {
    store_streaming(values + 2 * i, static_cast<T>(static_cast<float>(i) + 0.5F));
  }
};

template <class T, class Backend>
void expect_streamed_stores() {
  Buffer<T, Backend> buffer(600);
  parallel_for(StreamView<Backend>{}, 300, StreamOut<T>{buffer.data()});
  const auto values = download(buffer);
  for (std::size_t k = 0; k < values.size(); ++k) {
    ASSERT_EQ(static_cast<float>(values[k]), k % 2 == 0 ? static_cast<float>(k + 1) / 2 : 0) << k;
  }
}

TYPED_TEST(ParallelFor, StreamsStoresOfEachWidthAndLeavesTheirNeighbours) {
  expect_streamed_stores<Half, TypeParam>();
  expect_streamed_stores<float, TypeParam>();
  expect_streamed_stores<double, TypeParam>();
}

template <class T>
struct AddNext {
  const T* from;
  T* to;
  LIMEN_INLINE void operator()(int64_t i) const {
    prefetch(from + i + 1);
    prefetch(to + i);
    to[i] = load_with_neighbours(from + i) + load_with_neighbours(from + i + 1);
  }
};

template <class T, class Backend>
void expect_hinted_loads() {
  std::vector<T> counts(301);  // the last 256 bytes reach beyond them
  std::iota(counts.begin(), counts.end(), T{});
  const auto from = upload<Backend>(counts);
  Buffer<T, Backend> to(300);
  parallel_for(StreamView<Backend>{}, 300, AddNext<T>{from.data(), to.data()});
  const auto sums = download(to);
  for (std::size_t k = 0; k < sums.size(); ++k) ASSERT_EQ(sums[k], static_cast<T>(2 * k + 1));
  EXPECT_EQ(download(from), counts);
}

TYPED_TEST(ParallelFor, LoadsEachValueItselfWhateverTheCacheIsToldToFetch) {
  expect_hinted_loads<std::int32_t, TypeParam>();
  expect_hinted_loads<float, TypeParam>();
  expect_hinted_loads<double, TypeParam>();
}

struct One {
  LIMEN_INLINE float operator()(int64_t /*i*/) const { return 1; }
};

struct Product {
  LIMEN_INLINE int64_t operator()(int64_t x, int64_t y = 1) const { return x * y; }
};

struct Reciprocal {
  LIMEN_INLINE float operator()(int64_t i) const { return 1.0F / static_cast<float>(i); }
};

/// Of 12 bytes, so that lanes must exchange it in pieces.
struct Moments {
  Array<std::int32_t, 3> sums;

  LIMEN_INLINE Moments operator+(const Moments& other) const {
    return {{sums[0] + other.sums[0], sums[1] + other.sums[1], sums[2] + other.sums[2]}};
  }
};

struct MomentsOf {
  LIMEN_INLINE Moments operator()(int64_t i) const {
    const auto n = static_cast<std::int32_t>(i);
    return {{1, n, n * n}};
  }
};

LIMEN_BACKEND_SUITE(ParallelReduce);

TYPED_TEST(ParallelReduce, SumsOnesExactlyWithOneWorkspace) {
  const Stream<TypeParam> stream;
  Reduction<float, TypeParam> sum;
  for (const int count : {31, 33, 63, 65, 1000, 0, 1, 4096, 4097, 1000003, 8192}) {
    parallel_reduce(stream, sum, count, 0.0F, One{});
    EXPECT_EQ(sum.value(stream), static_cast<float>(count));
  }
}

TYPED_TEST(ParallelReduce, SumsMoreTilesThanItHasParts) {
  const int64_t n = 20000003;
  EXPECT_EQ(parallel_reduce(StreamView<TypeParam>{}, n, int64_t{0}, Product{}), n * (n - 1) / 2);
}

TYPED_TEST(ParallelReduce, FindsTheExtremesOfABox) {
  const StreamView<TypeParam> stream;
  const IndexBox<2> box{{-70, 3}, {-1, 100}};
  EXPECT_EQ(parallel_reduce(stream, box, INT64_MAX, Product{}, Minimum{}), -70 * 99);
  EXPECT_EQ(parallel_reduce(stream, box, INT64_MIN, Product{}, Maximum{}), -2 * 3);
}

TYPED_TEST(ParallelReduce, SumsAStruct) {
  const int n = 1500;
  const auto sums = parallel_reduce(StreamView<TypeParam>{}, n + 1, Moments{}, MomentsOf{}).sums;
  EXPECT_EQ(sums[0], n + 1);
  EXPECT_EQ(sums[1], n * (n + 1) / 2);
  EXPECT_EQ(sums[2], int64_t{n} * (n + 1) * (2 * n + 1) / 6);
}

template <class Backend>
float harmonic_number(int64_t n) {
  return parallel_reduce(StreamView<Backend>{}, IndexRange{1, n + 1}, 0.0F, Reciprocal{});
}

TYPED_TEST(ParallelReduce, RepeatsToTheBit) {
  const float first = harmonic_number<TypeParam>(1000000);
  EXPECT_NEAR(first, std::log(1e6) + 0.5772156649, 1e-4);  // Euler's constant
  for (int repeat = 0; repeat < 5; ++repeat) {
    EXPECT_EQ(harmonic_number<TypeParam>(1000000), first);
  }
}

TEST(Threads, DoNotChangeAReduction) {
  const float on_all_threads = harmonic_number<Cpu>(100000);
  // Inside a region, each thread does a whole loop by itself.
  parallel_region([=](Team) { EXPECT_EQ(harmonic_number<Cpu>(100000), on_all_threads); });
}

TEST(Threads, AreNumberedAndTakeTurnsInACriticalSection) {
  const int threads = thread_count();
  int total = 0;
  parallel_region([&](Team) {
    EXPECT_EQ(thread_count(), threads);
    for (int repeat = 0; repeat < 10000; ++repeat) {
      critical([&] { total += thread_index() + 1; });
    }
  });
  EXPECT_EQ(total, 10000 * threads * (threads + 1) / 2);
  EXPECT_EQ(thread_index(), 0);
}

TEST(Threads, FinishOneSharedLoopBeforeTheNext) {
  constexpr int64_t size = 100001;
  Buffer<int64_t, Cpu> first(size);
  Buffer<int64_t, Cpu> second(size);
  parallel_region([&](Team team) {
    parallel_for(team, size, [&](int64_t i) { first.data()[i] += i; });
    parallel_for(team, size, [&](int64_t i) { second.data()[i] += first.data()[size - 1 - i]; });
  });
  for (int64_t i = 0; i < size; ++i) {
    ASSERT_EQ(second.data()[i], size - 1 - i);
  }
}

TEST(Threads, PassAnExceptionToTheCaller) {
  const auto fail_at_end = [](int64_t i) {
    if (i == 99) {
      throw Error("last");
    }
  };
  EXPECT_THROW(parallel_for(StreamView<Cpu>{}, 100, fail_at_end), Error);
}

#if LIMEN_HAS_GPU
/// Counts the visits to the first and last index of every 2^24.
struct CountEdges {
  std::int32_t* visits;

  LIMEN_INLINE void operator()(int64_t i) const {
    if (((i + 1) & 0xffffff) < 2) {
      atomic_add(visits + (i >> 24), 1);
    }
  }
};

using GpuLoops = GpuTest;

TEST_F(GpuLoops, CountBeyond32Bits) {
  const int64_t count = int64_t{1} << 33;
  const Stream<Gpu> stream;
  Buffer<std::int32_t, Gpu> visits(512);
  parallel_for(stream, count, CountEdges{visits.data()});
  EXPECT_EQ(download(visits), std::vector<std::int32_t>(512, 2));

  const int64_t n = 70000;
  const int64_t triangle = n * (n - 1) / 2;
  EXPECT_EQ(parallel_reduce(stream, IndexBox<2>{.end = {n, n}}, int64_t{0}, Product{}),
            triangle * triangle);
}
#endif

}  // namespace
}  // namespace limen::test
