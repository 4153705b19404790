// `run`, `inner` and `outer`, which sweeps and boundaries have in common.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <utility>
#include <vector>

#include <limen/device/graph.hpp>
#include <limen/domain/domain.hpp>
#include <limen/execute/batch.hpp>
#include <limen/execute/executor.hpp>
#include <limen/execute/halo_of.hpp>
#include <limen/execute/site.hpp>
#include <limen/grid/staging.hpp>

namespace limen::detail {

/// A handle: copies share their arguments and all else.
///
/// A `Planner` says what there is to do on a block. It has `revision()`, `overhang(block)`,
/// `rows(block, part, rows)`, which may lower `rows`, and `cut(block, part, rows, visit)`.
template <class Kernel, class Number, class Backend, class Planner>
class Launcher {
  static_assert(Kernel::template built_for<Number>,
                "the kernel was not generated for this number type: see its spec's `precisions`");

 public:
  using Arguments = typename Kernel::template Arguments<Number>;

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
      : state_(std::make_shared<State>(State{std::move(arguments), Planner(facts()), {}})) {
    check_parameters(facts(), Given<Kernel>(state_->arguments).parameters.begin());
  }

  [[nodiscard]] Planner& mutable_planner() const { return state_->planner; }

 private:
  struct State {
    Arguments arguments;
    Planner planner;
    Batches<Backend> batches;
  };

  void launch(const Block<Backend>& block, Part part, StreamView<Backend> stream) const;
  void launch(Blocks<Backend> blocks, Part part, StreamView<Backend> stream) const;
  [[nodiscard]] typename Batch<Backend>::Tables tables(Blocks<Backend> blocks, Part part,
                                                       Rows rows) const;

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

  std::size_t count = 0;
  const auto flush = [&] {
    if (source.units > 0)
      Executor<Kernel, Number, Backend>::run(source, parameters.begin(), stream);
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

  if (!Graph::capturing()) return;
  guard_replays([weak = std::weak_ptr(block.state()), job = source.only_job, part,
                 depth = state.outer_depth, revision = planner().revision()](const Launcher& self) {
    const auto now = weak.lock();
    if (!now || self.planner().revision() != revision) return false;
    Job<Kernel> current{};
    self.locate(*now, now->odd, current);
    return current.slots == job.slots && current.places == job.places &&
           (!is_sweep<Kernel> || part == Part::all || now->outer_depth == depth);
  });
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
  if (source.units > 0)
    Executor<Kernel, Number, Backend>::run(source, values.parameters.begin(), stream);

  if (!Graph::capturing()) return;
  guard_replays([kept = std::vector(blocks.begin(), blocks.end()), revision = found.batch->revision,
                 first_job = found.first_job](const Launcher& self) {
    const auto now =
        self.state_->batches.find(facts(), kept, self.given().fields, self.planner().revision());
    return now.batch->revision == revision && now.first_job == first_job;
  });
}

}  // namespace limen::detail
