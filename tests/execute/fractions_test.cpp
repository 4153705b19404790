// How the CPU's threads share a sweep.
#include <gtest/gtest.h>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <semaphore>
#include <vector>

#include <limen/execute/cpu_fractions.hpp>

namespace limen::detail::fractions {
namespace {

constexpr int dear = 1 << 24;  // as the cost of a cell, it has threads help each other

Units<Slab> units_of(Box box, Cell packet) {
  Units<Slab> units;
  const auto keep = [&](const Slab& slab) { units.works[0] = slab; };
  cut_into_slabs(box, {packet, 1}, Callback<const Slab&>(keep));
  units.count = units.works[0].units;
  return units;
}

TEST(Fractions, TakeEachCellOnceWhateverItsCostAndPacket) {
  const Box box{{1, 2, 3}, {12, 25, 10}};
  for (const int cost : {1, dear}) {
    for (const Cell packet : {Cell{11, 3, 1}, Cell{4, 3, 1}, Cell{11, 5, 2}, Cell{11, 23, 7}}) {
      const Units<Slab> units = units_of(box, packet);
      std::vector<std::atomic<int>> visits(static_cast<std::size_t>(box.count()));
      const auto visit = [&](Box part) {
        for_each_cell(
            part, [&](Cell cell) { ++visits.at(static_cast<std::size_t>(box.index_of(cell))); });
      };
      const auto take = [&](std::uint32_t unit, Fraction own) {
        for_each_box(units.work(unit), own, Callback<Box>(visit));
      };
      for_each_fraction(units, cost, TakeFraction(take));
      EXPECT_EQ(std::vector<int>(visits.begin(), visits.end()), std::vector<int>(visits.size(), 1))
          << "at cost " << cost << ", in packets of " << to_string(packet);
    }
  }
}

TEST(Fractions, OfAThreadThatIsHeldUpGoToTheOthers) {
  std::atomic<int> threads = 0;
  parallel_region([&](Team /*team*/) { ++threads; });
  if (threads == 1 || threads > 256) GTEST_SKIP() << threads << " threads do not help each other";
  const Units<Slab> units = units_of({{}, {1, 1, 8192}}, {1, 1, 1});
  std::binary_semaphore second_taken(0);
  bool helped = false;
  const auto take = [&](std::uint32_t /*unit*/, Fraction own) {
    // The first two are of one thread's share.
    if (own.begin == 0)
      helped = own.whole > thread_count() && second_taken.try_acquire_for(std::chrono::minutes(1));
    if (own.begin == 1) second_taken.release();
  };
  for_each_fraction(units, dear, TakeFraction(take));
  EXPECT_TRUE(helped);
}

}  // namespace
}  // namespace limen::detail::fractions
