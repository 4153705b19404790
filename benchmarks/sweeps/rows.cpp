// Single sweeps without boundaries: the heat equation, and every collision.
#include <string>

#include "CentralD3Q19.hpp"
#include "CentralD3Q27.hpp"
#include "CumulantD3Q19.hpp"
#include "CumulantD3Q27.hpp"
#include "Heat.hpp"
#include "KbcD3Q19.hpp"
#include "KbcD3Q27.hpp"
#include "MrtD3Q19.hpp"
#include "MrtD3Q27.hpp"
#include "RegularisedD3Q19.hpp"
#include "RegularisedD3Q27.hpp"
#include "SrtD3Q19.hpp"
#include "SrtD3Q27.hpp"
#include "TrtD3Q19.hpp"
#include "TrtD3Q27.hpp"
#include "cases.hpp"

namespace limen::benchmark {
namespace {

Work twice(const Work& work) {
  return [work] {
    work();
    work();
  };
}

/// The peer streams as we do. Beside an in-place pattern, its pull sweep gives `Result::bare`.
template <class Kernel, class Number, class Backend>
Result compare(const Sweep<Kernel, Number, Backend>& ours, Extent extent,
               const FieldOptions& options, double parameter) {
  const Stream<Backend> stream;
  Block<Backend> block(extent);
  const auto field = block.template add<Number>("f", options);
  const auto values = [&] { return values_of(block, field, options.lattice, options.streaming); };
  const Work step = [&] {
    ours.run(block, stream);
    block.end_step();
  };
  const std::string name =
      Kernel::traits.name + std::string(std::is_same_v<Number, double> ? "Double" : "");
  Peer<Number, Backend> peer(extent, options, stream);
  if constexpr (one_of<Kernel, KbcD3Q19Kernel, KbcD3Q27Kernel>) peer.store_weights(options.lattice);
  peer.set_sweep(name, parameter);
  const Work peer_step = [&] { peer.sweep(); };

  // Two steps, for both halves of an in-place pattern, whose ghost layers differ between the sides.
  ValueLoops<Backend>::fill_noise(values());
  peer.reset();
  twice(step)();
  twice(peer_step)();
  const bool in_place = options.streaming != Streaming::pull;
  ValueLoops<Backend>::require_equal(values(), peer.values(),
                                     block.geometry().with_ghosts(in_place ? -2 : 0));

  if (!in_place) {
    const auto seconds = median_seconds({step, peer_step}, synchronize<Backend>);
    return speed_result<Number, Backend>(extent, options.lattice, seconds[0], seconds[1]);
  }
  Peer<Number, Backend> pull(extent, {.lattice = options.lattice}, stream);
  pull.set_sweep(name, parameter);
  const auto seconds = median_seconds({twice(step), twice(peer_step), twice([&] { pull.sweep(); })},
                                      synchronize<Backend>);
  Result result =
      speed_result<Number, Backend>(extent, options.lattice, seconds[0] / 2, seconds[1] / 2);
  result.bare = seconds[2] / seconds[0];
  return result;
}

template <class Backend>
Result heat(Extent extent) {
  const library::Heat<float, Backend> sweep({.u = Field<float>("f"), .alpha = alpha});
  return compare(sweep, extent, {.next = true}, alpha);
}

template <class Kernel, class Number = float, class Backend = Device>
auto collision(Streaming streaming = Streaming::pull) {
  return [=](Extent extent) {
    const Sweep<Kernel, Number, Backend> sweep({.f = Field<Number>("f"), .omega = omega});
    return compare(sweep, extent, {.lattice = Kernel::slots[0].lattice, .streaming = streaming},
                   omega);
  };
}

constexpr Target roofline{.ratio = 0.98, .share = 0.9};

template <class... Kernels>
void add_collisions(Report& report, Extent extent) {
  (add_row(report, "P4", Kernels::traits.name, extent, roofline, collision<Kernels>()), ...);
}

}  // namespace

void add_rows(Report& report) {
  using Trt = TrtD3Q19Kernel;
  const Extent large{512, 512, 512};
  const Extent medium{384, 384, 384};
  add_row(report, "P3", "heat", {768, 768, 768}, {1.4}, heat<Device>);

  add_collisions<Trt>(report, large);
  add_row(report, "P4", "TrtD3Q19 f64", medium, roofline, collision<Trt, double>());
  add_row(report, "P4", "TrtD3Q19 aa", large, roofline, collision<Trt>(Streaming::aa));
  add_row(report, "P4", "TrtD3Q19 esoteric pull", large, roofline,
          collision<Trt>(Streaming::esoteric_pull));
  add_collisions<SrtD3Q19Kernel, MrtD3Q19Kernel, RegularisedD3Q19Kernel, CentralD3Q19Kernel,
                 CumulantD3Q19Kernel, KbcD3Q19Kernel, SrtD3Q27Kernel, TrtD3Q27Kernel,
                 MrtD3Q27Kernel, RegularisedD3Q27Kernel, CentralD3Q27Kernel, CumulantD3Q27Kernel,
                 KbcD3Q27Kernel>(report, medium);

  add_row<Cpu>(report, "P13", "one step, heat", large, {1}, heat<Cpu>);
  add_row<Cpu>(report, "P13", "one step, TrtD3Q19", {192, 192, 192}, {1},
               collision<Trt, float, Cpu>());
}

}  // namespace limen::benchmark
