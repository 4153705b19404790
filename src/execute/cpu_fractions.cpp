// Each thread has a share of the work, and one that is done helps with the others'.
#include <limen/execute/cpu_fractions.hpp>

#include <algorithm>
#include <array>
#include <atomic>

#include <limen/device/loops.hpp>
#include <limen/execute/cpu_caches.hpp>

namespace limen::detail {

namespace {

std::int64_t items_in(const Slab& slab) { return slab.box.count(); }
std::int64_t items_in(const ListRange& list) { return list.end - list.begin; }

std::int64_t first_unit(const Slab& slab, Fraction own) {
  return slab.units * own.begin / own.whole;
}
std::int64_t end_unit(const Slab& slab, Fraction own) { return slab.units * own.end / own.whole; }

bool has_any(const Slab& slab, Fraction own) { return first_unit(slab, own) < end_unit(slab, own); }
bool has_any(const ListRange& /*list*/, Fraction /*own*/) { return true; }

constexpr std::int64_t most_helpers = 256;
constexpr std::int64_t turns = 16;  ///< Of each thread.

/// Calls `take(k, threads * turns)` for each k below that. Not inlined, for the size of its frame.
[[gnu::noinline]] void take_turns(std::int64_t threads, Callback<std::int64_t, std::int64_t> take) {
  struct alignas(line_bytes) Turns {
    std::atomic<std::int64_t> taken;
  };
  std::array<Turns, most_helpers> all{};
  parallel_for(StreamView<Cpu>{}, threads, [&](std::int64_t own) {
    for (std::int64_t k = own; k < own + threads; ++k) {
      std::atomic<std::int64_t>& taken = all[static_cast<std::size_t>(k % threads)].taken;
      while (taken < turns) {
        const std::int64_t turn = taken++;
        if (turn < turns) take(k % threads * turns + turn, threads * turns);
      }
    }
  });
}

/// Calls `take(k, whole)` for each k below some `whole`. A thread takes the same ones from call to
/// call, whose cells it may still have in cache, unless another is slower.
template <class Take>
void share_out(std::int64_t units, std::int64_t accesses, const Take& take) {
  const std::int64_t threads = std::min<std::int64_t>(units, thread_count());
  // Fewer stay in a core's cache, from which another would take longer to fetch them.
  constexpr std::int64_t least_accesses = 1 << 21;
  if (threads > 1 && threads <= most_helpers && accesses / threads >= least_accesses)
    return take_turns(threads, Callback<std::int64_t, std::int64_t>(take));

  // Not parallel_for, whose references would each cost all threads a miss in their caches.
  const auto take_share = [threads, take](std::int64_t k, std::int64_t end) {
    for (; k < end; ++k) take(k, threads);
  };
  share_among_new_threads(threads, Share(take_share));
}

}  // namespace

/// All threads share each slab, as a cell of a thin one costs more than one of a thick.
template <class Work>
void for_each_fraction(const Units<Work>& units, int cost, TakeFraction take) {
  std::int64_t items = 0;
  for (std::uint32_t first = 0; first < units.count; first += units.work(first).units)
    items += items_in(units.work(first));
  share_out(units.count, items * cost, [&units, take](std::int64_t k, std::int64_t whole) {
    for (std::uint32_t first = 0; first < units.count; first += units.work(first).units) {
      const std::int64_t part = (k + first) % whole;  // small slabs go to different threads
      const Fraction own{part, part + 1, whole};
      if (has_any(units.work(first), own)) take(first, own);
    }
  });
}

template <class Work>
void for_each_fraction(const UnitTables<Work>& units, int cost, TakeFraction take) {
  const std::int64_t items = items_in(units.work(0)) / units.work(0).units * units.count;
  share_out(units.count, items * cost, [units, take](std::int64_t k, std::int64_t whole) {
    const std::int64_t last = units.count * (k + 1) / whole;
    for (std::int64_t first = units.count * k / whole; first < last;) {
      const auto unit = static_cast<std::uint32_t>(first);
      const Work& work = units.work(unit);
      const std::int64_t end = std::min<std::int64_t>(last - work.first_unit, work.units);
      take(unit, {first - work.first_unit, end, work.units});
      first = work.first_unit + end;
    }
  });
}

void for_each_box(const Slab& slab, Fraction fraction, Callback<Box> visit) {
  // Such packets are joined within a plane, as each box takes time to start.
  const bool flat = slab.packet.z == 1 && slab.tiles_x.divisor() == 1;
  const std::int64_t end = end_unit(slab, fraction);
  for (std::int64_t unit = first_unit(slab, fraction); unit < end;) {
    const Cell corner = slab.corner(static_cast<std::uint32_t>(unit));
    const int in_plane = flat ? pieces(slab.box.end.y - corner.y, slab.packet.y) : 1;
    const auto count = static_cast<int>(std::min<std::int64_t>(end - unit, in_plane));
    const Cell size{slab.packet.x, count * slab.packet.y, slab.packet.z};
    visit(common(slab.box, {corner, corner + size}));
    unit += count;
  }
}

template void for_each_fraction(const Units<Slab>&, int, TakeFraction);
template void for_each_fraction(const Units<ListRange>&, int, TakeFraction);
template void for_each_fraction(const UnitTables<Slab>&, int, TakeFraction);
template void for_each_fraction(const UnitTables<ListRange>&, int, TakeFraction);

}  // namespace limen::detail
