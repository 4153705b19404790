// Chooses a scheme's schedule and takes its steps, knowing its kernels only by their facts.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <limen/advance/pass.hpp>
#include <limen/advance/plan.hpp>
#include <limen/domain/domain.hpp>
#include <limen/execute/halo_of.hpp>

namespace limen::detail {

/// A kernel of a scheme, on one block.
struct Participant : FieldUse {
  std::vector<double> parameters{};
  std::uint64_t revision = 0;  ///< Of all the kernel's lists and payloads, or its outer width.
  std::uint64_t list_revision = 0;
  Entries entries{};
  Overhang overhang{};
  bool from_records = false;
  bool idle = true;          ///< It has no entries, here or on any block of the same domain.
  std::string why_narrow{};  ///< As in Binding.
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
  [[nodiscard]] virtual Tiles tiles(const TileRequest& request) const = 0;
  virtual void run_kernel(std::size_t index, const Block<Backend>& block,
                          StreamView<Backend> stream) const = 0;
  virtual void run_kernel(std::size_t index, const Domain<Backend>& domain, Part part,
                          StreamView<Backend> stream) const = 0;
  /// Makes what `run_kernel` would have to allocate on a domain of these blocks.
  virtual void prepare(Blocks<Backend> blocks) const = 0;
  /// From the current arrays to their `.next`, or back where a pass of `ahead` steps has gone
  /// before.
  virtual void run_pass(const BlockState& block, int ahead, const PassShape& shape,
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
