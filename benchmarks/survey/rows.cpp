// Every shipped sweep and boundary through `run`, and some in other precisions, layouts and sizes.
#include <string>

#include "AdvectiveFlux.hpp"
#include "Continuity.hpp"
#include "CumulantD3Q27.hpp"
#include "CurvedWallD3Q19.hpp"
#include "DiffusiveFlux.hpp"
#include "Dirichlet.hpp"
#include "Dirichlet2D.hpp"
#include "DirichletWall.hpp"
#include "DirichletWall2D.hpp"
#include "FixedFlux.hpp"
#include "Heat.hpp"
#include "Heat2D.hpp"
#include "InitialiseD3Q19.hpp"
#include "InitialiseD3Q27.hpp"
#include "MovingWallD3Q19.hpp"
#include "MovingWallD3Q27.hpp"
#include "Neumann.hpp"
#include "Neumann2D.hpp"
#include "NoSlipD3Q19.hpp"
#include "NoSlipD3Q27.hpp"
#include "OutflowD3Q19.hpp"
#include "ReadOutD3Q19.hpp"
#include "ReadOutD3Q27.hpp"
#include "Robin.hpp"
#include "Robin2D.hpp"
#include "TrtD3Q19.hpp"
#include "calls.hpp"
#include "match.hpp"

namespace limen::benchmark {
namespace {

using namespace library;

constexpr double wall_speed = 0.02;
constexpr double diffusivity = 0.05;

/// The peers' kernel for the same work, if they have one, and its parameter.
struct Rival {
  std::string name{};
  double parameter = 0;
  Cell beyond{};  ///< See Match::add_peer_sweep.
  Record record = Record::link;
};

template <class Backend>
class Kernels {
 public:
  explicit Kernels(Report& report) : report_(report) {}

  void add_sweeps() const {
    const Extent scalar = usual<Backend>(768);
    const Extent fluxes = usual<Backend>(512);
    const Extent odd = on_gpu ? Extent{301, 217, 411} : Extent{151, 109, 205};
    const Heat<float, Backend> heat({.u = u, .alpha = alpha});
    for (const Extent extent : {scalar, odd, {23, 19, 21}, {6, 1500, 1100}})
      sweep("", heat, extent, {{u, {.next = true}, 0, 2, true}}, {"Heat", alpha});
    if (on_gpu)
      sweep("", heat, {1600, 1600, 200}, {{u, {.next = true}, 0, 2, true}}, {"Heat", alpha});
    sweep(" f64", Heat<double, Backend>({.u = wide, .alpha = alpha}), scalar,
          {{wide, {.next = true}, 0, 2, true}}, {"HeatDouble", alpha});
    sweep("", Heat2D<float, Backend>({.u = u, .alpha = alpha}), usual<Backend>(16384, 2),
          {{u, {.next = true}, 0, 2, true}}, {"Heat2D", alpha});

    sweep("",
          DiffusiveFlux<float, Backend>(
              {.rho = rho, .potential = phi, .j = j, .charge = 1, .diffusivity = diffusivity}),
          fluxes, {{rho, {}, 1}, {phi}, {j, vector, 0, 1, true}},
          {"Diffuse3", diffusivity, {1, 1, 1}});
    sweep("", AdvectiveFlux<float, Backend>({.rho = rho, .j = j, .velocity = u}), fluxes,
          {{rho, {}, 1}, {u, vector}, {j, vector, 0, 2, true}}, {"Advect3", 0, {1, 1, 1}});
    sweep("", Continuity<float, Backend>({.rho = rho, .j = j}), fluxes,
          {{rho, {}, 1, 2, true}, {j, vector}}, {"Continuity3"});

    const TrtD3Q19<float, Backend> trt({.f = f, .omega = omega});
    for (const Extent extent : {grid, odd, {23, 19, 21}})
      sweep("", trt, extent, {{f, {.lattice = D3Q19}, 0, 2, true}}, {"TrtD3Q19", omega});
    sweep(" f64", TrtD3Q19<double, Backend>({.f = wide, .omega = omega}), grid,
          {{wide, {.lattice = D3Q19}, 0, 2, true}}, {"TrtD3Q19Double", omega});
    sweep(" interleaved", trt, grid,
          {{f, {.layout = Layout::interleaved, .lattice = D3Q19}, 0, 2, true}},
          {"TrtD3Q19Interleaved", omega});
    sweep(" aa", trt, grid, {{f, {.lattice = D3Q19, .streaming = Streaming::aa}, 0, 2}});
    sweep(" esoteric pull", trt, grid,
          {{f, {.lattice = D3Q19, .streaming = Streaming::esoteric_pull}, 0, 2}});
    sweep("", CumulantD3Q27<float, Backend>({.f = f, .omega = omega}), grid,
          {{f, {.lattice = D3Q27}, 0, 2, true}}, {"CumulantD3Q27", omega});
    add_states<InitialiseD3Q19Kernel, ReadOutD3Q19Kernel, InitialiseD3Q27Kernel,
               ReadOutD3Q27Kernel>();
  }

  /// On grids that the caches hold, in part or whole.
  void add_steps() const {
    const auto cube = [](int side) { return Extent{side, side, side}; };
    const FieldUse<> scalar{u, {.next = true}, 1, 2, true};
    const auto steps = [&](const auto& ours, Extent extent, const FieldUse<>& use,
                           double parameter) {
      const std::string name = ours.facts().traits.name;
      survey<Backend>(report_, name + ", in steps", extent, [&](Extent cells) {
        Match<Backend> match(cells, {use});
        match.add_peer_sweep(name, parameter);
        match.take_steps();
        return match.time_sweep(ours);
      });
    };
    steps(Heat<float, Backend>({.u = u, .alpha = alpha}), cube(on_gpu ? 200 : 64), scalar, alpha);
    steps(Heat2D<float, Backend>({.u = u, .alpha = alpha}),
          on_gpu ? Extent{2800, 2800} : Extent{512, 512}, scalar, alpha);
    steps(TrtD3Q19<float, Backend>({.f = f, .omega = omega}), cube(on_gpu ? 100 : 32),
          {f, {.lattice = D3Q19}, 0.01, 2, true}, omega);
  }

  void add_boundaries() const {
    const auto value = [](Link link) { return wall_value(link.cell); };
    const Extent plane = usual<Backend>(8192, 2);
    const Extent pack = usual<Backend>(384);
    const Shape spheres = Shape::spheres;
    const FieldUse<> scalar{u, {}, 0, 1, true};
    list(Dirichlet<float, Backend>({.u = u}), pack, spheres, scalar, 2,
         {.name = "Dirichlet", .record = Record::cell}, value);
    list(DirichletWall<float, Backend>({.u = u}), pack, spheres, scalar, 3, {}, value);
    list(Neumann<float, Backend>({.u = u}), pack, spheres, scalar, 3, {}, value);
    list(Robin<float, Backend>({.u = u, .h = 0.5}), pack, spheres, scalar, 3, {}, value);
    list(Dirichlet2D<float, Backend>({.u = u}), plane, spheres, scalar, 2, {}, value);
    list(DirichletWall2D<float, Backend>({.u = u}), plane, spheres, scalar, 3, {}, value);
    list(Neumann2D<float, Backend>({.u = u}), plane, spheres, scalar, 3, {}, value);
    list(Robin2D<float, Backend>({.u = u, .h = 0.5}), plane, spheres, scalar, 3, {}, value);
    list(FixedFlux<float, Backend>({.j = j}), pack, spheres, {j, vector}, 2, {}, value);

    const FieldUse<> q19{f, {.lattice = D3Q19}, 0, 1, true};
    const FieldUse<> q27{f, {.lattice = D3Q27}, 0, 1, true};
    const Parameter<3> velocity(wall_speed, 0, 0);
    for (const Shape shape : {spheres, Shape::box})
      list(NoSlipD3Q19<float, Backend>({.f = f}), grid, shape, q19, 2, {"TrtD3Q19NoSlip"});
    list(NoSlipD3Q27<float, Backend>({.f = f}), grid, spheres, q27, 2, {"CumulantD3Q27NoSlip"});
    list(MovingWallD3Q19<float, Backend>({.f = f, .velocity = velocity}), grid, spheres, q19, 2,
         {"TrtD3Q19Moving", wall_speed});
    list(MovingWallD3Q27<float, Backend>({.f = f, .velocity = velocity}), grid, spheres, q27, 2,
         {"CumulantD3Q27Moving", wall_speed});
    list(OutflowD3Q19<float, Backend>({.f = f, .pressure = 0}), grid, Shape::box, q19, 20, {});
    survey<Backend>(report_, "CurvedWallD3Q19, obstacle", grid, [&](Extent extent) {
      Match<Backend> match(extent, {q19});
      const Scene scene(match.block(), Shape::obstacle);
      const Sphere sphere = Sphere::obstacle_in(extent.size);
      CurvedWallD3Q19<float, Backend> wall({.f = f, .omega = omega});
      wall.bind(match.block(), scene.flags, scene.links_to(scene.body),
                [&](Link link) { return sphere.distance(link); });
      match.add_peer_list("TrtD3Q19Curved", 0,
                          scene.peer_list(scene.body, D3Q19, Record::curved_link));
      return match.time_list(wall, 5);
    });
  }

 private:
  static constexpr bool on_gpu = std::is_same_v<Backend, Gpu>;
  static constexpr FieldOptions vector{.components = 3};

  template <class Kernel, class Number>
  void sweep(const char* variant, const Sweep<Kernel, Number, Backend>& ours, Extent extent,
             const std::vector<FieldUse<Number>>& uses, const Rival& rival = {}) const {
    survey<Backend>(report_, Kernel::traits.name + std::string(variant), extent, [&](Extent cells) {
      Match<Backend, Number> match(cells, uses);
      if (!rival.name.empty()) match.add_peer_sweep(rival.name, rival.parameter, rival.beyond);
      return match.time_sweep(ours);
    });
  }

  template <class... States>
  void add_states() const {
    (sweep("", Sweep<States, float, Backend>({.f = f, .density = rho, .velocity = u}), grid,
           {{f, {.lattice = States::slots[0].lattice}}, {rho, {}, 1}, {u, vector}}),
     ...);
  }

  /// `numbers` is how many values an entry reads and writes.
  template <class Kernel, class... Payload>
  void list(const Boundary<Kernel, float, Backend>& given, Extent extent, Shape shape,
            const FieldUse<>& use, int numbers, const Rival& rival,
            const Payload&... payload) const {
    const std::string place = shape == Shape::box ? ", box" : ", spheres";
    survey<Backend>(report_, Kernel::traits.name + place, extent, [&](Extent cells) {
      Match<Backend> match(cells, {use});
      const Scene scene(match.block(), shape);
      Boundary<Kernel, float, Backend> ours(given.arguments());
      ours.bind(match.block(), scene.flags, scene.links_to(scene.wall), payload...);
      if (!rival.name.empty()) {
        match.add_peer_list(rival.name, rival.parameter,
                            scene.peer_list(scene.wall, Kernel::traits.stencil, rival.record));
      }
      return match.time_list(ours, numbers);
    });
  }

  Report& report_;
  static inline const Extent grid = usual<Backend>(256);
  // The names that the peers' kernels know.
  static inline const Field<float> u{"u"}, f{"f"}, j{"j"}, rho{"rho"}, phi{"phi"};
  static inline const Field<double> wide{"f"};
};

}  // namespace

void add_rows(Report& report) {
  const auto add = [](const auto& kernels) {
    kernels.add_sweeps();
    kernels.add_steps();
    kernels.add_boundaries();
  };
  if constexpr (has_gpu) add(Kernels<Device>(report));
  add(Kernels<Cpu>(report));
  add_calls(report);
}

}  // namespace limen::benchmark
