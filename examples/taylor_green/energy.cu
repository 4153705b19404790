#include "energy.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include <limen/device/loops.hpp>

namespace {

template <class Real>
struct EnergyOfCell {
  limen::FieldView<Real> pressure;
  limen::FieldView<Real> velocity;

  LIMEN_INLINE double operator()(std::int64_t x, std::int64_t y, std::int64_t z) const {
    const limen::Cell cell{static_cast<int>(x), static_cast<int>(y), static_cast<int>(z)};
    const double p = pressure(cell);
    double speed2 = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const double u = velocity(cell, axis);
      speed2 += u * u;
    }
    // With the density r = 1 + 3 p, the second term is (r ln r - r + 1) / 3 to third order.
    return (1 + 3 * p) * speed2 / 2 + 1.5 * p * p * (1 - p);
  }
};

/// The bits of the energy's magnitude, which order as it does and put NaN last.
template <class Real>
struct SizeOfCell {
  EnergyOfCell<Real> energy;

  LIMEN_INLINE std::uint64_t operator()(std::int64_t x, std::int64_t y, std::int64_t z) const {
    return __builtin_bit_cast(std::uint64_t, energy(x, y, z)) & UINT64_MAX >> 1U;
  }
};

template <class Real>
struct UnitsOfCell {
  EnergyOfCell<Real> energy;
  double unit;

  LIMEN_INLINE std::uint64_t operator()(std::int64_t x, std::int64_t y, std::int64_t z) const {
    const double units = energy(x, y, z) / unit;
    return static_cast<std::uint64_t>(static_cast<std::int64_t>(units + (units < 0 ? -0.5 : 0.5)));
  }
};

}  // namespace

// Integers add up in any order, so cells count in the least unit with which their sum still fits.
template <class Real, class Backend>
double mean_energy(const limen::Domain<Backend>& domain, const limen::Field<Real>& pressure,
                   const limen::Field<Real>& velocity) {
  const auto reduce = [&](const limen::Block<Backend>& block, auto term, auto combine) {
    const limen::Cell n = block.size();
    term.energy = {block.view(pressure), block.view(velocity)};
    return limen::parallel_reduce(limen::StreamView<Backend>{},
                                  limen::IndexBox<3>{{}, {{n.x, n.y, n.z}}}, std::uint64_t{0}, term,
                                  combine);
  };
  std::uint64_t size = 0;
  for (const auto& block : domain.blocks()) {
    size = std::max(size, reduce(block, SizeOfCell<Real>{}, limen::Maximum{}));
  }
  const auto largest = std::bit_cast<double>(domain.ranks().largest(size));
  const auto cells = static_cast<double>(domain.cell_count());
  const double unit = largest * cells * 0x1p-62;
  if (!std::isnormal(unit)) return std::isfinite(largest) ? 0 : largest;

  std::uint64_t units = 0;
  for (const auto& block : domain.blocks()) {
    units += reduce(block, UnitsOfCell<Real>{{}, unit}, limen::Plus{});
  }
  return static_cast<double>(static_cast<std::int64_t>(domain.ranks().sum(units))) * unit / cells;
}

using limen::Domain;
using limen::Field;

template double mean_energy(const Domain<limen::Cpu>&, const Field<float>&, const Field<float>&);
template double mean_energy(const Domain<limen::Cpu>&, const Field<double>&, const Field<double>&);
#if LIMEN_DEVICE_COMPILER
template double mean_energy(const Domain<limen::Gpu>&, const Field<float>&, const Field<float>&);
template double mean_energy(const Domain<limen::Gpu>&, const Field<double>&, const Field<double>&);
#endif
