// Chebyshev-filtered subspace iteration: damp the high modes of a basis, then diagonalise in it.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <limen/device/blas.hpp>
#include <limen/device/memory.hpp>
#include <limits>
#include <random>
#include <utility>
#include <vector>

#include "dense.hpp"
#include "hamiltonian.hpp"

namespace eigenmodes {

template <class Real, class Backend>
class Subspace {
 public:
  using Complex = std::complex<Real>;

  /// Starts from a random basis with more vectors than `modes`, which speeds up the highest ones.
  Subspace(int size, int modes, double phase)
      : cells_(std::int64_t{size} * size * size),
        modes_(modes),
        width_(static_cast<int>(std::min<std::int64_t>(cells_, modes + std::max(8, modes / 2)))),
        hamiltonian_(size, width_, phase, stream_) {
    randomise();
    diagonalise();
  }

  void improve() {
    hamiltonian_.filter(next_filter(), basis_.data());
    diagonalise();
  }

  [[nodiscard]] std::vector<double> eigenvalues() const {
    return {values_.begin(), values_.begin() + modes_};
  }

  /// The largest |H x - value x| of the wanted modes. Each value is that close to an eigenvalue.
  [[nodiscard]] double residual() const { return residual_; }

 private:
  using Storage = limen::Buffer<Complex, Backend>;
  using Matrix = limen::blas::Matrix<Complex>;

  [[nodiscard]] Storage allocate(std::int64_t rows) const {
    return Storage(static_cast<std::size_t>(rows * width_));
  }
  Matrix tall(Storage& storage) const { return {storage.data(), cells_, width_}; }
  Matrix square(Storage& storage) const { return {storage.data(), width_, width_}; }

  /// Unit vectors plus noise that is too weak to make them dependent, even if they span all cells.
  void randomise() {
    std::mt19937 random(1);  // the same start, so the same output
    const Real amplitude = Real{0.4F} / std::sqrt(static_cast<Real>(cells_));
    std::uniform_real_distribution<Real> noise(-amplitude, amplitude);
    std::vector<Complex> start(basis_.size());
    std::ranges::generate(start, [&] { return Complex{noise(random), noise(random)}; });
    for (std::int64_t column = 0; column < width_; ++column) {
      start[static_cast<std::size_t>(column * cells_ + column)] += 1;
    }
    limen::copy(basis_.data(), start.data(), start.size(), stream_);
  }

  [[nodiscard]] Filter next_filter() const {
    // The margin keeps the cut off the wanted modes when a degenerate level fills the basis.
    const double lower = std::max(values_.back(), 1.1 * eigenvalues().back());
    const double upper = std::max(spectrum_bound, lower + 2);
    // The overlap's condition number is the square of the gain, and it must keep half its digits.
    const double most_gain = std::pow(std::numeric_limits<Real>::epsilon(), -0.25);
    const double degree = std::acosh(most_gain) / std::acosh((upper + lower) / (upper - lower));
    return {.lower = lower, .upper = upper, .degree = std::max(1, static_cast<int>(degree))};
  }

  /// The overlaps of the basis with `vectors`, on the host.
  DenseMatrix project(Storage& vectors) {
    limen::blas::gemm(blas_, 1, tall(basis_).with(limen::blas::Operation::c), tall(vectors), 0,
                      square(small_));
    std::vector<Complex> overlaps(small_.size());
    limen::copy(overlaps.data(), small_.data(), small_.size());
    return {overlaps.begin(), overlaps.end()};
  }

  /// The Rayleigh-Ritz step, which also makes the basis orthonormal.
  void diagonalise() {
    hamiltonian_.apply(basis_.data(), image_.data());
    Eigenpairs pairs = solve_dense(width_, project(image_), project(basis_));
    values_ = std::move(pairs.values);
    const std::vector<Complex> rotation(pairs.vectors.begin(), pairs.vectors.end());
    limen::copy(small_.data(), rotation.data(), rotation.size(), stream_);
    for (Storage* vectors : {&basis_, &image_}) {
      limen::blas::gemm(blas_, 1, tall(*vectors), square(small_), 0, tall(spare_));
      std::swap(*vectors, spare_);
    }
    measure_residual();
  }

  /// Spends `image_`.
  void measure_residual() {
    residual_ = 0;
    for (int mode = 0; mode < modes_; ++mode) {
      const limen::blas::Vector<Complex> vector{basis_.data() + mode * cells_, cells_};
      const limen::blas::Vector<Complex> error{image_.data() + mode * cells_, cells_};
      const auto value = static_cast<Real>(values_[static_cast<std::size_t>(mode)]);
      limen::blas::axpy(blas_, -value, vector, error);
      const double squared = limen::blas::dot(blas_, error, error).real();
      residual_ = std::max(residual_, std::sqrt(squared));
    }
  }

  std::int64_t cells_;
  int modes_;
  int width_;
  limen::Stream<Backend> stream_;
  limen::blas::Handle<Backend> blas_{stream_};
  Hamiltonian<Real, Backend> hamiltonian_;
  Storage basis_ = allocate(cells_);
  Storage image_ = allocate(cells_);  ///< H times the basis.
  Storage spare_ = allocate(cells_);
  Storage small_ = allocate(width_);
  std::vector<double> values_;
  double residual_ = 0;
};

}  // namespace eigenmodes
