// A GPU thread's way through a packet: all loads, then each cell, then all stores.
#pragma once

#include <cstddef>
#include <cstdint>

#include <limen/device/lane_barrier.hpp>
#include <limen/device/launch.hpp>
#include <limen/execute/packet.hpp>

namespace limen::detail {

template <class Kernel, std::size_t I>
inline constexpr Access read_of = Kernel::reads[I];

template <class Kernel, class Number>
inline constexpr PacketRows rows_of = packet_rows<Kernel>(packet_planes<Kernel, Number>);
template <class Kernel, class Number, std::size_t K>
inline constexpr Access row_of = rows_of<Kernel, Number>.rows[K];
template <class Kernel, class Number, int Slot, int Y, int Z, int C>
inline constexpr std::size_t row_index = rows_of<Kernel, Number>.find(Slot, {0, Y, Z}, C);

template <class Kernel, class Number>
class Packet {
  static constexpr int planes = packet_planes<Kernel, Number>;
  static constexpr int length = packet_length<Kernel, Number>;
  static constexpr int cells = planes * length;
  static constexpr int reads = static_cast<int>(Kernel::reads.size());
  static constexpr int rows = static_cast<int>(rows_of<Kernel, Number>.count);
  static constexpr int dimensions = Kernel::traits.dimensions;
  static constexpr int axis = dimensions == 3 ? 2 : 1;  ///< Along which the planes follow.

  using Row = Vector<Number, length>;
  using Values = Array<Real<Number>, reads>;
  using Results = Array<Row, write_count<Kernel>>;

 public:
  /// Thread blocks on a multiprocessor, or 0 for the compiler's choice. Random numbers tempt it to
  /// take more than 80 registers, and too few warps are then left to hide the loads.
  static constexpr int resident =
      Kernel::traits.timed && sizeof(Real<Number>) == 4 && rows * length <= 40
          ? smaller(768 / Kernel::traits.threads, 8)
          : 0;

  /// Sweeps a thread's cells that lie in a box, which is at least one packet thick.
  __device__ __forceinline__ static void sweep(const Job<Kernel>& job, Box box, Cell corner,
                                               const ConstantsOf<Kernel, Number>& k) {
    const int end = smaller(corner[axis] + packets_per_thread<Kernel> * planes, box.end[axis]);
#pragma unroll 1
    do {
      take(job, box, corner, k);
    } while (packets_per_thread<Kernel> > 1 && (corner[axis] += planes) < end);
  }

 private:
  struct Site : SiteBase<Kernel, Number> {
    const Values& values;
    Results& results;
    int lane;

    template <int Slot, int X, int Y, int Z, int C>
    [[nodiscard]] LIMEN_INLINE Real<Number> load() const {
      return values[read_index<Kernel, Slot, X, Y, Z, C>];
    }
    template <int Slot, int X, int Y, int Z, int C>
    LIMEN_INLINE void store(Real<Number> value) {
      results[store_index<Kernel, Slot, C>].lanes[lane] = value;
    }
  };

  /// Its slots start at `corner`, so that each row's address takes one addition.
  __device__ __forceinline__ static Job<Kernel> moved_to(Job<Kernel> job, Cell corner) {
    unrolled<slot_count<Kernel>>([&](auto s) LIMEN_INLINED {
      SlotAddress& slot = job.slots[s.value];
      slot.stride.x = 1;
      slot.origin =
          kept_whole(slot.origin + slot.stride.to(corner) * std::int64_t{sizeof(Real<Number>)});
    });
    return job;
  }

  __device__ __forceinline__ static void take(const Job<Kernel>& job, Box box, Cell corner,
                                              const ConstantsOf<Kernel, Number>& k) {
    // The last packet moves back so that it reads nothing past the box, and stores only its own
    // planes.
    const int back = planes == 1 ? 0 : larger(corner[axis] + planes - box.end[axis], 0);
    corner[axis] -= back;
    const Box own{box.begin - corner, box.end - corner};
    const Array<Values, cells> values = load(moved_to(job, corner), own.end.x);
    // The compiler would draw the random numbers first, and not while the loads are under way.
    if constexpr (Kernel::traits.timed) lane_barrier();

    Array<Results, planes> results;
    const auto now = at_present<Kernel>(k);
    unrolled<cells>([&](auto i) LIMEN_INLINED {
      Site site{{job, corner + marching<dimensions>({i.value % length, 0, i.value / length})},
                values[i.value],
                results[i.value / length],
                i.value % length};
      Kernel::template apply<Real<Number>>(site, now);
    });

    const Job<Kernel> at_corner = moved_to(job, corner);
    if (own.begin.x <= 0 && own.end.x >= length) {
      return store(at_corner, back, results, [](Real<Number>* to, const Row& row) LIMEN_INLINED {
        *reinterpret_cast<Row*>(to) = row;
      });
    }
    store(at_corner, back, results, [&](Real<Number>* to, const Row& row) LIMEN_INLINED {
      unrolled<length>([&](auto lane) LIMEN_INLINED {
        if (lane.value >= own.begin.x && lane.value < own.end.x)
          to[lane.value] = row.lanes[lane.value];
      });
    });
  }

  /// What each cell reads. Those from `end` on in x lie past the box.
  __device__ __forceinline__ static Array<Values, cells> load(const Job<Kernel>& at_corner,
                                                              int end) {
    Array<Row, rows> loaded;
    unrolled<rows>([&](auto i) LIMEN_INLINED {
      constexpr Access row = row_of<Kernel, Number, decltype(i)::value>;
      loaded[i.value] = *reinterpret_cast<const Row*>(
          at_corner.template address<Number, row.slot, row.component>({}, row.offset));
    });
    Array<Values, cells> values{};
    unrolled<cells * reads>([&](auto i) LIMEN_INLINED {
      constexpr int cell = decltype(i)::value % cells;
      constexpr Access read = read_of<Kernel, decltype(i)::value / cells>;
      constexpr Cell at = marching<dimensions>({cell % length, 0, cell / length}) + read.offset;
      Real<Number>& value = values[cell][i.value / cells];
      if constexpr (at.x >= 0 && at.x < length) {
        value =
            loaded[row_index<Kernel, Number, read.slot, at.y, at.z, read.component>].lanes[at.x];
      } else if (cell % length == 0 || cell % length < end) {
        value = *at_corner.template address<Number, read.slot, read.component>({}, at);
      }
    });
    return values;
  }

  /// Calls `put(address, row)` for the planes from `first` on.
  template <class Put>
  __device__ __forceinline__ static void store(const Job<Kernel>& at_corner, int first,
                                               const Array<Results, planes>& results,
                                               const Put& put) {
    unrolled<planes * write_count<Kernel>>([&](auto i) LIMEN_INLINED {
      constexpr int plane = decltype(i)::value % planes;
      constexpr Access write = write_of<Kernel, decltype(i)::value / planes>;
      if (plane + 1 < planes && plane < first) return;
      put(at_corner.template address<Number, write.slot, write.component>(
              {}, marching<dimensions>({0, 0, plane})),
          results[plane][store_index<Kernel, write.slot, write.component>]);
    });
  }
};

}  // namespace limen::detail
