// Noisy diffusion among walls, by kernels that use faces, cell lists, add_to and reductions.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include <limen/domain/fields.hpp>

#include "Balance.hpp"
#include "Collect.hpp"
#include "Convert.hpp"
#include "Seal.hpp"
#include "Spread.hpp"
#include "support/grids.hpp"

namespace limen::test::coupling {

inline constexpr Cell grid{11, 6, 7};
inline constexpr Box everywhere{{}, grid};
inline const Field<double> u("u");
inline const Field<double> v("v");
inline const Field<double> j("j");
inline const Field<std::int32_t> n("n");

/// A ball across three seams, and a plate one cell thick that meets one.
inline bool is_solid(Cell cell) {
  const Cell at = image(cell + Cell{2, 2, 2}, grid) - Cell{2, 2, 2};
  return at.x * at.x + at.y * at.y + at.z * at.z <= 4 || (cell.x == 6 && cell.y > 2);
}

/// A grid with every field, and all kernels bound to the solid cells.
template <class Backend>
struct Scene {
  explicit Scene(Cell blocks = {1, 1, 1}, std::array<bool, 3> periodic = {true, true, true},
                 const Ranks& ranks = {})
      : domain(grid, {.ranks = ranks, .blocks = blocks, .periodic = periodic}) {
    domain.template add<double>("u");
    domain.template add<double>("v", {.components = 2});
    domain.template add<double>("j", {.components = face_count(D3Q27)});
    domain.template add<std::int32_t>("n");
    fill(domain, u, [](Cell cell) { return is_solid(cell) ? 0 : 1 + noise(1, cell); });
    DomainFlags flags(domain);
    flags.set(flags.add(fluid.name()));
    flags.set(flags.add(wall.name()), is_solid);
    seal.bind(domain, flags, walls_of_fluid, 0);
    collect.bind(domain, flags, walls_of_fluid, share);
    convert.bind(domain, flags, fluid, [](Cell cell) { return noise(2, cell) / 64; });
  }

  static double share(Link link) { return noise(3, link.cell, link.direction) / 3; }

  /// In whole launches, or with `outer` before `inner`.
  void diffuse(int steps, bool in_parts = false, StreamView<Backend> stream = {}) {
    const auto run = [&](const auto& kernel) {
      in_parts ? kernel.outer(domain, stream) : kernel.run(domain, stream);
      if (in_parts) kernel.inner(domain, stream);
    };
    for (int step = 0; step < steps; ++step) {
      domain.exchange(halo_of(spread, collect), stream);
      run(spread);
      run(seal);
      run(collect);
      run(balance);
      run(convert);
      domain.end_step();
    }
  }

  std::vector<double> outcome() {
    const auto sums = balance.measure(domain);
    const auto converted = convert.measure(domain);
    return {static_cast<double>(checksum(domain, u) >> 11U),
            static_cast<double>(checksum(domain, v) >> 11U),
            static_cast<double>(checksum(domain, j) >> 11U),
            sums.total,
            sums.lowest,
            sums.highest,
            converted.total,
            converted.lowest,
            collect.measure(domain).total};
  }

  [[nodiscard]] const Block<Backend>& block() const { return domain.blocks().front(); }

  Domain<Backend> domain;
  Spread<double, Backend> spread{{.u = u, .j = j, .seed = 7U, .jitter = 1e-3}};
  Seal<double, Backend> seal{{.j = j}};
  Balance<double, Backend> balance{{.u = u, .j = j}};
  Convert<double, Backend> convert{{.u = u, .v = v, .n = n}};
  Collect<double, Backend> collect{{.u = u, .v = v}};
};

}  // namespace limen::test::coupling
