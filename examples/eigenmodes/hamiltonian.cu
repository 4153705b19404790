#include <cstddef>
#include <cstdint>
#include <limen/device/loops.hpp>
#include <limen/device/memory.hpp>
#include <limen/device/native_types.hpp>
#include <limen/grid/flags.hpp>

#include "Recurrence.hpp"
#include "hamiltonian.hpp"

namespace eigenmodes {
namespace {

/// Copies the two ends of a row to the ghost cells opposite.
template <class Number>
struct WrapRow {
  Number* origin;
  limen::Strides stride;
  std::int64_t length;

  LIMEN_INLINE void operator()(std::int64_t y, std::int64_t z) const {
    Number* const row = origin + y * stride.y + z * stride.z;
    row[-1] = row[length - 1];
    row[length] = row[0];
  }
};

/// Calls `visit(cube in the block, cube in the matrix, extent)` for each vector.
template <class Complex, class Element, class Visit>
void for_each_cube(limen::FieldView<Complex> field, Element* matrix, int vectors, Visit visit) {
  const auto n = static_cast<std::size_t>(field.size.x);
  const auto row = static_cast<std::size_t>(field.stride.y);
  const auto slice = static_cast<std::size_t>(field.stride.z);
  for (std::size_t k = 0; k < static_cast<std::size_t>(vectors); ++k) {
    visit(limen::Pitched<Complex>{field.origin + k * (n + 1) * slice, row, slice},
          limen::Pitched<Element>{matrix + k * n * n * n, n, n * n}, limen::CopyExtent{n, n, n});
  }
}

}  // namespace

template <class Real, class Backend>
Hamiltonian<Real, Backend>::Hamiltonian(int size, int vectors, double phase,
                                        limen::StreamView<Backend> stream)
    : size_(size),
      vectors_(vectors),
      stream_(stream),
      block_({size, size, vectors * (size + 1) - 1}),
      u_(block_.template add<Complex>("u", {.next = true})),
      previous_(block_.template add<Complex>("previous")),
      walls_({.u = u_}),
      west_({.u = u_, .angle = -phase}),
      east_({.u = u_, .angle = phase}) {
  limen::Flags<Backend> flags(block_);
  const auto inside = flags.add("inside");
  const auto wall = flags.add("wall");
  const auto west = flags.add("west");
  const auto east = flags.add("east");
  flags.set(inside);
  flags.set(west, limen::Side::west);
  flags.set(east, limen::Side::east);
  flags.set(wall, [size](limen::Cell cell) {
    return cell.y < 0 || cell.y >= size || (cell.z + 1) % (size + 1) == 0;
  });
  walls_.bind(block_, flags, {.boundary = wall, .domain = inside});
  west_.bind(block_, flags, {.boundary = west, .domain = inside});
  east_.bind(block_, flags, {.boundary = east, .domain = inside});
}

template <class Real, class Backend>
void Hamiltonian<Real, Backend>::apply(const Complex* vectors, Complex* images) {
  load(vectors);
  step(1, 0, 0);
  store(images);
}

template <class Real, class Backend>
void Hamiltonian<Real, Backend>::filter(const Filter& filter, Complex* vectors) {
  const double centre = (filter.upper + filter.lower) / 2;
  const double radius = (filter.upper - filter.lower) / 2;
  load(vectors);
  step(1 / radius, centre, 0);  // T1 = t
  for (int degree = 2; degree <= filter.degree; ++degree) {
    step(2 / radius, centre, -1);  // T(n + 1) = 2 t T(n) - T(n - 1)
  }
  store(vectors);
}

template <class Real, class Backend>
void Hamiltonian<Real, Backend>::load(const Complex* vectors) {
  for_each_cube(block_.view(u_), vectors, vectors_, [this](auto cube, auto column, auto extent) {
    limen::copy(cube, column, extent, stream_);
  });
}

template <class Real, class Backend>
void Hamiltonian<Real, Backend>::store(Complex* vectors) const {
  for_each_cube(block_.view(u_), vectors, vectors_, [this](auto cube, auto column, auto extent) {
    limen::copy(column, cube, extent, stream_);
  });
}

template <class Real, class Backend>
void Hamiltonian<Real, Backend>::fill_ghosts() {
  const limen::FieldView<Complex> u = block_.view(u_);
  const WrapRow<limen::NativeType<Complex>> wrap{limen::native_cast(u.origin), u.stride, size_};
  limen::parallel_for(stream_, limen::IndexBox<2>{.end = {u.size.y, u.size.z}}, wrap);
  west_.run(block_, stream_);
  east_.run(block_, stream_);
  walls_.run(block_, stream_);
}

template <class Real, class Backend>
void Hamiltonian<Real, Backend>::step(double gain, double shift, double carry) {
  fill_ghosts();
  Recurrence<Real, Backend> sweep(
      {.u = u_, .previous = previous_, .gain = gain, .shift = shift, .carry = carry});
  sweep.run(block_, stream_);
  block_.end_step();
}

template class Hamiltonian<float, limen::Cpu>;
template class Hamiltonian<double, limen::Cpu>;
#if LIMEN_HAS_GPU
template class Hamiltonian<float, limen::Gpu>;
template class Hamiltonian<double, limen::Gpu>;
#endif

}  // namespace eigenmodes
