#include "energy.hpp"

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

}  // namespace

template <class Real, class Backend>
double mean_energy(limen::FieldView<Real> pressure, limen::FieldView<Real> velocity) {
  const limen::Cell n = pressure.size;
  const limen::IndexBox<3> cells{{}, {{n.x, n.y, n.z}}};
  const double sum = limen::parallel_reduce(limen::StreamView<Backend>{}, cells, 0.0,
                                            EnergyOfCell<Real>{pressure, velocity});
  return sum / n.x / n.y / n.z;
}

template double mean_energy<float, limen::Cpu>(limen::FieldView<float>, limen::FieldView<float>);
template double mean_energy<double, limen::Cpu>(limen::FieldView<double>, limen::FieldView<double>);
#if LIMEN_DEVICE_COMPILER
template double mean_energy<float, limen::Gpu>(limen::FieldView<float>, limen::FieldView<float>);
template double mean_energy<double, limen::Gpu>(limen::FieldView<double>, limen::FieldView<double>);
#endif
