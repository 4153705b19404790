// Partitions, exchanges and what ranks say to each other.
#include <cmath>
#include <complex>
#include <random>

#include <limen/domain/fields.hpp>
#include <limen/execute/exact_sum.hpp>
#include <limen/execute/halo_of.hpp>

#include "Heat.hpp"
#include "TrtD3Q19.hpp"
#include "support/backends.hpp"
#include "support/grids.hpp"
#include "support/ranks.hpp"

namespace limen::test {
namespace {

/// One of many ranks, whose others add nothing and send nothing.
class Lonely final : public Transport {
 public:
  explicit Lonely(int size) : size_(size) {}
  [[nodiscard]] int rank() const override { return 0; }
  [[nodiscard]] int size() const override { return size_; }
  [[nodiscard]] bool takes_gpu_memory() const override { return false; }
  void add(std::span<std::uint64_t> /*words*/) override {}
  Wait start(std::span<const Message> /*sends*/, std::span<const Message> /*receives*/) override {
    return [] {};
  }
  void abort(int /*status*/) override {}

 private:
  int size_;
};

Ranks one_of_many(int size) { return Ranks(std::make_shared<Lonely>(size)); }

TEST(Partitions, CutAcrossRowsLastByDefault) {
  EXPECT_EQ(Partition({512, 512, 512}, {.ranks = one_of_many(4)}).counts(), (Cell{1, 2, 2}));
  EXPECT_EQ(Partition({4096, 64, 64}, {.ranks = one_of_many(4)}).counts(), (Cell{4, 1, 1}));
  EXPECT_EQ(Partition({100, 100}, {.ranks = one_of_many(3)}).counts(), (Cell{1, 3, 1}));
}

TEST(Partitions, GiveEachRankBlocksOfAboutAsManyCells) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 200; ++trial) {
    const auto upto = [&](int n) {
      return 1 + static_cast<int>(random() % static_cast<unsigned>(n));
    };
    const Cell grid{upto(40), upto(40), upto(40)};
    const Cell blocks{upto(std::min(grid.x, 5)), upto(std::min(grid.y, 5)),
                      upto(std::min(grid.z, 5))};
    const int ranks = upto(static_cast<int>(Box{{}, blocks}.count()));
    const Partition partition(grid, {.ranks = one_of_many(ranks), .blocks = blocks});
    const std::int64_t largest = Box{
        {},
        {pieces(grid.x, blocks.x), pieces(grid.y, blocks.y),
         pieces(grid.z, blocks.z)}}.count();
    std::int64_t total = 0;
    for (int rank = 0; rank < ranks; ++rank) {
      std::int64_t cells = 0;
      for (const std::size_t block : partition.blocks_of(rank))
        cells += partition.cells(block).count();
      EXPECT_GT(cells, 0);
      EXPECT_LE(cells, Box({}, grid).count() / ranks + 2 * largest);
      total += cells;
    }
    EXPECT_EQ(total, Box({}, grid).count());
  }
}

TEST(Partitions, RefuseCutsThatMakeNoBlocks) {
  const auto make = [](const DomainOptions& options) {
    return [=] { Partition({8, 6, 4}, options); };
  };
  EXPECT_TRUE(refused(make({.blocks = {1, 7, 1}}), {"6 cells along y", "7 blocks"}));
  EXPECT_TRUE(refused(make({.blocks = {-1, 1, 1}}), {"-1 blocks"}));
  EXPECT_TRUE(refused(make({.cuts = {{{5, 5}}}}), {"along x", "ascend"}));
  EXPECT_TRUE(refused(make({.cuts = {{{8}}}}), {"along x", "ascend"}));
  EXPECT_TRUE(refused(make({.blocks = {3, 1, 1}, .cuts = {{{5}}}}), {"3 blocks", "1 cuts"}));
  EXPECT_TRUE(refused(make({.ranks = one_of_many(3), .blocks = {2, 1, 1}}), {"3 ranks"}));
  EXPECT_TRUE(refused(make({.ranks = one_of_many(11)}), {"11 ranks"}));
  EXPECT_TRUE(
      refused([] { Partition({4096, 4096, 4096}, {.blocks = {4096, 4096, 4096}}); }, {"2^22"}));
}

TEST(Domains, LeaveOutSolidBlocksUnlessARankWouldHaveNone) {
  const auto solid = [](Cell cell) { return cell.x >= 7; };
  const Domain<Cpu> domain({16, 32}, {.ranks = all_ranks(), .blocks = {4, 4}, .solid = solid});
  EXPECT_EQ(domain.cell_count(), 8 * 32);
  EXPECT_EQ(all_ranks().sum(domain.blocks().size()), 8U);

  const Domain<Cpu> rock(
      {16, 32}, {.ranks = all_ranks(), .blocks = {4, 4}, .solid = [](Cell) { return true; }});
  EXPECT_EQ(rock.blocks().size(), 1U);
}

TEST(Exchanges, SendOnlyWhatKernelsRead) {
  // Six faces of 16 x 16 and twelve edges of 16, each to a rank of its own.
  Domain<Cpu> domain(
      {48, 48, 48},
      {.ranks = one_of_many(27), .blocks = {3, 3, 3}, .periodic = {true, true, true}});
  for (const Streaming streaming : {Streaming::pull, Streaming::aa, Streaming::esoteric_pull}) {
    const auto f = domain.add<float>(std::to_string(static_cast<int>(streaming)),
                                     {.lattice = D3Q19, .streaming = streaming});
    const library::TrtD3Q19<float, Cpu> flow({.f = f, .omega = 1});
    const Traffic traffic = Exchange(domain, halo_of(flow)).traffic();
    EXPECT_EQ(traffic.messages, 18);
    EXPECT_EQ(traffic.sent_bytes, 4 * (6 * 5 * 256 + 12 * 16));
    EXPECT_EQ(traffic.copied_bytes, 0);
  }
  const library::Heat<float, Cpu> heat({.u = domain.add<float>("u", {.next = true}), .alpha = 0.1});
  EXPECT_EQ(Exchange(domain, halo_of(heat)).traffic().sent_bytes, 4 * 6 * 256);
}

TEST(Exchanges, RefuseBadUse) {
  Domain<Cpu> domain({8, 8}, {.blocks = {2, 1}, .halo = 0});
  domain.add<float>("u");
  EXPECT_TRUE(refused([&] { Exchange(domain, {{"v"}}); }, {"no field 'v'"}));
  EXPECT_TRUE(refused([&] { Exchange(domain, {{"u", 1}}); }, {"'u'", "component 1"}));
  EXPECT_TRUE(refused([&] { Exchange(domain, {{"u", 0, {2, 0, 0}}}); }, {"1 ghost layers"}));

  const Exchange exchange(domain, {{"u", 0, {1, 0, 0}}});
  EXPECT_TRUE(refused([&] { exchange.finish(); }, {"without being started"}));
  exchange.start();
  EXPECT_TRUE(refused([&] { exchange.start(); }, {"before it had finished"}));
  exchange.finish();
  domain.blocks()[1].end_step();
  EXPECT_TRUE(refused([&] { exchange.start(); }, {"out of step"}));
  domain = Domain<Cpu>({8, 8});
  EXPECT_TRUE(refused([&] { exchange.start(); }, {"domain is gone"}));
}

LIMEN_BACKEND_SUITE(Ghosts);

TYPED_TEST(Ghosts, GetTheirImagesAcrossFacesEdgesAndCorners) {
  const Cell grid{9, 7, 3};
  // Some blocks are thinner than the ghost layers.
  Domain<TypeParam> domain(
      grid,
      {.ranks = all_ranks(), .cuts = {{{1, 2, 6}, {4}, {}}}, .periodic = {true, false, true}});
  using Complex = std::complex<double>;
  const auto value = [](Cell cell, int k) { return Complex(noise(1, cell, k), noise(2, cell, k)); };
  for (const Layout layout : {Layout::planar, Layout::interleaved}) {
    const auto u = domain.template add<Complex>(std::to_string(static_cast<int>(layout)),
                                                {.components = 2, .ghost = 2, .layout = layout});
    for (const auto& block : domain.blocks()) {
      auto values = download(block, u);
      for_each_cell(block.interior(), [&](Cell cell) {
        for (int k = 0; k < 2; ++k) values(cell, k) = value(block.geometry().origin + cell, k);
      });
      upload(block, u, values);
    }
    domain.exchange(u);
    int wrong = 0;
    for (const auto& block : domain.blocks()) {
      const auto values = download(block, u);
      for_each_cell(block.geometry().with_ghosts(2), [&](Cell cell) {
        const Cell global = image(block.geometry().origin + cell, domain.period());
        wrong += values(cell, 1) == (Box{{}, grid}.contains(global) ? value(global, 1) : 0) ? 0 : 1;
      });
    }
    EXPECT_EQ(wrong, 0);
    EXPECT_EQ(gather(domain, u, {{0, 5, 2}, {9, 6, 3}})({8, 5, 2}, 1), value({8, 5, 2}, 1));
  }
}

LIMEN_BACKEND_SUITE(Gathers);

TYPED_TEST(Gathers, In2DTakeABoxWithoutZ) {
  Domain<TypeParam> domain({8, 8}, {.ranks = all_ranks(), .blocks = {4, 2}});
  const auto u = domain.template add<float>("u");
  fill(domain, u, [](Cell cell) { return static_cast<float>(cell.x + 10 * cell.y); });
  const auto values = gather(domain, u, {{1, 2}, {7, 8}});
  ASSERT_EQ(values.cells().count(), 36);
  EXPECT_EQ(values({6, 7, 0}), 76);
}

TYPED_TEST(Ghosts, ThatAreNotFiniteDoNotCountButACellStopsEveryRank) {
  Domain<TypeParam> domain({8, 8}, {.ranks = all_ranks(), .blocks = {4, 2}});
  const auto u = domain.template add<float>("u");
  fill(domain, u, [](Cell cell) { return cell.x < 0 ? NAN : 0; });
  check_finite(domain, u);
  fill(domain, u, [](Cell cell) { return cell == Cell{7, 6, 0} ? NAN : 0; });
  EXPECT_TRUE(refused([&] { check_finite(domain, u); }, {"not finite", "(7, 6, 0)"}));
}

TEST(AllRanks, LearnEachOthersWordsAndErrors) {
  const Ranks& ranks = all_ranks();
  const auto size = static_cast<std::size_t>(ranks.size());
  const auto all = ranks.gather(std::string(static_cast<std::size_t>(ranks.rank()) * 5, 'a'));
  ASSERT_EQ(all.size(), size);
  EXPECT_EQ(all.back(), std::string((size - 1) * 5, 'a'));
  EXPECT_EQ(ranks.largest(static_cast<std::uint64_t>(ranks.rank())), size - 1);

  std::vector<ExactSum> sums(1);
  for (const double term : {1e300, -0.5, -1e300}) sums[0].add(term);
  total(ranks, sums);
  EXPECT_EQ(sums[0].value(), -0.5 * ranks.size());

  const auto fail_last = [&] {
    if (ranks.rank() + 1 == ranks.size()) throw Error("the disk is full");
  };
  EXPECT_TRUE(refused([&] { ranks.together(fail_last); }, {"the disk is full"}));
}

TEST(AllRanks, FindTheExtremesOfAnyWords) {
  const Ranks& ranks = all_ranks();
  const auto own = static_cast<std::uint64_t>(ranks.rank());
  const auto last = static_cast<std::uint64_t>(ranks.size() - 1);
  EXPECT_EQ(ranks.smallest(100 - own), 100 - last);
  std::array<std::uint64_t, 3> words{own, 100 - own, own == last ? UINT64_MAX : 1};
  auto by_sums = words;
  ranks.raise(words);
  EXPECT_EQ(words, (std::array<std::uint64_t, 3>{last, 100, UINT64_MAX}));
  if (ranks.transport() == nullptr) return;
  ranks.transport()->Transport::raise(by_sums);
  EXPECT_EQ(by_sums, words);
}

TEST(AllRanks, FindTheExtremesOfNumbersAndKeepANan) {
  const Ranks& ranks = all_ranks();
  const double own = -1.5 - ranks.rank();
  EXPECT_EQ(ranks.maximum(own), -1.5);
  EXPECT_EQ(ranks.minimum(own), -0.5 - ranks.size());
  EXPECT_TRUE(std::isnan(ranks.maximum(ranks.rank() == ranks.size() / 2 ? std::nan("") : own)));
}

TEST(AllRanks, ThrowWhatOneOfThemMeetsInSetUp) {
  const Ranks& ranks = all_ranks();
  Domain<Cpu> domain({8, 80}, {.ranks = ranks});
  const auto u = domain.add<float>("u");
  DomainFlags flags(domain);
  const Flag wall = flags.add("wall");
  const auto from_table = [](Cell cell) {
    if (cell == Cell{7, 79}) throw Error("the table is too short");
    return false;
  };
  EXPECT_TRUE(refused([&] { flags.set(wall, from_table); }, {"the table is too short"}));
  EXPECT_TRUE(refused([&] { fill(domain, u, from_table); }, {"the table is too short"}));
  const auto read_and_fill = [&] {
    if (ranks.rank() == 0) throw Error("there is no table");
    fill(domain, u, 1);
  };
  EXPECT_TRUE(refused([&] { ranks.together(read_and_fill); }, {"there is no table"}));
  EXPECT_EQ(ranks.sum(1), ranks.size());
}

}  // namespace
}  // namespace limen::test
