// parallel_for and parallel_reduce: one loop body for every back end.
//
// `indices` is a count, an IndexRange, an IndexBox or SitesByLanes, and the body takes one
// std::int64_t for each axis. The Gpu overloads exist in .cu files only.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limen/device/indices.hpp>
#include <limen/device/memory.hpp>
#include <limen/device/stream.hpp>
#include <limen/device/threads.hpp>
#include <type_traits>
#include <utility>

#if LIMEN_DEVICE_COMPILER
#include <limen/device/loop_kernels.hpp>
#endif

namespace limen {

struct Plus {
  template <class T>
  LIMEN_INLINE T operator()(const T& a, const T& b) const {
    return a + b;
  }
};

struct Minimum {
  template <class T>
  LIMEN_INLINE T operator()(const T& a, const T& b) const {
    return b < a ? b : a;
  }
};

struct Maximum {
  template <class T>
  LIMEN_INLINE T operator()(const T& a, const T& b) const {
    return a < b ? b : a;
  }
};

/// The result of a parallel_reduce and its working memory, for one stream at a time.
template <class T, class Backend>
class Reduction {
 public:
  /// A loop is cut into at most this many parts, whatever the number of threads.
  static constexpr std::int64_t most_parts = std::is_same_v<Backend, Gpu> ? 4096 : 1024;

  /// Where the result lies in the back end's memory, for later work on the stream.
  [[nodiscard]] const T* data() const { return parts_.data(); }

  /// Waits for the stream.
  [[nodiscard]] T value(StreamView<Backend> stream) const {
    T result{};
    limen::copy(&result, data(), 1, stream);
    stream.synchronize();
    return result;
  }

  // For parallel_reduce. The result replaces the first part.
  [[nodiscard]] T* parts() { return parts_.data(); }
  [[nodiscard]] std::uint32_t* finished_parts() { return finished_parts_.data(); }

 private:
  Buffer<T, Backend> parts_{most_parts};
  Buffer<std::uint32_t, Backend> finished_parts_{std::is_same_v<Backend, Gpu> ? 1U : 0U};
};

namespace detail {

template <class Body, class Index, std::size_t... Axes>
auto call_on_host(const Body& body, const Index& index, std::index_sequence<Axes...> /*axes*/) {
  return body(index[Axes]...);
}

/// Hands `share_out` the length of a loop and a function that runs any part of it.
template <class Indices, class Body, class ShareOut>
void run_on_host(const Indices& indices, const Body& body, ShareOut share_out) {
  const auto box = numbered(indices);
  if constexpr (std::is_same_v<Indices, SitesByLanes>) {
    const auto run_sites = [&](std::int64_t first, std::int64_t last) {
      const std::int64_t lanes = indices.lanes;
      for (std::int64_t site = first; site < last; ++site) {
#ifndef __clang__  // Clang's counterpart warns about each loop that it cannot vectorise
#pragma GCC ivdep
#endif
        for (std::int64_t lane = 0; lane < lanes; ++lane) {
          body(site, lane);
        }
      }
    };
    share_out(box.count() > 0 ? indices.sites : 0, Share(run_sites));
  } else {
    const auto run_part = [&](std::int64_t first, std::int64_t last) {
      box.walk(first, last,
               [&](const auto& index) { call_on_host(body, index, ArgumentAxes<Indices>{}); });
    };
    share_out(box.count(), Share(run_part));
  }
}

}  // namespace detail

/// Calls `body` once for each index, in any order. An exception from it reaches the caller.
template <class Indices, class Body>
void parallel_for(StreamView<Cpu> /*stream*/, const Indices& indices, const Body& body) {
  detail::run_on_host(indices, body, detail::share_among_new_threads);
}

/// The same, shared among the threads of the open region. `body` must not throw.
template <class Indices, class Body>
void parallel_for(Team /*team*/, const Indices& indices, const Body& body) {
  detail::run_on_host(indices, body, detail::share_among_team);
}

/// Combines what `body` returns for each index. `combine` is associative and commutative, and
/// `identity` changes nothing under it. The order depends on the count and the back end alone.
template <class T, class Indices, class Body, class Combine = Plus>
void parallel_reduce(StreamView<Cpu> stream, Reduction<T, Cpu>& result, const Indices& indices,
                     std::type_identity_t<T> identity, const Body& body, Combine combine = {}) {
  const auto box = detail::numbered(indices);
  const std::int64_t length = 256 + box.count() / Reduction<T, Cpu>::most_parts;
  const std::int64_t part_count = (box.count() + length - 1) / length;
  const detail::ArgumentAxes<Indices> axes;
  T* const parts = result.parts();
  parallel_for(stream, part_count, [&](std::int64_t part) {
    const std::int64_t last = part + 1 == part_count ? box.count() : (part + 1) * length;
    T value = identity;
    box.walk(part * length, last, [&](const auto& index) {
      value = combine(value, static_cast<T>(detail::call_on_host(body, index, axes)));
    });
    parts[part] = value;
  });
  T total = identity;
  for (std::int64_t part = 0; part < part_count; ++part) {
    total = combine(total, parts[part]);
  }
  parts[0] = total;
}

#if LIMEN_DEVICE_COMPILER
/// Queues the loop and returns. `body` is copied to the GPU, so it captures by value.
template <class Indices, class Body>
void parallel_for(StreamView<Gpu> stream, const Indices& indices, const Body& body) {
  const auto box = detail::numbered(indices);
  for_each_launch(
      box.count(), detail::loop_threads,
      [&](std::int64_t first, std::uint32_t items, LaunchShape shape) {
        shape.early = true;
        launch(detail::for_kernel<detail::ArgumentAxes<Indices>, std::decay_t<decltype(box)>, Body>,
               shape, stream, box, first, items, body);
      });
}

/// Queues the reduction, as one launch, and returns.
template <class T, class Indices, class Body, class Combine = Plus>
void parallel_reduce(StreamView<Gpu> stream, Reduction<T, Gpu>& result, const Indices& indices,
                     std::type_identity_t<T> identity, const Body& body, Combine combine = {}) {
  auto box = detail::numbered(indices);
  const std::int64_t tiles = (box.count() - 1) / detail::tile_length<T> + 1;
  constexpr std::int64_t most = Reduction<T, Gpu>::most_parts;
  launch(detail::reduce_kernel<detail::ArgumentAxes<Indices>, decltype(box), T, Body, Combine>,
         {.blocks = {tiles < most ? tiles : most}, .threads = {detail::loop_threads}}, stream, box,
         identity, body, combine, result.parts(), result.finished_parts());
}
#endif

/// Waits for the result and returns it. This allocates: in a time loop, keep a Reduction.
template <class Backend, class Indices, class T, class Body, class Combine = Plus>
  requires std::is_trivially_copyable_v<Indices>
T parallel_reduce(StreamView<Backend> stream, const Indices& indices, T identity, const Body& body,
                  Combine combine = {}) {
  Reduction<T, Backend> result;
  parallel_reduce(stream, result, indices, identity, body, combine);
  return result.value(stream);
}

}  // namespace limen
