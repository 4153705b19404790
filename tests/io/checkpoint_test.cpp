// Checkpoints between blocks, domains, back ends and ways to store a field, and their refusals.
#include <unistd.h>

#include <bit>
#include <complex>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <limits>

#include <limen/domain/fields.hpp>
#include <limen/io/checkpoint.hpp>
#include <limen/io/vtkhdf.hpp>

#include "NoSlipD3Q19.hpp"
#include "TrtD3Q19.hpp"
#include "support/backends.hpp"
#include "support/grids.hpp"

namespace limen::test {
namespace {

namespace fs = std::filesystem;

const Field<float> u("u");

class Folder {
 public:
  Folder() { fs::create_directory(path_); }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() { fs::remove_all(path_); }

  fs::path operator/(const std::string& name) const { return path_ / name; }
  [[nodiscard]] auto files() const { return std::distance(fs::directory_iterator(path_), {}); }

 private:
  fs::path path_ = fs::temp_directory_path() / ("limen prüfung " + std::to_string(getpid()));
};

std::string contents(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

/// A block of noise at a step.
template <class Backend = Cpu>
Block<Backend> noisy_block(Extent extent, int seed, int steps, const FieldOptions& field = {},
                           const BlockOptions& options = {}) {
  Block<Backend> block(extent, options);
  block.template add<float>("u", field);
  for (int step = 0; step < steps; ++step) block.end_step();
  fill(block, u, noisy(seed));
  return block;
}

template <class Backend>
::testing::AssertionResult has_noise(const Block<Backend>& block, int seed, int ghost) {
  const Geometry& geometry = block.geometry();
  return holds(download(block, u), geometry.with_ghosts(ghost), [&](Cell cell, int k) {
    return noise(seed, image(geometry.origin + cell, geometry.period), k);
  });
}

LIMEN_BACKEND_SUITE(Checkpoint);

TYPED_TEST(Checkpoint, RestoresGhostCellsAndBothArraysOnOtherBlocksAndBackEnds) {
  const Folder folder;
  const std::array<bool, 3> periodic{true, false, true};
  const Cell size{7, 6, 1};  // The ghost layers along z lie two periods away.
  for (const Cell written : {Cell{1, 1, 1}, Cell{3, 2, 1}}) {
    Domain<TypeParam> first(size, {.blocks = written, .periodic = periodic});
    first.template add<float>("u", {.components = 2, .ghost = 2, .next = true});
    first.end_step();
    fill(first, u, noisy(1));
    first.set_step(5'000'000'001);
    save_checkpoint(folder / "a", first, {u}, {.setup = "case", .notes = {"a\0b", 3}});

    const FieldOptions other{
        .components = 2, .ghost = 2, .next = true, .layout = Layout::interleaved};
    const auto whole = noisy_block(size, 2, 0, other, {.periodic = periodic});
    EXPECT_EQ(load_checkpoint(folder / "a", whole, {u}, "case"), std::string("a\0b", 3));
    EXPECT_EQ(whole.step(), 5'000'000'001);
    EXPECT_TRUE(has_noise(whole, 1, 2));
    save_checkpoint(folder / "b", whole, {u});

    for (const Layout layout : {Layout::planar, Layout::interleaved}) {
      Domain<TypeParam> last(size, {.cuts = {{{1, 5}, {4}, {}}}, .periodic = periodic});
      last.template add<float>("u", {.components = 2, .ghost = 2, .next = true, .layout = layout});
      EXPECT_EQ(load_checkpoint(folder / "b", last, {u}), "");
      for (int array = 0; array < 2; ++array, last.end_step()) {
        EXPECT_EQ(last.step(), 5'000'000'001 + array);
        for (const auto& block : last.blocks()) EXPECT_TRUE(has_noise(block, 1, 2));
      }
    }
  }
}

TYPED_TEST(Checkpoint, CarriesPopulationsBetweenStreamingPatternsAtEvenAndOddSteps) {
  const Folder folder;
  const auto patterns = {Streaming::pull, Streaming::aa, Streaming::esoteric_pull};
  const std::array<bool, 3> periodic{false, true, false};
  for (const Streaming from : patterns) {
    for (const int steps : {2, 3}) {
      const auto first = noisy_block<TypeParam>(
          {5, 4}, 1, steps, {.lattice = D2Q9, .streaming = from}, {.periodic = periodic});
      save_checkpoint(folder / "a", first, {u});
      for (const Streaming to : patterns) {
        Domain<TypeParam> last({5, 4}, {.blocks = {2, 2, 1}, .periodic = periodic});
        last.template add<float>("u", {.lattice = D2Q9, .streaming = to});
        for (int parity = 0; parity < 2; ++parity, last.end_step()) {
          fill(last, u, 0);
          load_checkpoint(folder / "a", last, {u});
          EXPECT_EQ(last.step(), steps);
          for (const auto& block : last.blocks()) EXPECT_TRUE(has_noise(block, 1, 0));
        }
      }
    }
  }
}

TYPED_TEST(Checkpoint, LetsAFlowGoOnToTheSameBitsInAnotherPatternOnOtherBlocks) {
  const Folder folder;
  const auto solid = [](Cell c) { return c.x >= 4 && c.y >= 3; };
  const auto run = [&](Streaming pattern, Cell blocks, bool restart, int last_step) {
    Domain<TypeParam> domain({8, 6, 4},
                             {.blocks = blocks, .periodic = {true, false, true}, .solid = solid});
    domain.template add<float>("u", {.lattice = D3Q19, .streaming = pattern});
    DomainFlags flags(domain);
    flags.set(flags.add(wall.name()), [](Cell) { return true; });
    flags.set(flags.add(fluid.name()));
    flags.set(wall, solid);
    library::TrtD3Q19<float, TypeParam> sweep({.f = u, .omega = 1.3});
    library::NoSlipD3Q19<float, TypeParam> walls({.f = u});
    walls.bind(domain, flags, walls_of_fluid);
    fill(domain, u, [](Cell cell, int k) { return noise(1, cell, k) / 100; });
    if (restart) load_checkpoint(folder / "a", domain, {u});
    for (; domain.step() < last_step; domain.end_step()) {
      domain.exchange(u);
      walls.run(domain);
      sweep.run(domain);
    }
    save_checkpoint(folder / "a", domain, {u});
    check_finite(domain, u, flags, fluid);
    return checksum(domain, u, flags, fluid);
  };
  const std::uint64_t unbroken = run(Streaming::pull, {1, 1, 1}, false, 9);
  EXPECT_NE(run(Streaming::aa, {2, 2, 1}, false, 3), unbroken);
  run(Streaming::esoteric_pull, {1, 1, 1}, true, 6);
  run(Streaming::pull, {2, 2, 2}, true, 7);
  EXPECT_EQ(run(Streaming::aa, {3, 1, 2}, true, 9), unbroken);
}

TYPED_TEST(Checkpoint, KeepsTheBitsOfEachType) {
  const Folder folder;
  const auto check = [&]<class T>(T value) {
    Block<TypeParam> first({3, 2});
    Block<TypeParam> last({3, 2});
    const auto field = first.template add<T>("v");
    last.template add<T>("v");
    fill(first, field, value);
    save_checkpoint(folder / "a", first, {field});
    load_checkpoint(folder / "a", last, {field});
    using Bytes = std::array<char, sizeof(T)>;
    EXPECT_EQ(std::bit_cast<Bytes>(download(last, field)({2, 1})), std::bit_cast<Bytes>(value));
  };
  check(std::bit_cast<Half>(std::uint16_t{0xfc01}));
  check(std::bit_cast<double>(0xfff0'0000'0000'0123U));
  check(std::int32_t{-7});
  check(std::complex<float>(-0.0F, std::numeric_limits<float>::denorm_min()));
}

TYPED_TEST(Checkpoint, LeavesTheCellsOfLeftOutBlocksAsTheyAre) {
  const Folder folder;
  const Box solid{{3, 0, 0}, {6, 2, 1}};
  Domain<TypeParam> first(
      {6, 4}, {.blocks = {2, 2, 1}, .solid = [&](Cell c) { return solid.contains(c); }});
  first.template add<float>("u");
  fill(first, u, noisy(1));
  ASSERT_EQ(first.blocks().size(), 3U);
  save_checkpoint(folder / "a", first, {u});
  const auto last = noisy_block<TypeParam>({6, 4}, 2, 0);
  load_checkpoint(folder / "a", last, {u});
  EXPECT_TRUE(holds(download(last, u), last.interior(),
                    [&](Cell cell, int) { return noise(solid.contains(cell) ? 2 : 1, cell); }));
}

TYPED_TEST(Checkpoint, MovesFieldsLargerThanItsBuffer) {
  const Folder folder;
  for (const Cell size : {Cell{1100, 1000, 1}, Cell{500, 500, 5}}) {
    const auto first = noisy_block<TypeParam>(size, 1, 0, {.ghost = 0});
    Block<TypeParam> last(size);
    last.template add<float>("u");
    save_checkpoint(folder / "a", first, {u});
    load_checkpoint(folder / "a", last, {u});
    EXPECT_EQ(checksum(last, u), checksum(first, u));
  }
}

TEST(CheckpointFile, OfOneBlockServesThatPartOfTheGridOnly) {
  const Folder folder;
  const BlockOptions part{.origin = {2, 0, 0}, .grid = {8, 3, 1}};
  save_checkpoint(folder / "a", noisy_block({4, 3}, 1, 0, {}, part), {u});
  const auto same = noisy_block({4, 3}, 2, 0, {}, part);
  load_checkpoint(folder / "a", same, {u});
  EXPECT_TRUE(has_noise(same, 1, 1));
  EXPECT_TRUE(refused([&] { load_checkpoint(folder / "a", noisy_block({8, 3}, 2, 0), {u}); },
                      {"only the cells from (2, 0, 0) up to (6, 3, 1)"}));
}

TEST(CheckpointFile, IsRefusedOrHarmlessWithAnyByteChangedAndRefusedWhenCut) {
  const Folder folder;
  const fs::path path = folder / "a";
  Domain<Cpu> first({4, 3}, {.blocks = {2, 1, 1}});
  first.add<float>("u");
  first.set_step(7);
  fill(first, u, noisy(1));
  save_checkpoint(path, first, {u}, {.setup = "case", .notes = "notes"});
  const std::string whole = contents(path);

  // The cause of the refusal, after which nothing may have changed; or none.
  const auto load = [&]() -> std::string {
    const auto last = noisy_block({4, 3}, 2, 0);
    try {
      EXPECT_EQ(load_checkpoint(path, last, {u}, "case"), "notes");
      EXPECT_TRUE(last.step() == 7 && has_noise(last, 1, 1));
      return {};
    } catch (const Error& error) {
      EXPECT_TRUE(last.step() == 0 && has_noise(last, 2, 1));
      return error.what();
    }
  };
  std::size_t refusals = 0;
  std::fstream file(path, std::ios::binary | std::ios::in | std::ios::out);
  for (std::size_t i = 0; i < whole.size(); ++i) {
    const auto at = static_cast<std::streamoff>(i);
    file.seekp(at).put(static_cast<char>(whole[i] ^ 1 << i % 8)).flush();
    if (const std::string cause = load(); !cause.empty()) {
      ASSERT_THAT(cause, ::testing::ContainsRegex("it is (damaged|truncated)")) << "byte " << i;
      ++refusals;
    }
    file.seekp(at).put(whole[i]).flush();
  }
  EXPECT_GT(refusals, 1000U);
  for (std::size_t size = whole.size() - 1; size > 0; size = size * 9 / 10) {
    fs::resize_file(path, size);
    EXPECT_THAT(load(), ::testing::HasSubstr(size > 100 ? "it is truncated" : "it is ")) << size;
  }
}

TEST(CheckpointFile, OfSomethingElseIsRefusedWithTheCause) {
  const Folder folder;
  const auto saved = noisy_block({4, 3}, 1, 1, {.components = 9});
  save_checkpoint(folder / "a", saved, {u}, {.setup = "Re 10"});
  write_vtkhdf(folder / "image", saved, {u});
  std::ofstream(folder / "text") << "1, 2, 3";
  std::ofstream(folder / "empty").flush();

  auto block = noisy_block({4, 3}, 2, 0, {.components = 9});
  const auto v = block.add<float>("v");
  const auto expect = [&](const std::string& name, const AnyBlocks& blocks,
                          const std::vector<AnyField>& fields, const std::string& cause) {
    EXPECT_TRUE(refused([&] { load_checkpoint(folder / name, blocks, fields, "Re 10"); },
                        {"cannot restart from " + (folder / name).string(), cause}));
  };
  expect("absent", block, {u}, "No such file");
  expect("", block, {u}, "not a regular file");
  expect("empty", block, {u}, "it is empty");
  expect("text", block, {u}, "not an HDF5 file");
  expect("image", block, {u}, "not a limen checkpoint");
  expect("a", block, {u, v}, "it has no field 'v'");
  expect("a", block, {Field<double>("u")}, "holds float, not double");
  expect("a", noisy_block({3, 4}, 2, 0), {u}, "the grid is 4x3 in the file, but 3x4");
  expect("a", noisy_block({4, 3, 1}, 2, 0), {u}, "but 4x3x1");
  expect("a", noisy_block({4, 3}, 2, 0, {}, {.periodic = {true, false, false}}), {u}, "the period");
  expect("a", noisy_block({4, 3}, 2, 0), {u}, "is 9 x float in the file, but 1 x float");
  expect("a", noisy_block({4, 3}, 2, 0, {.lattice = D2Q9}), {u}, "but 9 x float on D2Q9");
  Block<Cpu> doubles({4, 3});
  expect("a", doubles, {doubles.add<double>("u", {.components = 9})}, "but 9 x double");
  EXPECT_TRUE(refused([&] { load_checkpoint(folder / "a", block, {u}, "Re 20"); },
                      {"the setup is 'Re 10' in the file, but 'Re 20'"}));
  EXPECT_TRUE(block.step() == 0 && has_noise(block, 2, 1));
}

TEST(CheckpointFile, TakesTheEarlierOnesPlaceLinkAndPermissions) {
  const Folder folder;
  const auto block = noisy_block({4, 3}, 1, 0);
  const fs::perms own = fs::perms::owner_read | fs::perms::owner_write;
  std::ofstream(folder / "a") << "earlier";
  fs::permissions(folder / "a", own);
  fs::create_symlink("a", folder / "link");
  save_checkpoint(folder / "link", block, {u});
  EXPECT_TRUE(fs::is_symlink(folder / "link"));
  EXPECT_EQ(fs::status(folder / "a").permissions(), own);
  EXPECT_EQ(load_checkpoint(folder / "a", block, {u}), "");
  EXPECT_EQ(folder.files(), 2);
}

TEST(Output, ThatCannotBeWrittenIsRefusedAndLeavesNoFile) {
  const Folder folder;
  auto block = noisy_block({4, 3}, 1, 0);
  const auto flags = walled(block);
  const fs::path path = folder / "a";
  EXPECT_TRUE(refused([&] { save_checkpoint(folder / "b/a", block, {u}); }, {"b/a: No such file"}));
  EXPECT_TRUE(refused([&] { save_checkpoint(folder / "", block, {u}); }, {"not a regular file"}));
  EXPECT_TRUE(refused([&] { save_checkpoint(path, block, {}); }, {"no field"}));
  EXPECT_TRUE(refused([&] { save_checkpoint(path, block, {u, u}); }, {"'u' was named twice"}));
  EXPECT_TRUE(
      refused([&] { save_checkpoint(path, block, {Field<float>("v")}); }, {"no field 'v'"}));
  EXPECT_TRUE(refused([&] { write_vtkhdf(path, block, {block.add<float>("m/s")}); }, {"'m/s'"}));
  EXPECT_TRUE(refused([&] { write_vtkhdf(path, block, {u}, {.spacing = 0}); }, {"spacing"}));
  EXPECT_TRUE(
      refused([&] { write_vtkhdf(path, block, {block.add<float>("domain")}, flags, fluid); },
              {"'domain' is taken"}));
  EXPECT_EQ(folder.files(), 0);
}

}  // namespace
}  // namespace limen::test
