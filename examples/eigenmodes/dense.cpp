#include "dense.hpp"

#include <cstddef>
#include <limen/device/error.hpp>
#include <string>
#include <utility>

// lapack.h reads these names.
#define lapack_complex_float std::complex<float>    // NOLINT(readability-identifier-naming)
#define lapack_complex_double std::complex<double>  // NOLINT(readability-identifier-naming)
#include <lapack.h>

namespace eigenmodes {

Eigenpairs solve_dense(int size, DenseMatrix energy, DenseMatrix overlap) {
  const lapack_int n = size;
  const lapack_int problem_type = 1;
  const lapack_int work_size = 65 * n;  // room for LAPACK's blocked reduction
  std::vector<double> values(static_cast<std::size_t>(n));
  std::vector<double> real_work(3 * values.size());
  std::vector<std::complex<double>> work(static_cast<std::size_t>(work_size));
  lapack_int status = 0;
  LAPACK_zhegv(&problem_type, "V", "U", &n, energy.data(), &n, overlap.data(), &n, values.data(),
               work.data(), &work_size, real_work.data(), &status);
  if (status != 0) {
    throw limen::Error("LAPACK's zhegv failed with status " + std::to_string(status) +
                       (status > n ? ": the basis has lost its rank" : ""));
  }
  return {std::move(values), std::move(energy)};
}

}  // namespace eigenmodes
