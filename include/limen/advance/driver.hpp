// Chooses a scheme's schedule and takes its steps, knowing its kernels only by their facts.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>

#include <limen/advance/pass.hpp>
#include <limen/advance/plan.hpp>
#include <limen/domain/domain.hpp>
#include <limen/execute/launcher.hpp>

namespace limen::detail {

/// A scheme in one precision on one back end.
template <class Backend>
struct AnyScheme {
  const char* name;
  Tiles (*tiles)(const TileRequest&);
  void (*run)(const PassShape&, const PassMembers&, Clock, StreamView<Backend>);
};

/// A handle: copies share all state.
template <class Backend>
class Driver {
 public:
  Driver(const AnyScheme<Backend>& scheme, const SweepLauncher<Backend>& sweep,
         std::initializer_list<ListLauncher<Backend>> boundaries);

  /// Takes whole steps: periodic wrap, boundaries, sweep and `end_step`.
  void advance(const Block<Backend>& block, std::int64_t steps,
               StreamView<Backend> stream = {}) const;
  /// The same, with an exchange in place of the wrap.
  void advance(const Domain<Backend>& domain, std::int64_t steps,
               StreamView<Backend> stream = {}) const;

  /// A schedule that cannot serve a block makes `plan` and `advance` throw, with the reason.
  void set_schedule(Schedule schedule);

  /// What `advance` does now. It also does the set-up that the first `advance` would.
  Plan plan(const Block<Backend>& block) const;    // NOLINT(modernize-use-nodiscard)
  Plan plan(const Domain<Backend>& domain) const;  // NOLINT(modernize-use-nodiscard)

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace limen::detail
