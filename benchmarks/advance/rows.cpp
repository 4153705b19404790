// Whole time steps through `advance`, against the peer's boundaries and sweep.
#include <malloc.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <tuple>

#include "Cavity.hpp"
#include "CavityD2Q9.hpp"
#include "CavityD3Q27.hpp"
#include "CavityDouble.hpp"
#include "CavityHalf.hpp"
#include "Channel.hpp"
#include "CooledPack.hpp"
#include "HeatedBox.hpp"
#include "Pack.hpp"
#include "cases.hpp"

namespace limen::benchmark {
namespace {

constexpr double wall_speed = 0.02;
constexpr float wall_temperature = 0.01F;
constexpr double biot_number = 0.5;
constexpr int checked_steps = 7;  // a prime, so that tiles have steps left over

/// One problem, on our side and on the peer's.
template <class Number, class Backend>
class Problem {
 public:
  Problem(Extent extent, Shape shape, Stencil lattice = {})
      : block(extent),
        field(block.template add<Number>("f", {.next = true, .lattice = lattice})),
        scene(block, shape),
        peer(extent, {.next = true, .lattice = lattice}, stream),
        extent_(extent),
        lattice_(lattice) {}

  /// Binds our boundary and the peer's `name` to the same cells.
  template <class Ours, class... Payload>
  Ours bind(Ours ours, const Flag& flag, const std::string& name, const Payload&... payload) {
    ours.bind(block, scene.flags, scene.links_to(flag), payload...);
    const Record record = sizeof...(payload) == 0 ? Record::link : Record::curved_link;
    peer.add_boundary(name, scene.peer_list(flag, lattice_, record), wall_speed);
    return ours;
  }

  /// Times `chosen` in turns with the peer; beside `automatic`, also each legal schedule.
  template <class Make>
  Result compare(const Make& make, Schedule chosen = Schedule::automatic, double peer_ghost = 0) {
    peer.reset(peer_ghost);
    for (int n = 0; n < checked_steps; ++n) peer.step();

    return timed(make, chosen, peer.values(), {[&] { peer.step(); }, [&] { peer.sweep(); }});
  }

  /// Checks against `expected`, then times all in turns, as a host's speed drifts. `make` gives
  /// each schedule a scheme of its own, and `works` are the peer's step and sweep, if any.
  template <class Make>
  Result timed(const Make& make, Schedule chosen, const Values& expected,
               std::vector<Work> works = {}) {
    const bool has_peer = !works.empty();
    const int steps = steps_per_call();
    auto ours = make();
    ours.set_schedule(chosen);
    std::vector<std::pair<Schedule, int>> forced;
    if (chosen == Schedule::automatic) {
      ours.advance(block, std::max(3 * steps, 150), stream);  // time for its trial
      for (const Schedule schedule : {Schedule::lists, Schedule::fused, Schedule::tiled}) {
        auto other = make();
        if (!is_legal(other, schedule)) continue;
        forced.emplace_back(schedule, schedule == Schedule::tiled ? steps : steps / 3);
        works.push_back(checked(other, forced.back().second, expected));
      }
    }
    works.insert(works.begin(), checked(ours, steps, expected));
    const auto seconds = median_seconds(works, synchronize<Backend>);

    Result result = speed_result<Number, Backend>(extent_, lattice_, seconds[0] / steps,
                                                  has_peer ? seconds[1] : 0);
    const Plan plan = ours.plan(block);
    if (has_peer) result.bare = seconds[2] * steps / seconds[0];
    std::size_t next = seconds.size() - forced.size();
    for (const auto& [schedule, count] : forced)
      result.schedules.emplace_back(to_string(schedule), mlups(extent_, seconds[next++] / count));
    result.reason = plan.reason;
    result.note =
        to_string(plan.schedule) + (", " + std::to_string(plan.steps_per_pass)) + " a pass";
    return result;
  }

  Stream<Backend> stream;
  Block<Backend> block;
  Field<Number> field;
  Scene<Backend> scene;
  Peer<Real<Number>, Backend> peer;

 private:
  /// Enough to hide a call's set-up, in a multiple of every likely pass: on a GPU, at least about
  /// 3e9 cell updates. Plain stencils take more steps, as theirs are short. The survey takes fewer.
  [[nodiscard]] int steps_per_call() const {
    if (std::is_same_v<Backend, Cpu>) return hurried() ? 26 : 50;
    const std::int64_t least = lattice_.size == 0 ? 4 : 1;
    return 24 * static_cast<int>(std::clamp<std::int64_t>(
                    (1U << (hurried() ? 23U : 27U)) / block.interior().count(), least, 50));
  }

  template <class Ours>
  bool is_legal(Ours& ours, Schedule schedule) const {
    try {
      ours.set_schedule(schedule);
      return ours.plan(block).schedule == schedule;
    } catch (const DeviceError&) {
      throw;
    } catch (const Error&) {
      return false;
    }
  }

  /// Checks the current schedule, and returns the work to time.
  template <class Ours>
  Work checked(const Ours& ours, int steps, const Values& expected) const {
    ValueLoops<Backend>::fill_noise(values_of(block, field));
    ours.advance(block, checked_steps, stream);
    try {
      ValueLoops<Backend>::require_equal(values_of(block, field), expected, block.interior(),
                                         scene.domain());
    } catch (const Error& error) {
      throw Error(to_string(ours.plan(block).schedule) + (": " + std::string(error.what())));
    }
    return [this, ours, steps] { ours.advance(block, steps, stream); };
  }

  Extent extent_;
  Stencil lattice_;
};

template <class Kernel, class Number = float, class Backend = Device>
auto cavity(const std::string& model = "TrtD3Q19") {
  return [=](Extent extent) {
    using Collide = std::tuple_element_t<0, typename Kernel::Kernels>;
    using Resting = Boundary<std::tuple_element_t<1, typename Kernel::Kernels>, Number, Backend>;
    using Moving = Boundary<std::tuple_element_t<2, typename Kernel::Kernels>, Number, Backend>;
    constexpr Stencil lattice = Collide::slots[0].lattice;
    const std::string suffix = std::is_same_v<Number, double> ? "Double" : "";
    const auto velocity = [] {
      if constexpr (Collide::traits.dimensions == 2) {
        return Parameter<2>(wall_speed, 0);
      } else {
        return Parameter<3>(wall_speed, 0, 0);
      }
    }();

    Problem<Number, Backend> p(extent, Shape::cavity, lattice);
    const Sweep<Collide, Number, Backend> step({.f = p.field, .omega = omega});
    const auto walls = p.bind(Resting({.f = p.field}), p.scene.wall, model + "NoSlip" + suffix);
    const auto lid = p.bind(Moving({.f = p.field, .velocity = velocity}), p.scene.moving,
                            model + "Moving" + suffix);
    p.peer.set_sweep(model + suffix, omega);
    return p.compare([&] { return Scheme<Kernel, Number, Backend>(step, walls, lid); });
  };
}

auto pack(Schedule schedule) {
  return [=](Extent extent) {
    Problem<float, Device> p(extent, Shape::spheres, D3Q19);
    const Step<float, Device> step({.f = p.field, .omega = omega});
    const auto walls = p.bind(Wall<float, Device>({.f = p.field}), p.scene.wall, "TrtD3Q19NoSlip");
    p.peer.set_sweep("TrtD3Q19", omega);
    return p.compare([&] { return Pack<float, Device>(step, walls); }, schedule);
  };
}

Result channel(Extent extent) {
  Problem<float, Device> p(extent, Shape::obstacle, D3Q19);
  const Field<float>& f = p.field;
  const Sphere sphere = Sphere::obstacle_in(extent.size);
  const Step<float, Device> step({.f = f, .omega = omega});
  const auto walls = p.bind(Wall<float, Device>({.f = f}), p.scene.wall, "TrtD3Q19NoSlip");
  const auto inflow = p.bind(Lid<float, Device>({.f = f, .velocity = {wall_speed, 0, 0}}),
                             p.scene.moving, "TrtD3Q19Moving");
  const auto outflow = p.bind(Outflow<float, Device>({.f = f}), p.scene.outflow, "TrtD3Q19Outflow");
  const auto body = p.bind(Curved<float, Device>({.f = f}), p.scene.body, "TrtD3Q19Curved",
                           [&](Link link) { return static_cast<float>(sphere.distance(link)); });
  p.peer.set_sweep("TrtD3Q19", omega);
  return p.compare([&] { return Channel<float, Device>(step, walls, inflow, outflow, body); });
}

/// The peer needs no boundary kernel, as its ghost layers keep the walls' value.
template <class Backend>
Result heated_box(Extent extent) {
  Problem<float, Backend> p(extent, Shape::box);
  const Heat<float, Backend> step({.u = p.field, .alpha = alpha});
  Dirichlet<float, Backend> walls({.u = p.field});
  walls.bind(p.block, p.scene.flags, p.scene.links_to(p.scene.wall), wall_temperature);
  p.peer.set_sweep("Heat", alpha);
  return p.compare([&] { return HeatedBox<float, Backend>(step, walls); }, Schedule::automatic,
                   wall_temperature);
}

/// The peers have no Robin wall, so the schedules are checked against plain steps on a twin block.
template <class Backend>
Result cooled_pack(Extent extent) {
  Problem<float, Backend> p(extent, Shape::spheres);
  Block<Backend> twin(extent);
  twin.template add<float>(p.field.name(), {.next = true});
  const Scene twin_scene(twin, Shape::spheres);
  const Heat<float, Backend> step({.u = p.field, .alpha = alpha});
  Robin<float, Backend> walls({.u = p.field, .h = biot_number});
  walls.bind(p.block, p.scene.flags, p.scene.links_to(p.scene.wall), wall_temperature);
  walls.bind(twin, twin_scene.flags, twin_scene.links_to(twin_scene.wall), wall_temperature);

  ValueLoops<Backend>::fill_noise(values_of(twin, p.field));
  for (int n = 0; n < checked_steps; ++n) {
    walls.run(twin, p.stream);
    step.run(twin, p.stream);
    twin.end_step();
  }
  return p.timed([&] { return CooledPack<float, Backend>(step, walls); }, Schedule::automatic,
                 values_of(twin, p.field));
}

/// Our side alone of a flow through spheres, and below it of heat between them.
template <class Backend>
struct OwnFlow {
  explicit OwnFlow(Extent extent) : block(extent), scene(block, Shape::spheres) { bind(); }
  void bind() { walls.bind(block, scene.flags, scene.links_to(scene.wall)); }

  Block<Backend> block;
  Field<float> f = block.template add<float>("f", {.lattice = D3Q19});
  Scene<Backend> scene;
  Wall<float, Backend> walls{{.f = f}};
  Pack<float, Backend> scheme{Step<float, Backend>({.f = f, .omega = omega}), walls};
};

template <class Backend>
struct OwnHeat {
  explicit OwnHeat(Extent extent) : block(extent), scene(block, Shape::spheres) {
    walls.bind(block, scene.flags, scene.links_to(scene.wall), wall_temperature);
  }

  Block<Backend> block;
  Field<float> u = block.template add<float>("u", {.next = true});
  Scene<Backend> scene;
  Dirichlet<float, Backend> walls{{.u = u}};
  HeatedBox<float, Backend> scheme{Heat<float, Backend>({.u = u, .alpha = alpha}), walls};
};

/// What a new geometry costs a scheme that needs a map of it.
template <class Backend>
Result new_map(Extent extent) {
  OwnFlow<Backend> flow(extent);
  const Work bind = [&] { flow.bind(); };
  const Work bind_and_plan = [&] {
    bind();
    static_cast<void>(flow.scheme.plan(flow.block));
  };
  return time_against("bind alone", median_seconds({bind_and_plan, bind}, synchronize<Backend>));
}

template <class Backend>
double bytes_in_use() {
  if constexpr (std::is_same_v<Backend, Gpu>) return -static_cast<double>(gpu_free_bytes());
  return static_cast<double>(mallinfo2().hblkhd + mallinfo2().uordblks);
}

/// For each cell: the nanoseconds up to a plan, those of a step, and the bytes.
template <template <class> class Own, class Backend>
std::array<double, 3> costs(Extent extent) {
  const double bytes = bytes_in_use<Backend>();
  const double start = now();
  Own<Backend> own(extent);
  own.scheme.set_schedule(Schedule::tiled);
  const int steps = 2 * own.scheme.plan(own.block).steps_per_pass;
  const double set_up = now() - start;
  const Work work = [&] { own.scheme.advance(own.block, steps); };
  const double step = median_seconds({work}, synchronize<Backend>)[0] / steps;
  const auto cells = static_cast<double>(own.block.interior().count());
  return {set_up * 1e9 / cells, step * 1e9 / cells, (bytes_in_use<Backend>() - bytes) / cells};
}

/// The three rows share one measurement.
template <template <class> class Own, class Backend>
void add_growth(Report& report, const std::string& name, int side) {
  std::vector<std::array<double, 3>> found;
  const std::array names{"set-up", "step", "memory"};
  for (std::size_t k = 0; k < names.size(); ++k) {
    const auto measure = [&](Extent extent) -> Result {
      const auto n = static_cast<int>(extent.size.x / std::cbrt(10));
      if (found.empty()) {
        costs<Own, Backend>({16, 16, 16});  // loads the kernels
        found = {costs<Own, Backend>({n, n, n}), costs<Own, Backend>(extent)};
      }
      return {.unit = k == 2 ? "bytes" : "ns",
              .ours = found[1][k],
              .peer = found[0][k],
              .against = "a tenth of the cells"};
    };
    survey<Backend>(report, name + ", " + names[k] + " per cell", usual<Backend>(side), measure);
  }
}

/// What P7 to P13 and `sizes` leave out. Each row has all legal schedules beside `auto`.
template <class Backend>
void add_survey(Report& report) {
  const auto row = [&](const char* name, Extent extent, const auto& measure) {
    survey<Backend>(report, name, extent, measure);
  };
  constexpr bool gpu = std::is_same_v<Backend, Gpu>;
  const Extent odd = gpu ? Extent{181, 203, 157} : Extent{91, 83, 77};
  row("advance, cavity f16", odd, cavity<CavityHalfKernel, Half, Backend>());
  row("advance, cavity f32", odd, cavity<CavityKernel, float, Backend>());
  row("advance, cavity f64", odd, cavity<CavityDoubleKernel, double, Backend>());
  row("advance, cavity f32", {23, 19, 21}, cavity<CavityKernel, float, Backend>());
  row("advance, cavity D2Q9", {1531, 997}, cavity<CavityD2Q9Kernel, float, Backend>("TrtD2Q9"));
  row("advance, heat in a box", {23, 19, 21}, heated_box<Backend>);
  row("advance, Robin spheres", gpu ? odd : Extent{151, 133, 127}, cooled_pack<Backend>);
  row("bind and plan, spheres", usual<Backend>(256), new_map<Backend>);
  add_growth<OwnFlow, Backend>(report, "ten times, flow", gpu ? 640 : 352);
  add_growth<OwnHeat, Backend>(report, "ten times, heat", gpu ? 1280 : 896);
}

}  // namespace

void add_rows(Report& report) {
  const Extent large{512, 512, 512};
  const Extent medium{384, 384, 384};
  const auto d3q19 = cavity<CavityKernel>();
  const auto d2q9 = cavity<CavityD2Q9Kernel>("TrtD2Q9");
  add_row(report, "P6", "fused, spheres", {320, 320, 320}, {2}, pack(Schedule::fused));
  add_row(report, "P7", "cavity f32", large, {2.2, 40000}, d3q19);
  add_row(report, "P7", "cavity f64", medium, {2.2, 20000}, cavity<CavityDoubleKernel, double>());
  add_row(report, "P8", "cavity f16", large, {.figure = 54000}, cavity<CavityHalfKernel, Half>());
  add_row(report, "P9", "cavity, D3Q27 cumulant", medium, {1.8},
          cavity<CavityD3Q27Kernel>("CumulantD3Q27"));
  add_row(report, "P10", "heat in a box", {768, 768, 768}, {4}, heated_box<Device>);
  add_row(report, "P11", "channel with obstacle", {1024, 256, 256}, {1.8}, channel);
  add_row(report, "P12", "cavity, D2Q9", {256, 256}, {2}, d2q9);
  add_row(report, "P12", "cavity", {64, 64, 64}, {2}, d3q19);
  add_row<Cpu>(report, "P13", "advance, heat in a box", large, {2}, heated_box<Cpu>);
  add_row<Cpu>(report, "P13", "advance, cavity", {192, 192, 192}, {2},
               cavity<CavityKernel, float, Cpu>());

  for (const Extent extent : {Extent{300, 217, 411}, {2000, 64, 64}, {1000, 1000, 12}}) {
    add_row(report, "sizes", "cavity", extent, {1}, d3q19);
    add_row(report, "sizes", "heat in a box", extent, {1}, heated_box<Device>);
  }
  add_row(report, "sizes", "spheres", {300, 217, 411}, {1}, pack(Schedule::automatic));
  add_row(report, "sizes", "cavity, D2Q9", {4099, 3001}, {1}, d2q9);
  for (const Extent extent : {Extent{300, 217, 411}, {2000, 64, 64}}) {
    add_row(report, "sizes", "heat, Robin spheres", extent, {}, cooled_pack<Device>);
  }
  if constexpr (has_gpu) add_survey<Device>(report);
  add_survey<Cpu>(report);
}

}  // namespace limen::benchmark
