// The class behind every generated sweep.
#pragma once

#include <utility>

#include <limen/execute/launcher.hpp>
#include <limen/execute/packet.hpp>

namespace limen {

namespace detail {

template <class Backend>
class AnySweep : public SweepLauncher<Backend> {
 public:
  /// How many layers `outer` takes. By default `inner` touches nothing that an exchange of ghost
  /// layers, or an outer entry of a boundary bound to the block, reads or writes.
  [[nodiscard]] int outer_width(const Block<Backend>& block) const;
  /// For all blocks. It cannot be less than the kernel's reach, or than 1.
  void set_outer_width(int cells);

 protected:
  /// `packet` is what a GPU thread can take at once.
  AnySweep(const AnyKernel<Backend, Slab>& kernel, AnyArguments arguments, Cell packet);
};

}  // namespace detail

/// A kernel over the interior cells of a block.
template <class Kernel, class Number, class Backend>
class Sweep : public detail::Typed<Kernel, Number, Backend, detail::AnySweep<Backend>> {
 public:
  explicit Sweep(typename Kernel::template Arguments<Number> arguments)
      : Sweep::Typed(std::move(arguments), detail::packet_cells<Kernel, Number>) {}
};

}  // namespace limen
