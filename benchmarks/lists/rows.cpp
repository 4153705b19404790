// Boundary lists: how fast they run and are built, and what they and the fields take of memory.
#include <cmath>
#include <vector>

#include "Dirichlet.hpp"
#include "NoSlipD3Q19.hpp"
#include "cases.hpp"

namespace limen::benchmark {
namespace {

using Loops = ValueLoops<Device>;
template <class Backend>
using NoSlip = library::NoSlipD3Q19<float, Backend>;

constexpr double index_bytes = 4;

Result list_result(const std::vector<double>& seconds, double entries, double bytes_per_entry) {
  return {.ours = seconds[0] * 1e6,
          .peer = seconds[1] * 1e6,
          .share = share_of_copy<Device>(entries * bytes_per_entry, seconds[0]),
          .count = entries};
}

struct DirichletCase {
  Shape shape = Shape::box;
  int block_count = 1;
  bool one_value = false;  ///< The peer's records hold it all the same.

  Result operator()(Extent extent) const {
    const Stream<Device> stream;
    const Field<float> u("u");
    library::Dirichlet<float, Device> ours({.u = u});
    std::vector<Block<Device>> blocks;
    std::vector<Peer<float, Device>> peers;
    const Record record = one_value ? Record::cell_of_one : Record::cell;
    double entries = 0;
    for (int i = 0; i < block_count; ++i) {
      Block<Device>& block = blocks.emplace_back(extent);
      block.add<float>(u.name());
      const Scene scene(block, shape);
      if (one_value) {
        ours.bind(block, scene.flags, scene.links_to(scene.wall), 1.0F);
      } else {
        ours.bind(block, scene.flags, scene.links_to(scene.wall),
                  [](Link link) { return wall_value(link.cell); });
      }
      entries += static_cast<double>(ours.entry_count(block, Part::all));
      peers.emplace_back(extent, FieldOptions{}, stream)
          .add_boundary("Dirichlet", scene.peer_list(scene.wall, D3Q7, record));
    }
    if (block_count > 1) ours.prepare(blocks);
    const Work run_ours = [&] {
      if (block_count > 1) {
        ours.run(blocks, stream);
      } else {
        ours.run(blocks[0], stream);
      }
    };
    const Work run_peer = [&] {
      for (const auto& peer : peers) peer.boundaries();
    };

    run_ours();
    run_peer();
    for (std::size_t i = 0; i < blocks.size(); ++i) {
      Loops::require_equal(values_of(blocks[i], u), peers[i].values(),
                           blocks[i].geometry().with_ghosts(1));
    }
    return list_result(median_seconds({run_ours, run_peer}, synchronize<Device>), entries,
                       index_bytes + (one_value ? 1 : 2) * sizeof(float));
  }
};

struct NoSlipCase {
  Shape shape;

  Result operator()(Extent extent) const {
    const Stream<Device> stream;
    Block<Device> block(extent);
    const auto f = block.add<float>("f", {.lattice = D3Q19});
    const Scene scene(block, shape);
    NoSlip<Device> ours({.f = f});
    ours.bind(block, scene.flags, scene.links_to(scene.wall));
    Peer<float, Device> peer(extent, {.lattice = D3Q19}, stream);
    peer.add_boundary("TrtD3Q19NoSlip", scene.peer_list(scene.wall, D3Q19));
    peer.set_sweep("TrtD3Q19", omega);

    Loops::fill_noise(values_of(block, f));
    peer.reset();
    ours.run(block, stream);
    peer.boundaries();
    Loops::require_equal(values_of(block, f), peer.values(), block.geometry().with_ghosts(1));

    const auto seconds = median_seconds(
        {[&] { ours.run(block, stream); }, [&] { peer.boundaries(); }, [&] { peer.sweep(); }},
        synchronize<Device>);
    Result result = list_result(seconds, static_cast<double>(ours.entry_count(block, Part::all)),
                                index_bytes + 2 * sizeof(float));
    result.bare = seconds[2] / seconds[0];
    return result;
  }
};

/// The peer's builder is Python's to time, so run.py adds its figure and compares the counts.
template <class Backend>
Result build_list(Extent extent) {
  Block<Backend> block(extent);
  const auto f = block.template add<float>("f", {.lattice = D3Q19, .streaming = Streaming::aa});
  const Scene scene(block, Shape::box);
  NoSlip<Backend> ours({.f = f});
  const Work bind = [&] { ours.bind(block, scene.flags, scene.links_to(scene.wall)); };
  const double seconds = median_seconds({bind}, synchronize<Backend>)[0];
  const auto links = static_cast<double>(ours.entry_count(block, Part::all));
  const auto flag_bytes = static_cast<double>(block.interior().count());
  return {.ours = seconds * 1e6,
          .share = share_of_copy<Backend>(flag_bytes + links * index_bytes, seconds),
          .count = links};
}

/// The card hands memory out in pages of 2 MiB, so a figure has one decimal.
Result bytes_each(std::size_t free_before, std::int64_t items) {
  const auto bytes = static_cast<double>(free_before - gpu_free_bytes());
  return {.unit = "bytes", .ours = std::round(10 * bytes / static_cast<double>(items)) / 10};
}

Result list_memory(Extent extent) {
  Block<Device> block(extent);
  const auto f = block.add<float>("f", {.lattice = D3Q19, .streaming = Streaming::aa});
  const Scene scene(block, Shape::spheres);
  NoSlip<Device> first({.f = f});  // loads the builder's kernels, which take memory too
  first.bind(block, scene.flags, scene.links_to(scene.wall));
  const std::size_t free = gpu_free_bytes();
  NoSlip<Device> ours({.f = f});
  ours.bind(block, scene.flags, scene.links_to(scene.wall));
  return bytes_each(free, ours.entry_count(block, Part::all));
}

/// The populations and the flags, per cell of the block and its ghost layer.
template <class Number>
Result cell_memory(Extent extent) {
  const std::size_t free = gpu_free_bytes();
  Block<Device> block(extent);
  block.add<Number>("f", {.lattice = D3Q19, .streaming = Streaming::esoteric_pull});
  const Flags flags(block);
  return bytes_each(free, block.geometry().with_ghosts(1).count());
}

}  // namespace

void add_rows(Report& report) {
  const Extent large{512, 512, 512};
  for (const auto& [name, shape] : {std::pair{"box", Shape::box}, {"spheres", Shape::spheres}}) {
    const Extent extent = shape == Shape::box ? large : Extent{320, 320, 320};
    const std::string title = std::string("Dirichlet, ") + name;
    add_row(report, "P1", title, extent, {1.15}, DirichletCase{shape});
    add_row(report, "P1", title + ", one value", extent, {1.15}, DirichletCase{shape, 1, true});
  }
  for (const Extent extent : {Extent{16, 16, 16}, {64, 64, 64}, {300, 217, 411}, {2000, 64, 64}}) {
    add_row(report, "P1", "Dirichlet, box", extent, {1}, DirichletCase{});
  }
  for (const int n : {16, 32}) {
    add_row(report, "P2", "Dirichlet, 512 boxes", {n, n, n}, {30}, DirichletCase{Shape::box, 512});
  }

  add_row(report, "P5", "no-slip, box", {384, 384, 384}, {3}, NoSlipCase{Shape::box});
  add_row(report, "P5", "no-slip, channel", {1024, 192, 192}, {3}, NoSlipCase{Shape::channel});
  add_row(report, "P5", "no-slip, spheres", {320, 320, 320}, {3}, NoSlipCase{Shape::spheres});

  add_row<Cpu>(report, "P16", "D3Q19 list on the CPU, box", large, {5}, build_list<Cpu>);
  if constexpr (has_gpu) {
    add_row(report, "P16", "D3Q19 list on the GPU, box", large, {5}, build_list<Device>);
    add_row(report, "memory", "per link, spheres", large, {.figure = 4}, list_memory);
    add_row(report, "memory", "per cell in place, f32", large, {.figure = 81}, cell_memory<float>);
    add_row(report, "memory", "per cell in place, f16", large, {.figure = 43}, cell_memory<Half>);
  }
}

}  // namespace limen::benchmark
