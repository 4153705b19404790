// The loops of sweeps and boundaries on the CPU. For generated .cpp files.
#pragma once

#include <cstdint>

#include <limen/device/loops.hpp>
#include <limen/execute/cpu_lists.hpp>
#include <limen/execute/cpu_measure.hpp>
#include <limen/execute/cpu_rows.hpp>
#include <limen/execute/executor_members.hpp>
#include <limen/execute/rim_site.hpp>
#include <limen/execute/source.hpp>

namespace limen::detail {

template <class Kernel, class Number>
void sweep_rim(const Job<Kernel> job, Box box, const ConstantsOf<Kernel, Number> k) {
  for_each_cell(box, [&](Cell cell) { sweep_rim_cell<Kernel, Number>(job, cell, k); });
}

template <class Kernel, class Number>
void take_fraction(const Job<Kernel>& job, const Slab& slab, Fraction own, std::uint32_t units,
                   Rows rows, const ConstantsOf<Kernel, Number>& k) {
  if constexpr (has_rim<Kernel>) {
    const auto take_rim = [&](Box box) { sweep_rim<Kernel, Number>(job, box, k); };
    if (is_rim(job, slab)) return for_each_box(slab, own, Callback<Box>(take_rim));
  }
  const RowSweep<Kernel, Number> sweep(job, rows, k, slab.box.count() / slab.units * units);
  for_each_box(slab, own, Callback<Box>([&](Box box) { sweep.run(box); }));
}

/// All that the threads need of a launch.
template <class Kernel, class Number, class Source>
struct Task {
  ConstantsOf<Kernel, Number> k;
  Source source;

  void operator()(std::uint32_t unit, Fraction own) const {
    const Job<Kernel>& job = source.job(unit);
    const Work<Kernel>& work = source.units.work(unit);
    if constexpr (is_sweep<Kernel>) {
      take_fraction<Kernel, Number>(job, work, own, source.units.count, source.units.rows, k);
    } else {
      const std::int64_t entries = std::int64_t{work.entries_per_unit} * source.units.count;
      const bool prefetches = gains_by_prefetching(entries * line_bytes);
      const auto apply = [&](EntryRun run) {
        apply_run<Kernel, Number>(job, work, run, prefetches, k);
      };
      for_each_run(work, own, Callback<EntryRun>(apply));
    }
  }
};

template <>
struct Loops<Cpu> {
  template <class Kernel, class Number, class AnyUnits>
  static void run(const Job<Kernel>* jobs, const AnyUnits& units,
                  const ConstantsOf<Kernel, Number>& k, StreamView<Cpu> /*stream*/) {
    // A fraction of a list takes long to find, so only a very long one is worth many.
    constexpr int cost = is_sweep<Kernel> ? Kernel::reads.size() + write_count<Kernel> : 1;
    const Task<Kernel, Number, decltype(source_of(jobs, units))> task{k, source_of(jobs, units)};
    for_each_fraction(task.source.units, cost, TakeFraction(task));
  }

  template <class Kernel, class Number>
  static void measure(const Job<Kernel>& job, const Units<Work<Kernel>>& units, const Tally& tally,
                      const ConstantsOf<Kernel, Number>& k, StreamView<Cpu> stream) {
    parallel_for(stream, tally.copies, [&](std::int64_t copy) {
      if constexpr (is_sweep<Kernel>) {
        const std::int64_t rows = std::int64_t{job.size.y} * job.size.z;
        const auto measure = units.rows == Rows::strided ? measure_rows<Kernel, Number, false>
                                                         : measure_rows<Kernel, Number, true>;
        measure(job, rows * copy / tally.copies, rows * (copy + 1) / tally.copies,
                tally.totals + copy * traits_of<Kernel>.sums, k);
      } else {
        const ListRange& list = units.works[0];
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
