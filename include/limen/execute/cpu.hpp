// The loops of sweeps and boundaries on the CPU. For generated .cpp files.
#pragma once

#include <algorithm>
#include <cstdint>

#include <limen/device/loops.hpp>
#include <limen/execute/cpu_measure.hpp>
#include <limen/execute/cpu_rows.hpp>
#include <limen/execute/executor_members.hpp>
#include <limen/execute/rim_site.hpp>

namespace limen::detail {

/// A list's values lie too far apart for the processor to foresee them.
inline constexpr std::uint32_t entries_ahead = 48;

/// Asks for what the link in direction D will read and write.
template <class Kernel, class Number, int D>
LIMEN_INLINE void prefetch_link(const Job<Kernel>& job, Cell cell) {
  const auto prefetch = [&]<const auto & Accesses>() LIMEN_INLINED {
    unrolled<Accesses.size()>([&](auto i) LIMEN_INLINED {
      constexpr Access at = Accesses[decltype(i)::value];
      if constexpr (has_bit(at.directions, D))
        __builtin_prefetch(job.template address<Number, at.slot, at.component>(cell, at.offset));
    });
  };
  // A rule that reads a whole cell has enough loads under way by itself.
  if constexpr (std::ranges::count_if(Kernel::reads,
                                      [](Access at) { return has_bit(at.directions, D); }) <= 4) {
    prefetch.template operator()<Kernel::reads>();
    prefetch.template operator()<Kernel::writes>();
  }
}

/// A unit takes its part of each segment. Those parts lie close together, and cost all units alike.
/// The arguments are copies, so that the compiler knows that no store changes them.
template <class Kernel, class Number>
void apply_entries(const Job<Kernel> job, const ListRange list, std::uint64_t unit,
                   const ConstantsOf<Kernel, Number> k) {
  for (std::size_t segment = 0; segment < segment_count; ++segment) {
    const std::uint32_t first = list.entries.first[segment];
    const std::uint32_t end = list.entries.first[segment + 1];
    if (first == end || first < list.begin || end > list.end) continue;
    const auto direction = static_cast<int>(segment % segments_per_part);
    const auto begin = static_cast<std::uint32_t>(first + (end - first) * unit / list.units);
    const auto last = static_cast<std::uint32_t>(first + (end - first) * (unit + 1) / list.units);
    if constexpr (traits_of<Kernel>.kind == Kind::link && traits_of<Kernel>.adds == End::none) {
      // A loop for each direction, whose addresses then differ by constants.
      with_bit<directions_of<Kernel>>(direction, [&](auto d) LIMEN_INLINED {
        for (std::uint32_t entry = begin; entry < last; ++entry) {
          prefetch_link<Kernel, Number, decltype(d)::value>(
              job, list.entries.cell(std::min(entry + entries_ahead, end - 1)));
          MemorySite<Kernel, Number> site{entry_site<Kernel, Number>(job, list, entry)};
          site.link = offset_of<traits_of<Kernel>.stencil, decltype(d)::value>;
          Kernel::template apply<decltype(d)::value, Real<Number>>(site, k);
        }
      });
    } else {
      // A row's entries follow each other, so only the first takes divisions to find.
      for (std::uint32_t entry = begin; entry < last;) {
        const Cell start = list.entries.cell(entry);
        const std::uint32_t index = list.entries.cells[entry];
        const std::uint32_t rest =
            list.entries.rows != nullptr
                ? 0
                : list.entries.row_length.divisor() -
                      static_cast<std::uint32_t>(start.x - list.entries.corner.x);
        do {
          auto site = entry_site<Kernel, Number>(job, list, entry);
          site.cell = start + Cell{static_cast<int>(list.entries.cells[entry] - index), 0, 0};
          apply_entry(site, list, entry, direction, k);
          ++entry;
        } while (entry < last && list.entries.cells[entry] - index < rest);
      }
    }
  }
}

template <class Kernel, class Number>
void sweep_rim(const Job<Kernel> job, Box box, const ConstantsOf<Kernel, Number> k) {
  for_each_cell(box, [&](Cell cell) { sweep_rim_cell<Kernel, Number>(job, cell, k); });
}

/// Each thread takes its part of each slab, as a cell of a thin slab costs more than one of a
/// thick.
template <class Kernel, class Take>
void for_each_unit(const OneBlock<Kernel>& source, StreamView<Cpu> stream, const Take& take) {
  const std::int64_t threads = std::min<std::int64_t>(source.units, thread_count());
  parallel_for(stream, threads, [&](std::int64_t thread) {
    for (std::uint32_t first = 0; first < source.units; first += source.work(first).units) {
      const std::int64_t units = source.work(first).units;
      const std::int64_t part = (thread + first) % threads;  // small slabs go to different threads
      for (std::int64_t unit = units * part / threads; unit < units * (part + 1) / threads; ++unit)
        take(first + static_cast<std::uint32_t>(unit));
    }
  });
}

template <class Kernel, class Take>
void for_each_unit(const ManyBlocks<Kernel>& source, StreamView<Cpu> stream, const Take& take) {
  parallel_for(stream, source.units,
               [&](std::int64_t unit) { take(static_cast<std::uint32_t>(unit)); });
}

template <>
struct Loops<Cpu> {
  template <class Kernel, class Number, class Source>
  static void run(const Source& source, const ConstantsOf<Kernel, Number>& k,
                  StreamView<Cpu> stream) {
    for_each_unit(source, stream, [&](std::uint32_t unit) {
      const Work<Kernel>& work = source.work(unit);
      if constexpr (is_sweep<Kernel>) {
        const Cell corner = work.corner(unit - work.first_unit);
        const Box box = common(work.box, {corner, corner + work.packet});
        if constexpr (has_rim<Kernel>) {
          if (is_rim(source.job(unit), work))
            return sweep_rim<Kernel, Number>(source.job(unit), box, k);
        }
        const std::int64_t cells = work.box.count() / work.units * source.units;
        const RowSweep<Kernel, Number> sweep(source.job(unit), source.rows, k, cells);
        sweep.run(box);
      } else {
        apply_entries<Kernel, Number>(source.job(unit), work, unit - work.first_unit, k);
      }
    });
  }

  template <class Kernel, class Number>
  static void measure(const OneBlock<Kernel>& source, const Tally& tally,
                      const ConstantsOf<Kernel, Number>& k, StreamView<Cpu> stream) {
    const Job<Kernel>& job = source.only_job;
    parallel_for(stream, tally.copies, [&](std::int64_t copy) {
      if constexpr (is_sweep<Kernel>) {
        const std::int64_t rows = std::int64_t{job.size.y} * job.size.z;
        const auto measure = source.rows == Rows::strided ? measure_rows<Kernel, Number, false>
                                                          : measure_rows<Kernel, Number, true>;
        measure(job, rows * copy / tally.copies, rows * (copy + 1) / tally.copies,
                tally.totals + copy * traits_of<Kernel>.sums, k);
      } else {
        const ListRange& list = source.works[0];
        auto own = Subtotals<Kernel>::of(tally, static_cast<std::uint32_t>(copy));
        for (std::int64_t entry = list.end * copy / tally.copies;
             entry < list.end * (copy + 1) / tally.copies; ++entry) {
          measure_entry<Kernel, Number>(job, list, static_cast<std::uint32_t>(entry), tally,
                                        static_cast<std::uint32_t>(copy), own, k);
        }
        own.hand_over();
      }
    });
  }
};

}  // namespace limen::detail
