// `run`, `inner`, `outer` and `measure`, which all kernels have in common.
#pragma once

#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include <limen/device/graph.hpp>
#include <limen/domain/domain.hpp>
#include <limen/execute/any_kernel.hpp>
#include <limen/execute/halo_of.hpp>
#include <limen/execute/site.hpp>
#include <limen/grid/staging.hpp>

namespace limen::detail {

class SweepPlanner;
template <class Backend>
class Bindings;

/// A handle: copies share their arguments and all else.
///
/// A `Planner` says what there is to do on a block. It has `revision()`, `overhang(block)`,
/// `rows(block, part, rows, blocks)`, which may lower `rows`, `cut(block, part, rows, visit)`,
/// `heading(block, part)` and `tally(block, by_body)`.
template <class Backend, class Planner, class Work>
class Launcher {
 public:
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

  // For schemes and adapters.
  void launch(const Domain<Backend>& domain, Part part, StreamView<Backend> stream) const;
  [[nodiscard]] const Facts& facts() const;
  [[nodiscard]] FieldUse field_use() const;
  [[nodiscard]] const Planner& planner() const;
  [[nodiscard]] FieldNames fields() const;
  /// The numbers of the parameters, checked.
  [[nodiscard]] std::vector<double> parameters() const;
  void read_parameters(double* values) const;
  /// Fills in the kernel's Job.
  Rows locate(const BlockState& block, bool odd, void* job) const;
  /// The bytes of that Job.
  [[nodiscard]] std::vector<std::byte> job_on(const BlockState& block) const;

 protected:
  Launcher(const AnyKernel<Backend, Work>& kernel, AnyArguments arguments, Planner planner);

  [[nodiscard]] void* own_arguments() const;
  /// `fields`, once the parameters have passed their check.
  [[nodiscard]] FieldNames checked_fields() const;
  [[nodiscard]] Planner& mutable_planner() const;

  /// The numbers of one `Sums` for all, or of one for each body.
  [[nodiscard]] std::vector<double> sums(Blocks<Backend> blocks, bool by_body,
                                         StreamView<Backend> stream) const;
  [[nodiscard]] std::vector<double> sums(const Domain<Backend>& domain, bool by_body,
                                         StreamView<Backend> stream) const;

 private:
  struct State;

  void launch(const Block<Backend>& block, Part part, StreamView<Backend> stream) const;
  void launch(Blocks<Backend> blocks, Part part, StreamView<Backend> stream) const;
  [[nodiscard]] std::vector<Total> totals(Blocks<Backend> blocks, bool by_body,
                                          StreamView<Backend> stream) const;
  template <class Current>
  void guard_replays(const Current& current) const;

  std::shared_ptr<State> state_;
};

template <class Backend>
using SweepLauncher = Launcher<Backend, SweepPlanner, Slab>;
template <class Backend>
using ListLauncher = Launcher<Backend, Bindings<Backend>, ListRange>;

struct Nothing {};

template <class Kernel>
auto sums_type() {
  if constexpr (Kernel::traits.sums > 0) {
    return typename Kernel::Sums{};
  } else {
    return Nothing{};
  }
}

/// Adds to a Launcher what needs the kernel's own types. Each file that uses a kernel compiles
/// this anew, so all else belongs in `Base`.
template <class Kernel, class Number, class Backend, class Base>
class Typed : public Base {
  static_assert(Kernel::template built_for<Number>,
                "the kernel was not generated for this number type: see its spec's `precisions`");

 public:
  using Arguments = typename Kernel::template Arguments<Number>;
  using Sums = decltype(sums_type<Kernel>());

  /// Changes count from the next launch on.
  [[nodiscard]] Arguments& arguments() { return *static_cast<Arguments*>(this->own_arguments()); }
  [[nodiscard]] const Arguments& arguments() const {
    return *static_cast<const Arguments*>(this->own_arguments());
  }

  /// The sums, minima and maxima that `run` would form now. Changes no field, and waits for the
  /// stream.
  [[nodiscard]] Sums measure(const Block<Backend>& block, StreamView<Backend> stream = {}) const {
    return measure(Blocks<Backend>(&block, 1), stream);
  }
  [[nodiscard]] Sums measure(Blocks<Backend> blocks, StreamView<Backend> stream = {}) const {
    return sums_at(this->sums(blocks, false, stream).data());
  }
  /// Over all ranks. It first exchanges what the kernel reads.
  [[nodiscard]] Sums measure(const Domain<Backend>& domain, StreamView<Backend> stream = {}) const {
    return sums_at(this->sums(domain, false, stream).data());
  }

 protected:
  template <class... More>
  explicit Typed(Arguments arguments, More... more)
      : Base(any_kernel<Kernel, Number, Backend>, AnyArguments::of<Kernel>(std::move(arguments)),
             more...) {}

  static Sums sums_at(const double* numbers) {
    static_assert(Kernel::traits.sums > 0, "this kernel has no Sum, Minimum or Maximum");
    Array<double, Kernel::traits.sums> values{};
    for (double& value : values) value = *numbers++;
    return __builtin_bit_cast(Sums, values);
  }
};

}  // namespace limen::detail
