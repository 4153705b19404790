// A sweep along rows of cells on the CPU, in vectors.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include <limen/execute/cpu_caches.hpp>
#include <limen/execute/cpu_halves.hpp>
#include <limen/execute/cpu_origins.hpp>
#include <limen/execute/memory_site.hpp>

namespace limen::detail {

/// Calls `visit(row)` for the rows of a box.
template <class Visit>
LIMEN_INLINE void for_each_row(Box box, const Visit& visit) {
  for (int z = box.begin.z; z < box.end.z; ++z) {
    for (int y = box.begin.y; y < box.end.y; ++y) {
      visit(Box{{box.begin.x, y, z}, {box.end.x, y + 1, z + 1}});
    }
  }
}

/// Finds the addresses of a sweep's loads and stores once, so that a row takes no time to start.
template <class Kernel, class Number>
class RowSweep {
 public:
  /// All threads together sweep `cells`. With `revisits`, the results are read again soon.
  [[gnu::noinline]] RowSweep(const Job<Kernel>& job, Rows rows,
                             const ConstantsOf<Kernel, Number>& k, std::int64_t cells,
                             bool revisits = false)
      : job_(job),
        k_(k),
        sources_(Sources::of(job)),
        targets_(Targets::of(job)),
        contiguous_(rows != Rows::strided),
        prefetches_(gains_by_prefetching(cells * cell_bytes)),
        streams_(writes_numbers && !revisits && exceeds_caches(cells * cell_bytes)) {
    for (std::size_t w = 0; w < write_count<Kernel>; ++w) {
      const SlotAddress& slot = job.slots[Kernel::writes[w].slot];
      const auto lengths =
          static_cast<std::uintptr_t>(slot.stride.y | slot.stride.z) * sizeof(Number);
      streams_ &= (reinterpret_cast<std::uintptr_t>(targets_.each[w]) | lengths) % line_bytes == 0;
      for (std::size_t other = 0; other < slot_count<Kernel>; ++other) {
        repeatable_ &=
            !slot_facts<Kernel, Number>[other].read || job.slots[other].origin != slot.origin;
      }
    }
    streams_ &= repeatable_ && prefetches_;
  }

  void run(Box box) const {
    // Where vectors cannot overlap, a row's last cells follow while it is in cache.
    repeatable_ || box.size().x % wide_lanes == 0
        ? take_rows(box)
        : for_each_row(box, [&](Box row) { take_rows(row); });
    if (streams_) finish_streaming();
  }

 private:
  using Constants = ConstantsOf<Kernel, Number>;
  using Sources = Origins<Kernel, Number, false>;
  using Targets = Origins<Kernel, Number, true>;

  static constexpr bool writes_numbers =
      std::ranges::all_of(slot_facts<Kernel, Number>, [](const SlotFacts& slot) {
        return !slot.written || (slot.element->parts == 1 && slot.element->bytes == sizeof(Number));
      });
  static constexpr int arrays = [] {
    int count = 0;
    for (const SlotUse& slot : Kernel::slots) count += slot.components;
    return count;
  }();

  static constexpr std::int64_t cell_bytes = facts_of<Kernel, Number>.cell_bytes();

  /// Quick to compile twice, and slowed by any branch in its loop.
  static constexpr bool is_small = Kernel::reads.size() < 9;

  /// A copy can stay in registers. Constants that any store might change are read anew after each,
  /// which keeps GCC from doing all arithmetic before the first of many stores.
  using Held = std::conditional_t<is_small, Constants, const Constants&>;

  static constexpr int line = line_bytes / sizeof(Number);  ///< In cells.
  /// All arrays together have about 192 lines on their way, which covers the latency of memory.
  static constexpr int ahead = line * std::clamp(192 / arrays, 4, 48);

  static constexpr int wide_lanes = line_bytes / sizeof(Real<Number>);

  /// A vector of each access to a field of halves, as floats.
  struct Floats {
    alignas(line_bytes) Array<Array<float, wide_lanes>, Kernel::reads.size()> read;
    alignas(line_bytes) Array<Array<float, wide_lanes>, write_count<Kernel>> written;
  };

  /// Results on their way past the caches.
  struct Lines {
    alignas(line_bytes) Number values[write_count<Kernel>][line];
  };

  /// The cells of a vector, or of a strided row, from the first one on.
  struct Run {
    Cell first;
    const Sources& sources;
    Places<Kernel> from;
    const Targets& targets;
    Places<Kernel> to;
    Floats* floats = nullptr;
  };

  template <bool UnitStride>
  struct Site : SiteBase<Kernel, Number> {
    const Run& run;
    int lane;

    template <int Slot>
    static constexpr bool in_floats =
        UnitStride && std::is_same_v<Stored<Kernel, Number, Slot>, Half>;
    template <int Slot>
    [[nodiscard]] LIMEN_INLINE auto& at(void* origin, std::int64_t place) const {
      return static_cast<Stored<Kernel, Number, Slot>*>(
          origin)[place + lane * (UnitStride ? std::int64_t{parts_of<Kernel, Number, Slot>}
                                             : this->job.slots[Slot].stride.x)];
    }
    template <int Slot, int X, int Y, int Z, int C>
    [[nodiscard]] LIMEN_INLINE auto load() const {
      constexpr std::size_t i = read_index<Kernel, Slot, X, Y, Z, C>;
      if constexpr (in_floats<Slot>) {
        return run.floats->read[i][lane];
      } else {
        return widened(at<Slot>(run.sources.each[i], run.from[Slot]));
      }
    }
    template <int Slot, int X, int Y, int Z, int C, class Value>
    LIMEN_INLINE void store(Value value) {
      constexpr std::size_t i = write_index<Kernel, Slot, X, Y, Z, C>;
      if constexpr (in_floats<Slot>) {
        run.floats->written[i][lane] = value;
      } else {
        at<Slot>(run.targets.each[i], run.to[Slot]) = narrowed<Stored<Kernel, Number, Slot>>(value);
      }
    }
  };

  // A function of its own, or `omp simd` would keep an array of sites in memory.
  template <bool UnitStride>
  LIMEN_INLINE void apply(const Run& run, int lane, const Constants& k) const {
    Site<UnitStride> site{{job_, run.first + Cell{lane, 0, 0}}, run, lane};
    Kernel::template apply<Real<Number>>(site, k);
  }

  template <int Lanes>
  LIMEN_INLINE void take_vector(Run run, const Constants& k) const {
    Floats floats;
    run.floats = &floats;
    run.sources.for_each_of_halves(run.from, [&](int i, const auto* values) LIMEN_INLINED {
      Halves<Lanes>::widen(values, floats.read[i].begin());
    });
    LIMEN_SIMD
    for (int lane = 0; lane < Lanes; ++lane) apply<true>(run, lane, k);
    run.targets.for_each_of_halves(run.to, [&](int i, auto* values) LIMEN_INLINED {
      Halves<Lanes>::narrow(floats.written[i].begin(), values);
    });
  }

  [[nodiscard]] LIMEN_INLINE Places<Kernel> places_of(Cell cell) const {
    Places<Kernel> places;
    unrolled<slot_count<Kernel>>(
        [&](auto s) LIMEN_INLINED { places[s.value] = job_.slots[s.value].stride.to(cell); });
    return places;
  }

  /// Further along a contiguous row.
  LIMEN_INLINE static Places<Kernel> moved(Places<Kernel> places, std::int64_t x) {
    unrolled<slot_count<Kernel>>([&](auto s) LIMEN_INLINED {
      places[s.value] += x * parts_of<Kernel, Number, decltype(s)::value>;
      // Hides the sum. Else each row would first add its own start to each origin, in memory.
      asm("" : "+r"(places[s.value]));
    });
    return places;
  }

  /// The end of a row's whole lines before `limit`, or 0. Streaming only a few would not pay.
  [[nodiscard]] LIMEN_INLINE int end_of_streaming(int begin, int limit, int end) const {
    const int last = limit / line * line;
    return streams_ && begin % line == 0 && 3 * (end - last) <= last - begin ? last : 0;
  }

  void take_rows(Box box) const {
    const auto fills = [&](int lanes) { return contiguous_ && box.size().x >= lanes; };
#ifdef __AVX__
    if (fills(wide_lanes) && suits_wide_vectors(box.size().x)) box.begin.x = wide_vectors(box);
#endif
    if (fills(wide_lanes / 2)) box.begin.x = narrow_vectors(box);
    if (box.begin.x < box.end.x) single_cells(box);
  }

  /// Returns the first x that is left over.
  template <int Lanes>
  [[nodiscard]] LIMEN_INLINE int vectors(Box box) const {
    const Held k = k_;
    // What the whole vectors leave, a last one takes by overlapping them.
    const int whole = box.end.x - box.size().x % Lanes;
    const int streamed =
        end_of_streaming(box.begin.x, whole == box.end.x ? whole : box.end.x - Lanes, box.end.x);
    const int end = repeatable_ ? box.end.x : whole;
    if (is_small && !prefetches_) {
      take_cached<Lanes>(box, end, k);
    } else if (is_small && streamed == 0) {
      take_vectors<Lanes>(box, 0, end, k);
    } else {
      take_vectors<Lanes>(box, streamed, end, k);
    }
    return end;
  }

  /// Up to `end` in each row, where each instruction counts.
  template <int Lanes>
  LIMEN_INLINE void take_cached(Box box, int end, const Constants& k) const {
    for_each_row(box, [&](Box row) LIMEN_INLINED {
      const Places<Kernel> start = places_of({0, row.begin.y, row.begin.z});
      const auto take = [&](std::int64_t x) LIMEN_INLINED {
        const Places<Kernel> at = moved(start, x);
        const Cell first{static_cast<int>(x), row.begin.y, row.begin.z};
        take_vector<Lanes>({first, sources_, at, targets_, at}, k);
        // Else the stores wait in turn for the planes that the next threads have read.
        if constexpr (Kernel::traits.dimensions == 3) targets_.prefetch(at, 0);
      };
      for (std::int64_t x = row.begin.x; x < end - Lanes; x += Lanes) take(x);
      take(end - Lanes);
    });
  }

  /// Up to `end` in each row. The lines before `streamed` go past the caches.
  template <int Lanes>
  LIMEN_INLINE void take_vectors(Box box, int streamed, int end, const Constants& k) const {
    const bool prefetches = is_small || prefetches_;  // a small kernel else takes `take_cached`
    // Copies, which no store can change.
    const Sources sources = sources_;
    Targets targets = targets_;
    Lines lines;
    const bool staged = writes_numbers && streamed > 0;
    unrolled<write_count<Kernel>>([&](auto w) LIMEN_INLINED {
      if (staged) targets.each[w.value] = lines.values[w.value];
    });

    for_each_row(box, [&](Box row) LIMEN_INLINED {
      const Places<Kernel> start = places_of({0, row.begin.y, row.begin.z});
      if (staged && streamed < end) prefetch_targets(start, streamed, end);
      for (std::int64_t next = row.begin.x; next < end; next += Lanes) {
        const std::int64_t x = std::min<std::int64_t>(next, end - Lanes);
        const Places<Kernel> at = moved(start, x);
        const Cell first{static_cast<int>(x), row.begin.y, row.begin.z};
        const std::int64_t in_line = next & (line - Lanes);
        take_vector<Lanes>({first, sources, at, targets, staged ? moved({}, in_line) : at}, k);
        if (!prefetches) continue;
        if (staged && x >= streamed) hand_over<Lanes>(lines, in_line, at);
        if (in_line != line - Lanes) continue;
        sources.prefetch(at, ahead);
        if (!staged) {
          targets.prefetch(at, ahead);
        } else if (x < streamed) {
          for (std::size_t w = 0; w < write_count<Kernel>; ++w)
            stream_line(target(w, at) - in_line, lines.values[w]);
        }
      }
      if (!prefetches) return;
      // The ghost cells' line belongs to no vector.
      const Places<Kernel> last = moved(start, end | (line - 1));
      sources.prefetch(last, ahead);
      if (!staged) targets.prefetch(last, ahead);
    });
  }

  [[nodiscard]] LIMEN_INLINE Number* target(std::size_t w, const Places<Kernel>& at) const {
    return static_cast<Number*>(targets_.each[w]) + at[Kernel::writes[w].slot];
  }

  // For the end of a row, which makes no whole line.
  [[gnu::noinline]] void prefetch_targets(Places<Kernel> start, int begin, int end) const {
    for (int x = begin; x < end; x += line) targets_.prefetch(start, x);
  }
  template <int Lanes>
  LIMEN_INLINE void hand_over(const Lines& lines, std::int64_t first, Places<Kernel> at) const {
#pragma GCC unroll 1
    for (std::size_t w = 0; w < write_count<Kernel>; ++w)
      std::memcpy(target(w, at), lines.values[w] + first, Lanes * sizeof(Number));
  }

#ifdef __AVX__
  // AVX-512 is chosen when the program runs, so that one build serves every processor.
  static bool suits_wide_vectors(int cells) {
    if (cells < 8 * wide_lanes && cells % wide_lanes >= wide_lanes / 2)
      return false;  // narrow ones waste less
    return __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
           __builtin_cpu_supports("avx512dq");
  }
  [[nodiscard, gnu::noinline, gnu::flatten, gnu::target("avx512vl,avx512bw,avx512dq")]] int
  wide_vectors(Box box) const {
    return vectors<wide_lanes>(box);
  }
#endif
  [[nodiscard, gnu::noinline]] int narrow_vectors(Box box) const {
    return vectors<wide_lanes / 2>(box);
  }

  [[gnu::noinline]] void single_cells(Box box) const {
    const Held k = k_;
    const Sources sources = sources_;
    const Targets targets = targets_;
    for_each_row(box, [&](Box row) LIMEN_INLINED {
      const Places<Kernel> start = places_of(row.begin);
      const Run run{row.begin, sources, start, targets, start};
      const int count = row.end.x - row.begin.x;
      if constexpr (is_small) {
        for (int lane = 0; lane < count; ++lane) apply<false>(run, lane, k);
      } else {
        // There is enough arithmetic to pay for filling vectors value by value.
        LIMEN_SIMD
        for (int lane = 0; lane < count; ++lane) apply<false>(run, lane, k);
      }
    });
  }

  Job<Kernel> job_;
  Constants k_;
  Sources sources_;
  Targets targets_;
  bool contiguous_;
  bool prefetches_;
  bool streams_;            ///< Results go past the caches, in whole lines.
  bool repeatable_ = true;  ///< A cell may be swept twice, as nothing that is read is written.
};

}  // namespace limen::detail
