// `advance` on a domain, against our own single block.
#include <algorithm>
#include <cmath>
#include <string>

#include <limen/domain/fields.hpp>

#include "Cavity.hpp"
#include "mirror.hpp"

namespace limen::benchmark {
namespace {

constexpr std::int64_t steps = 24;

/// A lid-driven flow, with walls along each axis that is not periodic.
struct Flow {
  Flow(Extent extent, const DomainOptions& options)
      : domain(extent, options), flags(with_field(domain)) {
    const Flag wall = flags.add("wall");
    const Flag moving = flags.add("lid");
    flags.set(wall, Box{{}, extent.size}.grown({1, 1, 1}));
    flags.set(moving, Side::north);
    flags.set(flags.add(fluid.name()));
    walls.bind(domain, flags, {.boundary = wall, .domain = fluid});
    lid.bind(domain, flags, {.boundary = moving, .domain = fluid});
  }

  static const Domain<Device>& with_field(Domain<Device>& domain) {
    domain.add<float>("f", {.lattice = D3Q19});
    return domain;
  }

  /// Seconds a step. The checksum is of the steps before those that are timed.
  double time(Schedule schedule) {
    scheme.set_schedule(schedule);
    scheme.advance(domain, 2 * steps, stream);
    checksum = limen::checksum(domain, f, flags, fluid);
    const Work work = [&] { scheme.advance(domain, steps, stream); };
    return median_seconds({work}, synchronize<Device>)[0] / static_cast<double>(steps);
  }

  Stream<Device> stream;
  Domain<Device> domain;
  DomainFlags<Device> flags;
  Field<float> f{"f"};
  Flag fluid{"fluid"};
  Step<float, Device> step{{.f = f, .omega = omega}};
  Wall<float, Device> walls{{.f = f}};
  Lid<float, Device> lid{{.f = f, .velocity = {0.02, 0, 0}}};
  Cavity<float, Device> scheme{step, walls, lid};
  std::uint64_t checksum = 0;
};

std::string rounded(double value) { return std::to_string(std::llround(value)); }

Result compared(Extent extent, Flow& ours, Flow& single, Schedule schedule) {
  const double peer = single.time(schedule);
  Result result = speed_result<float, Device>(extent, D3Q19, ours.time(schedule), peer);
  result.note = to_string(ours.scheme.plan(ours.domain).schedule);
  result.reason = ours.scheme.plan(ours.domain).reason;
  return result;
}

/// Seconds for the exchange of a pass of so many steps, with nothing to hide behind. A scheme
/// does not show its own. Each further D3Q19 step reads one layer deeper.
std::pair<double, Traffic> exchange_alone(const Flow& flow, int pass) {
  Halo halo = halo_of(flow.step, flow.walls, flow.lid);
  for (HaloRead& read : halo) read.margin += pass - 1;
  const Exchange exchange(flow.domain, halo);
  const Work work = [&] {
    exchange.start(flow.stream);
    exchange.finish(flow.stream);
    flow.stream.synchronize();
  };
  return {median_seconds({work}, synchronize<Device>)[0], exchange.traffic()};
}

auto many_blocks(Cell blocks, Schedule schedule) {
  return [=](Extent extent) {
    Flow single(extent, {});
    Flow ours(extent, {.blocks = blocks});
    Result result = compared(extent, ours, single, schedule);
    if (ours.checksum != single.checksum) throw Error("the checksums differ");
    const auto [alone, traffic] =
        exchange_alone(ours, ours.scheme.plan(ours.domain).steps_per_pass);
    result.note += "; copying " + rounded(static_cast<double>(traffic.copied_bytes) / 1e6) +
                   " MB takes " + rounded(alone * 1e6) + " us";
    return result;
  };
}

/// In bytes a second, to the host and back.
double pinned_bandwidth(std::int64_t bytes) {
  const auto count = static_cast<std::size_t>(bytes);
  Buffer<std::byte, Device> device(count);
  PinnedBuffer<std::byte> host(count);
  const Work work = [&] {
    limen::copy(host.data(), device.data(), count);
    limen::copy(device.data(), host.data(), count);
  };
  return 2 * static_cast<double>(bytes) / median_seconds({work}, synchronize<Device>)[0];
}

/// One rank of a grid that is cut across `axis`, against a block that is periodic along it.
auto overlap(int axis, Schedule schedule, bool gpu_memory) {
  return [=](Extent extent) {
    DomainOptions options;
    options.periodic[static_cast<std::size_t>(axis)] = true;
    Flow single(extent, options);
    Extent both = extent;
    both.size[axis] *= 2;
    options.blocks[axis] = 2;
    options.ranks = Ranks(std::make_shared<Mirror>(gpu_memory));
    Flow ours(both, options);
    Result result = compared(extent, ours, single, schedule);
    // Across z, cells keep their global indices.
    if (axis == 2 && ours.checksum != single.checksum) throw Error("the checksums differ");

    const int pass = ours.scheme.plan(ours.domain).steps_per_pass;
    const auto [alone, traffic] = exchange_alone(ours, pass);
    const double millions = static_cast<double>(Box{{}, extent.size}.count()) * 1e-6;
    const double added = pass * millions * (1 / result.ours - 1 / result.peer);
    result.note = rounded(static_cast<double>(traffic.sent_bytes) / 1e3) + " kB take " +
                  rounded(alone * 1e6) + " us alone and add " + rounded(added * 1e6) + ": " +
                  rounded(100 * std::max(1 - added / alone, 0.0)) + "% hidden";
    if (!gpu_memory)
      result.note +=
          "; pinned copies " + rounded(pinned_bandwidth(traffic.sent_bytes) / 1e9) + " GB/s";
    return result;
  };
}

}  // namespace

void add_rows(Report& report) {
  const Extent large{512, 512, 512};
  const Target target{.ratio = 0.85};
  add_row(report, "P14", "4x4x4 blocks of", large, target,
          many_blocks({4, 4, 4}, Schedule::automatic));
  add_row(report, "P14", "1x8x8 blocks of", large, target,
          many_blocks({1, 8, 8}, Schedule::automatic));
  add_row(report, "P14", "2x4x8 blocks of", {700, 417, 531}, target,
          many_blocks({2, 4, 8}, Schedule::automatic));
  for (const Schedule schedule : {Schedule::lists, Schedule::fused}) {
    add_row(report, "P14", to_string(schedule) + ", 4x4x4 blocks of", large, target,
            many_blocks({4, 4, 4}, schedule));
  }
  for (const Schedule schedule : {Schedule::lists, Schedule::fused, Schedule::tiled}) {
    add_row(report, "overlap", to_string(schedule) + ", staged, z faces of", large, {},
            overlap(2, schedule, false));
  }
  add_row(report, "overlap", "tiled, GPU memory, z faces of", large, {},
          overlap(2, Schedule::tiled, true));
  add_row(report, "overlap", "tiled, GPU memory, x faces of", large, {},
          overlap(0, Schedule::tiled, true));
  add_row(report, "overlap", "tiled, staged, z faces of", {256, 256, 256}, {},
          overlap(2, Schedule::tiled, false));
}

}  // namespace limen::benchmark
