// Whole steps: overlapped, split over blocks or replayed as a graph, they give the plain step's
// bits.
#include <limits>

#include <limen/device/graph.hpp>
#include <limen/grid/inspect.hpp>
#include <limen/grid/wrap.hpp>

#include "Heat.hpp"
#include "NoSlipD3Q19.hpp"
#include "Robin.hpp"
#include "TrtD3Q19.hpp"
#include "support/backends.hpp"
#include "support/grids.hpp"

namespace limen::test::stepping {
namespace {

const Field<float> u("u");

bool in_lump(Cell cell) { return noise(1, {cell.x >> 1, cell.y >> 1, cell.z >> 1}) < 0.25; }
bool in_rubble(Cell cell) { return noise(2, cell) < 0.2; }

/// Heat in a porous body.
template <class B>
struct Cooling {
  using Backend = B;
  static FieldOptions options() { return {.ghost = decltype(walls)::ghost_width, .next = true}; }

  void add(const Block<Backend>& block) {
    fill(block, u, noisy(3));
    walls.bind(block, walled(block, in_lump), walls_of_fluid,
               [](Link link) { return static_cast<float>(noise(4, link.cell, link.direction)); });
  }
  static std::uint64_t state(const Block<Backend>& block) {
    return checksum(block, u, walled(block, in_lump), fluid);
  }

  library::Heat<float, Backend> sweep{{.u = u, .alpha = 0.1}};
  library::Robin<float, Backend> walls{{.u = u, .h = 0.3}};
};

/// Flow through rubble.
template <class B>
struct Flow {
  using Backend = B;

  void add(const Block<Backend>& block) {
    fill(block, u, [](Cell cell, int k) { return 1e-3 * (noise(5, cell, k) - 0.5); });
    walls.bind(block, walled(block, in_rubble), walls_of_fluid);
  }
  static std::uint64_t state(const Block<Backend>& block) {
    return checksum(block, u, walled(block, in_rubble), fluid);
  }

  library::TrtD3Q19<float, Backend> sweep{{.f = u, .omega = 1.6}};
  library::NoSlipD3Q19<float, Backend> walls{{.f = u}};
};

template <class Case>
Block<typename Case::Backend> start(Case& run, Cell size, const BlockOptions& where,
                                    const FieldOptions& options) {
  Block<typename Case::Backend> block(size, where);
  block.template add<float>("u", options);
  run.add(block);
  return block;
}

template <class Case, class Backend>
void plain_steps(Case& run, const Block<Backend>& block, int steps,
                 std::type_identity_t<StreamView<Backend>> stream = {}) {
  for (int step = 0; step < steps; ++step) {
    wrap(block, u, stream);
    run.walls.run(block, stream);
    run.sweep.run(block, stream);
    block.end_step();
  }
}

template <template <class> class Case>
std::uint64_t plain_on_cpu(Cell size, const BlockOptions& where, const FieldOptions& options,
                           int steps) {
  Case<Cpu> run;
  const auto block = start(run, size, where, options);
  plain_steps(run, block, steps);
  return run.state(block);
}

const BlockOptions periodic{.periodic = {true, true, true}};
const BlockOptions duct{.periodic = {true, false, false}};

/// The exchange ends as late as it may: `wrap` reads and writes only after both inner parts.
template <template <class> class Case, class Backend>
void expect_overlap_equals_plain(const FieldOptions& options, const FieldOptions& reference) {
  for (const Cell size : {Cell{2, 2, 2}, Cell{6, 4, 2}, Cell{14, 12, 10}}) {
    for (const BlockOptions& where : {periodic, duct}) {
      Case<Backend> run;
      const auto block = start(run, size, where, options);
      for (int step = 0; step < 5; ++step) {
        run.walls.inner(block);
        run.sweep.inner(block);
        wrap(block, u);
        run.walls.outer(block);
        run.sweep.outer(block);
        block.end_step();
      }
      EXPECT_EQ(run.state(block), plain_on_cpu<Case>(size, where, reference, 5)) << size;
    }
  }
}

LIMEN_BACKEND_SUITE(Steps);

TYPED_TEST(Steps, OfHeatEqualThePlainOnesWhenOverlapped) {
  expect_overlap_equals_plain<Cooling, TypeParam>(Cooling<Cpu>::options(), Cooling<Cpu>::options());
}

TYPED_TEST(Steps, OfFlowEqualThePlainOnesWhenOverlappedInEveryPatternAndLayout) {
  for (const Streaming streaming : {Streaming::pull, Streaming::aa, Streaming::esoteric_pull}) {
    for (const Layout layout : {Layout::planar, Layout::interleaved}) {
      SCOPED_TRACE(10 * static_cast<int>(streaming) + static_cast<int>(layout));
      expect_overlap_equals_plain<Flow, TypeParam>(
          {.layout = layout, .lattice = D3Q19, .streaming = streaming}, {.lattice = D3Q19});
    }
  }
}

constexpr Cell grid{12, 8, 6};

/// The grid, cut unevenly along x and z.
template <class Case>
auto split(Case& run, const FieldOptions& options) {
  std::vector<Block<typename Case::Backend>> blocks;
  for (const Box part : {Box{{0, 0, 0}, {5, 8, 1}}, Box{{5, 0, 0}, {12, 8, 1}},
                         Box{{0, 0, 1}, {2, 8, 6}}, Box{{2, 0, 1}, {12, 8, 6}}}) {
    blocks.push_back(start(run, part.size(), {part.begin, grid, duct.periodic}, options));
  }
  run.walls.prepare(blocks);
  run.sweep.prepare(blocks);
  return blocks;
}

/// A halo exchange through the host.
template <class Backend>
void exchange(const std::vector<Block<Backend>>& blocks, int components) {
  HostField<float> whole({{}, grid}, components);
  for (const auto& block : blocks) {
    const auto values = download(block, u);
    for (int k = 0; k < components; ++k) {
      for_each_cell(block.interior(),
                    [&](Cell c) { whole(block.geometry().origin + c, k) = values(c, k); });
    }
  }
  for (const auto& block : blocks) {
    fill(block, u, [&](Cell cell, int k) {
      return whole.cells().contains(cell) ? whole(cell, k)
                                          : std::numeric_limits<float>::quiet_NaN();
    });
  }
}

template <class Case, class Backend>
std::uint64_t split_steps(Case& run, const std::vector<Block<Backend>>& blocks, int components,
                          int steps) {
  for (int step = 0; step < steps; ++step) {
    exchange(blocks, components);
    run.walls.run(blocks);
    run.sweep.run(blocks);
    for (const auto& block : blocks) block.end_step();
  }
  std::uint64_t sum = 0;
  for (const auto& block : blocks) sum += run.state(block);
  return sum;
}

TYPED_TEST(Steps, OfHeatGiveTheSameBitsOnOneBlockAndOnMany) {
  Cooling<TypeParam> run;
  const FieldOptions options = run.options();
  EXPECT_EQ(split_steps(run, split(run, options), 1, 3),
            plain_on_cpu<Cooling>(grid, duct, options, 3));
}

TYPED_TEST(Steps, OfFlowGiveTheSameBitsAndForcesOnOneBlockAndOnMany) {
  Flow<Cpu> whole;
  const auto block = start(whole, grid, duct, {.lattice = D3Q19});
  plain_steps(whole, block, 3);
  wrap(block, u);
  const auto expected = whole.walls.measure(block);
  EXPECT_NE(expected.force[0], 0);

  for (const Streaming streaming : {Streaming::pull, Streaming::esoteric_pull}) {
    Flow<TypeParam> run;
    const auto blocks = split(run, {.lattice = D3Q19, .streaming = streaming});
    EXPECT_EQ(split_steps(run, blocks, 19, 3), whole.state(block));
    exchange(blocks, 19);
    const auto found = run.walls.measure(blocks);
    for (int axis = 0; axis < 3; ++axis) {
      EXPECT_EQ(found.force[axis], expected.force[axis]);
      EXPECT_EQ(found.torque[axis], expected.torque[axis]);
    }
  }
}

TYPED_TEST(Steps, MeasureEachBodyExactlyOverAnyCountOfLinks) {
  // A population of 1/2 that bounces back hands over a momentum of 1.
  for (const int links : {31, 33, 63, 65, 1000}) {
    Block<TypeParam> block({1, links, 1}, {.periodic = {false, true, true}});
    block.template add<float>("u", {.lattice = D3Q19});
    fill(block, u, [](Cell, int k) { return k == 4 ? 0.5 : 0; });
    library::NoSlipD3Q19<float, TypeParam> walls({.f = u});
    walls.bind(block, walled(block), walls_of_fluid);
    EXPECT_EQ(walls.measure(block).force[0], links);
    walls.label(block, [](Link link) { return link.cell.y < 7 ? 2 : 0; });
    const auto bodies = walls.measure_each(block);
    ASSERT_EQ(bodies.size(), 3U);
    EXPECT_EQ(bodies[0].force[0], links - 7);
    EXPECT_EQ(bodies[1].force[0], 0);
    EXPECT_EQ(bodies[2].force[0], 7);
  }
}

#if LIMEN_HAS_GPU
class GpuGraphs : public GpuTest {
 protected:
  Block<Gpu> capture(Cooling<Gpu>& run, StreamView<Gpu> stream, int steps) {
    const auto block = start(run, grid, duct, run.options());
    graph.capture(stream, [&] { plain_steps(run, block, steps, stream); });
    return block;
  }

  Graph graph;
};

TEST_F(GpuGraphs, ReplayStepsAndCountThem) {
  const Stream<Gpu> stream;
  Cooling<Gpu> run;
  const auto block = capture(run, stream, 2);
  EXPECT_EQ(block.step(), 0);
  for (int launch = 0; launch < 3; ++launch) graph.launch(stream);
  EXPECT_EQ(block.step(), 6);
  EXPECT_EQ(run.state(block), plain_on_cpu<Cooling>(grid, duct, run.options(), 6));
}

TEST_F(GpuGraphs, HoldThePartsOfManyBlocks) {
  const Stream<Gpu> stream;
  Cooling<Gpu> run;
  const auto blocks = split(run, run.options());
  graph.capture(stream, [&] {
    run.walls.inner(blocks, stream);
    run.sweep.inner(blocks, stream);
    run.walls.outer(blocks, stream);
    run.sweep.outer(blocks, stream);
    for (const auto& block : blocks) block.end_step();
  });
  graph.launch(stream);
  EXPECT_EQ(split_steps(run, blocks, 1, 0), plain_on_cpu<Cooling>(grid, duct, run.options(), 1));
}

TEST_F(GpuGraphs, NeverReplayAStaleBufferParameterOrList) {
  const Stream<Gpu> stream;
  Cooling<Gpu> run;
  const auto expect_stale = [&](const Block<Gpu>& block) {
    const std::int64_t step = block.step();
    const std::uint64_t state = run.state(block);
    EXPECT_THROW(graph.launch(stream), Error);
    EXPECT_EQ(block.step(), step);
    EXPECT_EQ(run.state(block), state);
  };
  Block<Gpu> block = capture(run, stream, 1);
  graph.launch(stream);
  expect_stale(block);

  block = capture(run, stream, 2);
  run.sweep.arguments().alpha = 0.05;
  expect_stale(block);

  block = capture(run, stream, 2);
  run.add(block);
  expect_stale(block);

  capture(run, stream, 2);  // and the block is gone
  EXPECT_THROW(graph.launch(stream), Error);
}

TEST_F(GpuGraphs, SeePayloadsThatChangedSinceTheCapture) {
  const Stream<Gpu> stream;
  Cooling<Gpu> run;
  Cooling<Cpu> plain;
  const auto block = capture(run, stream, 2);
  const auto reference = start(plain, grid, duct, plain.options());
  const auto warmer = [](Link link) { return static_cast<float>(link.cell.y); };
  run.walls.update(block, warmer);
  plain.walls.update(reference, warmer);
  graph.launch(stream);
  plain_steps(plain, reference, 2);
  EXPECT_EQ(run.state(block), plain.state(reference));
}
#endif

}  // namespace
}  // namespace limen::test::stepping
