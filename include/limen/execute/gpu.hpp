// The GPU kernels of sweeps and boundaries. For generated .cu files.
#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include <limen/device/launch.hpp>
#include <limen/execute/executor_members.hpp>
#include <limen/execute/gpu_in_place.hpp>
#include <limen/execute/gpu_measure.hpp>
#include <limen/execute/gpu_packet.hpp>
#include <limen/execute/rim_order.hpp>

namespace limen::detail {

template <class Kernel>
inline constexpr auto threads_of = static_cast<std::uint32_t>(Kernel::traits.threads);

/// What a thread of a sweep takes.
enum class Item : std::uint8_t { cell, cell_in_place, packet };

template <class Kernel, class Number, Item Taken>
inline constexpr int resident_of = 0;
template <class Kernel, class Number>
inline constexpr int resident_of<Kernel, Number, Item::packet> = Packet<Kernel, Number>::resident;

template <class Kernel, class Number, Item Taken, class Source>
__global__ __launch_bounds__(
    threads_of<Kernel>,
    (resident_of<Kernel, Number, Taken>)) void sweep_kernel(const LIMEN_GRID_CONSTANT Source source,
                                                            const ConstantsOf<Kernel, Number> k,
                                                            std::uint32_t first_unit,
                                                            const UnitOrder<Source> order) {
  await_earlier_work();
  const std::uint32_t turn = first_unit + blockIdx.x;
  const std::uint32_t unit = order(source.units.backwards ? source.units.count - 1 - turn : turn);
  const Slab& slab = source.units.work(unit);
  const Cell corner = slab.corner((unit - slab.first_unit) * threads_of<Kernel> + threadIdx.x);
  if constexpr (has_rim<Kernel>) {
    if (is_rim(source.job(unit), slab)) {
      if (slab.box.contains(corner)) sweep_rim_cell<Kernel, Number>(source.job(unit), corner, k);
      return;
    }
  }
  if constexpr (Taken == Item::packet) {
    const Cell room = slab.box.end - corner;
    if (smaller(room.x, smaller(room.y, room.z)) > 0)
      Packet<Kernel, Number>::sweep(source.job(unit), slab.box, corner, k);
  } else if constexpr (Taken == Item::cell_in_place) {
    InPlaceSite<Kernel, Number> site{{{source.job(unit), corner}}};
    if (slab.box.contains(corner)) Kernel::template apply<Real<Number>>(site, k);
  } else {
    if (slab.box.contains(corner)) sweep_cell<Kernel, Number>(source.job(unit), corner, k);
  }
}

template <class Kernel, class Number, class Source>
__global__ __launch_bounds__(threads_of<Kernel>) void list_kernel(
    const LIMEN_GRID_CONSTANT Source source, const ConstantsOf<Kernel, Number> k,
    std::uint32_t first_unit, const UnitOrder<Source> order) {
  await_earlier_work();
  const std::uint32_t unit = order(first_unit + blockIdx.x);
  const ListRange& list = source.units.work(unit);
  const std::uint32_t entry = list.first_entry(unit) + threadIdx.x;
  if (entry >= list.end) return;
  const MemorySite<Kernel, Number> site{entry_site<Kernel, Number>(source.job(unit), list, entry)};
  apply_entry<Kernel, Number>(site, list, entry, list.entries.direction(entry), k);
}

template <>
struct Loops<Gpu> {
  template <class Kernel, class Number, class AnyUnits>
  static void run(const Job<Kernel>* jobs, const AnyUnits& units,
                  const ConstantsOf<Kernel, Number>& k, StreamView<Gpu> stream) {
    using Source = decltype(source_of(jobs, units));
    const Source source = source_of(jobs, units);
    void (*kernel)(Source, ConstantsOf<Kernel, Number>, std::uint32_t, UnitOrder<Source>) = nullptr;
    if constexpr (!is_sweep<Kernel>) {
      kernel = list_kernel<Kernel, Number, Source>;
    } else {
      kernel = sweep_kernel<Kernel, Number, Item::cell, Source>;
      if constexpr (packet_planes<Kernel, Number> > 0) {
        if (units.rows == Rows::aligned)
          kernel = sweep_kernel<Kernel, Number, Item::packet, Source>;
      } else if constexpr (may_stream_in_place<Kernel> &&
                           std::is_same_v<Source, OneBlock<Kernel>>) {
        if (streams_in_place(source.only_job))
          kernel = sweep_kernel<Kernel, Number, Item::cell_in_place, Source>;
      }
    }
    constexpr std::uint32_t most = UINT32_MAX / threads_of<Kernel>;  // HIP's limit
    for (std::uint32_t first = 0; first < units.count; first += most) {
      launch(kernel,
             {.blocks = {std::min(units.count - first, most)},
              .threads = {threads_of<Kernel>},
              .early = true},
             stream, source, k, first, UnitOrder<Source>(source));
    }
  }

  template <class Kernel, class Number>
  static void measure(const Job<Kernel>& job, [[maybe_unused]] const Units<Work<Kernel>>& units,
                      const Tally& tally, const ConstantsOf<Kernel, Number>& k,
                      StreamView<Gpu> stream) {
    if constexpr (is_sweep<Kernel>) {
      measure_block<Kernel, Number>(job, tally, k, stream);
    } else {
      measure_list<Kernel, Number>({job, units}, tally, k, stream);
    }
  }
};

}  // namespace limen::detail
