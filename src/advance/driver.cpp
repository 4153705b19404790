// Chooses a schedule, by trial where there is time for one, and replays small steps as a graph.
#include <limen/advance/driver.hpp>

#include <algorithm>
#include <array>
#include <limits>
#include <optional>
#include <sstream>
#include <type_traits>
#include <utility>

#include <limen/device/error.hpp>
#include <limen/device/event.hpp>
#include <limen/device/graph.hpp>

#include "course.hpp"

namespace limen {

std::string to_string(Schedule schedule) {
  constexpr std::array names{"auto", "lists", "fused", "tiled"};
  return names[static_cast<std::size_t>(schedule)];
}

namespace detail {

namespace {

/// Below this many bytes of fields, a step is about as short as its launches, and runs from cache.
constexpr std::int64_t small_bytes = std::int64_t{64} << 20;
constexpr int passes_per_graph = 24;

bool same_set_up(const Participants& a, const Participants& b) {
  return std::ranges::equal(a, b, [](const Participant& x, const Participant& y) {
    return x.fields == y.fields && x.list_revision == y.list_revision;
  });
}

bool same_values(const Participants& a, const Participants& b) {
  return std::ranges::equal(a, b, [](const Participant& x, const Participant& y) {
    return x.parameters == y.parameters && x.revision == y.revision;
  });
}

bool is_small(const BlockState& block, const Participant& sweep) {
  std::int64_t bytes = 0;
  for (const SlotFacts& slot : sweep.facts->slots)
    bytes += std::int64_t{slot.element->bytes} * slot.element->parts * slot.use.components;
  return bytes * block.geometry.interior().count() < small_bytes;
}

/// What a launch depends on, beside the step's parity.
struct Snapshot {
  Participants kernels;
  std::uint64_t block_revision = 0;

  [[nodiscard]] bool operator==(const Snapshot& other) const {
    return block_revision == other.block_revision && same_set_up(kernels, other.kernels) &&
           same_values(kernels, other.kernels);
  }
};

std::vector<std::pair<Streaming, bool>> forms_of(const BlockState& block) {
  std::vector<std::pair<Streaming, bool>> forms;
  forms.reserve(block.fields.size());
  for (const StoredField& field : block.fields)
    forms.emplace_back(field.streaming, field.has_next());
  return forms;
}

/// One scheme on one block.
template <class Backend>
class Run {
 public:
  Run(const Stepper<Backend>& stepper, const Block<Backend>& block, const Snapshot& now)
      : owner_(block.state()),
        now_(now),
        forms_(forms_of(*block.state())),
        small_(is_small(*block.state(), now.kernels[0])),
        course_(stepper, *block.state(), now.kernels) {}

  [[nodiscard]] bool expired() const { return owner_.expired(); }
  [[nodiscard]] bool is_on(const Block<Backend>& block) const {
    return owner_.lock() == block.state();
  }

  /// False if the scheme needs a new Run.
  bool follow(const BlockState& block, const Snapshot& now) {
    const auto forms = forms_of(block);
    if (!same_set_up(now_.kernels, now.kernels) ||
        !std::equal(forms_.begin(), forms_.end(), forms.begin()))
      return false;
    if (!(now_ == now)) graphs_ = {};
    now_ = now;
    return true;
  }

  Plan plan(Schedule wanted, const char* name, const BlockState& block) {
    if (wanted == Schedule::automatic) return measured_ ? *measured_ : estimate();
    if (const std::string why = course_.obstacle(wanted); !why.empty()) {
      throw Error(name + (": the " + to_string(wanted) + " schedule cannot serve " + block.label() +
                          ", as " + why));
    }
    return described(wanted, "it was asked for");
  }

  /// Times each schedule on real steps, if `steps` is enough for that. Returns the steps left.
  std::int64_t try_schedules(const Block<Backend>& block, std::int64_t steps,
                             StreamView<Backend> stream) {
    if (measured_ || Graph::capturing()) return steps;
    std::vector<Schedule> allowed;
    std::int64_t needed = 0;
    for (const Schedule schedule : {Schedule::lists, Schedule::fused, Schedule::tiled}) {
      if (!course_.obstacle(schedule).empty()) continue;
      allowed.push_back(schedule);
      needed += 2 * trial_steps(schedule);
    }
    if (allowed.size() == 1 || steps < needed) return steps;

    std::ostringstream reason;
    reason.precision(3);
    reason << "it was the fastest in a trial, in microseconds a step:";
    std::pair best{std::numeric_limits<double>::infinity(), allowed.front()};
    for (const Schedule schedule : allowed) {
      const double time = seconds_per_step(schedule, block, stream);
      reason << (schedule == allowed.front() ? " " : ", ") << to_string(schedule) << ' '
             << time * 1e6;
      if (time < best.first) best = {time, schedule};
    }
    measured_ = described(best.second, reason.str() + obstacles());
    if (measured_->schedule == Schedule::lists && !captured_) {
      graphs_ = {};
      course_.drop_maps();
    }
    return steps - needed;
  }

  void advance(Schedule schedule, const Block<Backend>& block, std::int64_t steps,
               StreamView<Backend> stream) {
    captured_ |= Graph::capturing();
    if (steps > 0) course_.start(schedule, block, steps, stream);
    take(schedule, block, steps, stream, 2);
  }

 private:
  struct Replay {
    Schedule schedule = Schedule::automatic;
    Graph graph;
  };

  Plan described(Schedule schedule, std::string reason) const {
    if (schedule == Schedule::fused && !course_.why_lists().empty())
      reason += "; lists run first, as " + course_.why_lists();
    return {schedule, course_.steps_per_pass(schedule), std::move(reason)};
  }

  std::string obstacles() {
    const std::string why_not_fused = course_.obstacle(Schedule::fused);
    if (!why_not_fused.empty()) return "; not fused or tiled, as " + why_not_fused;
    const std::string why_not_tiled = course_.obstacle(Schedule::tiled);
    return why_not_tiled.empty() ? "" : "; not tiled, as " + why_not_tiled;
  }

  Plan estimate() {
    Schedule schedule = Schedule::lists;
    const bool streams = evolution_of(*now_.kernels[0].facts).form == Evolution::Form::streaming;
    if (streams && course_.obstacle(Schedule::fused).empty()) schedule = Schedule::fused;
    // A GPU is faster with lists than with tiles whose boundary cells change.
    const bool tiles_pay =
        std::is_same_v<Backend, Gpu> ? !small_ && !course_.marked() : !small_ || streams;
    if (tiles_pay && course_.obstacle(Schedule::tiled).empty()) schedule = Schedule::tiled;
    return described(schedule, std::string("it suits this scheme on a ") +
                                   (small_ ? "small" : "large") + " block, until a trial" +
                                   obstacles());
  }

  /// Whole passes; on the GPU an even number, as a graph needs.
  [[nodiscard]] std::int64_t trial_steps(Schedule schedule) const {
    const std::int64_t count = small_ ? passes_per_graph : 2;
    const std::int64_t pass = course_.steps_per_pass(schedule);
    return std::is_same_v<Backend, Gpu> ? count * pass : (count + pass - 1) / pass * pass;
  }

  double seconds_per_step(Schedule schedule, const Block<Backend>& block,
                          StreamView<Backend> stream) {
    const std::int64_t steps = trial_steps(schedule);
    Event<Backend> start;
    Event<Backend> end;
    course_.start(schedule, block, 2 * steps, stream);
    take(schedule, block, steps, stream, 1);  // loads the kernels and warms the caches
    start.record(stream);
    take(schedule, block, steps, stream, 1);
    end.record(stream);
    return end.seconds_since(start) / static_cast<double>(steps);
  }

  /// A graph is captured if it would be replayed at least `replays` times.
  void take(Schedule schedule, const Block<Backend>& block, std::int64_t steps,
            StreamView<Backend> stream, [[maybe_unused]] int replays) {
    if constexpr (std::is_same_v<Backend, Gpu>) {
      const std::int64_t length = trial_steps(schedule);
      Replay& replay = graphs_[block.state()->odd ? 1 : 0];
      const bool usable = small_ && !Graph::capturing();
      if (usable && replay.schedule != schedule && steps >= replays * length) {
        const Stream<Gpu> capture;
        replay.graph.capture(capture, [&] { course_.take(schedule, block, length, capture); });
        replay.schedule = schedule;
      }
      for (; usable && replay.schedule == schedule && steps >= length; steps -= length)
        replay.graph.launch(stream);
    }
    course_.take(schedule, block, steps, stream);
  }

  std::weak_ptr<BlockState> owner_;
  Snapshot now_;
  std::vector<std::pair<Streaming, bool>> forms_;
  bool small_;
  bool captured_ = false;  ///< A caller's graph may use the maps.
  Course<Backend> course_;
  std::optional<Plan> measured_;
  std::array<Replay, 2> graphs_;  ///< By the parity of the step that they start from.
};

/// After an odd number of steps, moves the sweep's results into the arrays that the caller owns.
template <class Backend>
void return_to_owner(const Block<Backend>& block, const Participant& sweep,
                     StreamView<Backend> stream) {
  BlockState& state = *block.state();
  for (std::size_t index = 0; index < state.fields.size(); ++index) {
    const StoredField& field = state.fields[index];
    if (field.memory || !field.has_next() || field.streaming != Streaming::pull ||
        std::ranges::count(sweep.fields, field.name) == 0)
      continue;
    copy_to_next(state.geometry, field, state.odd, state.geometry.interior(), stream);
    const auto exchange = [weak = std::weak_ptr(block.state()), index] {
      if (const auto alive = weak.lock()) {
        std::swap(alive->fields[index].origins[0], alive->fields[index].origins[1]);
        ++alive->revision;
      }
    };
    exchange();
    Graph::record({exchange, exchange});
  }
}

}  // namespace

template <class Backend>
struct Driver<Backend>::State {
  std::shared_ptr<const Stepper<Backend>> stepper;
  Schedule wanted = Schedule::automatic;
  std::vector<std::unique_ptr<Run<Backend>>> runs;

  [[nodiscard]] Snapshot snapshot(const BlockState& block) const {
    return {stepper->participants(block), block.revision};
  }

  Run<Backend>& run_on(const Block<Backend>& block, const Snapshot& now) {
    for (const auto& run : runs) {
      if (run->is_on(block) && run->follow(*block.state(), now)) return *run;
    }
    std::erase_if(runs, [&](const auto& run) { return run->expired() || run->is_on(block); });
    return *runs.emplace_back(std::make_unique<Run<Backend>>(*stepper, block, now));
  }
};

template <class Backend>
Driver<Backend>::Driver(std::shared_ptr<const Stepper<Backend>> stepper)
    : state_(std::make_shared<State>()) {
  state_->stepper = std::move(stepper);
}

template <class Backend>
void Driver<Backend>::set_schedule(Schedule schedule) {
  state_->wanted = schedule;
}

template <class Backend>
Plan Driver<Backend>::plan(const Block<Backend>& block) const {
  return state_->run_on(block, state_->snapshot(*block.state()))
      .plan(state_->wanted, state_->stepper->name(), *block.state());
}

template <class Backend>
void Driver<Backend>::advance(const Block<Backend>& block, std::int64_t steps,
                              StreamView<Backend> stream) const {
  const std::string name = state_->stepper->name();
  if (steps < 0) throw Error(name + ": cannot advance by " + std::to_string(steps) + " steps");
  const Snapshot now = state_->snapshot(*block.state());
  Run<Backend>& run = state_->run_on(block, now);
  if (Graph::capturing()) {
    Graph::record({.replay = [state = state_, block, now, name, odd = block.state()->odd] {
      if (state->snapshot(*block.state()) == now && block.state()->odd == odd) return;
      throw Error(name +
                  ": the graph is stale, as a parameter, list or array has changed; capture it "
                  "again, with an even number of steps");
    }});
  }

  const std::int64_t left =
      state_->wanted == Schedule::automatic ? run.try_schedules(block, steps, stream) : steps;
  run.advance(run.plan(state_->wanted, name.c_str(), *block.state()).schedule, block, left, stream);
  if (steps % 2 == 1) return_to_owner(block, now.kernels[0], stream);
}

template class Driver<Cpu>;
#if LIMEN_HAS_GPU
template class Driver<Gpu>;
#endif

}  // namespace detail
}  // namespace limen
