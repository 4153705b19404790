// `run`, `inner`, `outer` and `measure`, which all kernels have in common.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include <limen/device/graph.hpp>
#include <limen/domain/domain.hpp>
#include <limen/execute/batch.hpp>
#include <limen/execute/executor.hpp>
#include <limen/execute/halo_of.hpp>
#include <limen/execute/site.hpp>
#include <limen/execute/tallies.hpp>
#include <limen/grid/staging.hpp>

namespace limen::detail {

struct Nothing {};

template <class Kernel>
auto sums_type() {
  if constexpr (Kernel::traits.sums > 0) {
    return typename Kernel::Sums{};
  } else {
    return Nothing{};
  }
}

/// A handle: copies share their arguments and all else.
///
/// A `Planner` says what there is to do on a block. It has `revision()`, `overhang(block)`,
/// `rows(block, part, rows, blocks)`, which may lower `rows`, `cut(block, part, rows, visit)` and
/// `tally(block, by_body)`.
template <class Kernel, class Number, class Backend, class Planner>
class Launcher {
  static_assert(Kernel::template built_for<Number>,
                "the kernel was not generated for this number type: see its spec's `precisions`");

 public:
  using Arguments = typename Kernel::template Arguments<Number>;
  using Sums = decltype(sums_type<Kernel>());

  /// Changes count from the next launch on.
  [[nodiscard]] Arguments& arguments() { return state_->arguments; }
  [[nodiscard]] const Arguments& arguments() const { return state_->arguments; }

  void run(const Block<Backend>& block, StreamView<Backend> stream = {}) const {
    launch(block, Part::all, stream);
  }
  void inner(const Block<Backend>& block, StreamView<Backend> stream = {}) const {
    launch(block, Part::inner, stream);
  }
  void outer(const Block<Backend>& block, StreamView<Backend> stream = {}) const {
    launch(block, Part::outer, stream);
  }

  /// Makes the tables with which one launch serves these blocks, unless they are there.
  void prepare(Blocks<Backend> blocks) const;

  void run(Blocks<Backend> blocks, StreamView<Backend> stream = {}) const {
    launch(blocks, Part::all, stream);
  }
  void inner(Blocks<Backend> blocks, StreamView<Backend> stream = {}) const {
    launch(blocks, Part::inner, stream);
  }
  void outer(Blocks<Backend> blocks, StreamView<Backend> stream = {}) const {
    launch(blocks, Part::outer, stream);
  }

  /// On this rank's blocks, which are prepared if need be. These exchange nothing.
  void run(const Domain<Backend>& domain, StreamView<Backend> stream = {}) const {
    launch(domain, Part::all, stream);
  }
  void inner(const Domain<Backend>& domain, StreamView<Backend> stream = {}) const {
    launch(domain, Part::inner, stream);
  }
  void outer(const Domain<Backend>& domain, StreamView<Backend> stream = {}) const {
    launch(domain, Part::outer, stream);
  }

  /// The sums, minima and maxima that `run` would form now. Changes no field, and waits for the
  /// stream.
  [[nodiscard]] Sums measure(const Block<Backend>& block, StreamView<Backend> stream = {}) const {
    return measure(Blocks<Backend>(&block, 1), stream);
  }
  [[nodiscard]] Sums measure(Blocks<Backend> blocks, StreamView<Backend> stream = {}) const {
    return sums(blocks, false, stream).front();
  }
  /// Over all ranks. It first exchanges what the kernel reads.
  [[nodiscard]] Sums measure(const Domain<Backend>& domain, StreamView<Backend> stream = {}) const {
    return sums(domain, false, stream).front();
  }

  // For schemes.
  void launch(const Domain<Backend>& domain, Part part, StreamView<Backend> stream) const {
    if (domain.blocks().size() == 1) return launch(domain.blocks().front(), part, stream);
    prepare(domain.blocks());
    launch(Blocks<Backend>(domain.blocks()), part, stream);
  }
  [[nodiscard]] FieldUse field_use() const {
    FieldUse use{&facts(), {}};
    const Given<Kernel> values(arguments());
    for (const std::string* field : values.fields) use.fields.push_back(*field);
    return use;
  }
  [[nodiscard]] const Planner& planner() const { return state_->planner; }
  /// The arguments, checked.
  [[nodiscard]] Given<Kernel> given() const {
    const Given<Kernel> given(arguments());
    check_parameters(facts(), given.parameters.begin());
    return given;
  }
  Rows locate(const BlockState& block, bool odd, Job<Kernel>& job) const {
    return detail::locate(facts(), Given<Kernel>(arguments()).fields, block, odd,
                          planner().overhang(block), job);
  }

 protected:
  static const Facts& facts() { return facts_of<Kernel, Number>; }

  explicit Launcher(Arguments arguments)
      : state_(std::make_shared<State>(State{std::move(arguments), Planner(facts()), {}, {}})) {
    check_parameters(facts(), Given<Kernel>(state_->arguments).parameters.begin());
  }

  [[nodiscard]] Planner& mutable_planner() const { return state_->planner; }

  /// One for all, or one for each body.
  [[nodiscard]] std::vector<Sums> sums(Blocks<Backend> blocks, bool by_body,
                                       StreamView<Backend> stream) const {
    return rounded(totals(blocks, by_body, stream));
  }
  [[nodiscard]] std::vector<Sums> sums(const Domain<Backend>& domain, bool by_body,
                                       StreamView<Backend> stream) const {
    domain.exchange(halo_of(*this), stream);
    std::vector<Total> own;
    domain.ranks().together([&] { own = totals(domain.blocks(), by_body, stream); });
    join(domain.ranks(), own);
    return rounded(own);
  }

 private:
  struct State {
    Arguments arguments;
    Planner planner;
    Batches<Backend> batches;
    Tallies<Backend> tallies;
  };

  void launch(const Block<Backend>& block, Part part, StreamView<Backend> stream) const;
  void launch(Blocks<Backend> blocks, Part part, StreamView<Backend> stream) const;
  [[nodiscard]] typename Batch<Backend>::Tables tables(Blocks<Backend> blocks, Part part,
                                                       Rows rows) const;

  [[nodiscard]] std::vector<Total> totals(Blocks<Backend> blocks, bool by_body,
                                          StreamView<Backend> stream) const;
  static std::vector<Sums> rounded(const std::vector<Total>& totals);

  /// After `guard_replays`, which sees to it that the blocks still exist.
  static Clock clock([[maybe_unused]] Blocks<Backend> blocks) {
    Clock shared;
    for (std::size_t k = 0; Kernel::traits.timed && k < blocks.size(); ++k) {
      const Clock own = clock_of(*blocks[k].state(), std::is_same_v<Backend, Gpu>);
      if (k > 0 && own.step != shared.step)
        refuse(facts(), blocks[k].state()->label() + " is out of step with the first");
      shared = own;
    }
    return shared;
  }

  /// Makes a replay throw once the parameters have changed, or `current()` is false.
  template <class Current>
  void guard_replays(const Current& current) const {
    Graph::record({.replay = [self = *this, parameters = given().parameters, current] {
      if (self.given().parameters == parameters && current(self)) return;
      refuse(facts(),
             "the graph is stale, as a parameter, list or array has changed; capture it again, "
             "with an even number of steps");
    }});
  }

  std::shared_ptr<State> state_;
};

template <class Kernel, class Number, class Backend, class Planner>
void Launcher<Kernel, Number, Backend, Planner>::launch(const Block<Backend>& block, Part part,
                                                        StreamView<Backend> stream) const {
  const BlockState& state = *block.state();
  const ParameterValues<Kernel> parameters = given().parameters;
  OneBlock<Kernel> source;
  source.rows = planner().rows(state, part, locate(state, state.odd, source.only_job));

  if (Graph::capturing()) {
    guard_replays([weak = std::weak_ptr(block.state()), job = source.only_job, part,
                   depth = state.outer_depth,
                   revision = planner().revision()](const Launcher& self) {
      const auto now = weak.lock();
      if (!now || self.planner().revision() != revision) return false;
      Job<Kernel> current{};
      self.locate(*now, now->odd, current);
      return current.slots == job.slots && current.places == job.places &&
             (!is_sweep<Kernel> || part == Part::all || now->outer_depth == depth);
    });
  }

  const Clock time = clock({&block, 1});
  std::size_t count = 0;
  const auto flush = [&] {
    if (source.units > 0)
      Executor<Kernel, Number, Backend>::run(source, parameters.begin(), time, stream);
    source.units = 0;
    count = 0;
  };
  planner().cut(state, part, source.rows, [&](const Work<Kernel>& work) {
    if (count == source.capacity) flush();
    source.works[count] = work;
    source.works[count++].first_unit = source.units;
    source.units += work.units;
  });
  flush();
}

template <class Kernel, class Number, class Backend, class Planner>
void Launcher<Kernel, Number, Backend, Planner>::prepare(Blocks<Backend> blocks) const {
  if (state_->batches.has(facts(), blocks, given().fields, planner().revision())) return;
  std::vector<Job<Kernel>> jobs;
  Rows rows = Rows::aligned;
  for (const bool flipped : {false, true}) {
    for (const Block<Backend>& block : blocks) {
      rows = std::min(rows,
                      locate(*block.state(), block.state()->odd != flipped, jobs.emplace_back()));
    }
  }
  Batch<Backend> batch;
  batch.jobs = as_table<Backend>(jobs);
  for (const Part part : {Part::all, Part::inner, Part::outer}) {
    batch.parts[static_cast<std::size_t>(part)] = tables(blocks, part, rows);
  }
  state_->batches.insert(facts(), std::move(batch), blocks, given().fields, planner().revision());
}

template <class Kernel, class Number, class Backend, class Planner>
typename Batch<Backend>::Tables Launcher<Kernel, Number, Backend, Planner>::tables(
    Blocks<Backend> blocks, Part part, Rows rows) const {
  for (const Block<Backend>& block : blocks)
    rows = planner().rows(*block.state(), part, rows, blocks.size());
  std::vector<Work<Kernel>> works;
  std::vector<Owner> owners;
  for (std::uint32_t job = 0; job < blocks.size(); ++job) {
    const auto add = [&](const Work<Kernel>& work) {
      const Owner owner{job, static_cast<std::uint32_t>(works.size())};
      works.emplace_back(work).first_unit = static_cast<std::uint32_t>(owners.size());
      owners.insert(owners.end(), work.units, owner);
    };
    planner().cut(*blocks[job].state(), part, rows, add);
  }
  return {as_table<Backend>(works), to_backend<Backend>(owners), rows};
}

template <class Kernel, class Number, class Backend, class Planner>
void Launcher<Kernel, Number, Backend, Planner>::launch(Blocks<Backend> blocks, Part part,
                                                        StreamView<Backend> stream) const {
  if (blocks.empty()) return;
  const Given<Kernel> values = given();
  const auto found = state_->batches.find(facts(), blocks, values.fields, planner().revision());
  const auto& tables = found.batch->parts[static_cast<std::size_t>(part)];
  const ManyBlocks<Kernel> source{
      reinterpret_cast<const Job<Kernel>*>(found.batch->jobs.data()) + found.first_job,
      reinterpret_cast<const Work<Kernel>*>(tables.works.data()), tables.owners.data(),
      static_cast<std::uint32_t>(tables.owners.size()), tables.rows};
  if (Graph::capturing()) {
    guard_replays([kept = std::vector(blocks.begin(), blocks.end()),
                   revision = found.batch->revision,
                   first_job = found.first_job](const Launcher& self) {
      const auto now =
          self.state_->batches.find(facts(), kept, self.given().fields, self.planner().revision());
      return now.batch->revision == revision && now.first_job == first_job;
    });
  }
  if (source.units > 0)
    Executor<Kernel, Number, Backend>::run(source, values.parameters.begin(), clock(blocks),
                                           stream);
}

template <class Kernel, class Number, class Backend, class Planner>
std::vector<Total> Launcher<Kernel, Number, Backend, Planner>::totals(
    Blocks<Backend> blocks, bool by_body, StreamView<Backend> stream) const {
  constexpr int count = Kernel::traits.sums;
  static_assert(count > 0, "this kernel has no Sum, Minimum or Maximum");
  const ParameterValues<Kernel> parameters = given().parameters;
  std::vector<Total> all(count);
  for (const Block<Backend>& block : blocks) {
    const BlockState& state = *block.state();
    OneBlock<Kernel> work;
    work.rows = locate(state, state.odd, work.only_job);
    if constexpr (!is_sweep<Kernel>) work.works[0] = planner().range(state, Part::all);
    const auto measure = [&](const Tally& tally) {
      Executor<Kernel, Number, Backend>::measure(work, tally, parameters.begin(), {state.step},
                                                 stream);
    };
    state_->tallies.add(planner().tally(state, by_body), count, Callback<const Tally&>(measure),
                        stream, all);
  }
  return all;
}

template <class Kernel, class Number, class Backend, class Planner>
auto Launcher<Kernel, Number, Backend, Planner>::rounded(const std::vector<Total>& totals)
    -> std::vector<Sums> {
  std::vector<Sums> results;
  for (auto total = totals.begin(); total != totals.end();) {
    Array<double, Kernel::traits.sums> values{};
    for (std::size_t k = 0; k < values.size(); ++k)
      values[k] = total++->value(reduction<Kernel>(k));
    results.push_back(__builtin_bit_cast(Sums, values));
  }
  return results;
}

}  // namespace limen::detail
