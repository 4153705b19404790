// The lowest eigenvalues of the 7-point -laplacian between walls, with a Bloch phase across x.
#include <iostream>
#include <limen/device/error.hpp>
#include <string>
#include <type_traits>

#include "common/example.hpp"
#include "subspace.hpp"

int main(int argc, char** argv) {
  using limen::example::Report;

  int size = 24;
  int modes = 8;
  double phase = 0.5;
  int most_iterations = 1000;
  limen::example::Example example(
      "The lowest eigenvalues of the 7-point -laplacian on complex cells, with walls along y and z "
      "and a Bloch phase across x",
      "f64");
  example.option("--size", size, "Cells along each axis", {.min = 1, .max = 1024});
  example.option("--modes", modes, "Eigenvalues to find", {.min = 1, .max = 4096});
  example.option("--phase", phase, "u at x + size is exp(i phase) times u at x; in radians");
  example.option("--max-iterations", most_iterations, "Give up after these", {.min = 1});

  return example.main(argc, argv, [&]<class Real, class Backend>() {
    if (modes > size * size * size) {
      throw limen::example::BadArgument("--modes is " + std::to_string(modes) + ", but there are " +
                                        std::to_string(size * size * size) + " cells");
    }
    const double tolerance = std::is_same_v<Real, double> ? 1e-9 : 1e-4;
    eigenmodes::Subspace<Real, Backend> subspace(size, modes, phase);
    int iterations = 0;
    while (subspace.residual() > tolerance) {
      if (iterations == most_iterations) {
        throw limen::Error("no convergence within --max-iterations " + std::to_string(iterations));
      }
      subspace.improve();
      std::cerr << "iteration " << ++iterations << ": residual " << subspace.residual() << '\n';
    }
    return Report{{"size", size},
                  {"phase", phase},
                  {"iterations", iterations},
                  {"residual", subspace.residual()},
                  {"eigenvalues", subspace.eigenvalues()}};
  });
}
