// Finds the Run of a scheme on a block or a domain, and has it take the steps.
#include <limen/advance/driver.hpp>

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

#include "run.hpp"

namespace limen {

std::string to_string(Schedule schedule) {
  constexpr std::array names{"auto", "lists", "fused", "tiled"};
  return names[static_cast<std::size_t>(schedule)];
}

namespace detail {

namespace {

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
  template <class Target>
  using Runs = std::vector<std::unique_ptr<Run<Backend, Target>>>;

  Stepper<Backend> stepper;
  Schedule wanted = Schedule::automatic;
  std::tuple<Runs<Block<Backend>>, Runs<Domain<Backend>>> all_runs{};

  template <class Target>
  Run<Backend, Target>& run_on(const Target& target, const Snapshot& now) {
    auto& runs = std::get<Runs<Target>>(all_runs);
    for (const auto& run : runs) {
      if (run->is_on(target) && run->follow(target, now)) return *run;
    }
    std::erase_if(runs, [&](const auto& run) { return run->expired() || run->is_on(target); });
    return *runs.emplace_back(std::make_unique<Run<Backend, Target>>(stepper, target, now));
  }

  template <class Target>
  Plan plan(const Target& target) {
    return run_on(target, Snapshot(stepper, target)).plan(wanted, stepper.name(), target);
  }

  template <class Target>
  static void advance(const std::shared_ptr<State>& self, const Target& target, std::int64_t steps,
                      StreamView<Backend> stream) {
    const std::string name = self->stepper.name();
    if (steps < 0) throw Error(name + ": cannot advance by " + std::to_string(steps) + " steps");
    const Snapshot now(self->stepper, target);
    Run<Backend, Target>& run = self->run_on(target, now);
    if (Graph::capturing()) {
      const auto first = blocks_of(target).front().state();
      Graph::record({.replay = [self, target, now, name, first, odd = first->odd] {
        if (Snapshot(self->stepper, target) == now && first->odd == odd) return;
        throw Error(name +
                    ": the graph is stale, as a parameter, list or array has changed; capture it "
                    "again, with an even number of steps");
      }});
    }

    const std::int64_t left =
        self->wanted == Schedule::automatic ? run.try_schedules(target, steps, stream) : steps;
    run.advance(run.plan(self->wanted, name.c_str(), target).schedule, target, left, stream);
    if (steps % 2 == 0) return;
    for (const Block<Backend>& block : blocks_of(target))
      return_to_owner(block, now.kernels[0], stream);
  }
};

template <class Backend>
Driver<Backend>::Driver(const AnyScheme<Backend>& scheme, const SweepLauncher<Backend>& sweep,
                        std::initializer_list<ListLauncher<Backend>> boundaries)
    : state_(std::make_shared<State>(Stepper<Backend>{scheme, sweep, boundaries})) {}

template <class Backend>
void Driver<Backend>::set_schedule(Schedule schedule) {
  state_->wanted = schedule;
}

template <class Backend>
Plan Driver<Backend>::plan(const Block<Backend>& block) const {
  return state_->plan(block);
}

template <class Backend>
Plan Driver<Backend>::plan(const Domain<Backend>& domain) const {
  return domain.partition().size() == 1 ? plan(domain.blocks().front()) : state_->plan(domain);
}

template <class Backend>
void Driver<Backend>::advance(const Block<Backend>& block, std::int64_t steps,
                              StreamView<Backend> stream) const {
  State::advance(state_, block, steps, stream);
}

template <class Backend>
void Driver<Backend>::advance(const Domain<Backend>& domain, std::int64_t steps,
                              StreamView<Backend> stream) const {
  if (domain.partition().size() == 1) return advance(domain.blocks().front(), steps, stream);
  State::advance(state_, domain, steps, stream);
}

template class Driver<Cpu>;
#if LIMEN_HAS_GPU
template class Driver<Gpu>;
#endif

}  // namespace detail
}  // namespace limen
