// The property that all schedules share: they leave the bits of plain steps on the CPU, in every
// domain cell.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include <limen/device/device.hpp>

#include "simulation.hpp"

namespace limen::test {

/// What happens after each call of `advance`.
enum class Change : std::uint8_t { nothing, parameters, payloads, plain_step, geometry };
inline constexpr std::array changes{Change::nothing,    Change::parameters, Change::payloads,
                                    Change::plain_step, Change::geometry,   Change::nothing};

/// Takes the same calls for a World, whatever `take_steps` is, and tells `look` of each.
template <class Run>
void play(Run& run, World world, const std::function<void(int)>& take_steps,
          const std::function<bool(const World&)>& look) {
  if (small_runs()) {
    take_steps(world.steps_of_each_kind() + std::min(world.least_steps, 3));
    look(world);
    return;
  }
  for (const Change change : changes) {
    take_steps(world.least_steps + (world.below(8) == 0 ? 17 + world.below(20) : world.below(10)));
    if (!look(world)) return;
    if (change == Change::parameters) run.kernels.retune();
    if (change == Change::payloads) run.update_payloads(world.below(100));
    if (change == Change::plain_step) run.plain_steps(1);
    if (change == Change::geometry) {
      world.add_body();
      run.bind(world);
    }
  }
}

template <class Number>
std::string first_difference(const World& world, const HostField<Number>& found,
                             const HostField<Number>& wanted) {
  std::string text;
  std::int64_t count = 0;
  for_each_cell({{}, world.size}, [&](Cell cell) {
    for (int k = 0; k < found.components() && world.owner(cell) == 0; ++k) {
      const auto number = [&](const auto& values) {
        return static_cast<Real<Number>>(values(cell, k));
      };
      if (number(found) == number(wanted) || count++ > 0) continue;
      text = "component " + std::to_string(k) + " of cell " + to_string(cell) + " is " +
             ::testing::PrintToString(number(found)) + ", not " +
             ::testing::PrintToString(number(wanted));
    }
  });
  return std::to_string(count) + " values differ; " + text;
}

/// Why a scheme cannot take a schedule on a block, or nothing if it can.
template <class Scheme, class Target>
std::string refusal(Scheme& scheme, Schedule schedule, const Target& target) {
  try {
    scheme.set_schedule(schedule);
    const Plan plan = scheme.plan(target);
    EXPECT_TRUE(plan.schedule == schedule || schedule == Schedule::automatic);
    EXPECT_NE(plan.schedule, Schedule::automatic);
    EXPECT_EQ(plan.steps_per_pass > 1, plan.schedule == Schedule::tiled);
    EXPECT_NE(plan.reason, "");
    return {};
  } catch (const Error& error) {
    return error.what();
  }
}

/// What plain steps on the CPU leave after each call of `play`.
template <template <class> class Case>
class PlainSteps {
 public:
  explicit PlainSteps(const World& start) : start_(start) {
    take([&](Plain& plain) {
      states_.push_back(plain.state());
      return true;
    });
  }

  template <class Run>
  bool expect_same(const World& world, Run& run, std::size_t call) const {
    const Outcome found = run.state();
    const Outcome& wanted = states_.at(call);
    EXPECT_EQ(found.step, wanted.step);
    EXPECT_EQ(found.checksum, wanted.checksum)
        << "at step " << found.step << ": "
        << first_difference(world, run.values(), values_after(call));
    EXPECT_EQ(found.forces, wanted.forces) << "at step " << found.step;
    return found.checksum == wanted.checksum;
  }

 private:
  using Plain = Simulation<Case, Cpu>;

  void take(const std::function<bool(Plain&)>& look) const {
    Plain plain(start_.with_plain_memory());
    play(
        plain, start_, [&](int steps) { plain.plain_steps(steps); },
        [&](const World&) { return look(plain); });
  }

  /// Takes the steps again, as only a failure needs the values.
  [[nodiscard]] auto values_after(std::size_t call) const {
    HostField<typename Plain::Number> values({}, 0);
    take([&](Plain& plain) {
      values = plain.values();
      return call-- > 0;
    });
    return values;
  }

  World start_;
  std::vector<Outcome> states_;
};

/// Whether a refusal is that of a card with less shared memory than those that ran these tests.
template <class Backend>
bool lacks_room(const std::string& reason) {
  constexpr std::size_t hopper_shared_bytes = 227 << 10;
  return std::is_same_v<Backend, Gpu> && reason.find("does not fit") != std::string::npos &&
         gpu_properties().most_shared_bytes_per_block < hopper_shared_bytes;
}

template <template <class> class Case, class Backend>
void expect_the_bits_of_plain_steps(const World& start) {
  SCOPED_TRACE(start.label());
  const PlainSteps<Case> plain(start);
  for (const Schedule schedule :
       {Schedule::lists, Schedule::fused, Schedule::tiled, Schedule::automatic}) {
    SCOPED_TRACE(to_string(schedule));
    Simulation<Case, Backend> run(start);
    const Stream<Backend> own;
    const auto stream = start.size.x % 2 == 0 ? StreamView<Backend>{} : StreamView<Backend>(own);
    // Tiles need a second array, and carry one field. Only lists serve every list of any origin.
    constexpr bool has_output = requires { run.kernels.output; };
    const bool irregular =
        start.binding == Binding::predicates || start.binding == Binding::records;
    const bool may_refuse =
        (schedule == Schedule::tiled &&
         (has_output || start.options.streaming != Streaming::pull)) ||
        (irregular && (schedule == Schedule::fused || schedule == Schedule::tiled));
    if (const std::string reason = refusal(run.scheme, schedule, run.block); !reason.empty()) {
      EXPECT_TRUE(may_refuse || lacks_room<Backend>(reason)) << reason;
      continue;
    }
    std::size_t call = 0;
    play(
        run, start,
        [&](int steps) {
          // A new body may rule out a schedule that served before.
          if (may_refuse && !refusal(run.scheme, schedule, run.block).empty())
            run.scheme.set_schedule(Schedule::automatic);
          run.scheme.advance(run.block, steps, stream);
        },
        [&](const World& world) {
          if (start.adopted && call <= 3) {  // until a plain step swaps the arrays
            EXPECT_EQ(run.block.view(run.u).origin, run.arrays[0].view().origin);
          }
          return plain.expect_same(world, run, call++);
        });
    for (const auto& array : run.arrays) EXPECT_TRUE(array.padding_is_intact());
  }
}

/// LIMEN_SEEDS=N tries more set-ups, or fewer under a sanitizer.
inline int seed_count() {
  const char* asked = std::getenv("LIMEN_SEEDS");
  return asked == nullptr ? 30 : std::stoi(asked);
}

template <template <class> class Case, class Backend>
void try_random_worlds() {
  for (int seed = 0; seed < seed_count() && !::testing::Test::HasFailure(); ++seed) {
    expect_the_bits_of_plain_steps<Case, Backend>(World(seed, Case<Backend>::needs));
  }
}

/// Small blocks, in which bodies often meet seams, walls and each other.
template <template <class> class Case, class Backend>
void try_crowded_worlds(Binding binding) {
  // The blocks of the first two seeds are too small for several tiles.
  const auto [first, end] =
      small_runs() ? std::pair(2, 2 + seed_count()) : std::pair(0, 2 * seed_count());
  for (int seed = first; seed < end && !::testing::Test::HasFailure(); ++seed) {
    World world(seed, Case<Backend>::needs, {2 + seed % 9, 2 + seed % 5, 1 + seed % 4});
    world.binding = binding;
    expect_the_bits_of_plain_steps<Case, Backend>(world);
  }
}

/// The GPU moves whole vectors and boxes only in owned, planar fields, and by the size's
/// remainders.
template <template <class> class Case, class Backend>
void try_aligned_worlds() {
  constexpr std::array<Cell, 7> sizes{
      {{4, 4, 4}, {12, 8, 4}, {8, 8, 112}, {64, 24, 8}, {136, 44, 4}, {133, 43, 6}, {264, 48, 8}}};
  constexpr std::array<Cell, 4> periodic{{{0, 0, 0}, {1, 1, 1}, {1, 0, 0}, {0, 1, 1}}};
  const Needs& needs = Case<Backend>::needs;
  // The two counts share no factor, so that all pairs come in turn.
  const int pairs = std::min(seed_count(), static_cast<int>(sizes.size() * periodic.size()));
  for (int seed = 0; seed < pairs && !::testing::Test::HasFailure(); ++seed) {
    const Cell size = sizes[static_cast<std::size_t>(seed) % sizes.size()];
    const Cell axes = periodic[static_cast<std::size_t>(seed) % periodic.size()];
    World world(seed, needs, needs.dimensions == 2 ? Cell{size.x, size.y * size.z / 2} : size);
    for (int axis = 0; axis < needs.dimensions; ++axis)
      world.period[axis] = axes[axis] * world.size[axis];
    expect_the_bits_of_plain_steps<Case, Backend>(world.with_plain_memory());
  }
}

}  // namespace limen::test
