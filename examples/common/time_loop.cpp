#include "common/time_loop.hpp"

#include <algorithm>
#include <ranges>

namespace limen::example {

template <class Number, class Backend>
TimeLoop<Number, Backend>::TimeLoop(const Simulation& simulation,
                                    const detail::Driver<Backend>& scheme,
                                    const Domain<Backend>& domain, std::vector<Field<Number>> state,
                                    const DomainFlags<Backend>& flags, Flag fluid,
                                    std::int64_t usual_steps)
    : simulation_(simulation),
      scheme_(scheme),
      domain_(domain),
      state_(std::move(state)),
      flags_(flags),
      fluid_(std::move(fluid)),
      last_(simulation.steps_or(usual_steps)),
      memory_(simulation.restarts() ? restart() : Memory{}),
      progress_(step(), last_, domain.cell_count(), domain.ranks().rank() == 0) {
  choose(simulation.schedule());
}

template <class Number, class Backend>
void TimeLoop<Number, Backend>::advance_to(std::int64_t end, const std::string& note) {
  end = std::min(end, last_);
  const std::int64_t every = simulation_.checkpoint_interval();
  while (step() < end) {
    std::int64_t steps = std::min(end - step(), steps_between_checks);
    if (every > 0) {
      // On leaving a step, when the caller has taken its sample.
      if (step() % every == 0 && step() > first_) save(note);
      steps = std::min(steps, every - step() % every);
    }
    scheme_.advance(domain_, steps);
    if (step() - checked_ >= steps_between_checks || done()) check(note);
  }
}

template <class Number, class Backend>
bool TimeLoop<Number, Backend>::next_sample(std::int64_t interval, std::int64_t first,
                                            const std::string& note) {
  const std::int64_t next =
      step() < first ? first : step() + interval - (step() - first) % interval;
  advance_to(next, note);
  return step() == next;
}

template <class Number, class Backend>
Report TimeLoop<Number, Backend>::finish() {
  check({});
  progress_.finish();
  if (simulation_.writes_checkpoints()) save({});
  return {{"cells", Box{{}, domain_.grid()}.count()},
          {"steps", step()},
          {"schedule", to_string(scheme_.plan(domain_).schedule)},
          {"mlups", progress_.mlups()},
          {"checksum", state_checksum()}};
}

template <class Number, class Backend>
void TimeLoop<Number, Backend>::choose(Schedule schedule) {
  try {
    scheme_.set_schedule(schedule);
    static_cast<void>(scheme_.plan(domain_));
  } catch (const Error& refusal) {
    if (schedule == Schedule::automatic) throw;
    throw BadArgument(std::string("--schedule: ") + refusal.what());
  }
}

template <class Number, class Backend>
void TimeLoop<Number, Backend>::check(const std::string& note) {
  if (checked_ == step()) return;
  for (const Field<Number>& field : state_) check_finite(domain_, field, flags_, fluid_);
  checked_ = step();
  progress_.update(checked_, note);
}

template <class Number, class Backend>
std::uint64_t TimeLoop<Number, Backend>::state_checksum() const {
  std::uint64_t sum = 0;
  for (const Field<Number>& field : state_) sum += checksum(domain_, field, flags_, fluid_);
  return sum;
}

template <class Number, class Backend>
void TimeLoop<Number, Backend>::save(const std::string& note) {
  check(note);  // a state that has blown up must not replace a good one
  simulation_.save(domain_, {std::from_range, state_},
                   {{"checksum", state_checksum()}, {"memory", memory_}});
}

template <class Number, class Backend>
TimeLoop<Number, Backend>::Memory TimeLoop<Number, Backend>::restart() const {
  const Report notes = simulation_.load(domain_, {std::from_range, state_});
  if (notes.at("checksum").get<std::uint64_t>() != state_checksum()) {
    simulation_.refuse_restart("it was made for another geometry");
  }
  if (step() > last_) {
    simulation_.refuse_restart("it is at step " + std::to_string(step()) +
                               ", but this run ends at step " + std::to_string(last_) +
                               "; --steps counts from the start of the simulation");
  }
  return notes.at("memory").get<Memory>();
}

template class TimeLoop<float, Cpu>;
template class TimeLoop<double, Cpu>;
#if LIMEN_HAS_GPU
template class TimeLoop<float, Gpu>;
template class TimeLoop<double, Gpu>;
#endif

}  // namespace limen::example
