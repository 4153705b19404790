// The class behind every generated kernel over a plain list of cells.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include <limen/execute/boundary.hpp>

namespace limen {

/// A kernel over some interior cells.
///
/// Where a function takes `payload`, that is one `Payload` for all cells, a function from the
/// global `Cell` to one, or a range of them in the order of `cells`.
template <class Kernel, class Number, class Backend>
class CellList : public Boundary<Kernel, Number, Backend> {
 public:
  explicit CellList(typename Kernel::template Arguments<Number> arguments)
      : CellList::Boundary(std::move(arguments)) {}

  /// Lists the cells that have one of the flags, in place of the block's earlier list.
  template <class Source = detail::Nothing>
  void bind(const Block<Backend>& block, const Flags<Backend>& flags, const AnyOf& cells,
            const Source& payload = {}) {
    this->bind_cells(block, flags, cells, this->source_of(payload))();
  }

  /// The predicate takes global cells.
  template <class Source = detail::Nothing>
  void bind(const Block<Backend>& block, const std::function<bool(Cell)>& is_listed,
            const Source& payload = {}) {
    this->bind_cells(block, is_listed, this->source_of(payload))();
  }

  /// Takes global cells, or their periodic images, and leaves out those of other blocks. A range of
  /// payloads has one for each of the given cells.
  template <class Source = detail::Nothing>
  void bind(const Block<Backend>& block, std::span<const Cell> cells, const Source& payload = {}) {
    this->bind_cells(block, cells, this->source_of(payload))();
  }

  // The same on each block.
  template <class Source = detail::Nothing>
  void bind(const Domain<Backend>& domain, const DomainFlags<Backend>& flags, const AnyOf& cells,
            const Source& payload = {}) {
    static_assert(!detail::Contiguous<Source>, "a range of payloads serves one block");
    this->change_all(domain, [&](const Block<Backend>& block, std::size_t k) {
      return this->bind_cells(block, flags.of(k), cells, this->source_of(payload));
    });
  }
  template <class Source = detail::Nothing>
  void bind(const Domain<Backend>& domain, const std::function<bool(Cell)>& is_listed,
            const Source& payload = {}) {
    static_assert(!detail::Contiguous<Source>, "a range of payloads serves one block");
    this->change_all(domain, [&](const Block<Backend>& block, std::size_t /*k*/) {
      return this->bind_cells(block, is_listed, this->source_of(payload));
    });
  }
  template <class Source = detail::Nothing>
  void bind(const Domain<Backend>& domain, std::span<const Cell> cells,
            const Source& payload = {}) {
    this->change_all(domain, [&](const Block<Backend>& block, std::size_t /*k*/) {
      return this->bind_cells(block, cells, this->source_of(payload));
    });
  }

  /// The block's listed cells, in global coordinates.
  [[nodiscard]] std::vector<Cell> cells(const Block<Backend>& block) const {
    std::vector<Cell> found;
    for (const Link& link : this->links(block)) found.push_back(link.cell);
    return found;
  }
};

}  // namespace limen
