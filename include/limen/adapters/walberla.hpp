// Generated kernels on waLBerla's blocks and in its time loop. None of its headers is included.
#pragma once

#include <utility>

#include <limen/adapters/walberla_flags.hpp>
#include <limen/adapters/walberla_grid.hpp>
#include <limen/execute/boundary.hpp>

namespace limen {

/// A sweep or boundary whose calls take an `IBlock*`. A handle, and itself a time loop's sweep.
template <class Backend, class Storage, class Kernel>
class WalberlaKernel {
 public:
  using Grid = WalberlaGrid<Backend, Storage>;
  using IBlock = typename Grid::IBlock;

  WalberlaKernel(WalberlaGrid<Backend, Storage> grid, Kernel kernel)
      : grid_(std::move(grid)), kernel_(std::move(kernel)) {}

  /// For all else that it can do, on the grid's `block` or `blocks`.
  [[nodiscard]] Kernel& kernel() { return kernel_; }

  /// Lists the links of each of this process's blocks, from the flag field on the host under `id`.
  /// `boundary` and `domain` are each a `FlagUID` or a container of them.
  template <class FlagField, class Id, class BoundaryUids, class DomainUids, class... Payload>
  void bind(const Id& id, const BoundaryUids& boundary, const DomainUids& domain,
            const Payload&... payload) {
    for (IBlock& each : grid_.storage()) {
      const auto& field = Grid::template data<FlagField>(each, id, "the flag field");
      const Block<Backend>& block = current(&each);
      const detail::MaskedCells cells(block.geometry(), view_of_walberla(field),
                                      detail::mask_of(field, boundary),
                                      detail::mask_of(field, domain));
      if (traits_of(kernel_).kind == Kind::mean) cells.require_whole_means(traits_of(kernel_));
      Flags<Backend> flags(block);
      const Flag wall = flags.add("boundary");
      const Flag open = flags.add("domain");
      cells.write(flags, wall, open);
      kernel_.bind(block, flags, {.boundary = wall, .domain = open}, payload...);
    }
  }

  void run(IBlock* block, StreamView<Backend> stream = {}) const {
    kernel_.run(current(block), stream);
  }
  void inner(IBlock* block, StreamView<Backend> stream = {}) const {
    kernel_.inner(current(block), stream);
  }
  void outer(IBlock* block, StreamView<Backend> stream = {}) const {
    kernel_.outer(current(block), stream);
  }

  // For the time loop, which wants a copyable void(IBlock*).
  void operator()(IBlock* block) const { run(block); }
  [[nodiscard]] auto run_sweep(StreamView<Backend> stream = {}) const {
    return [self = *this, stream](IBlock* block) { self.run(block, stream); };
  }
  [[nodiscard]] auto inner_sweep(StreamView<Backend> stream = {}) const {
    return [self = *this, stream](IBlock* block) { self.inner(block, stream); };
  }
  [[nodiscard]] auto outer_sweep(StreamView<Backend> stream = {}) const {
    return [self = *this, stream](IBlock* block) { self.outer(block, stream); };
  }

 private:
  /// Pointers move when waLBerla swaps fields, so each call looks anew.
  const Block<Backend>& current(IBlock* block) const {
    return grid_.block(block, kernel_.fields());
  }

  template <class Functor, class Number>
  static const Traits& traits_of(const Boundary<Functor, Number, Backend>& /*boundary*/) {
    return Functor::traits;
  }

  Grid grid_;
  Kernel kernel_;
};

}  // namespace limen
