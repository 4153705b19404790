// A sweep along rows of cells on the CPU, in vectors.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <tuple>
#include <type_traits>
#include <utility>

#include <limen/execute/cpu_caches.hpp>
#include <limen/execute/cpu_halves.hpp>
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

/// True if an access is the first to come to each cell of its array.
consteval bool leads(std::span<const Access> accesses, const Access& access) {
  const auto order = [](Cell cell) { return std::tuple(cell.z, cell.y, cell.x); };
  return std::ranges::none_of(accesses, [&](const Access& other) {
    return other.slot == access.slot && other.component == access.component &&
           order(other.offset) > order(access.offset);
  });
}

/// Where each of a kernel's reads, or each of its writes, goes for the first cell of a row.
template <class Kernel, class Number, const auto& Accesses>
struct RowAddresses {
  std::array<void*, Accesses.size()> first;

  /// For the row of cell (0, 0, 0).
  static RowAddresses of(const Job<Kernel>& job) {
    return from([&]<Access A>(std::size_t /*i*/) {
      return job.template address<Number, A.slot, A.component>({}, A.offset);
    });
  }

  [[nodiscard]] LIMEN_INLINE RowAddresses moved(const Job<Kernel>& job, int y, int z) const {
    return from([&]<Access A>(std::size_t i) LIMEN_INLINED {
      return static_cast<Part<A.slot>*>(first[i]) + job.slots[A.slot].stride.to({0, y, z});
    });
  }

  template <int Slot, int X, int Y, int Z, int C>
  [[nodiscard]] LIMEN_INLINE auto* row() const {
    return static_cast<Part<Slot>*>(first[position_in(Accesses, {Slot, {X, Y, Z}, C})]);
  }

  /// Calls `visit(i, row)` for each access to a field of halves.
  template <class Visit>
  LIMEN_INLINE void for_each_of_halves(const Visit& visit) const {
    unrolled<Accesses.size()>([&](auto i) LIMEN_INLINED {
      if constexpr (std::is_same_v<Part<Accesses[decltype(i)::value].slot>, Half>)
        visit(i.value, static_cast<Half*>(first[i.value]));
    });
  }

  LIMEN_INLINE void prefetch(std::int64_t x) const {
    unrolled<Accesses.size()>([&](auto i) LIMEN_INLINED {
      constexpr Access access = Accesses[decltype(i)::value];
      if constexpr (leads(Accesses, access)) {
        __builtin_prefetch(static_cast<SlotElement<Kernel, Number, access.slot>*>(first[i.value]) +
                           x);
      }
    });
  }

 private:
  template <int Slot>
  using Part = Stored<Kernel, Number, Slot>;

  template <class Address>
  LIMEN_INLINE static RowAddresses from(const Address& address) {
    RowAddresses found;
    unrolled<Accesses.size()>([&](auto i) LIMEN_INLINED {
      found.first[i.value] = address.template operator()<Accesses[decltype(i)::value]>(i.value);
    });
    return found;
  }
};

/// Finds the addresses of a sweep's loads and stores once, so that a row takes no time to start.
template <class Kernel, class Number>
class RowSweep {
 public:
  /// All threads together sweep `cells`. With `revisits`, the results are read again soon.
  RowSweep(const Job<Kernel>& job, Rows rows, const ConstantsOf<Kernel, Number>& k,
           std::int64_t cells, bool revisits = false)
      : job_(job),
        k_(k),
        sources_(Sources::of(job)),
        targets_(Targets::of(job)),
        contiguous_(rows != Rows::strided),
        in_cores_(stays_in_cores(cells * cell_bytes)),
        streams_(writes_numbers && !revisits && exceeds_caches(cells * cell_bytes)) {
    for (std::size_t w = 0; w < write_count<Kernel>; ++w) {
      const SlotAddress& slot = job.slots[Kernel::writes[w].slot];
      const auto lengths =
          static_cast<std::uintptr_t>(slot.stride.y | slot.stride.z) * sizeof(Number);
      streams_ &= (reinterpret_cast<std::uintptr_t>(targets_.first[w]) | lengths) % line_bytes == 0;
      for (std::size_t other = 0; other < slot_count<Kernel>; ++other) {
        repeatable_ &= !is_read[other] || job.slots[other].origin != slot.origin;
      }
    }
    streams_ &= repeatable_;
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
  using Sources = RowAddresses<Kernel, Number, Kernel::reads>;
  using Targets = RowAddresses<Kernel, Number, Kernel::writes>;

  static constexpr auto is_read = [] {
    std::array<bool, slot_count<Kernel>> found{};
    for (const Access& read : Kernel::reads) found[static_cast<std::size_t>(read.slot)] = true;
    return found;
  }();
  static constexpr bool writes_numbers =
      std::ranges::all_of(slot_facts<Kernel, Number>, [](const SlotFacts& slot) {
        return !slot.written || (slot.element->parts == 1 && slot.element->bytes == sizeof(Number));
      });
  static constexpr int arrays = [] {
    int count = 0;
    for (const SlotUse& slot : Kernel::slots) count += slot.components;
    return count;
  }();

  static constexpr std::int64_t cell_bytes = arrays * std::int64_t{sizeof(Number)};

  /// Quick to compile twice, and slowed by any branch in its loop.
  static constexpr bool is_small = Kernel::reads.size() < 9;

  static constexpr int line = line_bytes / sizeof(Number);  ///< In cells.
  /// All arrays together have about 192 lines on their way, which covers the latency of memory.
  static constexpr int ahead = line * std::clamp(192 / arrays, 4, 48);

  static constexpr int wide_lanes = line_bytes / sizeof(Real<Number>);

  /// A vector of each access to a field of halves, as floats.
  struct Floats {
    alignas(line_bytes) Array<Array<float, wide_lanes>, Kernel::reads.size()> read;
    alignas(line_bytes) Array<Array<float, wide_lanes>, write_count<Kernel>> written;
  };

  template <bool UnitStride>
  struct Site : SiteBase<Kernel, Number> {
    const Sources& sources;
    const Targets& targets;
    std::int64_t from;  ///< The cell's place in the rows of `sources`.
    std::int64_t to;
    Floats* floats;
    int lane;

    template <int Slot>
    static constexpr bool in_floats =
        UnitStride && std::is_same_v<Stored<Kernel, Number, Slot>, Half>;
    template <int Slot>
    [[nodiscard]] LIMEN_INLINE std::int64_t stride() const {
      constexpr int parts = element_of<SlotElement<Kernel, Number, Slot>>.parts;
      return UnitStride ? parts : this->job.slots[Slot].stride.x;
    }
    template <int Slot, int X, int Y, int Z, int C>
    [[nodiscard]] LIMEN_INLINE auto load() const {
      if constexpr (in_floats<Slot>) {
        return floats->read[position_in(Kernel::reads, {Slot, {X, Y, Z}, C})][lane];
      } else {
        return widened(sources.template row<Slot, X, Y, Z, C>()[from * stride<Slot>()]);
      }
    }
    template <int Slot, int X, int Y, int Z, int C, class Value>
    LIMEN_INLINE void store(Value value) {
      if constexpr (in_floats<Slot>) {
        floats->written[position_in(Kernel::writes, {Slot, {X, Y, Z}, C})][lane] = value;
      } else {
        targets.template row<Slot, X, Y, Z, C>()[to * stride<Slot>()] =
            narrowed<Stored<Kernel, Number, Slot>>(value);
      }
    }
  };

  // A function of its own, or `omp simd` would keep an array of sites in memory.
  template <bool UnitStride>
  LIMEN_INLINE void apply(Cell row, const Sources& sources, const Targets& targets,
                          std::int64_t from, std::int64_t to, const Constants& k,
                          Floats* floats = nullptr, int lane = 0) const {
    Site<UnitStride> site{
        {job_, {static_cast<int>(from), row.y, row.z}}, sources, targets, from, to, floats, lane};
    Kernel::template apply<Real<Number>>(site, k);
  }

  template <int Lanes>
  LIMEN_INLINE void take_vector(Cell row, const Sources& sources, const Targets& targets,
                                std::int64_t from, std::int64_t to, const Constants& k) const {
    Floats floats;
    sources.for_each_of_halves([&](int i, const auto* values) LIMEN_INLINED {
      Halves<Lanes>::widen(values + from, floats.read[i].begin());
    });
    LIMEN_SIMD
    for (int lane = 0; lane < Lanes; ++lane)
      apply<true>(row, sources, targets, from + lane, to + lane, k, &floats, lane);
    targets.for_each_of_halves([&](int i, auto* values) LIMEN_INLINED {
      Halves<Lanes>::narrow(floats.written[i].begin(), values + to);
    });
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
    const auto k = k_;  // a copy, so that the compiler knows that no store changes it
    // What the whole vectors leave, a last one takes by overlapping them.
    const int whole = box.end.x - box.size().x % Lanes;
    const int streamed =
        end_of_streaming(box.begin.x, whole == box.end.x ? whole : box.end.x - Lanes, box.end.x);
    const int end = repeatable_ ? box.end.x : whole;
    if (is_small && in_cores_) {
      for_each_row(box, [&](Box row) LIMEN_INLINED { take_row<Lanes>(row.begin, end, false, k); });
      return end;
    }
    for_each_row(box, [&](Box row) LIMEN_INLINED {
      if constexpr (writes_numbers) {
        if (streamed > 0) stream_row<Lanes>(row.begin, streamed, end, k);
      }
      row.begin.x = std::max(row.begin.x, streamed);
      if (row.begin.x < end)
        take_row<Lanes>(row.begin, end, streamed == 0 && (is_small || !in_cores_), k);
    });
    return end;
  }

  template <int Lanes>
  LIMEN_INLINE static bool ends_line(std::int64_t x) {
    return Lanes == line || (x & (line - Lanes)) == line - Lanes;
  }

  template <int Lanes>
  LIMEN_INLINE void take_row(Cell first, int end, bool prefetches, const Constants& k) const {
    const Sources sources = sources_.moved(job_, first.y, first.z);
    const Targets targets = targets_.moved(job_, first.y, first.z);
    const auto prefetch = [&](std::int64_t x) LIMEN_INLINED {
      sources.prefetch(x + ahead);
      targets.prefetch(x + ahead);
    };
    for (std::int64_t next = first.x; next < end; next += Lanes) {
      const std::int64_t x = std::min<std::int64_t>(next, end - Lanes);
      take_vector<Lanes>(first, sources, targets, x, x, k);
      if (prefetches && ends_line<Lanes>(next)) prefetch(x);
    }
    if (prefetches) prefetch(end | (line - 1));  // the ghost cells' line belongs to no vector
  }

  /// Sends the lines before `last` past the caches, and asks for those from there to `end`.
  template <int Lanes>
  LIMEN_INLINE void stream_row(Cell first, int last, int end, const Constants& k) const {
    const Sources sources = sources_.moved(job_, first.y, first.z);
    const Targets targets = targets_.moved(job_, first.y, first.z);
    alignas(line_bytes) std::array<std::array<Number, line>, write_count<Kernel>> results;
    Targets staging;
    for (std::size_t w = 0; w < results.size(); ++w) staging.first[w] = results[w].data();

    for (int x = last; x < end; x += line) targets.prefetch(x);
    for (std::int64_t x = first.x; x < last; x += Lanes) {
      if (ends_line<Lanes>(x)) sources.prefetch(x + ahead);
      take_vector<Lanes>(first, sources, staging, x, x & (line - 1), k);
      for (std::size_t w = 0; ends_line<Lanes>(x) && w < results.size(); ++w)
        stream_line(static_cast<Number*>(targets.first[w]) + x + Lanes - line, results[w].data());
    }
    for (int x = last; x <= end; x += line) sources.prefetch(x + ahead);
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
    const auto k = k_;
    for_each_row(box, [&](Box row) LIMEN_INLINED {
      const Sources sources = sources_.moved(job_, row.begin.y, row.begin.z);
      const Targets targets = targets_.moved(job_, row.begin.y, row.begin.z);
      if constexpr (is_small) {
        for (int x = row.begin.x; x < row.end.x; ++x)
          apply<false>(row.begin, sources, targets, x, x, k);
      } else {
        // There is enough arithmetic to pay for filling vectors value by value.
        LIMEN_SIMD
        for (int x = row.begin.x; x < row.end.x; ++x)
          apply<false>(row.begin, sources, targets, x, x, k);
      }
    });
  }

  Job<Kernel> job_;
  Constants k_;
  Sources sources_;
  Targets targets_;
  bool contiguous_;
  bool in_cores_;           ///< A prefetch would only take lines from the next thread.
  bool streams_;            ///< Results go past the caches, in whole lines.
  bool repeatable_ = true;  ///< A cell may be swept twice, as nothing that is read is written.
};

}  // namespace limen::detail
