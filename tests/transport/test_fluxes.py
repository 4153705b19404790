"""Finite-volume transport on every kind of face field, against analytic solutions."""

from types import SimpleNamespace

import numpy as np
import pytest
from lbm.lattice import Lattice

from limen import D2Q5, D2Q9, D3Q7, D3Q19, D3Q27, Field, Parameter, Random, SpecError
from limen.library.transport import advective, continuity, diffusive, fixed_flux, flux

every_stencil = pytest.mark.parametrize("stencil", [D2Q5, D2Q9, D3Q7, D3Q19, D3Q27], ids=str)
RHO, PHI = Field("rho"), Field("phi")


class Solution(Lattice):
    """A density on a periodic grid. The first axes are as long as `shape` says, the others 1."""

    def __init__(self, stencil, shape, density, **parameters):
        shape = (*shape, 1, 1)[: stencil.dimensions]
        super().__init__(SimpleNamespace(stencil=stencil), shape, **parameters)
        self.j = Field("f", faces=stencil)
        self.set("rho", density(self.position))

    def set(self, name, values):
        self.fields[name] = np.broadcast_to(values, (1, *self.shape)).astype(float)

    def vector(self, *components):
        return components[: len(self.shape)]

    def advance(self, steps, *terms):
        self.run(continuity(self.j, RHO), steps, [flux(self.j, *terms)])
        return self.fields["rho"][0]


@every_stencil
def test_a_wave_decays_to_second_order(stencil):
    def error(n):
        k, steps = 2 * np.pi / n, n * n // 16
        grid = Solution(stencil, (n, n, n), lambda p: np.sin(k * p.sum(axis=0)), diffusivity=0.1)
        expected = grid.fields["rho"][0] * np.exp(-0.1 * stencil.dimensions * k * k * steps)
        return np.abs(grid.advance(steps, diffusive(RHO)) - expected).max()

    coarse, fine = error(8), error(16)
    assert fine < min(0.02, coarse / 3.5)


@every_stencil
@pytest.mark.parametrize("charge", [1, -2])
def test_ions_in_a_given_potential_reach_the_boltzmann_profile(stencil, charge):
    def error(n):
        grid = Solution(stencil, (n,), lambda p: 1, charge=charge)
        grid.set("phi", np.cos(2 * np.pi * grid.position[0] / n))
        term = diffusive(RHO, 0.3, potential=Parameter("charge") * PHI)
        boltzmann = np.exp(-charge * grid.fields["phi"][0])
        return np.abs(grid.advance(3 * n * n, term) * boltzmann.mean() / boltzmann - 1).max()

    coarse, fine = error(12), error(24)
    assert fine < min(1e-3, coarse / 12)


def test_a_step_of_10_kt_leaves_the_density_positive():
    grid = Solution(D2Q5, (6,), lambda p: 1)
    grid.set("phi", 10 * (grid.position[0] < 3))
    rho = grid.advance(300, diffusive(RHO, 0.02, potential=PHI))
    assert 0 < rho[:3].min() <= rho[:3].max() < rho[3:].min() / 2


@every_stencil
def test_a_force_between_closed_walls_gives_the_barometric_profile(stencil):
    grid = Solution(stencil, (11,), lambda p: 1)
    grid.add(fixed_flux(grid.j), grid.position[0] == 10, flux=0)
    rho = grid.advance(600, diffusive(RHO, 0.3, force=grid.vector(-0.1, 0, 0)))[grid.fluid]
    profile = np.exp(-0.1 * np.arange(10))
    np.testing.assert_allclose(rho, profile / profile.mean(), rtol=1e-6)


@every_stencil
def test_a_staircase_sphere_and_one_cell_plates_let_nothing_through(stencil):
    grid = Solution(stencil, (16, 10, 10), lambda p: 100 * (p[0] < 10))
    x, radius = grid.position[0], np.linalg.norm(grid.position - 4.2, axis=0)
    grid.add(fixed_flux(grid.j, value=0), (radius < 3.5) | (x == 10) | (x == 15))
    before = grid.fields["rho"][0][grid.fluid].sum()
    terms = diffusive(RHO, 0.1, noise=Random("seed")), advective(RHO, grid.vector(0.1, 0.05, -0.1))
    rho = grid.advance(40, *terms)
    assert rho[grid.fluid].sum() == pytest.approx(before, rel=1e-13)
    assert not rho[(x > 10) & (x < 15)].any()


@every_stencil
@pytest.mark.parametrize("as_vector", [False, True])
def test_a_fixed_flux_through_a_slab_gives_fick_s_slope(stencil, as_vector):
    grid = Solution(stencil, (10,), lambda p: 1)
    for x, outwards in ((0, -0.006), (9, 0.006)):
        value = grid.vector(0.006, 0.5, -0.5) if as_vector else outwards
        grid.add(fixed_flux(grid.j, value=value), grid.position[0] == x)
    rho = grid.advance(600, diffusive(RHO, 0.3))[grid.fluid]
    np.testing.assert_allclose(rho, 1 - 0.02 * (np.arange(8) - 3.5), atol=1e-12)


def test_a_diffusivity_that_varies_acts_in_series():
    grid = Solution(D2Q5, (7,), lambda p: 0)
    grid.set("d", 0.1 + 0.05 * grid.position[0])
    for x, outwards in ((0, -0.01), (6, 0.01)):
        grid.add(fixed_flux(grid.j), grid.position[0] == x, flux=outwards)
    rho = grid.advance(600, diffusive(RHO, Field("d")))[grid.fluid]
    np.testing.assert_allclose(-np.diff(rho), 0.01 / (0.1 + 0.05 * np.arange(1.5, 5)), rtol=1e-9)


@every_stencil
def test_a_blob_s_centre_moves_with_the_flow_and_stays_positive(stencil):
    grid = Solution(stencil, (13, 13, 13), lambda p: (p == 6).all(axis=0))
    u = np.array(grid.vector(0.3, -0.2, 0.1))
    rho = grid.advance(5, advective(RHO, u))
    assert rho.min() > -1e-16
    np.testing.assert_allclose(grid.position.reshape(len(u), -1) @ rho.ravel(), 6 + 5 * u)


def test_with_all_links_a_cell_s_content_goes_to_the_cells_that_it_overlaps():
    grid = Solution(D3Q27, (3, 3, 3), lambda p: (p == 1).all(axis=0))
    grid.fields["u"] = np.random.default_rng(3).uniform(-0.5, 0.5, (3, 3, 3, 3))
    grid.fields["u"][:, 1, 1, 1] = 0.25, -0.5, 0.125
    expected = np.einsum("i,j,k", [0, 0.75, 0.25], [0.5, 0.5, 0], [0, 0.875, 0.125])
    np.testing.assert_allclose(grid.advance(1, advective(RHO, Field("u", 3))), expected, atol=1e-16)


def test_adding_a_term_in_a_second_sweep_equals_one_sweep():
    grid = Solution(D2Q9, (5, 4), lambda p: np.sin(p[0] * p[1]))
    terms = diffusive(RHO, 0.1), advective(RHO, [0.1, -0.2])
    grid.sweep(flux(grid.j, *terms))
    together = grid.f
    grid.sweep(flux(grid.j, terms[0]))
    grid.sweep(flux(grid.j, terms[1], add=True))
    np.testing.assert_allclose(grid.f, together, atol=1e-16)


@every_stencil
def test_noise_keeps_the_variance_of_an_ideal_gas(stencil):
    """Euler's step raises a mode's variance from ρ to ρ / (1 - λ/2), if it decays by λ."""
    side = 150 if stencil.dimensions == 2 else 28
    start = np.random.default_rng(4)
    grid = Solution(stencil, (side,) * 3, lambda p: start.poisson(400, p[0].shape))
    term = diffusive(RHO, 0.01, noise=Random("seed"))
    assert grid.advance(50, term).var() == pytest.approx(400 * 1.02, rel=0.03)


J = Field("j", faces=D3Q7)
MISTAKES = {
    "needs a face field": lambda: continuity(RHO, J),
    "takes terms": lambda: flux(J, RHO),
    "diffusivity must be above 0": lambda: diffusive(RHO, -1),
    "density has 2 component": lambda: diffusive(Field("rho", 2)),
    "noise takes a Random": lambda: diffusive(RHO, noise=True),
    "velocity has 2 component": lambda: flux(J, advective(RHO, [0, 0])).function(),
}


@pytest.mark.parametrize("message", MISTAKES)
def test_mistake_is_refused_with_its_cause(message):
    with pytest.raises(SpecError, match=message):
        MISTAKES[message]()
