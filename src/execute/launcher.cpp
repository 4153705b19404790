// Checks a launch, cuts it into work and hands that to the kernel's Executor.
#include <limen/execute/launcher.hpp>

#include <algorithm>
#include <cstdint>
#include <new>
#include <string>
#include <type_traits>
#include <utility>

#include <limen/execute/batch.hpp>
#include <limen/execute/bindings.hpp>
#include <limen/execute/tallies.hpp>

#include "sweep_planner.hpp"

// A launch allocates nothing. These arrays are no larger than the arguments of one GPU kernel.
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a type
#define LIMEN_ON_STACK(T, count) static_cast<T*>(__builtin_alloca((count) * sizeof(T)))

namespace limen::detail {

namespace {

/// After `guard_replays`, which sees to it that the blocks still exist.
template <class Backend>
Clock shared_clock(const Facts& facts, Blocks<Backend> blocks) {
  Clock shared;
  for (std::size_t k = 0; facts.traits.timed && k < blocks.size(); ++k) {
    const Clock own = clock_of(*blocks[k].state(), std::is_same_v<Backend, Gpu>);
    if (k > 0 && own.step != shared.step)
      refuse(facts, blocks[k].state()->label() + " is out of step with the first");
    shared = own;
  }
  return shared;
}

/// Chooses the direction of this thread's next launch, and keeps it in mind for the one after.
bool turn_backwards(Heading heading) {
  thread_local bool last = true;
  if (heading == Heading::any) return false;
  return last = heading == Heading::alternating && !last;
}

template <class Work, class Backend, class Planner>
Batch<Backend>::Tables tables_of(const Planner& planner, Blocks<Backend> blocks, Part part,
                                 Rows rows) {
  for (const Block<Backend>& block : blocks)
    rows = planner.rows(*block.state(), part, rows, blocks.size());
  std::vector<Work> works;
  std::vector<Owner> owners;
  for (std::uint32_t job = 0; job < blocks.size(); ++job) {
    const auto add = [&](const Work& work) {
      const Owner owner{job, static_cast<std::uint32_t>(works.size())};
      works.emplace_back(work).first_unit = static_cast<std::uint32_t>(owners.size());
      owners.insert(owners.end(), work.units, owner);
    };
    planner.cut(*blocks[job].state(), part, rows, Callback<const Work&>(add));
  }
  return {as_table<Backend>(works), to_backend<Backend>(owners), rows};
}

std::vector<double> rounded(const std::vector<Total>& totals, int count,
                            Reduce (*reduction)(std::size_t)) {
  std::vector<double> numbers(totals.size());
  for (std::size_t k = 0; k < totals.size(); ++k)
    numbers[k] = totals[k].value(reduction(k % static_cast<std::size_t>(count)));
  return numbers;
}

}  // namespace

template <class Backend, class Planner, class Work>
struct Launcher<Backend, Planner, Work>::State {
  const AnyKernel<Backend, Work>* kernel;
  AnyArguments arguments;
  Planner planner;
  std::vector<const std::string*> fields{};  ///< They point into `arguments`.
  Batches<Backend> batches{};
  Tallies<Backend> tallies{};
};

template <class Backend, class Planner, class Work>
Launcher<Backend, Planner, Work>::Launcher(const AnyKernel<Backend, Work>& kernel,
                                           AnyArguments arguments, Planner planner)
    : state_(std::make_shared<State>(&kernel, std::move(arguments), std::move(planner))) {
  state_->fields.resize(facts().slots.size());
  state_->arguments.read(state_->fields.data(), nullptr);
  static_cast<void>(parameters());
}

template <class Backend, class Planner, class Work>
const Facts& Launcher<Backend, Planner, Work>::facts() const {
  return *state_->kernel->facts;
}

template <class Backend, class Planner, class Work>
FieldUse Launcher<Backend, Planner, Work>::field_use() const {
  FieldUse use{&facts(), {}};
  for (const std::string* field : fields()) use.fields.push_back(*field);
  return use;
}

template <class Backend, class Planner, class Work>
const Planner& Launcher<Backend, Planner, Work>::planner() const {
  return state_->planner;
}

template <class Backend, class Planner, class Work>
Planner& Launcher<Backend, Planner, Work>::mutable_planner() const {
  return state_->planner;
}

template <class Backend, class Planner, class Work>
void* Launcher<Backend, Planner, Work>::own_arguments() const {
  return state_->arguments.get();
}

template <class Backend, class Planner, class Work>
FieldNames Launcher<Backend, Planner, Work>::fields() const {
  return state_->fields;
}

template <class Backend, class Planner, class Work>
FieldNames Launcher<Backend, Planner, Work>::checked_fields() const {
  auto* const values = LIMEN_ON_STACK(double, facts().parameters.size());
  read_parameters(values);
  return fields();
}

template <class Backend, class Planner, class Work>
void Launcher<Backend, Planner, Work>::read_parameters(double* values) const {
  state_->arguments.read(nullptr, values);
  check_parameters(facts(), values);
}

template <class Backend, class Planner, class Work>
std::vector<double> Launcher<Backend, Planner, Work>::parameters() const {
  std::vector<double> values(facts().parameters.size());
  read_parameters(values.data());
  return values;
}

template <class Backend, class Planner, class Work>
Rows Launcher<Backend, Planner, Work>::locate(const BlockState& block, bool odd, void* job) const {
  const JobLayout& layout = state_->kernel->job;
  auto* const bytes = static_cast<std::byte*>(job);
  new (bytes + layout.origin) Cell(block.geometry.origin);
  new (bytes + layout.period) Cell(block.geometry.period);
  new (bytes + layout.size) Cell(block.geometry.size);
  return detail::locate(facts(), fields(), block, odd, planner().overhang(block),
                        static_cast<SlotAddress*>(job),
                        reinterpret_cast<std::int64_t*>(bytes + layout.places));
}

template <class Backend, class Planner, class Work>
std::vector<std::byte> Launcher<Backend, Planner, Work>::job_on(const BlockState& block) const {
  std::vector<std::byte> job(state_->kernel->job.bytes);
  locate(block, block.odd, job.data());
  return job;
}

/// Makes a replay throw once the parameters have changed, or `current()` is false.
template <class Backend, class Planner, class Work>
template <class Current>
void Launcher<Backend, Planner, Work>::guard_replays(const Current& current) const {
  Graph::record({.replay = [self = *this, captured = parameters(), current] {
    if (self.parameters() == captured && current(self)) return;
    refuse(self.facts(),
           "the graph is stale, as a parameter, list or array has changed; capture it again, "
           "with an even number of steps");
  }});
}

template <class Backend, class Planner, class Work>
void Launcher<Backend, Planner, Work>::launch(const Block<Backend>& block, Part part,
                                              StreamView<Backend> stream) const {
  const BlockState& state = *block.state();
  auto* const values = LIMEN_ON_STACK(double, facts().parameters.size());
  read_parameters(values);
  void* const job = LIMEN_ON_STACK(std::byte, state_->kernel->job.bytes);
  Units<Work> units;
  units.rows = planner().rows(state, part, locate(state, state.odd, job));
  units.backwards = turn_backwards(planner().heading(state, part));

  if (Graph::capturing()) {
    guard_replays([weak = std::weak_ptr(block.state()), captured = job_on(state), part,
                   depth = state.outer_depth,
                   revision = planner().revision()](const Launcher& self) {
      const auto now = weak.lock();
      return now && self.planner().revision() == revision && self.job_on(*now) == captured &&
             (!std::is_same_v<Work, Slab> || part == Part::all || now->outer_depth == depth);
    });
  }

  const Clock time = shared_clock(facts(), Blocks<Backend>(&block, 1));
  std::size_t count = 0;
  const auto flush = [&] {
    if (units.count > 0) state_->kernel->run_one(job, units, values, time, stream);
    units.count = 0;
    count = 0;
  };
  const auto add = [&](const Work& work) {
    if (count == units.works.size()) flush();
    units.works[count] = work;
    units.works[count++].first_unit = units.count;
    units.count += work.units;
  };
  planner().cut(state, part, units.rows, Callback<const Work&>(add));
  flush();
}

template <class Backend, class Planner, class Work>
void Launcher<Backend, Planner, Work>::prepare(Blocks<Backend> blocks) const {
  if (state_->batches.has(facts(), blocks, checked_fields(), planner().revision())) return;
  const std::size_t job_bytes = state_->kernel->job.bytes;
  std::vector<std::byte> jobs(2 * blocks.size() * job_bytes);
  std::byte* job = jobs.data();
  Rows rows = Rows::aligned;
  for (const bool flipped : {false, true}) {
    for (const Block<Backend>& block : blocks) {
      rows = std::min(rows, locate(*block.state(), block.state()->odd != flipped, job));
      job += job_bytes;
    }
  }
  Batch<Backend> batch;
  batch.jobs = to_backend<Backend>(jobs);
  for (const Part part : {Part::all, Part::inner, Part::outer}) {
    batch.parts[static_cast<std::size_t>(part)] = tables_of<Work>(planner(), blocks, part, rows);
  }
  state_->batches.insert(facts(), std::move(batch), blocks, fields(), planner().revision());
}

template <class Backend, class Planner, class Work>
void Launcher<Backend, Planner, Work>::launch(Blocks<Backend> blocks, Part part,
                                              StreamView<Backend> stream) const {
  if (blocks.empty()) return;
  auto* const values = LIMEN_ON_STACK(double, facts().parameters.size());
  read_parameters(values);
  const auto found = state_->batches.find(facts(), blocks, fields(), planner().revision());
  const auto& tables = found.batch->parts[static_cast<std::size_t>(part)];
  const void* const jobs = found.batch->jobs.data() + found.first_job * state_->kernel->job.bytes;
  const UnitTables<Work> units{reinterpret_cast<const Work*>(tables.works.data()),
                               tables.owners.data(),
                               static_cast<std::uint32_t>(tables.owners.size()), tables.rows,
                               turn_backwards(planner().heading(*blocks.front().state(), part))};
  if (Graph::capturing()) {
    guard_replays([kept = std::vector(blocks.begin(), blocks.end()),
                   revision = found.batch->revision,
                   first_job = found.first_job](const Launcher& self) {
      const auto now =
          self.state_->batches.find(self.facts(), kept, self.fields(), self.planner().revision());
      return now.batch->revision == revision && now.first_job == first_job;
    });
  }
  if (units.count > 0)
    state_->kernel->run_many(jobs, units, values, shared_clock(facts(), blocks), stream);
}

template <class Backend, class Planner, class Work>
void Launcher<Backend, Planner, Work>::launch(const Domain<Backend>& domain, Part part,
                                              StreamView<Backend> stream) const {
  if (domain.blocks().size() == 1) return launch(domain.blocks().front(), part, stream);
  prepare(domain.blocks());
  launch(Blocks<Backend>(domain.blocks()), part, stream);
}

template <class Backend, class Planner, class Work>
std::vector<Total> Launcher<Backend, Planner, Work>::totals(Blocks<Backend> blocks, bool by_body,
                                                            StreamView<Backend> stream) const {
  const int count = facts().traits.sums;
  const std::vector<double> values = parameters();
  std::vector<Total> all(static_cast<std::size_t>(count));
  std::vector<std::byte> job(state_->kernel->job.bytes);
  for (const Block<Backend>& block : blocks) {
    const BlockState& state = *block.state();
    Units<Work> units;
    units.rows = locate(state, state.odd, job.data());
    if constexpr (std::is_same_v<Work, ListRange>)
      units.works[0] = planner().range(state, Part::all);
    const auto measure = [&](const Tally& tally) {
      state_->kernel->measure(job.data(), units, tally, values.data(), {state.step}, stream);
    };
    state_->tallies.add(planner().tally(state, by_body), count, Callback<const Tally&>(measure),
                        stream, all);
  }
  return all;
}

template <class Backend, class Planner, class Work>
std::vector<double> Launcher<Backend, Planner, Work>::sums(Blocks<Backend> blocks, bool by_body,
                                                           StreamView<Backend> stream) const {
  return rounded(totals(blocks, by_body, stream), facts().traits.sums, state_->kernel->reduction);
}

template <class Backend, class Planner, class Work>
std::vector<double> Launcher<Backend, Planner, Work>::sums(const Domain<Backend>& domain,
                                                           bool by_body,
                                                           StreamView<Backend> stream) const {
  domain.exchange(limen::halo_of(*this), stream);
  std::vector<Total> own;
  domain.ranks().together([&] { own = totals(domain.blocks(), by_body, stream); });
  join(domain.ranks(), own);
  return rounded(own, facts().traits.sums, state_->kernel->reduction);
}

template class Launcher<Cpu, SweepPlanner, Slab>;
template class Launcher<Cpu, Bindings<Cpu>, ListRange>;
#if LIMEN_HAS_GPU
template class Launcher<Gpu, SweepPlanner, Slab>;
template class Launcher<Gpu, Bindings<Gpu>, ListRange>;
#endif

}  // namespace limen::detail
