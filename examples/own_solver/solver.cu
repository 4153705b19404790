// The solver's own sweep.
#include "solver.hpp"

#include <cstdint>
#include <utility>

#include <limen/device/loops.hpp>

namespace own {

template <class Real, class Backend>
void Solver<Real, Backend>::sweep(Real alpha) {
  const Real* u = now.data();
  Real* result = next.data();
  const std::int64_t side = n;
  const std::int64_t row = pitch;
  limen::parallel_for(
      limen::StreamView<Backend>{}, side * side, [=] LIMEN_HOST_DEVICE(std::int64_t cell) {
        const std::int64_t i = (cell / side + 1) * row + cell % side + 1;
        result[i] = u[i] + alpha * (u[i - 1] + u[i + 1] + u[i - row] + u[i + row] - 4 * u[i]);
      });
  std::swap(now, next);
}

template struct Solver<float, limen::Cpu>;
template struct Solver<double, limen::Cpu>;
#if LIMEN_HAS_GPU
template struct Solver<float, limen::Gpu>;
template struct Solver<double, limen::Gpu>;
#endif

}  // namespace own
