// The small dense eigenproblem of a subspace, solved on the host by LAPACK.
#pragma once

#include <complex>
#include <vector>

namespace eigenmodes {

/// Square and column-major.
using DenseMatrix = std::vector<std::complex<double>>;

struct Eigenpairs {
  std::vector<double> values;  ///< Ascending.
  DenseMatrix vectors;         ///< Orthonormal under the overlap.
};

/// Solves `energy v = value overlap v` for Hermitian matrices, of which `overlap` is positive.
Eigenpairs solve_dense(int size, DenseMatrix energy, DenseMatrix overlap);

}  // namespace eigenmodes
