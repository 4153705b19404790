"""The thermal fluid, against the statistics of an ideal lattice gas."""

import numpy as np
import pytest
from lattice import Lattice

from limen import D2Q9, D3Q15, D3Q19, D3Q27, Parameter, lbm

KT = 1e-5
MRT = lbm.MRT(bulk=0.7, odd=1.3, even=1.6)


def warmed(model, density, cells):
    d = model.dimensions
    grid = Lattice(model, (round(cells ** (1 / d)),) * d, kT=KT)
    grid.sweep(lbm.initialise(model, "Start", density=density))
    return grid


@pytest.mark.parametrize(
    ("stencil", "collision", "compressible"),
    [
        *((stencil, MRT, True) for stencil in (D2Q9, D3Q15, D3Q19, D3Q27)),
        (D2Q9, lbm.SRT(), False),
        (D2Q9, lbm.TRT(), True),
        (D2Q9, lbm.Regularised(), True),
    ],
    ids=lambda value: getattr(value, "name", type(value).__name__),
)
def test_independent_populations_of_variance_3_kt_f_stay_so(stencil, collision, compressible):
    """That distribution is the equilibrium, with the same temperature in every mode."""
    options = {"rate": 1.1, "compressible": compressible, "temperature": Parameter("kT")}
    model, density = lbm.Model(stencil, collision, **options), 1.5
    grid = warmed(model, density, 40_000)
    mean = grid.f.copy()
    spread = np.sqrt(3 * KT * (density if compressible else 1) * grid.weights)
    grid.f[:] += (spread * np.random.default_rng(2).normal(size=grid.f.T.shape)).T
    step, samples = lbm.stream_collide(model, "Step"), []
    for _ in range(5):
        grid.sweep(step)
        samples.append((grid.f - mean).reshape(len(stencil), -1) / spread[:, None])
    np.testing.assert_allclose(np.cov(np.hstack(samples)), np.eye(len(stencil)), atol=0.02)


@pytest.mark.parametrize("stencil", [D2Q9, D3Q15, D3Q19, D3Q27], ids=str)
def test_the_noise_has_no_mass_or_momentum_in_any_cell(stencil):
    model = lbm.Model(stencil, MRT, rate=1.1, temperature=KT)
    grid = warmed(model, 1, 64)
    grid.sweep(lbm.stream_collide(model, "Step"))
    assert grid.f.std() > 1e-4
    conserved = np.vstack([np.ones(len(stencil)), grid.c.T])
    np.testing.assert_allclose(np.tensordot(conserved, grid.f, 1), 0, atol=1e-17)
