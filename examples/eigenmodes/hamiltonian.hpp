// H = -laplacian, and polynomials in it, applied to many vectors at once by generated kernels.
#pragma once

#include <complex>
#include <limen/device/stream.hpp>
#include <limen/grid/block.hpp>

#include "BlochPhase.hpp"
#include "Wall.hpp"

namespace eigenmodes {

/// Above every eigenvalue: 6 on the diagonal and six neighbours of size 1.
inline constexpr double spectrum_bound = 12;

/// The Chebyshev polynomial that stays within ±1 on [lower, upper] and grows below it.
struct Filter {
  double lower;
  double upper;
  int degree;
};

/// The vectors are cubes stacked along z in one block, with a plane of wall between them, so one
/// launch serves all. Outside, they are the columns of a dense matrix.
template <class Real, class Backend>
class Hamiltonian {
 public:
  using Complex = std::complex<Real>;

  Hamiltonian(int size, int vectors, double phase, limen::StreamView<Backend> stream);

  void apply(const Complex* vectors, Complex* images);
  void filter(const Filter& filter, Complex* vectors);

 private:
  void load(const Complex* vectors);
  void store(Complex* vectors) const;
  void fill_ghosts();
  void step(double gain, double shift, double carry);

  int size_;
  int vectors_;
  limen::StreamView<Backend> stream_;
  limen::Block<Backend> block_;
  limen::Field<Complex> u_;
  limen::Field<Complex> previous_;
  Wall<Real, Backend> walls_;
  BlochPhase<Real, Backend> west_;
  BlochPhase<Real, Backend> east_;
};

}  // namespace eigenmodes
