"""The example `eigenmodes` against the closed form of the 7-point Laplacian's spectrum."""

import math
import os
from itertools import product
from pathlib import Path

import pytest

BUILD = Path(os.environ.get("LIMEN_BUILD_DIR", Path(__file__).parents[2] / "build"))

pytestmark = pytest.mark.skipif(
    not (BUILD / "bin/eigenmodes").exists(),
    reason="eigenmodes is not built: it needs BLAS and LAPACK",
)


def spectrum(size, phase):
    """Plane waves along x times standing waves along y and z, each worth 2 - 2 cos k."""
    travelling = [(phase + 2 * math.pi * n) / size for n in range(size)]
    standing = [math.pi * n / (size + 1) for n in range(1, size + 1)]
    return sorted(
        sum(2 - 2 * math.cos(k) for k in wave) for wave in product(travelling, standing, standing)
    )


@pytest.mark.parametrize(
    ("size", "modes", "phase"),
    [
        pytest.param(12, 6, 0.7, id="twisted"),
        pytest.param(9, 10, 0.0, id="degenerate"),
        pytest.param(7, 4, math.pi, id="antiperiodic"),
        pytest.param(5, 1, -8.0, id="beyond one turn"),
        pytest.param(4, 30, 0.0, id="half the spectrum"),
        pytest.param(3, 27, 1.0, id="the whole spectrum"),
        pytest.param(1, 1, 2.0, id="one cell"),
    ],
)
@pytest.mark.parametrize(("precision", "tolerance"), [("f64", 1e-8), ("f32", 1e-4)])
def test_eigenvalues_are_the_lowest_of_the_closed_form(
    example_json, backend, size, modes, phase, precision, tolerance
):
    arguments = f"--size {size} --modes {modes} --phase {phase} --precision {precision}".split()
    report = example_json("eigenmodes", "--backend", backend, *arguments)
    assert report["eigenvalues"] == pytest.approx(spectrum(size, phase)[:modes], abs=tolerance)


def test_more_modes_than_cells_are_refused(run_example):
    result = run_example("eigenmodes", "--size", "2", "--modes", "9")
    assert result.returncode == 2
    assert "8 cells" in result.stderr


def test_unconverged_values_are_not_reported(run_example):
    result = run_example("eigenmodes", "--size", "12", "--max-iterations", "1", "--json")
    assert result.returncode == 1
    assert "no convergence" in result.stderr
    assert result.stdout == ""
