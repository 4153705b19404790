// A Simulation on a domain, and the property that it leaves the bits of plain steps on one block.
#pragma once

#include <algorithm>
#include <random>
#include <set>
#include <string>

#include <limen/domain/fields.hpp>

#include "property.hpp"

namespace limen::test {

/// Even and uneven splits in turn, with blocks that are wholly solid left out.
inline DomainOptions random_split(const World& world, int seed, const Ranks& ranks) {
  std::mt19937 random(static_cast<unsigned>(seed));
  const auto below = [&](int n) { return static_cast<int>(random() % static_cast<unsigned>(n)); };
  Cell counts{1, 1, 1};
  const auto least = std::max<std::int64_t>(ranks.size(), 2 + below(7));
  while (Box{{}, counts}.count() < std::min(least, Box{{}, world.size}.count())) {
    const int axis = below(3);
    if (counts[axis] < world.size[axis]) ++counts[axis];
  }
  DomainOptions options{.ranks = ranks,
                        .blocks = counts,
                        .periodic = world.where().periodic,
                        .solid = [world](Cell cell) { return world.owner(cell) > 0; }};
  for (int axis = 0; seed / 5 % 2 == 1 && axis < 3; ++axis) {
    std::set<int> cuts;
    while (std::ssize(cuts) + 1 < counts[axis]) cuts.insert(1 + below(world.size[axis] - 1));
    options.cuts[static_cast<std::size_t>(axis)].assign(cuts.begin(), cuts.end());
  }
  return options;
}

template <template <class> class Case, class Backend>
class SplitSimulation {
 public:
  using Kernels = Case<Backend>;
  using Number = typename Kernels::Number;

  SplitSimulation(const World& world, const DomainOptions& options)
      : domain(world.extent(), options) {
    set_first_values(domain, domain.template add<Number>("u", world.options),
                     Kernels::needs.diagonal);
    for (const Block<Backend>& block : domain.blocks()) {
      if constexpr (requires { Kernels::add_fields(block); }) Kernels::add_fields(block);
    }
    bind(world);
  }

  void bind(const World& world) {
    flags = DomainFlags(domain);
    set_owners(flags, world, Kernels::needs.boundaries);
    each_boundary(kernels, [&](auto& boundary, int k) {
      with_payload(boundary, k, world.size.x, [&](auto... payload) {
        boundary.bind(domain, flags, {.boundary = flag(k), .domain = flag(0)}, payload...);
      });
    });
  }

  void update_payloads(int seed) {
    each_boundary(kernels, [&](auto& boundary, int k) {
      with_payload(boundary, k, seed,
                   [&](auto... payload) { (boundary.update(domain, payload), ...); });
    });
  }

  /// As a solver would take them that drives `inner` and `outer` itself.
  void plain_steps(int steps) {
    const Exchange<Backend> exchange(
        domain, std::apply([&](const auto&... each) { return halo_of(kernels.sweep, each...); },
                           kernels.boundaries));
    for (int step = 0; step < steps; ++step) {
      exchange.start();
      each_boundary(kernels, [&](auto& boundary, int) { boundary.inner(domain); });
      kernels.sweep.inner(domain);
      exchange.finish();
      each_boundary(kernels, [&](auto& boundary, int) { boundary.outer(domain); });
      kernels.sweep.outer(domain);
      domain.end_step();
    }
  }

  [[nodiscard]] HostField<Number> values() const {
    return gather(domain, u<Number>, {{}, domain.grid()});
  }

  Outcome state() {
    check_finite(domain, u<Number>, flags, flag(0));
    Outcome state{domain.step(), checksum(domain, u<Number>, flags, flag(0)),
                  forces_of(kernels, domain)};
    if constexpr (requires { kernels.output; })
      state.checksum += checksum(domain, kernels.output, flags, flag(0));
    return state;
  }

  Domain<Backend> domain;
  DomainFlags<Backend> flags{domain};
  Kernels kernels;
  typename Kernels::Scheme scheme = scheme_of(kernels);
};

template <template <class> class Case, class Backend>
void expect_the_bits_of_one_block(const World& start, const DomainOptions& split) {
  SCOPED_TRACE(start.label() + ", blocks " + to_string(split.blocks));
  const PlainSteps<Case> plain(start);
  bool short_period = false;
  for (int axis = 0; axis < 3; ++axis)
    short_period |=
        split.blocks[axis] > 1 && start.period[axis] > 0 && start.period[axis] < split.halo;

  for (const Schedule schedule :
       {Schedule::lists, Schedule::fused, Schedule::tiled, Schedule::automatic}) {
    SCOPED_TRACE(to_string(schedule));
    SplitSimulation<Case, Backend> run(start, split);
    const Stream<Backend> own;
    const auto stream = start.size.x % 2 == 0 ? StreamView<Backend>{} : StreamView<Backend>(own);
    if (const std::string reason = refusal(run.scheme, schedule, run.domain); !reason.empty()) {
      constexpr bool has_output = requires { run.kernels.output; };
      const bool one_field = !has_output && start.options.streaming == Streaming::pull;
      EXPECT_TRUE((schedule == Schedule::tiled && !one_field) || lacks_room<Backend>(reason) ||
                  (short_period && reason.find("needs a halo") != std::string::npos))
          << reason;
      continue;
    }
    std::size_t call = 0;
    play(
        run, start, [&](int steps) { run.scheme.advance(run.domain, steps, stream); },
        [&](const World& world) { return plain.expect_same(world, run, call++); });
  }
}

template <template <class> class Case, class Backend>
void try_random_splits(const Ranks& ranks) {
  // Each number of ranks has seeds of its own, and fewer, as they share the cores.
  const int count = std::max(seed_count() / 2 / ranks.size(), std::min(seed_count(), 3));
  const int first = 100 * (ranks.size() - 1) + 4;
  for (int seed = first; seed < first + count; ++seed) {
    const World world(seed, Case<Backend>::needs);
    if (Box{{}, world.size}.count() < ranks.size()) continue;
    DomainOptions split = random_split(world, seed, ranks);
    split.halo = Case<Backend>::needs.halo;
    if (Case<Backend>::needs.in_solids) split.solid = nullptr;
    expect_the_bits_of_one_block<Case, Backend>(world, split);
    if (ranks.sum(::testing::Test::HasFailure() ? 1 : 0) > 0) return;
  }
}

}  // namespace limen::test
