// Chooses a scheme's schedule and takes its steps, knowing its kernels only by their facts.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <limen/advance/pass.hpp>
#include <limen/advance/plan.hpp>

namespace limen::detail {

/// A kernel of a scheme, on one block.
struct Participant {
  const Facts* facts = nullptr;
  std::vector<std::string> fields;
  std::vector<double> parameters;
  std::uint64_t revision = 0;  ///< Of all the kernel's lists and payloads, or its outer width.
  std::uint64_t list_revision = 0;
  Entries entries{};
  Overhang overhang{};
  bool from_records = false;
};

/// The sweep, and then the boundaries.
using Participants = std::vector<Participant>;

/// A scheme's kernels.
template <class Backend>
class Stepper {
 public:
  Stepper() = default;
  Stepper(const Stepper&) = delete;
  Stepper(Stepper&&) = delete;
  Stepper& operator=(const Stepper&) = delete;
  Stepper& operator=(Stepper&&) = delete;
  virtual ~Stepper() = default;

  [[nodiscard]] virtual const char* name() const = 0;
  /// Throws unless every kernel can run on the block.
  [[nodiscard]] virtual Participants participants(const BlockState& block) const = 0;
  [[nodiscard]] virtual Tiles tiles(const Geometry& geometry, bool several_steps,
                                    bool marked) const = 0;
  virtual void run_kernel(std::size_t index, const Block<Backend>& block,
                          StreamView<Backend> stream) const = 0;
  /// From the arrays that are current at a parity of the step, to their `.next`.
  virtual void run_pass(const BlockState& block, bool odd, const PassShape& shape,
                        StreamView<Backend> stream) const = 0;
};

/// A handle: copies share all state.
template <class Backend>
class Driver {
 public:
  explicit Driver(std::shared_ptr<const Stepper<Backend>> stepper);

  /// Takes whole steps: periodic wrap, boundaries, sweep and `end_step`.
  void advance(const Block<Backend>& block, std::int64_t steps,
               StreamView<Backend> stream = {}) const;

  /// A schedule that cannot serve a block makes `plan` and `advance` throw, with the reason.
  void set_schedule(Schedule schedule);

  /// What `advance` does now. It also does the set-up that the first `advance` would.
  Plan plan(const Block<Backend>& block) const;  // NOLINT(modernize-use-nodiscard)

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace limen::detail
