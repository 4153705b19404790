// The loops of sweeps and boundaries on the CPU. For generated .cpp files.
#pragma once

#include <algorithm>
#include <cstdint>

#include <limen/device/loops.hpp>
#include <limen/execute/cpu_lists.hpp>
#include <limen/execute/cpu_measure.hpp>
#include <limen/execute/cpu_rows.hpp>
#include <limen/execute/executor_members.hpp>
#include <limen/execute/rim_site.hpp>

namespace limen::detail {

template <class Kernel, class Number>
void sweep_rim(const Job<Kernel> job, Box box, const ConstantsOf<Kernel, Number> k) {
  for_each_cell(box, [&](Cell cell) { sweep_rim_cell<Kernel, Number>(job, cell, k); });
}

/// Calls `take(job, work, fraction)` for each thread's fraction of each slab or list. All threads
/// share each slab, as a cell of a thin one costs more than one of a thick.
template <class Kernel, class Take>
void for_each_fraction(const OneBlock<Kernel>& source, const Take& take) {
  const std::int64_t threads = std::min<std::int64_t>(source.units, thread_count());
  const auto take_own = [&source, threads, take](std::int64_t thread, std::int64_t end) {
    for (; thread < end; ++thread) {
      for (std::uint32_t first = 0; first < source.units; first += source.work(first).units) {
        const std::int64_t part =
            (thread + first) % threads;  // small slabs go to different threads
        take(source.only_job, source.work(first), {part, part + 1, threads});
      }
    }
  };
  share_among_new_threads(threads, Share(take_own));
}

template <class Kernel, class Take>
void for_each_fraction(const ManyBlocks<Kernel>& source, const Take& take) {
  const auto take_units = [&](std::int64_t first, std::int64_t last) {
    while (first < last) {
      const auto unit = static_cast<std::uint32_t>(first);
      const Work<Kernel>& work = source.work(unit);
      const std::int64_t end = std::min<std::int64_t>(last - work.first_unit, work.units);
      take(source.job(unit), work, {first - work.first_unit, end, work.units});
      first = work.first_unit + end;
    }
  };
  share_among_new_threads(source.units, Share(take_units));
}

template <>
struct Loops<Cpu> {
  template <class Kernel, class Number, class Source>
  static void run(const Source& source, const ConstantsOf<Kernel, Number>& k,
                  [[maybe_unused]] StreamView<Cpu> stream) {
    if constexpr (is_sweep<Kernel>) {
      for_each_fraction(source, [&](const Job<Kernel>& job, const Slab& slab, Fraction own) {
        const std::int64_t cells = slab.box.count() / slab.units * source.units;
        const RowSweep<Kernel, Number> sweep(job, source.rows, k, cells);
        const std::int64_t end = slab.units * own.end / own.whole;
        for (std::int64_t unit = slab.units * own.begin / own.whole; unit < end; ++unit) {
          const Cell corner = slab.corner(static_cast<std::uint32_t>(unit));
          const Box box = common(slab.box, {corner, corner + slab.packet});
          if constexpr (has_rim<Kernel>) {
            if (is_rim(job, slab)) {
              sweep_rim<Kernel, Number>(job, box, k);
              continue;
            }
          }
          sweep.run(box);
        }
      });
    } else {
      for_each_fraction(source, [&](const Job<Kernel>& job, const ListRange& list, Fraction own) {
        const auto apply = [&](EntryRun run) { apply_run<Kernel, Number>(job, list, run, k); };
        for_each_run(list, own, Callback<EntryRun>(apply));
      });
    }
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
