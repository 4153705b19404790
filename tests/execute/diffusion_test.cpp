// The kernels for the heat equation, against its solutions.
#include <cmath>

#include <limen/grid/wrap.hpp>

#include "Dirichlet.hpp"
#include "Dirichlet2D.hpp"
#include "DirichletWall.hpp"
#include "DirichletWall2D.hpp"
#include "Heat.hpp"
#include "Heat2D.hpp"
#include "Neumann.hpp"
#include "Neumann2D.hpp"
#include "Robin.hpp"
#include "Robin2D.hpp"
#include "support/backends.hpp"
#include "support/grids.hpp"

namespace limen::test::diffusion {
namespace {

using namespace library;
using Point = Array<double, 3>;

const Field<double> u("u");

/// A decaying wave with no symmetry in the unit square or cube, on n cells per side.
struct Wave {
  /// The value at a point, in cells; with a `direction`, the slope along it, per cell.
  [[nodiscard]] double at(Point point, Cell direction = {}) const {
    double value = 1;
    for (int axis = 0; axis < dimensions; ++axis) {
      const double k = 2.0 + 0.5 * axis;
      const double angle = k * (point[axis] + 0.5) / n + 0.3 + axis;
      value *=
          std::exp(-k * k * time) *
          (direction[axis] == 0 ? std::cos(angle) : -direction[axis] * k / n * std::sin(angle));
    }
    return value;
  }
  [[nodiscard]] double in(Cell cell) const {
    return at({{1.0 * cell.x, 1.0 * cell.y, 1.0 * cell.z}});
  }

  int dimensions;
  int n;
  double time = 0;
};

constexpr double biot = 3;  // of the whole side

double in_cell(const Wave& wave, Link link) { return wave.in(link.cell); }
double on_wall(const Wave& wave, Link link) { return wave.at(link.midpoint()); }
double slope(const Wave& wave, Link link) { return wave.at(link.midpoint(), link.c); }
double ambient(const Wave& wave, Link link) {
  return on_wall(wave, link) + slope(wave, link) * wave.n / biot;
}

/// The root mean square error at time 0.02, with the payload following the wave.
template <class Backend, class Sweep, class Walls>
double error_of(Wave wave, Walls walls, double (*payload)(const Wave&, Link)) {
  constexpr double alpha = 0.128;
  const int n = wave.n;
  Block<Backend> block(wave.dimensions == 2 ? Extent(n, n) : Extent(n, n, n));
  fill(block, block.template add<double>("u", {.next = true}), [&](Cell c) { return wave.in(c); });
  const auto now = [&](Link link) { return payload(wave, link); };
  walls.bind(block, walled(block), walls_of_fluid, now);
  Sweep heat({.u = u, .alpha = alpha});
  while (block.step() < 10 * n * n / 64) {
    walls.update(block, now);
    walls.run(block);
    heat.run(block);
    block.end_step();
    wave.time += alpha / (n * n);
  }
  const auto values = download(block, u);
  double sum = 0;
  for_each_cell(block.interior(), [&](Cell c) { sum += std::pow(values(c) - wave.in(c), 2); });
  return std::sqrt(sum / static_cast<double>(block.interior().count()));
}

template <class Backend, template <class, class> class Sweep, template <class, class> class Walls>
void expect_second_order(int dimensions, double (*payload)(const Wave&, Link)) {
  const auto error = [&](int n) {
    using Boundary = Walls<double, Backend>;
    using Arguments = std::remove_cvref_t<decltype(std::declval<Boundary>().arguments())>;
    if constexpr (requires(Arguments given) { given.h; }) {
      return error_of<Backend, Sweep<double, Backend>>({dimensions, n},
                                                       Boundary({.u = u, .h = biot / n}), payload);
    } else {
      return error_of<Backend, Sweep<double, Backend>>({dimensions, n}, Boundary({.u = u}),
                                                       payload);
    }
  };
  const double fine = error(32);
  EXPECT_GT(std::log2(error(16) / fine), 1.9) << dimensions << "D";
  EXPECT_LT(fine, 5e-4);
}

LIMEN_BACKEND_SUITE(Diffusion);

TYPED_TEST(Diffusion, IsSecondOrderWithValuesInTheCells) {
  expect_second_order<TypeParam, Heat2D, Dirichlet2D>(2, in_cell);
  expect_second_order<TypeParam, Heat, Dirichlet>(3, in_cell);
}

TYPED_TEST(Diffusion, IsSecondOrderWithValuesOnTheWall) {
  expect_second_order<TypeParam, Heat2D, DirichletWall2D>(2, on_wall);
  expect_second_order<TypeParam, Heat, DirichletWall>(3, on_wall);
}

TYPED_TEST(Diffusion, IsSecondOrderWithSlopes) {
  expect_second_order<TypeParam, Heat2D, Neumann2D>(2, slope);
  expect_second_order<TypeParam, Heat, Neumann>(3, slope);
}

TYPED_TEST(Diffusion, IsSecondOrderWithNewtonsCooling) {
  expect_second_order<TypeParam, Heat2D, Robin2D>(2, ambient);
  expect_second_order<TypeParam, Heat, Robin>(3, ambient);
}

TYPED_TEST(Diffusion, KeepsItsTotalAroundAnInsulatedSphereAcrossTheSeam) {
  constexpr int n = 20;
  const auto in_sphere = [](Cell cell) {
    const Cell from = image(cell + Cell{9, 8, 0}, {n, n, n}) - Cell{10, 10, 10};
    return from.x * from.x + from.y * from.y + from.z * from.z < 16;
  };
  Block<TypeParam> block({n, n, n}, {.periodic = {true, true, true}});
  Neumann<double, TypeParam> walls({.u = u});
  fill(block, block.template add<double>("u", {.ghost = walls.ghost_width, .next = true}),
       noisy(1));
  walls.bind(block, in_sphere, 0.0);
  const auto total = [&] {
    const auto values = download(block, u);
    long double sum = 0;
    for_each_cell(block.interior(), [&](Cell cell) { sum += in_sphere(cell) ? 0 : values(cell); });
    return static_cast<double>(sum);
  };
  const double before = total();
  Heat<double, TypeParam> heat({.u = u, .alpha = 0.15});
  while (block.step() < 60) {
    wrap(block, u);
    walls.run(block);
    heat.run(block);
    block.end_step();
  }
  EXPECT_NEAR(total() / before, 1, 1e-12);
  EXPECT_NEAR(download(block, u)({5, 2, 10}), 0.5, 0.03) << "the noise has been smoothed";
}

TYPED_TEST(Diffusion, RefusesATransferCoefficientThatIsNotPositive) {
  Block<TypeParam> block({3, 3, 3});
  Robin<double, TypeParam> walls({.u = block.template add<double>("u"), .h = 1});
  walls.bind(block, walled(block), walls_of_fluid, 1.0);
  for (const double h : {0.0, -1.0, std::nan("")}) {
    walls.arguments().h = h;
    EXPECT_TRUE(refused([&] { walls.run(block); }, {"Robin", "'h'"}));
  }
  EXPECT_EQ(download(block, u)({-1, 0, 0}), 0);
}

}  // namespace
}  // namespace limen::test::diffusion
