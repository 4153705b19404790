// Checks and launches the work on points, with the compiler of its back end.
#pragma once

#include <algorithm>
#include <numeric>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

#include <limen/device/error.hpp>
#include <limen/device/graph.hpp>
#include <limen/device/loops.hpp>
#include <limen/points/points.hpp>

#include "point_loops.hpp"

namespace limen {

template <class Backend>
struct Points<Backend>::State {
  detail::PointGrid grid;
  detail::PieceTable<Backend> table;
  std::optional<Domain<Backend>> domain{};
  /// The placed points, and those that are being checked.
  Buffer<Position, Backend> positions{};
  Buffer<Position, Backend> candidates{};
  std::size_t count = 0;
  /// Fewer points than this are left in their order.
  static constexpr std::size_t fewest_sorted = 1U << 14U;
  /// For sorting: each point's place in the caller's order, its rank in its bin, and the bins.
  Buffer<std::uint32_t, Backend> words{};
  Reduction<std::int64_t, Backend> first_astray{};
  Buffer<std::byte, Backend> tallies{};

  [[noreturn]] static void refuse(const std::string& cause) { throw Error("Points: " + cause); }

  static void refuse_capture() {
    if (Graph::capturing()) refuse("a graph would replay stale positions and arrays");
  }

  /// Runs a check that ranks may disagree about, so that none waits for one that has thrown.
  template <class Check>
  void together(const Check& check) const {
    if (domain) return domain->ranks().together(check);
    check();
  }

  template <class T>
  void check(const Field<T>& field, std::span<const T> numbers, int ghost) const {
    refuse_capture();
    for (const Block<Backend>& block : table.blocks()) {
      const BlockState& state = *block.state();
      const StoredField& stored = state.find(field.name(), element_of<T>);
      if (stored.lattice != Stencil{}) {
        state.refuse(field.name(), "holds populations; couple points to a velocity or force field");
      }
      if (stored.ghost < ghost) {
        state.refuse(field.name(), "needs " + std::to_string(ghost) + " ghost layers for points");
      }
      const int components = stored.components;
      if (numbers.size() != count * static_cast<std::size_t>(components)) {
        state.refuse(field.name(), "has " + std::to_string(components) + " component(s), but " +
                                       std::to_string(count) + " points come with " +
                                       std::to_string(numbers.size()) + " numbers");
      }
    }
    if (!numbers.empty() && !reachable_from<Backend>(numbers.data())) {
      refuse("the numbers for '" + field.name() + "' are not in the back end's memory");
    }
  }

  template <class T>
  detail::Coupling coupling(const Field<T>& field, int components, StreamView<Backend> stream) {
    const std::uint32_t* const order = count < fewest_sorted ? nullptr : words.data();
    return {grid, positions.data(), order, table.of(field, stream), components};
  }

  /// Makes so many candidates the placed points. If memory runs out, the old ones stay.
  void accept(std::size_t points, StreamView<Backend> stream) {
    if (points < fewest_sorted) {
      std::swap(positions, candidates);
      count = points;
      return;
    }
    std::vector<std::uint32_t> starts(
        std::min<std::size_t>(points / 64, detail::Binning::most_bins));
    if (positions.size() < points || words.size() < 2 * points + starts.size()) {
      Buffer<std::uint32_t, Backend> more(2 * candidates.size() + detail::Binning::most_bins);
      positions = Buffer<Position, Backend>(candidates.size());
      words = std::move(more);
    }
    count = points;
    detail::Binning binning{grid, candidates.data(), static_cast<std::uint32_t>(starts.size()),
                            words.data() + 2 * count, words.data() + count};
    copy(binning.starts, starts.data(), starts.size(), stream);
    parallel_for(stream, count, binning);
    copy(starts.data(), binning.starts, starts.size(), stream);
    stream.synchronize();
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0U);
    copy(binning.starts, starts.data(), starts.size(), stream);
    binning.sorted = positions.data();
    binning.order = words.data();
    parallel_for(stream, count, binning);
    stream.synchronize();  // the next call may come on another stream
  }
};

template <class Backend>
Points<Backend>::Points(const Block<Backend>& block, Footprint footprint) {
  const Geometry& geometry = block.geometry();
  state_ = std::make_shared<State>(
      State{{geometry.grid, geometry.period, geometry.dimensions, footprint},
            detail::PieceTable<Backend>({block})});
}

template <class Backend>
Points<Backend>::Points(const Domain<Backend>& domain, Footprint footprint)
    : state_(std::make_shared<State>(
          State{{domain.grid(), domain.period(), domain.dimensions(), footprint},
                detail::PieceTable<Backend>(domain.blocks()),
                domain})) {}

template <class Backend>
std::size_t Points<Backend>::size() const {
  return state_->count;
}

template <class Backend>
void Points<Backend>::place(std::span<const Position> positions, StreamView<Backend> stream) {
  State& state = *state_;
  state.together([&] {
    State::refuse_capture();
    const std::size_t count = positions.size();
    if (count > most_points) {
      State::refuse(std::to_string(count) + " are more than " + std::to_string(most_points));
    }
    if (count == 0) return;
    if (std::is_same_v<Backend, Cpu> && !reachable_from<Cpu>(positions.data())) {
      State::refuse("the CPU cannot reach the positions");
    }
    if (state.candidates.size() < count) {
      state.candidates = Buffer<Position, Backend>(count + count / 8);
    }
    copy(state.candidates.data(), positions.data(), count, stream);
    parallel_reduce(stream, state.first_astray, static_cast<std::int64_t>(count), INT64_MAX,
                    detail::IndexIfAstray{state.grid, state.candidates.data()}, Minimum{});
    const std::int64_t astray = state.first_astray.value(stream);
    if (astray == INT64_MAX) return;
    Position at{};
    copy(&at, state.candidates.data() + astray, 1);
    std::ostringstream cause;
    cause << "point " << astray << " at (" << at[0] << ", " << at[1] << ", " << at[2]
          << ") lies outside the grid of " << to_string(state.grid.size) << " cells";
    State::refuse(cause.str());
  });
  state.together([&] { state.accept(positions.size(), stream); });
}

template <class Backend>
template <class T>
void Points<Backend>::interpolate(const Field<T>& field, std::type_identity_t<std::span<T>> values,
                                  StreamView<Backend> stream) {
  State& state = *state_;
  const bool whole = state.table.cell_count() == Box{{}, state.grid.size}.count();
  state.together([&] { state.template check<T>(field, values, whole ? 0 : state.grid.reach()); });
  if (state.domain && !whole) {
    Halo halo;
    for (int k = 0; k < state.table.blocks().front().view(field).components; ++k) {
      halo.push_back({.field = field.name(), .component = k, .margin = state.grid.reach()});
    }
    state.domain->exchange(halo, stream);
  }
  if (state.count == 0) return;
  const auto components = static_cast<int>(values.size() / state.count);
  parallel_for(stream,
               IndexBox<2>{.end = {static_cast<std::int64_t>(state.count),
                                   pieces(components, detail::Interpolate<T>::group)}},
               detail::Interpolate<T>{state.coupling(field, components, stream), values.data()});
}

template <class Backend>
template <class T>
void Points<Backend>::spread(const Field<T>& field,
                             std::type_identity_t<std::span<const T>> amounts,
                             StreamView<Backend> stream) {
  using detail::SpreadPass;
  State& state = *state_;
  state.together([&] { state.template check<T>(field, amounts, 0); });
  if (state.count == 0) return;
  const auto components = static_cast<int>(amounts.size() / state.count);
  const std::size_t bytes = static_cast<std::size_t>(state.table.cell_count() * (components + 1)) *
                            sizeof(detail::CellTally);
  if (state.tallies.size() < bytes) state.tallies = Buffer<std::byte, Backend>(bytes);
  const detail::Coupling coupling = state.coupling(field, components, stream);
  const auto points = static_cast<std::int64_t>(state.count);
  const std::int64_t cells = state.table.cell_count();
  const SpreadPass last = points > cells / 32 ? SpreadPass::sweep : SpreadPass::deliver;
  for (const SpreadPass pass : {SpreadPass::measure, SpreadPass::add, last}) {
    parallel_for(stream, pass == SpreadPass::sweep ? cells : points,
                 detail::Spread<T>{coupling, amounts.data(), points, state.tallies.data(), pass});
  }
}

}  // namespace limen

#define LIMEN_INSTANTIATE_POINTS_FOR(Backend, T)                                    \
  template void limen::Points<Backend>::interpolate(const Field<T>&, std::span<T>,  \
                                                    StreamView<Backend>);           \
  template void limen::Points<Backend>::spread(const Field<T>&, std::span<const T>, \
                                               StreamView<Backend>)

#define LIMEN_INSTANTIATE_POINTS(Backend)       \
  template class limen::Points<Backend>;        \
  LIMEN_INSTANTIATE_POINTS_FOR(Backend, float); \
  LIMEN_INSTANTIATE_POINTS_FOR(Backend, double)
