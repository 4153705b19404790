// The class behind every generated sweep.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>
#include <utility>

#include <limen/execute/launcher.hpp>
#include <limen/execute/packet.hpp>

namespace limen {

namespace detail {

/// Which cells of a block a sweep's parts cover, and how its threads share them.
class SweepPlanner {
 public:
  /// `packet` is what a GPU thread can take at once, if more than a cell.
  SweepPlanner(const Facts& facts, bool on_gpu, Cell packet)
      : facts_(&facts), on_gpu_(on_gpu), packet_(packet) {}

  [[nodiscard]] std::uint64_t revision() const { return revision_; }
  [[nodiscard]] static Overhang overhang(const BlockState& /*block*/) { return {}; }
  /// `blocks` is how many the launch serves.
  [[nodiscard]] Rows rows(const BlockState& block, Part part, Rows rows,
                          std::size_t blocks = 1) const;
  template <class Visit>
  void cut(const BlockState& block, Part part, Rows rows, const Visit& visit) const {
    cut_part(block, part, rows, Callback<const Slab&>(visit));
  }
  [[nodiscard]] Tally tally(const BlockState& block, bool by_body) const;

  [[nodiscard]] int outer_width(const BlockState& block) const;
  void set_outer_width(int cells);

 private:
  [[nodiscard]] Box box_of(const BlockState& block, Part part) const;
  void cut_part(const BlockState& block, Part part, Rows rows, Callback<const Slab&> visit) const;

  const Facts* facts_;
  bool on_gpu_;
  Cell packet_;
  std::optional<int> outer_width_;
  std::uint64_t revision_ = 0;
};

template <class Kernel, class Number, class Backend>
struct SweepPlannerFor : SweepPlanner {
  static constexpr int planes = packet_planes<Kernel, Number>;
  static constexpr Cell packet =
      Cell{packet_length<Kernel, Number>, 1, 1} + (planes - 1) * packet_step<Kernel>;

  explicit SweepPlannerFor(const Facts& facts)
      : SweepPlanner(facts, std::is_same_v<Backend, Gpu>, planes > 0 ? packet : Cell{1, 1, 1}) {}
};

}  // namespace detail

/// A kernel over the interior cells of a block.
template <class Kernel, class Number, class Backend>
class Sweep : public detail::Launcher<Kernel, Number, Backend,
                                      detail::SweepPlannerFor<Kernel, Number, Backend>> {
 public:
  explicit Sweep(typename Kernel::template Arguments<Number> arguments)
      : Sweep::Launcher(std::move(arguments)) {}

  /// How many layers `outer` takes. By default `inner` touches nothing that an exchange of ghost
  /// layers, or an outer entry of a boundary bound to the block, reads or writes.
  [[nodiscard]] int outer_width(const Block<Backend>& block) const {
    return this->planner().outer_width(*block.state());
  }
  /// For all blocks. It cannot be less than the kernel's reach, or than 1.
  void set_outer_width(int cells) { this->mutable_planner().set_outer_width(cells); }
};

}  // namespace limen
