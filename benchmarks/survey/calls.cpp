// The ways to call a kernel, against `run` on a block of limen's own, and the set-up around it.
#include "calls.hpp"

#include <limen/adapters/mdspan.hpp>
#include <limen/adapters/walberla.hpp>
#include <limen/grid/staging.hpp>
#include <limen/grid/transfer.hpp>
#include <limen/grid/wrap.hpp>
#include <limen/points/points.hpp>
#include <mdspan>
#include <random>

#include "CurvedWallD3Q19.hpp"
#include "Heat.hpp"
#include "NoSlipD3Q19.hpp"
#include "TrtD3Q19.hpp"
#include "adapters/stand_ins.hpp"
#include "cases.hpp"

namespace limen::benchmark {
namespace {

namespace stand_in = test::stand_in;

const Field<float> f("f");
constexpr FieldOptions populations{.lattice = D3Q19};

template <class Backend>
Result against(const char* yardstick, const Work& ours, const Work& other) {
  return time_against(yardstick, median_seconds({ours, other}, synchronize<Backend>));
}

template <class Backend>
Result moving(std::int64_t bytes, const Work& work) {
  const double seconds = median_seconds({work}, synchronize<Backend>)[0];
  return {.ours = seconds * 1e6,
          .share = share_of_copy<Backend>(static_cast<double>(bytes), seconds)};
}

/// For work that takes so many floats from the host's plain memory, or brings them there.
template <class Backend>
Result against_transfer(std::int64_t floats, const Work& work) {
  const std::vector<float> host(static_cast<std::size_t>(floats));
  Buffer<float, Backend> own(host.size());
  return against<Backend>("copy from the host", work,
                          [&] { copy(own.data(), host.data(), host.size()); });
}

template <class Backend>
Block<Backend> noisy_block(Extent extent, const FieldOptions& options,
                           const BlockOptions& place = {}) {
  Block<Backend> block(extent, place);
  ValueLoops<Backend>::fill_noise(values_of(block, block.template add<float>(f.name(), options)));
  return block;
}

/// `work` against the kernel's `run` on a block of so many cells.
template <class Kernel, class Backend>
Result against_run(const Sweep<Kernel, float, Backend>& kernel, Extent extent, const Work& work) {
  const auto block =
      noisy_block<Backend>(extent, {.next = true, .lattice = Kernel::slots[0].lattice});
  return against<Backend>("run", work, [&] { kernel.run(block); });
}

template <class Kernel, class Backend>
void add_ways(Report& report, const Sweep<Kernel, float, Backend>& kernel, Extent large) {
  constexpr Stencil lattice = Kernel::slots[0].lattice;
  constexpr FieldOptions options{.next = true, .lattice = lattice};
  constexpr int components = Kernel::slots[0].components;
  const auto row = [&](const char* way, Extent extent, const auto& measure) {
    survey<Backend>(report, Kernel::traits.name + std::string(way), extent, measure);
  };
  row(", inner and outer", large, [&](Extent extent) {
    const auto block = noisy_block<Backend>(extent, options);
    const Work parts = [&] {
      kernel.inner(block);
      kernel.outer(block);
    };
    return against<Backend>("run", parts, [&] { kernel.run(block); });
  });
  row(", 4x4x4 blocks of", large, [&](Extent extent) {
    Domain<Backend> domain(extent, {.blocks = {4, 4, 4}});
    domain.template add<float>(f.name(), options);
    return against_run(kernel, extent, [&] { kernel.run(domain); });
  });
  row(", dense span", large, [&](Extent extent) {
    const auto n = static_cast<std::size_t>(extent.size.x) + 2;
    Buffer<float, Backend> now(components * n * n * n), next(now.size());
    const auto view = [&](float* first) {
      return view_of(std::mdspan(first, components, n, n, n), "fzyx");
    };
    Block<Backend> block(extent);
    block.adopt(f.name(), view(now.data()), {.next = view(next.data()).origin, .lattice = lattice});
    return against_run(kernel, extent, [&] { kernel.run(block); });
  });
}

/// On a small block, where the adapter's own time shows.
template <class Backend>
Result walberla(Extent extent) {
  using Id = stand_in::BlockDataID;
  using Pdfs = stand_in::GhostLayerField<float, Backend>;
  const auto forest = std::make_shared<stand_in::StructuredBlockStorage>(extent.size, 1);
  stand_in::IBlock& only = *forest->begin();
  for (const Id id : {Id::values, Id::spare}) only.add<Pdfs>(id, D3Q19.size);
  WalberlaGrid<Backend, stand_in::StructuredBlockStorage> grid(forest);
  const library::TrtD3Q19<float, Backend> kernel(
      {.f = grid.template field<Pdfs>(f.name(), Id::values, Id::spare), .omega = omega});
  const WalberlaKernel adapted(grid, kernel);
  const Block<Backend> block = grid.block(&only);
  return against<Backend>("run", [&] { adapted.run(&only); }, [&] { kernel.run(block); });
}

/// Populations among spheres.
template <class Backend>
struct Pack {
  explicit Pack(Extent extent) : block(noisy_block<Backend>(extent, populations)) { bind(); }
  void bind() { walls.bind(block, scene.flags, scene.links_to(scene.wall)); }
  void bind_curved() { curved.bind(block, scene.flags, scene.links_to(scene.wall), distance); }
  static float distance(Link link) { return wall_value(link.cell) - 0.9F; }

  [[nodiscard]] std::int64_t links() const { return walls.entry_count(block); }
  /// Of the flags and the list.
  [[nodiscard]] std::int64_t list_bytes() const { return block.interior().count() + 4 * links(); }
  [[nodiscard]] std::int64_t floats() const { return block.interior().count() * D3Q19.size; }

  Block<Backend> block;
  Scene<Backend> scene{block, Shape::spheres};
  library::NoSlipD3Q19<float, Backend> walls{{.f = f}};
  library::CurvedWallD3Q19<float, Backend> curved{{.f = f, .omega = omega}};
};

template <class Backend>
void add_set_up(Report& report) {
  using Given = Pack<Backend>;
  // Work that the host does gets a smaller block.
  const auto rows_on = [&](Extent large) {
    return [&report, large](const char* name, Result (*measure)(Given&)) {
      survey<Backend>(report, name, large, [&](Extent extent) {
        Given pack(extent);
        return measure(pack);
      });
    };
  };
  const auto row = rows_on(usual<Backend>(256));
  const auto host_row = rows_on({96, 96, 96});

  row("allocation", [](Given& p) {
    return moving<Backend>(8 * p.floats(), [&] {
      Block<Backend>(p.block.size()).template add<float>(f.name(), populations);
    });
  });
  row("flags in a box", [](Given& p) {
    return moving<Backend>(p.block.interior().count(), [&] { p.scene.flags.set(p.scene.fluid); });
  });
  host_row("flags by predicate", [](Given& p) {
    return against_transfer<Backend>(p.block.interior().count() / 4, [&] {
      p.scene.flags.set(p.scene.wall, [](Cell cell) { return cell.x == cell.y; });
    });
  });
  row("bind to flags", [](Given& p) { return moving<Backend>(p.list_bytes(), [&] { p.bind(); }); });
  host_row("bind to records", [](Given& p) {
    auto words = to_host(p.scene.peer_list(p.scene.wall, D3Q19).words);
    // The peer's coordinates start at the first ghost cell.
    for (std::size_t k = 0; k < words.size(); ++k) words[k] -= k % 4 == 3 ? 0 : 1;
    const std::span records(reinterpret_cast<const std::array<std::int32_t, 4>*>(words.data()),
                            words.size() / 4);
    return against_transfer<Backend>(std::ssize(words),
                                     [&] { p.walls.bind(p.block, records, Naming::domain_cell); });
  });
  host_row("update by function", [](Given& p) {
    p.bind_curved();
    return against_transfer<Backend>(p.links(), [&] { p.curved.update(p.block, Given::distance); });
  });
  host_row("update by vector", [](Given& p) {
    p.bind_curved();
    const std::vector distances(static_cast<std::size_t>(p.links()), 0.5F);
    return against_transfer<Backend>(p.links(), [&] { p.curved.update(p.block, distances); });
  });
  row("force", [](Given& p) {
    return against<Backend>(
        "run", [&] { static_cast<void>(p.walls.measure(p.block)); }, [&] { p.walls.run(p.block); });
  });
  host_row("forces on 64 bodies", [](Given& p) {
    p.walls.label(p.block,
                  [](Link link) { return (link.cell.x + 20) / 20 + (link.cell.y + 20) / 20 * 8; });
    return against<Backend>(
        "run", [&] { static_cast<void>(p.walls.measure_each(p.block)); },
        [&] { p.walls.run(p.block); });
  });
  row("checksum",
      [](Given& p) { return moving<Backend>(4 * p.floats(), [&] { checksum(p.block, f); }); });
  row("check_finite",
      [](Given& p) { return moving<Backend>(4 * p.floats(), [&] { check_finite(p.block, f); }); });
  host_row("download", [](Given& p) {
    return against_transfer<Backend>(p.floats(), [&] { download(p.block, f); });
  });
  host_row("upload", [](Given& p) {
    const auto values = download(p.block, f);
    return against_transfer<Backend>(p.floats(), [&] { upload(p.block, f, values); });
  });
  host_row("fill by function", [](Given& p) {
    return against_transfer<Backend>(p.floats(),
                                     [&] { fill(p.block, f, [](Cell cell) { return cell.x; }); });
  });
  row("fill with a number",
      [](Given& p) { return moving<Backend>(8 * p.floats(), [&] { fill(p.block, f, 0.1); }); });

  survey<Backend>(report, "wrap", usual<Backend>(256), [](Extent extent) {
    const auto block = noisy_block<Backend>(extent, populations, {.periodic = {true, true, true}});
    const std::int64_t ghosts = block.geometry().with_ghosts(1).count() - block.interior().count();
    return moving<Backend>(8 * D3Q19.size * ghosts, [&] { wrap(block, f); });
  });
}

/// One point for every 16 cells, at random, and a field of three components.
template <class Backend>
auto points(bool spreads) {
  return [=](Extent extent) {
    const auto block =
        noisy_block<Backend>(extent, {.components = 3}, {.periodic = {true, true, true}});
    std::mt19937 engine(1);
    std::uniform_real_distribution<double> along(0, extent.size.x);
    std::vector<Position> positions(static_cast<std::size_t>(block.interior().count() / 16));
    for (Position& at : positions) at = {{along(engine), along(engine), along(engine)}};
    const auto placed = to_backend<Backend>(positions);
    auto numbers = to_backend<Backend>(std::vector(3 * positions.size(), 1.0F));
    const std::span all(numbers.data(), numbers.size());
    Points<Backend> cloud(block);
    // Points move, so each call places them anew. They touch nearly every sector of the field.
    const std::int64_t field_bytes = (spreads ? 24 : 12) * block.interior().count();
    return moving<Backend>(field_bytes + 36 * std::ssize(positions), [&] {
      cloud.place({placed.data(), placed.size()});
      spreads ? cloud.spread(f, all) : cloud.interpolate(f, all);
    });
  };
}

template <class Backend>
void add_all(Report& report) {
  add_ways(report, library::Heat<float, Backend>({.u = f, .alpha = alpha}), usual<Backend>(640));
  add_ways(report, library::TrtD3Q19<float, Backend>({.f = f, .omega = omega}),
           usual<Backend>(256));
  survey<Backend>(report, "TrtD3Q19, waLBerla's block", {32, 32, 32}, walberla<Backend>);
  add_set_up<Backend>(report);
  survey<Backend>(report, "placing and interpolating", usual<Backend>(256), points<Backend>(false));
  survey<Backend>(report, "placing and spreading", usual<Backend>(256), points<Backend>(true));
}

}  // namespace

void add_calls(Report& report) {
  if constexpr (has_gpu) add_all<Device>(report);
  add_all<Cpu>(report);
}

}  // namespace limen::benchmark
