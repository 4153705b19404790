// Chooses a schedule, by trial where there is time for one, and replays small steps as a graph.
#pragma once

#include <algorithm>
#include <array>
#include <iterator>
#include <limits>
#include <optional>
#include <sstream>
#include <type_traits>
#include <utility>

#include <limen/device/error.hpp>
#include <limen/device/event.hpp>
#include <limen/device/graph.hpp>
#include <limen/execute/cpu_caches.hpp>

#include "course.hpp"
#include "domain_course.hpp"

namespace limen::detail {

/// With so few bytes of fields, a step is about as short as its launches, and runs from cache.
inline bool is_small(std::int64_t bytes) { return bytes < std::int64_t{64} << 20; }
inline constexpr int passes_per_graph = 24;

inline bool same_set_up(const Participants& a, const Participants& b) {
  return std::ranges::equal(a, b, [](const Participant& x, const Participant& y) {
    return x.fields == y.fields && x.list_revision == y.list_revision;
  });
}

inline bool same_values(const Participants& a, const Participants& b) {
  return std::ranges::equal(a, b, [](const Participant& x, const Participant& y) {
    return x.parameters == y.parameters && x.revision == y.revision;
  });
}

// A block is treated as a domain of one, on one rank.
template <class Backend>
Blocks<Backend> blocks_of(const Block<Backend>& block) {
  return {&block, 1};
}
template <class Backend>
Blocks<Backend> blocks_of(const Domain<Backend>& domain) {
  return domain.blocks();
}
template <class Backend>
Ranks ranks_of(const Block<Backend>& /*block*/) {
  return {};
}
template <class Backend>
Ranks ranks_of(const Domain<Backend>& domain) {
  return domain.ranks();
}
template <class Backend>
std::string label_of(const Block<Backend>& block) {
  return block.state()->label();
}
template <class Backend>
std::string label_of(const Domain<Backend>& domain) {
  return "the domain of size " + to_string(domain.grid());
}

/// Whether `fits(bytes)` holds for the sweep's fields on every rank.
template <class Target, class Fits>
bool fits_everywhere(const Target& target, const Participant& sweep, const Fits& fits) {
  std::int64_t cells = 0;
  for (const auto& block : blocks_of(target)) cells += block.interior().count();
  return ranks_of(target).sum(fits(sweep.facts->cell_bytes() * cells) ? 0 : 1) == 0;
}

/// What a launch depends on, beside the step's parity.
struct Snapshot {
  template <class Backend, class Target>
  Snapshot(const Stepper<Backend>& stepper, const Target& target) {
    ranks_of(target).together([&] {
      for (const Block<Backend>& block : blocks_of(target)) {
        std::ranges::move(stepper.participants(*block.state()), std::back_inserter(kernels));
        block_revision +=
            block.state()->revision + static_cast<unsigned>(block.state()->outer_depth);
      }
    });
  }

  Participants kernels;  ///< Of one block after the other.
  std::uint64_t block_revision = 0;

  [[nodiscard]] bool operator==(const Snapshot& other) const {
    return block_revision == other.block_revision && same_set_up(kernels, other.kernels) &&
           same_values(kernels, other.kernels);
  }
};

template <class Target>
std::vector<std::pair<Streaming, bool>> forms_of(const Target& target) {
  const BlockState& block = *blocks_of(target).front().state();
  std::vector<std::pair<Streaming, bool>> forms;
  forms.reserve(block.fields.size());
  for (const StoredField& field : block.fields)
    forms.emplace_back(field.streaming, field.has_next());
  return forms;
}

/// One scheme on one Block or Domain. Every rank makes the same choices.
template <class Backend, class Target>
class Run {
 public:
  Run(const Stepper<Backend>& stepper, const Target& target, const Snapshot& now)
      : owner_(target.state()),
        now_(now),
        forms_(forms_of(target)),
        small_(fits_everywhere(target, now.kernels[0], is_small)),
        in_cores_(std::is_same_v<Backend, Cpu> &&
                  fits_everywhere(target, now.kernels[0], stays_in_cores)),
        course_(stepper, target, now.kernels) {}

  [[nodiscard]] bool expired() const { return owner_.expired(); }
  [[nodiscard]] bool is_on(const Target& target) const { return owner_.lock() == target.state(); }

  /// False if the scheme needs a new Run.
  bool follow(const Target& target, const Snapshot& now) {
    const auto forms = forms_of(target);
    const bool same = same_set_up(now_.kernels, now.kernels) &&
                      std::equal(forms_.begin(), forms_.end(), forms.begin());
    if (ranks_of(target).sum(same ? 0 : 1) > 0) return false;
    // They are kept, as freeing a graph's memory would wait for the device or spoil a capture.
    for (Replay& replay : graphs_) {
      if (replay.schedule != Schedule::automatic && !(now_ == now))
        replay.schedule = Schedule::automatic;
    }
    now_ = now;
    return true;
  }

  Plan plan(Schedule wanted, const char* name, const Target& target) {
    if (wanted == Schedule::automatic) {
      Plan chosen = measured_ ? *measured_ : estimate();
      course_.obstacle(chosen.schedule);  // sets it up
      return chosen;
    }
    if (const std::string why = course_.obstacle(wanted); !why.empty()) {
      throw Error(name + (": the " + to_string(wanted) + " schedule cannot serve " +
                          label_of(target) + ", as " + why));
    }
    return described(wanted, "it was asked for");
  }

  /// Times each schedule on real steps, if `steps` is enough for that. Returns the steps left.
  std::int64_t try_schedules(const Target& target, std::int64_t steps, StreamView<Backend> stream) {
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
      const double time = seconds_per_step(schedule, target, stream);
      reason << (schedule == allowed.front() ? " " : ", ") << to_string(schedule) << ' '
             << time * 1e6;
      if (time < best.first) best = {time, schedule};
    }
    measured_ = described(best.second, reason.str() + obstacles());
    if (!captured_) {
      for (Replay& replay : graphs_) {
        if (replay.schedule != best.second) replay = {};
      }
      course_.keep_only(best.second);
    }
    return steps - needed;
  }

  void advance(Schedule schedule, const Target& target, std::int64_t steps,
               StreamView<Backend> stream) {
    captured_ |= Graph::capturing();
    if (steps > 0) course_.start(schedule, target, steps, stream);
    take(schedule, target, steps, stream, 2);
  }

 private:
  struct Replay {
    Schedule schedule = Schedule::automatic;
    Graph graph;
  };

  Plan described(Schedule schedule, std::string reason) const {
    if (schedule == Schedule::fused && !course_.analysis().why_lists.empty())
      reason += "; lists run first, as " + course_.analysis().why_lists;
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
    const bool streams = course_.analysis().streams();
    if (streams && course_.obstacle(Schedule::fused).empty()) schedule = Schedule::fused;
    // A GPU is faster with lists than with tiles whose boundary cells change.
    const bool tiles_pay = std::is_same_v<Backend, Gpu> ? !small_ && !course_.analysis().marked
                                                        : !small_ || (streams && !in_cores_);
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

  double seconds_per_step(Schedule schedule, const Target& target, StreamView<Backend> stream) {
    const std::int64_t steps = trial_steps(schedule);
    Event<Backend> start;
    Event<Backend> end;
    course_.start(schedule, target, 2 * steps, stream);
    take(schedule, target, steps, stream, 1);  // loads the kernels and warms the caches
    start.record(stream);
    take(schedule, target, steps, stream, 1);
    end.record(stream);
    const auto nanoseconds = static_cast<std::uint64_t>(end.seconds_since(start) * 1e9);
    return static_cast<double>(ranks_of(target).largest(nanoseconds)) * 1e-9 /
           static_cast<double>(steps);
  }

  /// A graph is captured if it would be replayed at least `replays` times.
  void take(Schedule schedule, const Target& target, std::int64_t steps, StreamView<Backend> stream,
            [[maybe_unused]] int replays) {
    if constexpr (std::is_same_v<Backend, Gpu>) {
      const std::int64_t length = trial_steps(schedule);
      Replay& replay = graphs_[blocks_of(target).front().state()->odd ? 1 : 0];
      const bool usable = small_ && !Graph::capturing() && ranks_of(target).size() == 1;
      if (usable && replay.schedule != schedule && steps >= replays * length) {
        const Stream<Gpu> capture(0, Order::independent);  // other threads may use the default one
        replay.graph.capture(capture, [&] { course_.take(schedule, target, length, capture); });
        replay.schedule = schedule;
      }
      for (; usable && replay.schedule == schedule && steps >= length; steps -= length)
        replay.graph.launch(stream);
    }
    course_.take(schedule, target, steps, stream);
  }

  std::weak_ptr<void> owner_;
  Snapshot now_;
  std::vector<std::pair<Streaming, bool>> forms_;
  bool small_;
  bool in_cores_;
  bool captured_ = false;  ///< A caller's graph may use the maps.
  std::conditional_t<std::is_same_v<Target, Block<Backend>>, Course<Backend>, DomainCourse<Backend>>
      course_;
  std::optional<Plan> measured_;
  std::array<Replay, 2> graphs_;  ///< By the parity of the step that they start from.
};

}  // namespace limen::detail
