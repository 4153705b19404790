"""Advection and diffusion on a lattice, against analytic solutions."""

import numpy as np
import pytest
from lattice import Lattice

from limen import D2Q5, D2Q9, D3Q7, D3Q19, Field, Parameter, lbm

both_lattices = pytest.mark.parametrize("stencil", [D2Q5, D3Q7], ids=str)
VALUE = Field("value")


def started(tracer, shape, value, velocity=None, dtype=np.float64, **parameters):
    grid = Lattice(tracer, shape, dtype, **parameters)
    grid.fields["value"] = np.broadcast_to(value(grid.position), (1, *shape)).astype(dtype)
    grid.sweep(lbm.initialise_tracer(tracer, "Start", value=VALUE, velocity=velocity))
    return grid


def read(grid):
    grid.sweep(lbm.read_tracer(grid.model, "Read", value=VALUE))
    return grid.fields["value"][0]


@pytest.mark.parametrize("stencil", [D2Q5, D3Q7, D2Q9, D3Q19], ids=str)
def test_a_wave_drifts_and_decays_to_second_order(stencil):
    def error(n):
        d, k, steps = stencil.dimensions, 2 * np.pi / n, n * n // 16
        u = np.array([0.6, -0.2, 0.4][:d]) / n
        tracer = lbm.Tracer(stencil, field="f")
        grid = started(tracer, (n,) * d, lambda p: np.sin(k * p.sum(axis=0)), u, diffusivity=0.1)
        grid.run(lbm.advect_diffuse(tracer, "Step", velocity=u), steps)
        phase = k * (grid.position.sum(axis=0) - u.sum() * steps)
        return np.abs(read(grid) - np.exp(-0.1 * d * k * k * steps) * np.sin(phase)).max()

    coarse, fine = error(12), error(24)
    assert fine < min(0.02, coarse / 3.5)


@both_lattices
def test_a_flow_between_two_held_walls_has_the_exponential_profile_and_its_flux(stencil):
    n, peclet, diffusivity = 20, 3, 0.3
    speed = peclet * diffusivity / n
    tracer = lbm.Tracer(stencil, diffusivity=diffusivity, field="f")
    grid = started(tracer, (n + 2, 1, 1)[: stencil.dimensions], lambda p: 0)
    inlet, outlet = lbm.fixed_value(tracer, "In", value=1), lbm.fixed_value(tracer, "Out")
    grid.add(inlet, grid.position[0] == 0)
    grid.add(outlet, grid.position[0] == n + 1, value=3)
    grid.run(lbm.advect_diffuse(tracer, "Step", velocity=[speed, 0, 0][: stencil.dimensions]), 2000)

    growth = np.expm1(peclet * (np.arange(n) + 0.5) / n) / np.expm1(peclet)
    np.testing.assert_allclose(read(grid)[grid.fluid], 1 + 2 * growth, atol=0.01)
    sums, flux = grid.reflect(), speed * (1 - 2 / np.expm1(peclet))
    assert np.sum(sums[inlet, "inflow", 0]) == pytest.approx(flux, rel=0.01)
    assert np.sum(sums[outlet, "inflow", 0]) == pytest.approx(-flux, rel=0.01)


@both_lattices
def test_a_staircase_sphere_and_one_cell_plates_let_nothing_through(stencil):
    d, tracer = stencil.dimensions, lbm.Tracer(stencil, diffusivity=0.2, field="f")
    grid = started(tracer, (16,) * d, lambda p: (p[0] < 10) * (2 + np.sin(p[1])))
    x, radius = grid.position[0], np.linalg.norm(grid.position - 4.2, axis=0)
    grid.add(lbm.no_flux(tracer, "Wall"), (radius < 3.5) | (x == 10) | (x == 15))
    before = grid.mass()
    grid.run(lbm.advect_diffuse(tracer, "Step", velocity=[0.02] * d), 100)
    assert grid.mass() == pytest.approx(before, rel=1e-13)
    assert not read(grid)[(x > 10) & (x < 15)].any()


def test_single_precision_has_no_steady_drift():
    tracer = lbm.Tracer(D2Q5, field="f")
    grid = started(tracer, (32, 32), lambda p: 1 + np.sin(p[0]) / 2, None, np.float32)
    grid.parameters["diffusivity"] = 0.013
    before = grid.mass()
    grid.run(lbm.advect_diffuse(tracer, "Step", velocity=[0.05, 0.03]), 3000)
    assert grid.mass() == pytest.approx(before, rel=2e-6)


@pytest.mark.parametrize(("lattice", "stencil"), [(D2Q9, D2Q5), (D3Q19, D3Q7)], ids=str)
def test_a_warm_stripe_rises_as_the_linear_theory_says(lattice, stencil):
    """For T = sin(kx) exp(-D k² t): u = lift sin(kx) (exp(-D k² t) - exp(-ν k² t)) / (ν - D) k²."""
    n, steps, nu, diffusivity, lift = 48, 300, 0.15, 0.05, 1e-5
    d, k = lattice.dimensions, 2 * np.pi / n
    heat = lbm.Tracer(stencil, diffusivity=diffusivity)
    force = lbm.buoyancy(heat, [0, Parameter("lift"), 0][:d], reference=2)
    flow = lbm.Model(lattice, viscosity=nu, force=force)
    grid = Lattice(flow, (n, 1, 1)[:d], lift=lift)
    wave = np.sin(k * grid.position[0])
    grid.fields["value"] = 2 + wave[None]
    grid.sweep(lbm.initialise_tracer(heat, "Warm", value=VALUE))
    grid.sweep(lbm.initialise(flow, "Start"))
    grid.run(lbm.stream_collide(flow, "Step", tracers=[heat]), steps)
    grid.sweep(lbm.read_out(flow, "Read", velocity=Field("u", d)))

    decays = np.exp(-np.array([diffusivity, nu]) * k * k * steps)
    peak = lift * (decays[0] - decays[1]) / ((nu - diffusivity) * k * k)
    np.testing.assert_allclose(grid.fields["u"][1], peak * wave, atol=0.005 * peak)


def test_the_lift_is_that_of_the_heat_which_has_just_arrived():
    heat = lbm.Tracer(D2Q5, diffusivity=0.1)
    flow = lbm.Model(D2Q9, rate=1.3, force=lbm.buoyancy(heat, [0, 1e-3]))
    grid = Lattice(flow, (3, 3))
    grid.fields["g"] = np.random.default_rng(1).random((5, 3, 3))
    grid.sweep(lbm.stream_collide(flow, "Step", tracers=[heat]))
    momentum = np.tensordot(grid.c[:, 1], grid.f, 1)
    np.testing.assert_allclose(momentum, 1e-3 * grid.fields["g"].sum(axis=0), rtol=1e-12)
