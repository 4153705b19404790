// Reads a waLBerla flag field, whose cells are bit masks, into `Flags`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <limen/device/error.hpp>
#include <limen/execute/traits.hpp>
#include <limen/grid/flags.hpp>

namespace limen::detail {

/// The bits of one `FlagUID`, or of a container of them.
template <class FlagField, class Uids>
typename FlagField::flag_t mask_of(const FlagField& field, const Uids& uids) {
  using Mask = typename FlagField::flag_t;
  if constexpr (requires { uids.begin(); }) {
    Mask mask = 0;
    for (const auto& uid : uids) mask = static_cast<Mask>(mask | mask_of(field, uid));
    return mask;
  } else {
    if (!field.flagExists(uids)) {
      throw Error("unknown flag '" + uids.getIdentifier() + "'; register it on every block");
    }
    return field.getFlag(uids);
  }
}

/// Which cells of a block and its ghost layers are boundary, and which domain.
template <class Mask>
class MaskedCells {
 public:
  MaskedCells(const Geometry& geometry, FieldView<const Mask> cells, Mask boundary, Mask domain)
      : geometry_(geometry), cells_(cells), boundary_(boundary), domain_(domain) {
    if (cells.size != geometry.size) {
      throw Error("the flag field has size " + to_string(cells.size) + ", but its block " +
                  to_string(geometry.size));
    }
    if ((boundary & domain) != 0) throw Error("a flag is given as both boundary and domain");
  }

  /// A cell with both kinds of flag is a boundary cell.
  [[nodiscard]] bool is_boundary(Cell cell) const { return (at(cell) & boundary_) != 0; }
  [[nodiscard]] bool is_domain(Cell cell) const {
    return (at(cell) & domain_) != 0 && !is_boundary(cell);
  }

  /// A boundary cell's mean is over all its links, so the flags must show where each comes from.
  void require_whole_means(const Traits& traits) const {
    const Box all{{}, geometry_.grid};
    for_each_cell(geometry_.with_ghosts(1), [&](Cell cell) {
      if (!is_boundary(cell)) return;
      bool listed = false;
      bool hidden = false;
      for (int d = 1; d < traits.stencil.size; ++d) {
        const Cell inside = cell - traits.stencil.offset(d);
        listed |= geometry_.interior().contains(inside) && is_domain(inside);
        hidden |= !is_known(inside) && all.contains(geometry_.global(inside));
      }
      if (listed && hidden) {
        throw Error(std::string(traits.name) + ": the wall meets a seam between blocks at cell " +
                    to_string(geometry_.global(cell)) + ", so the flag field needs 2 ghost layers");
      }
    });
  }

  template <class Backend>
  void write(Flags<Backend>& flags, const Flag& boundary, const Flag& domain) const {
    const FieldView<std::uint8_t> to = flags.view();
    const Box box = geometry_.with_ghosts(to.ghost);
    const std::uint8_t boundary_value = flags.value_of(boundary);
    const std::uint8_t domain_value = flags.value_of(domain);
    std::vector<std::uint8_t> host(static_cast<std::size_t>(box.count()));
    auto next = host.begin();
    for_each_cell(box, [&](Cell cell) {
      const Mask mask = at(cell);
      if ((mask & domain_) != 0) *next = domain_value;
      if ((mask & boundary_) != 0) *next = boundary_value;
      ++next;
    });
    copy(&to(box.begin), host.data(), host.size());
  }

 private:
  [[nodiscard]] Cell image(Cell cell) const { return wrapped(cell, geometry_.own_period()); }
  [[nodiscard]] bool is_known(Cell cell) const {
    return geometry_.with_ghosts(cells_.ghost).contains(image(cell));
  }
  [[nodiscard]] Mask at(Cell cell) const { return is_known(cell) ? cells_(image(cell)) : Mask{0}; }

  Geometry geometry_;
  FieldView<const Mask> cells_;
  Mask boundary_;
  Mask domain_;
};

}  // namespace limen::detail
