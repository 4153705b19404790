// The kernels of a coupled solver: fluxes, reactions, tracers and thermal noise.
#include <limen/grid/staging.hpp>

#include "Advect13.hpp"
#include "Advect3.hpp"
#include "BuoyantD3Q19.hpp"
#include "Continuity13.hpp"
#include "Continuity3.hpp"
#include "Diffuse13.hpp"
#include "Diffuse3.hpp"
#include "DiffuseNoisily13.hpp"
#include "DiffuseNoisily3.hpp"
#include "FixedFlux13.hpp"
#include "FixedValueD3Q7.hpp"
#include "FluctuatingD3Q19.hpp"
#include "Mass.hpp"
#include "NoFluxD3Q7.hpp"
#include "React.hpp"
#include "ReactOnCells.hpp"
#include "TracerD2Q5.hpp"
#include "TracerD3Q7.hpp"
#include "match.hpp"

namespace limen::benchmark {
namespace {

template <class Kernel>
using SweepOf = Sweep<Kernel, float, Device>;

const Field<float> rho("rho"), phi("phi"), u("u"), j("j"), f("f"), g("g"), a("a"), b("b"), c("c");
constexpr double diffusivity = 0.05;
constexpr double rate = 1e-3;

/// The peer's flux kernels also cover the ghost cells that store a face of the block.
constexpr Cell with_faces(int faces) { return faces == 3 ? Cell{1, 1, 1} : Cell{1, 2, 2}; }

template <class Kernel, int Faces>
Result diffuse(Extent extent) {
  Match<> match(extent, {{rho, {}, 1}, {phi}, {j, {.components = Faces}, 0, 1, true}});
  match.add_peer_sweep(Kernel::traits.name, diffusivity, with_faces(Faces));
  return match.time_sweep(
      SweepOf<Kernel>({.rho = rho, .phi = phi, .j = j, .diffusivity = diffusivity}));
}

template <class Kernel, int Faces>
Result diffuse_noisily(Extent extent) {
  Match<> match(extent, {{rho, {}, 1}, {phi}, {j, {.components = Faces}, 0, 1, true}});
  match.add_peer_sweep(Kernel::traits.name, diffusivity);
  return match.time_sweep(
      SweepOf<Kernel>({.rho = rho, .phi = phi, .j = j, .diffusivity = diffusivity, .seed = 1U}),
      true);
}

template <class Kernel, int Faces>
Result advect(Extent extent) {
  Match<> match(extent,
                {{rho, {}, 1}, {u, {.components = 3}}, {j, {.components = Faces}, 0, 2, true}});
  match.add_peer_sweep(Kernel::traits.name, 0, with_faces(Faces));
  return match.time_sweep(SweepOf<Kernel>({.rho = rho, .u = u, .j = j}));
}

template <class Kernel, int Faces>
Result continuity(Extent extent) {
  Match<> match(extent, {{rho, {}, 1, 2, true}, {j, {.components = Faces}}});
  match.add_peer_sweep(Kernel::traits.name, 0);
  return match.time_sweep(SweepOf<Kernel>({.rho = rho, .j = j}));
}

Result fixed_flux(Extent extent) {
  Match<> match(extent, {{j, {.components = 13}, 0, 1, true}});
  const Scene scene(match.block(), Shape::spheres);
  FixedFlux13<float, Device> wall({.j = j, .flux = 0.01});
  wall.bind(match.block(), scene.flags, scene.links_to(scene.wall));
  match.add_peer_list("FixedFlux13", 0.01, scene.peer_list(scene.wall, D3Q27));
  return match.time_list(wall, 1);
}

std::vector<FieldUse<>> species() {
  return {{a, {}, 1, 2, true}, {b, {}, 1, 2, true}, {c, {}, 0, 2, true}};
}

Result react(Extent extent) {
  Match<> match(extent, species());
  match.add_peer_sweep("React", rate);
  return match.time_sweep(React<float, Device>({.a = a, .b = b, .c = c, .rate = rate}));
}

Result react_on_cells(Extent extent) {
  Match<> match(extent, species());
  const Scene scene(match.block(), Shape::spheres);
  ReactOnCells<float, Device> catalyst({.a = a, .b = b, .c = c, .rate = rate});
  catalyst.bind(match.block(), scene.flags, scene.wall);
  std::vector<std::int32_t> words;
  for (const Cell cell : catalyst.cells(match.block())) {
    words.insert(words.end(), {cell.x + 1, cell.y + 1, cell.z + 1});
  }
  match.add_peer_list("ReactOnCells", rate, {to_backend<Device>(words), std::ssize(words) / 3});
  return match.time_list(catalyst, 6);
}

template <class Kernel>
Result tracer(Extent extent) {
  const Stencil lattice = Kernel::slots[0].lattice;
  Match<> match(extent,
                {{g, {.lattice = lattice}, 0.15, 2, true}, {u, {.components = extent.dimensions}}});
  match.add_peer_sweep(Kernel::traits.name, diffusivity);
  return match.time_sweep(SweepOf<Kernel>({.g = g, .u = u, .diffusivity = diffusivity}));
}

template <class Wall>
auto tracer_wall(const char* name, const Wall& given) {
  return [=](Extent extent) {
    Match<> match(extent, {{g, {.lattice = D3Q7}, 0.15, 1, true}});
    const Scene scene(match.block(), Shape::spheres);
    Wall wall = given;
    wall.bind(match.block(), scene.flags, scene.links_to(scene.wall));
    match.add_peer_list(name, 1, scene.peer_list(scene.wall, D3Q7));
    return match.time_list(wall, 2);
  };
}

/// The peer takes two sweeps, with the velocity in a field between them.
Result buoyant(Extent extent) {
  Match<> match(extent, {{f, {.lattice = D3Q19}, 0, 2, true},
                         {g, {.lattice = D3Q7}, 0.15, 2, true},
                         {u, {.components = 3}, 0, 0}});
  match.add_peer_sweep("BuoyantD3Q19", 0);
  match.add_peer_sweep("TracerD3Q7", diffusivity);
  return match.time_sweep(
      BuoyantD3Q19<float, Device>({.f = f, .g = g, .diffusivity = diffusivity}));
}

Result fluctuating(Extent extent) {
  constexpr double temperature = 1e-4;
  Match<> match(extent, {{f, {.lattice = D3Q19}, 0, 2, true}});
  match.add_peer_sweep("FluctuatingD3Q19", temperature);
  return match.time_sweep(
      FluctuatingD3Q19<float, Device>({.f = f, .seed = 1U, .temperature = temperature}), true);
}

/// The peer's sum is not exact, so the row has no ratio to meet. Both wait for their result.
Result total(Extent extent) {
  Block<Device> block(extent);
  block.add<float>(rho.name());
  Values values = values_of(block, rho);
  values.bias[0] = 1;
  ValueLoops<Device>::fill_noise(values);
  Mass<float, Device> mass({.rho = rho});

  Buffer<double, Device> sum(1);
  PeerCall<Device> call = peer_call(block, rho, StreamView<Device>{});
  call.arrays = {{"rho", call.now}, {"total", sum.data()}};
  const auto peer = choose_variant("Mass", call, {extent.size.x, extent.size.y});
  double so_far = 0;  // The kernel adds to its total.
  const auto peer_mass = [&] {
    const double before = so_far;
    peer(call);
    limen::copy(&so_far, sum.data(), 1);
    return so_far - before;
  };
  peer_mass();

  if (!(std::abs(mass.measure(block).mass / peer_mass() - 1) < 1e-7))
    throw Error("the sums differ");
  const Work work = [&] { static_cast<void>(mass.measure(block)); };
  const auto seconds = median_seconds({work, peer_mass}, synchronize<Device>);
  const auto cells = static_cast<double>(block.interior().count());
  return {.unit = "MLUPS",
          .ours = mlups(extent, seconds[0]),
          .peer = mlups(extent, seconds[1]),
          .share = share_of_copy<Device>(cells * sizeof(float), seconds[0])};
}

}  // namespace

void add_rows(Report& report) {
  const auto row = [&](const char* name, Extent extent, Target target, const auto& measure) {
    add_row(report, "coupled", name, extent, target, measure);
  };
  const Extent large{512, 512, 512};
  const Extent medium{384, 384, 384};
  const Extent pack{320, 320, 320};
  constexpr Target streams{.ratio = 1, .share = 0.8};
  // Lists are bound by scattered sectors, and noisy fluxes by arithmetic: a face's random number
  // and square root take longer than its four bytes.
  constexpr Target no_slower{.ratio = 1};

  row("diffusive flux, 3 faces", large, streams, diffuse<Diffuse3Kernel, 3>);
  row("diffusive flux, 13 links", medium, streams, diffuse<Diffuse13Kernel, 13>);
  row("noisy flux, 3 faces", large, no_slower, diffuse_noisily<DiffuseNoisily3Kernel, 3>);
  row("noisy flux, 13 links", medium, no_slower, diffuse_noisily<DiffuseNoisily13Kernel, 13>);
  row("advective flux, 3 faces", large, streams, advect<Advect3Kernel, 3>);
  row("advective flux, 13 links", medium, streams, advect<Advect13Kernel, 13>);
  row("continuity, 3 faces", large, streams, continuity<Continuity3Kernel, 3>);
  row("continuity, 13 links", medium, streams, continuity<Continuity13Kernel, 13>);
  row("fixed flux, 13 links, spheres", pack, no_slower, fixed_flux);
  row("reaction of 3 species", large, streams, react);
  row("reaction in spheres", pack, no_slower, react_on_cells);
  row("tracer D3Q7", large, streams, tracer<TracerD3Q7Kernel>);
  row("tracer D2Q5", {8192, 8192}, streams, tracer<TracerD2Q5Kernel>);
  row("tracer's value, spheres", pack, no_slower,
      tracer_wall("FixedValueD3Q7", FixedValueD3Q7<float, Device>({.g = g, .value = 1})));
  row("tracer's no flux, spheres", pack, no_slower,
      tracer_wall("NoFluxD3Q7", NoFluxD3Q7<float, Device>({.g = g})));
  row("buoyant D3Q19 with D3Q7", medium, streams, buoyant);
  row("fluctuating MRT D3Q19", medium, streams, fluctuating);
  row("exact sum", {768, 768, 768}, {.share = 0.8}, total);
}

}  // namespace limen::benchmark
