"""Collisions, forcing schemes and viscosities, against conservation laws and analytic flows."""

import numpy as np
import pytest
from lattice import Lattice

from limen import D2Q9, D3Q15, D3Q19, D3Q27, Field, Parameter, Piecewise, lbm, y

LATTICES = [D2Q9, D3Q15, D3Q19, D3Q27]
COLLISIONS = {
    "SRT": lbm.SRT(),
    "TRT": lbm.TRT(),
    "MRT": lbm.MRT(bulk=1.1, odd=1.3, even=0.9),
    "Regularised": lbm.Regularised(),
    "CentralMoments": lbm.CentralMoments(),
    "CentralMoments-rates": lbm.CentralMoments(bulk=1.1, odd=1.3, even=0.9),
    "Cumulant": lbm.Cumulant(),
    "Cumulant-rates": lbm.Cumulant(bulk=1.1, odd=1.3, even=0.9),
    "KBC": lbm.KBC(),
}
every_model = pytest.mark.parametrize(
    ("stencil", "collision"),
    [
        pytest.param(stencil, collision, id=f"{stencil}-{name}")
        for name, collision in COLLISIONS.items()
        for stencil in LATTICES
    ],
)
every_collision = pytest.mark.parametrize("collision", COLLISIONS.values(), ids=COLLISIONS)
every_forcing = pytest.mark.parametrize("forcing", ["guo", "shan-chen", "exact-difference"])
both_densities = pytest.mark.parametrize("compressible", [True, False])


def step(model):
    return lbm.stream_collide(model, "Step")


def flow(model, shape, velocity, dtype=np.float64, density=1.0, **parameters):
    """A lattice in equilibrium. `velocity` maps positions to an array of components."""
    grid = Lattice(model, shape, dtype, **parameters)
    grid.fields["u"] = np.asarray(velocity(grid.position), dtype)
    grid.fields["rho"] = np.full((1, *shape), density, dtype)
    start = lbm.initialise(model, "Start", velocity=Field("u", len(shape)), density=Field("rho"))
    grid.sweep(start)
    return grid


def stirred(model, **parameters):
    """Random populations, far from equilibrium."""
    grid = Lattice(model, (3,) * model.dimensions, **parameters)
    noise = np.random.default_rng(1).uniform(-0.2, 0.3, grid.f.shape)
    grid.fields["f"] = (noise.T * grid.weights).T.copy()
    return grid


def pulled(grid):
    axes = tuple(range(grid.model.dimensions))
    return np.array([np.roll(f, c, axes) for f, c in zip(grid.f, grid.c, strict=True)])


def moment(grid, f, *axes):
    return np.tensordot(np.prod(grid.c[:, axes], axis=1), f, 1)


def decay_viscosity(model, size=32, **parameters):
    """From a shear wave along x = y, which tests the normal as well as the shear stresses."""
    k, d = 2 * np.pi / size, model.dimensions
    polarisation = np.array([1, -1, 1][:d])

    def wave(position):
        return 1e-4 * np.multiply.outer(polarisation, np.sin(k * (position[0] + position[1])))

    grid, kernel = flow(model, (size, size, 1)[:d], wave, **parameters), step(model)
    amplitudes = []
    for _ in range(2):
        grid.run(kernel, 25)
        momentum = np.array([moment(grid, grid.f, a) for a in range(d)])
        amplitudes.append((momentum * wave(grid.position)).reshape(d, -1).sum(axis=1))
    return np.log(amplitudes[0] / amplitudes[1]) / (2 * k**2 * 25)


@every_model
@both_densities
def test_collision_conserves_mass_and_adds_the_force(stencil, collision, compressible):
    force = [1e-3, -2e-3, 3e-3][: stencil.dimensions]
    model = lbm.Model(stencil, collision, compressible=compressible, force=force)
    grid = stirred(model, omega=1.7)
    before = pulled(grid)
    grid.sweep(step(model))
    assert np.abs(grid.f - before).max() > 1e-3
    np.testing.assert_allclose(moment(grid, grid.f - before), 0, atol=1e-15)
    for axis, push in enumerate(force):
        np.testing.assert_allclose(moment(grid, grid.f - before, axis), push, rtol=0, atol=1e-15)


@every_model
def test_collision_favours_no_axis(stencil, collision):
    model = lbm.Model(stencil, collision, smagorinsky=0.2)
    grid, turned = (Lattice(model, (1,) * stencil.dimensions, omega=1.7) for _ in range(2))
    turn = [stencil.index((*c[1:], -c[0])) for c in stencil.directions]
    grid.f.flat = grid.weights * np.random.default_rng(7).uniform(-0.2, 0.3, len(stencil))
    turned.f[turn] = grid.f
    kernel = step(model)
    grid.sweep(kernel)
    turned.sweep(kernel)
    np.testing.assert_allclose(turned.f[turn], grid.f, rtol=0, atol=1e-15)


@every_model
def test_shear_wave_decays_at_the_viscosity(stencil, collision):
    model = lbm.Model(stencil, collision, viscosity=0.08)
    np.testing.assert_allclose(decay_viscosity(model), 0.08, rtol=0.02)


@every_collision
def test_incompressible_shear_wave_decays_at_the_viscosity_of_the_rate(collision):
    model = lbm.Model(D2Q9, collision, compressible=False)
    np.testing.assert_allclose(decay_viscosity(model, omega=1.6), (1 / 1.6 - 0.5) / 3, rtol=0.02)


@pytest.mark.parametrize("kind", [lbm.MRT, lbm.Regularised, lbm.CentralMoments, lbm.Cumulant])
@pytest.mark.parametrize("stencil", [D2Q9, D3Q15, D3Q19])
def test_sound_decays_at_the_bulk_viscosity(stencil, kind):
    d, k, shear, bulk = stencil.dimensions, 2 * np.pi / 64, 1.8, 1.1
    model = lbm.Model(stencil, kind(bulk=bulk), rate=shear)
    grid = Lattice(model, (64, 1, 1)[:d], omega_odd=1.2, omega_even=1.4)
    wave = 1e-5 * np.sin(k * grid.position[0])
    grid.fields["f"] = np.multiply.outer(grid.weights * (1 + 3**0.5 * grid.c[:, 0]), wave)
    energies, kernel = [], step(model)
    for _ in range(2):
        grid.run(kernel, 111)
        energies.append((moment(grid, grid.f) ** 2 / 3 + moment(grid, grid.f, 0) ** 2).sum())
    longitudinal = 2 / 3 * ((1 - 1 / d) * (1 / shear - 0.5) + (1 / bulk - 0.5) / d)
    assert np.log(energies[0] / energies[1]) / (k**2 * 111) == pytest.approx(longitudinal, rel=0.01)


@every_model
def test_f32_keeps_rest_exactly_and_accumulates_a_tiny_force(stencil, collision):
    d = stencil.dimensions
    model = lbm.Model(stencil, collision, force=Parameter("force", d), smagorinsky=0.1)
    kernel = step(model)
    grid = flow(model, (1,) * d, np.zeros_like, np.float32, omega=1.7, force=[0] * d)
    grid.run(kernel, 3)
    assert not grid.f.any()
    grid.parameters["force"] = force = np.array([1e-7, -2e-7, 3e-7][:d])
    grid.run(kernel, 100)
    assert grid.f.dtype == np.float32
    np.testing.assert_allclose(grid.momentum(), 100 * force, rtol=2e-5)


@every_model
@both_densities
def test_uniform_flow_is_a_fixed_point(stencil, collision, compressible):
    model = lbm.Model(stencil, collision, compressible=compressible)
    speed = np.array([0.1, -0.07, 0.05])[: stencil.dimensions]
    shape = (1,) * stencil.dimensions
    grid = flow(model, shape, lambda p: speed.reshape(p.shape), density=1.1, omega=1.7)
    before = grid.f.copy()
    grid.sweep(step(model))
    np.testing.assert_allclose(grid.f, before, rtol=0, atol=1e-15)
    inertia = 1.1 if compressible else 1
    np.testing.assert_allclose(moment(grid, grid.f, 0, 1), inertia * speed[0] * speed[1])
    np.testing.assert_allclose(moment(grid, grid.f, 0, 0), inertia * speed[0] ** 2 + 0.1 / 3)


def textbook_equilibrium(grid, density, u):
    cu = np.tensordot(grid.c, u, 1)
    return ((density * (1 + 3 * cu + 4.5 * cu**2 - 1.5 * (u**2).sum(axis=0))).T * grid.weights).T


@every_forcing
@pytest.mark.parametrize("stencil", LATTICES)
def test_forcing_equals_its_papers_formula(stencil, forcing):
    d, omega = stencil.dimensions, 1.3
    model = lbm.Model(stencil, lbm.SRT(), force=Field("force", d), forcing=forcing)
    grid = stirred(model, omega=omega)
    grid.fields["force"] = force = np.random.default_rng(2).normal(0, 0.02, (d, *grid.shape))
    f = (pulled(grid).T + grid.weights).T
    rho = f.sum(axis=0)
    bare = np.tensordot(grid.c.T, f, 1) / rho

    def equilibrium(share):
        return textbook_equilibrium(grid, rho, bare + share * force / rho)

    if forcing == "shan-chen":
        expected = f - omega * (f - equilibrium(1 / omega))
    elif forcing == "exact-difference":
        expected = f - omega * (f - equilibrium(0)) + equilibrium(1) - equilibrium(0)
    else:
        u = bare + force / (2 * rho)
        cu, cf = np.tensordot(grid.c, u, 1), np.tensordot(grid.c, force, 1)
        source = ((3 * cf - 3 * (u * force).sum(axis=0) + 9 * cu * cf).T * grid.weights).T
        expected = f - omega * (f - equilibrium(0.5)) + (1 - omega / 2) * source
    grid.sweep(step(model))
    np.testing.assert_allclose((grid.f.T + grid.weights).T, expected, rtol=0, atol=1e-15)


@every_forcing
@every_collision
def test_forcing_gives_every_collision_the_stress_that_it_gives_srt(collision, forcing):
    stresses = []
    for operator in (collision, lbm.SRT()):
        model = lbm.Model(D2Q9, operator, force=[0.02, -0.03], forcing=forcing)
        grid = stirred(model, omega=1.3)
        grid.sweep(step(model))
        normal = moment(grid, grid.f, 0, 0) - moment(grid, grid.f, 1, 1)
        stresses.append([moment(grid, grid.f, 0, 1), normal])
    np.testing.assert_allclose(*stresses, rtol=0, atol=1e-15)


@pytest.mark.parametrize("stencil", LATTICES)
def test_mrt_relaxes_each_hermite_polynomial_at_its_rate(stencil):
    model = lbm.Model(stencil, lbm.MRT())
    rates = {"omega": 1.7, "omega_bulk": 1.1, "omega_odd": 1.3, "omega_even": 0.9}
    grid, kernel = Lattice(model, (1,) * stencil.dimensions, **rates), step(model)
    c, w = grid.c.T, grid.weights
    square = (c**2).sum(axis=0) - stencil.dimensions / 3
    fourth = square**2 - (w @ square**2) - square * (w @ square**3) / (w @ square**2)
    modes = [c[0] ** 2 - c[1] ** 2, square, c[0] * (c[1] ** 2 - 1 / 3), fourth]
    for mode, rate in zip(modes, rates.values(), strict=True):
        grid.fields["f"] = (0.01 * w * mode).reshape(grid.f.shape)
        grid.sweep(kernel)
        np.testing.assert_allclose(grid.f.ravel(), (1 - rate) * 0.01 * w * mode, atol=1e-16)


@pytest.mark.parametrize("stencil", LATTICES)
def test_kbc_leaves_the_state_of_greatest_entropy(stencil):
    """The linearised entropy is stationary along the higher moments: <Δh | f' - feq> = 0."""
    model, d, omega = lbm.Model(stencil, lbm.KBC()), stencil.dimensions, 1.9
    grid = stirred(model, omega=omega)
    w = grid.weights.reshape(-1, *[1] * d)
    f = pulled(grid) + w
    u = np.tensordot(grid.c.T, f, 1) / f.sum(axis=0)
    factor = {0: 2 / 3 - u**2, 1: (1 / 3 + u**2 + u) / 2, -1: (1 / 3 + u**2 - u) / 2}
    feq = f.sum(axis=0) * np.array(
        [np.prod([factor[c[a]][a] for a in range(d)], 0) for c in grid.c]
    )
    if len(stencil) < 3**d:
        # No product fits these lattices, so the equilibrium is the model's own.
        feq = flow(model, grid.shape, lambda _: u, density=f.sum(axis=0)).f + w
    grid.sweep(step(model))
    left = grid.f + w - feq
    # What remains after taking out the stress's decay is a multiple of Δh.
    higher = left - (1 - omega) * (f - feq)
    overlap = (higher * left / feq).sum(axis=0)
    assert np.abs(overlap).max() < 1e-8 * (left**2 / feq).sum(axis=0).min()


@pytest.mark.parametrize("stencil", LATTICES)
@pytest.mark.parametrize("density", [0.01, 1000])
def test_kbc_scales_with_the_density_in_single_precision(stencil, density):
    """It multiplies the equilibria of all directions, which must stay within a float's range."""
    model = lbm.Model(stencil, lbm.KBC())
    light, heavy = stirred(model, omega=1.9), stirred(model, omega=1.9, dtype=np.float32)
    w = light.weights.reshape(-1, *[1] * stencil.dimensions)
    heavy.fields["f"] = (density * (light.f + w) - w).astype(np.float32)
    light.sweep(step(model))
    heavy.sweep(step(model))
    np.testing.assert_allclose((heavy.f + w) / density, light.f + w, rtol=1e-3)


@every_collision
@pytest.mark.parametrize("stencil", [D2Q9, D3Q27])
def test_smagorinsky_adds_the_eddy_viscosity_of_the_strain_rate(stencil, collision):
    constant, viscosity, d = 0.5, 0.01, stencil.dimensions
    model = lbm.Model(stencil, collision, viscosity=viscosity, smagorinsky=constant)
    grid = stirred(model)

    def shear(f):
        rho, j = 1 + moment(grid, f), [moment(grid, f, a) for a in range(d)]
        full = np.array([[moment(grid, f, a, b) - j[a] * j[b] / rho for a in range(d)]
                         for b in range(d)])  # fmt: skip
        return (full - np.multiply.outer(np.eye(d), np.trace(full)) / d) / rho

    before = shear(pulled(grid))
    grid.sweep(step(model))
    omega = 1 - shear(grid.f)[0, 1] / before[0, 1]
    strain_rate = np.sqrt(2 * ((1.5 * omega * before) ** 2).sum(axis=(0, 1)))
    np.testing.assert_allclose((1 / omega - 0.5) / 3, viscosity + constant**2 * strain_rate)


@pytest.mark.parametrize("viscosity", [Field("nu"), Piecewise((0.1, y < 5), (0.3, True))], ids=str)
def test_two_layer_couette_flow_has_one_stress_and_two_slopes(viscosity):
    model = lbm.Model(D2Q9, lbm.TRT(), viscosity=viscosity, compressible=False)
    grid = Lattice(model, (1, 10))
    grid.fields["nu"] = np.where(grid.position[1:] < 5, 0.1, 0.3)
    grid.add(lbm.no_slip(model, "Floor"), grid.position[1] == 0)
    grid.add(lbm.moving_wall(model, "Lid"), grid.position[1] == 9, velocity=(0.01, 0))
    grid.run(step(model), 1000)
    grid.sweep(lbm.read_out(model, "Read", velocity=Field("u", 2)))
    stress = 0.01 / (4 / 0.1 + 4 / 0.3)
    exact = np.interp(range(1, 9), [0.5, 4.5, 8.5], [0, 4 * stress / 0.1, 0.01])
    np.testing.assert_allclose(grid.fields["u"][0, 0, 1:9], exact, rtol=1e-6)
    grid.reflect()
    grid.sweep(lbm.read_stress(model, "Stress", stress=Field("sigma", 3)))
    np.testing.assert_allclose(grid.fields["sigma"][2, 0, 1:9], stress, rtol=1e-6)


@both_densities
@pytest.mark.parametrize("zero_centred", [True, False])
@pytest.mark.parametrize("collision", [lbm.SRT(), lbm.Cumulant()], ids=["SRT", "Cumulant"])
def test_read_out_returns_the_initial_flow_and_then_its_acceleration(
    collision, zero_centred, compressible
):
    force, speed = np.array([1e-3, 2e-3, -3e-3]), np.array([0.05, -0.02, 0.03])
    options = {"zero_centred": zero_centred, "compressible": compressible}
    model = lbm.Model(D3Q19, collision, force=list(force), **options)
    grid = flow(model, (1, 1, 1), lambda p: speed.reshape(p.shape), density=1.25, omega=1.4)
    assert grid.mass() == pytest.approx(0.25 if zero_centred else 1.25)
    read = lbm.read_out(
        model, "Read", density=Field("d"), pressure=Field("p"), velocity=Field("v", 3)
    )
    for steps in (0, 5):
        grid.run(step(model), steps)
        grid.sweep(read)
        gained = steps * force / (1.25 if compressible else 1)
        np.testing.assert_allclose(grid.fields["v"].ravel(), speed + gained, rtol=1e-12)
        np.testing.assert_allclose(
            [grid.fields["d"].item(), grid.fields["p"].item()], [1.25, 0.25 / 3]
        )


@pytest.mark.parametrize("collision", [lbm.SRT(), lbm.Cumulant()], ids=["SRT", "Cumulant"])
def test_initial_strain_rate_gives_the_right_stress_from_the_first_step(collision):
    model, k = lbm.Model(D3Q19, collision, viscosity=0.02), 2 * np.pi / 64
    grid = Lattice(model, (1, 1, 64))
    zero, phase = np.zeros(grid.shape), k * grid.position[2]
    grid.fields["u"] = np.array([1e-3 * np.sin(phase), zero, zero])
    grid.fields["s"] = strain = np.array([zero] * 4 + [1e-3 * k * np.cos(phase) / 2, zero])
    grid.sweep(lbm.initialise(model, "Start", velocity=Field("u", 3), strain_rate=Field("s", 6)))
    grid.sweep(lbm.read_stress(model, "Stress", stress=Field("sigma", 6)))
    np.testing.assert_allclose(grid.fields["sigma"], 0.04 * strain, atol=0.01 * 0.04 * strain.max())


@pytest.mark.parametrize(
    ("collision", "smagorinsky", "survives"),
    [(lbm.SRT(), None, False), (lbm.SRT(), 0.17, True), (lbm.KBC(), None, True),
     (lbm.Cumulant(), None, True), (lbm.CentralMoments(), None, True)],
    ids=["SRT", "Smagorinsky", "KBC", "Cumulant", "CentralMoments"],
)  # fmt: skip
@pytest.mark.parametrize("stencil", [D2Q9, D3Q15, D3Q19], ids=str)
def test_unresolved_shear_layers_break_only_plain_srt(stencil, collision, smagorinsky, survives):
    """The doubly periodic layers of Minion and Brown 1997, at Re 30,000 on 32² cells."""

    def layers(position):
        x, y = position[:2] / 32
        u = [np.tanh(80 * (0.25 - abs(y - 0.5))), 0.05 * np.cos(2 * np.pi * x), 0 * x]
        return 0.1 * np.array(u[: stencil.dimensions])

    model = lbm.Model(stencil, collision, viscosity=0.1 * 32 / 30000, smagorinsky=smagorinsky)
    grid = flow(model, (32, 32, 1)[: stencil.dimensions], layers, np.float32)
    with np.errstate(all="ignore"):
        grid.run(step(model), 1000)
    assert (np.abs(grid.f).max() < 0.1) == survives
