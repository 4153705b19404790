"""Collisions against lbmpy's, an independent implementation. Skipped without it."""

import numpy as np
import pytest
import sympy
from lattice import Lattice

from limen import D2Q9, D3Q15, D3Q19, D3Q27, lbm

lbmpy = pytest.importorskip("lbmpy")

RATE, MAGIC_ODD_RATE = 1.7, 8 * (2 - 1.7) / (8 - 1.7)
METHODS = {
    "SRT": (lbm.SRT(), {"relaxation_rate": RATE, "continuous_equilibrium": False}),
    "TRT": (
        lbm.TRT(),
        {"relaxation_rates": [RATE, MAGIC_ODD_RATE], "continuous_equilibrium": False},
    ),
    "CUMULANT": (lbm.Cumulant(), {"relaxation_rate": RATE}),
}


def their_collision(stencil, populations, **options):
    theirs = lbmpy.LBStencil(lbmpy.Stencil[stencil.name])
    assert list(theirs) == list(stencil.directions)
    method = lbmpy.create_lb_method(lbmpy.LBMConfig(stencil=theirs, zero_centered=True, **options))
    values = dict(zip(method.pre_collision_pdf_symbols, map(sympy.Float, populations), strict=True))
    for assignment in method.get_collision_rule().all_assignments:
        values[assignment.lhs] = sympy.sympify(assignment.rhs).xreplace(values)
    return [float(values[symbol]) for symbol in method.post_collision_pdf_symbols]


@pytest.mark.parametrize(
    ("stencil", "name", "compressible", "forced"),
    [
        (D2Q9, "SRT", True, False),
        (D3Q15, "SRT", False, True),
        (D3Q19, "SRT", False, False),
        (D2Q9, "TRT", False, False),
        (D3Q19, "TRT", True, True),
        (D3Q27, "TRT", True, False),
        (D2Q9, "CUMULANT", True, False),
        (D3Q19, "CUMULANT", True, False),
        (D3Q27, "CUMULANT", True, False),
    ],
    ids=str,
)
def test_collision_agrees_with_lbmpy_to_rounding(stencil, name, compressible, forced):
    collision, options = METHODS[name]
    force = (1e-3, -2e-3, 3e-3)[: stencil.dimensions] if forced else None
    if forced:
        options = options | {"force": force, "force_model": lbmpy.ForceModel.GUO}
    model = lbm.Model(stencil, collision, rate=RATE, compressible=compressible, force=force)
    grid = Lattice(model, (1,) * stencil.dimensions)
    before = grid.weights * np.random.default_rng(6).uniform(-0.3, 0.4, len(stencil))
    grid.f.flat = before
    grid.sweep(lbm.stream_collide(model, "Step"))
    expected = their_collision(
        stencil, before, method=lbmpy.Method[name], compressible=compressible, **options
    )
    np.testing.assert_allclose(grid.f.ravel(), expected, rtol=0, atol=1e-15)
