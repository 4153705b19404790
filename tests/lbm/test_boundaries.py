"""Each boundary against an analytic flow. Solid cells hold NaN, so none may be used."""

import numpy as np
import pytest
from lattice import Lattice, program

from limen import D2Q9, D3Q15, D3Q19, D3Q27, Field, Payload, lbm, y
from limen.symbols import Access

every_lattice = pytest.mark.parametrize("stencil", [D2Q9, D3Q15, D3Q19, D3Q27], ids=str)
both_storages = pytest.mark.parametrize("zero_centred", [True, False])
interpolated_walls = pytest.mark.parametrize("wall", [lbm.curved_wall, lbm.one_cell_wall])


def at_rest(model, shape, **parameters):
    grid = Lattice(model, (*shape, 1)[: model.dimensions], **parameters)
    grid.sweep(lbm.initialise(model, "Start"))
    return grid


def advance(grid, steps):
    """Runs, and returns the velocity [axis, x, y] and pressure [x, y] of the first plane."""
    model = grid.model
    grid.run(lbm.stream_collide(model, "Step"), steps)
    fields = {"velocity": Field("u", model.dimensions), "pressure": Field("p")}
    grid.sweep(lbm.read_out(model, "Read", **fields))
    plane = (..., 0) if model.dimensions == 3 else ...
    return grid.fields["u"][plane], grid.fields["p"][0][plane]


def along(model, *components):
    return [*components, 0, 0][: model.dimensions]


def total(grid, kernel, name, component):
    return sum(np.sum(part) for part in grid.reflect()[kernel, name, component])


def order(errors):
    return np.log2(np.divide(errors[:-1], errors[1:]))


def relative_error(values, exact):
    return np.linalg.norm(values - exact) / np.linalg.norm(exact)


@every_lattice
@both_storages
def test_no_slip_gives_the_exact_parabola_and_carries_the_body_force(stencil, zero_centred):
    force = [1e-5, 0, 0][: stencil.dimensions]
    options = {"zero_centred": zero_centred, "compressible": False}
    model = lbm.Model(stencil, lbm.TRT(), viscosity=0.2, force=force, **options)
    grid, wall = at_rest(model, (1, 7)), lbm.no_slip(model, "Wall")
    grid.add(wall, grid.position[1] == 0)
    height = np.arange(6) + 0.5
    exact = 1e-5 / (2 * 0.2) * height * (6 - height)
    np.testing.assert_allclose(advance(grid, 400)[0][0, 0, 1:], exact, rtol=1e-7)
    assert total(grid, wall, "force", 0) == pytest.approx(6e-5, rel=1e-7)


@every_lattice
@both_storages
@pytest.mark.parametrize("compressible", [True, False])
def test_moving_wall_drives_couette_flow_at_any_density(stencil, zero_centred, compressible):
    model = lbm.Model(stencil, viscosity=0.2, zero_centred=zero_centred, compressible=compressible)
    grid, lid = at_rest(model, (1, 6)), lbm.moving_wall(model, "Lid")
    grid.sweep(lbm.initialise(model, "Start", density=1.3))
    grid.add(lbm.no_slip(model, "Floor"), grid.position[1] == 0)
    grid.add(lid, grid.position[1] == 5, velocity=along(model, 0.02))
    exact = 0.02 * (np.arange(4) + 0.5) / 4
    np.testing.assert_allclose(advance(grid, 200)[0][0, 0, 1:5], exact, rtol=1e-7)
    friction = (1.3 if compressible else 1) * 0.2 * 0.02 / 4
    assert total(grid, lid, "force", 0) == pytest.approx(-friction, rel=1e-7)


@interpolated_walls
@every_lattice
@pytest.mark.parametrize(("below", "above"), [(0.1, 0.8), (1.0, 0.0)])
def test_interpolated_walls_are_exact_for_a_linear_flow(wall, stencil, below, above):
    model = lbm.Model(stencil, viscosity=0.1, compressible=False)
    grid = at_rest(model, (1, 6))
    grid.add(wall(model, "Floor"), grid.position[1] == 0, distance=below)
    lid = wall(model, "Lid", velocity=along(model, 1e-6))
    grid.add(lid, grid.position[1] == 5, distance=above)
    exact = 1e-6 * (np.arange(4) + below) / (3 + below + above)
    np.testing.assert_allclose(advance(grid, 400)[0][0, 0, 1:5], exact, rtol=1e-5)


@pytest.mark.parametrize("collision", [lbm.SRT(), lbm.TRT(), lbm.Cumulant()], ids=str)
@pytest.mark.parametrize("rate", [0.8, 1.6])
def test_curved_wall_resolves_a_gap_of_one_cell(collision, rate):
    model = lbm.Model(D2Q9, collision, rate=rate, zero_centred=False)
    speeds = []
    for narrow_gaps in (True, False):
        grid = at_rest(model, (1, 3))
        wall = lbm.curved_wall(model, "Wall", velocity=Payload("u", 2), narrow_gaps=narrow_gaps)
        grid.add(wall, grid.position[1] == 0, distance=0.2, u=(0, 0))
        grid.add(wall, grid.position[1] == 2, distance=0.4, u=(1e-6, 0))
        speeds.append(advance(grid, 150)[0][0, 0, 1])
    np.testing.assert_allclose(speeds, [1e-6 * 0.2 / 0.6, 1e-6 / 2], rtol=1e-4)


def distance_to_circle(centre, radius):
    def distance(inside, c):
        start = inside - centre
        a, b = (c**2).sum(axis=0), (start * c).sum(axis=0)
        gap = (start**2).sum(axis=0) - radius**2
        return (-b - np.sign(gap) * np.sqrt(b**2 - a * gap)) / a

    return distance


@interpolated_walls
def test_flow_and_torque_between_rotating_cylinders_are_second_order(wall):
    model, errors = lbm.Model(D2Q9, viscosity=0.25, compressible=False), []
    for inner in (4, 8, 16):
        outer, spin, centre = 2 * inner, 1e-4 / inner, 2 * inner + 1.3

        def rim(link, spin=spin, centre=centre):
            # The velocity along a link is the same at each of its points.
            return [-spin * (link.midpoint[1] - centre), spin * (link.midpoint[0] - centre)]

        grid, rotor = at_rest(model, (2 * outer + 4,) * 2), wall(model, "Rotor", velocity=rim)
        dx, dy = grid.position - centre
        r = np.hypot(dx, dy)
        grid.add(rotor, r < inner, distance=distance_to_circle(centre, inner))
        grid.add(wall(model, "Stator"), r > outer, distance=distance_to_circle(centre, outer))
        u = advance(grid, 4 * inner**2)[0]
        exact = spin / 3 * (outer**2 / r**2 - 1) * np.array([-dy, dx])
        force = [total(grid, rotor, "force", axis) for axis in (0, 1)]
        torque = total(grid, rotor, "torque", 0) - centre * (force[1] - force[0])
        exact_torque = -4 * np.pi * 0.25 * spin * inner**2 * 4 / 3
        errors.append(relative_error(u[:, grid.fluid], exact[:, grid.fluid]))
        assert torque == pytest.approx(exact_torque, rel=0.6 / inner**2)
    assert order(errors).min() > 1.8


@every_lattice
def test_free_slip_is_a_plane_of_symmetry(stencil):
    """A box with free-slip sides evolves like the periodic grid of its mirror images."""
    model, d = lbm.Model(stencil, rate=1.5), stencil.dimensions
    step, box = lbm.stream_collide(model, "Step"), Lattice(model, (4,) * d)
    box.add(lbm.free_slip(model, "Wall"), (box.position == 3).any(axis=0))
    box.f[:] = np.random.default_rng(3).normal(0, 1e-3, box.f.shape)
    corner = (slice(None), *[slice(3)] * d)
    images = box.f[corner]
    for axis in range(d):
        mirrored = [stencil.index(np.where(np.arange(d) == axis, -c, c)) for c in box.c]
        images = np.concatenate([images, np.flip(images[mirrored], axis + 1)], axis + 1)
    periodic = Lattice(model, (6,) * d)
    periodic.f[:] = images
    box.run(step, 5)
    periodic.run(step, 5)
    np.testing.assert_allclose(box.f[corner], periodic.f[corner], rtol=0, atol=1e-17)


@every_lattice
@pytest.mark.parametrize("wall", [lbm.no_slip, lbm.free_slip])
def test_walls_of_any_shape_conserve_mass(stencil, wall):
    model, random = lbm.Model(stencil, rate=1.2), np.random.default_rng(4)
    grid = Lattice(model, (12,) * stencil.dimensions)
    grid.add(wall(model, "Wall"), random.random(grid.shape) < 0.4)
    grid.f[:] = random.normal(0, 1e-3, grid.f.shape)
    mass = grid.mass()
    grid.run(lbm.stream_collide(model, "Step"), 3)
    assert grid.mass() == pytest.approx(mass, abs=1e-15)


OPENINGS = {
    "moving_wall": lambda model, u, _: lbm.moving_wall(model, "B", velocity=u),
    "fixed_pressure": lambda model, *_: lbm.fixed_pressure(model, "B", pressure=0.01),
    "outflow": lambda model, *_: lbm.outflow(model, "B", pressure=0.01),
    "outflow-free": lambda model, *_: lbm.outflow(model, "B", pressure=None),
    "far_field": lambda model, u, _: lbm.far_field(model, "B", velocity=u, pressure=0.01),
    "zou_he": lambda model, u, side: lbm.zou_he(model, "B", side=side, velocity=u),
}


@every_lattice
@both_storages
@pytest.mark.parametrize("opening", OPENINGS.values(), ids=OPENINGS)
def test_uniform_flow_passes_through_an_opening_unchanged(stencil, opening, zero_centred):
    model = lbm.Model(stencil, rate=1.7, zero_centred=zero_centred)
    speed = [0.05, -0.03, 0.02][: stencil.dimensions]
    grid = at_rest(model, (2, 4))
    grid.sweep(lbm.initialise(model, "Start", velocity=speed, pressure=0.01))
    grid.add(opening(model, speed, "south"), grid.position[1] == 0)
    grid.add(opening(model, speed, "north"), grid.position[1] == 3)
    before = grid.f[:, grid.fluid]
    grid.run(lbm.stream_collide(model, "Step"), 3)
    np.testing.assert_allclose(grid.f[:, grid.fluid], before, rtol=0, atol=1e-15)


def test_far_field_brings_a_box_to_its_flow():
    model = lbm.Model(D2Q9, lbm.Cumulant(), rate=1.5)
    grid = at_rest(model, (9, 9), velocity=(0.05, 0.02))
    grid.add(lbm.far_field(model, "Far", pressure=0.01), (grid.position == 0).any(axis=0))
    u, pressure = advance(grid, 500)
    np.testing.assert_allclose(u[:, 1:, 1:].T, np.broadcast_to([0.05, 0.02], (8, 8, 2)), rtol=1e-6)
    np.testing.assert_allclose(pressure[1:, 1:], 0.01, rtol=1e-6)


@every_lattice
def test_fixed_pressure_holds_halfway_along_the_link(stencil):
    """The pressures at two ends balance a body force exactly if they act a known length apart."""
    force = [1e-4, 0, 0][: stencil.dimensions]
    model = lbm.Model(stencil, rate=1.2, force=force, compressible=False)
    grid = at_rest(model, (8, 1))
    grid.fields["p"] = 1e-4 * (grid.position[:1] - 0.5)
    grid.sweep(lbm.initialise(model, "Start", pressure=Field("p")))
    grid.add(lbm.fixed_pressure(model, "Low"), grid.position[0] == 0, pressure=0)
    grid.add(lbm.fixed_pressure(model, "High"), grid.position[0] == 7, pressure=6e-4)
    u, pressure = advance(grid, 50)
    np.testing.assert_allclose(pressure[1:7, 0], 1e-4 * (np.arange(6) + 0.5), rtol=1e-9)
    np.testing.assert_allclose(u[:, 1:7], 0, atol=1e-14)


def parabola(at, height):
    return 4e-4 / height**3 * (at - 0.5) * (height + 0.5 - at)


# Each gives the kernel, where it holds the pressure (from the last cell), and the pressure's order.
OUTLETS = {
    "fixed_pressure": (lambda model: lbm.fixed_pressure(model, "Out"), 0.5, 1),
    "outflow": (lambda model: lbm.outflow(model, "Out"), 1, 2),
    "zou_he": (lambda model: lbm.zou_he(model, "Out", side="east", pressure=0), 0, 2),
}
INLETS = {
    "moving_wall": lambda model, height: lbm.moving_wall(
        model, "In", velocity=lambda link: along(model, parabola(link.midpoint[1], height))
    ),
    "zou_he": lambda model, height: lbm.zou_he(
        model, "In", side="west", velocity=Field("inflow", model.dimensions)
    ),
}


@pytest.mark.parametrize(
    ("stencil", "inlet", "outlet"),
    [
        (D2Q9, "moving_wall", "fixed_pressure"),
        (D2Q9, "moving_wall", "outflow"),
        (D2Q9, "zou_he", "zou_he"),
        (D3Q19, "moving_wall", "outflow"),
        (D3Q15, "zou_he", "zou_he"),
    ],
    ids=str,
)
def test_channel_between_openings_converges_to_poiseuille_flow(stencil, inlet, outlet):
    model, errors = lbm.Model(stencil, viscosity=0.2, compressible=False), []
    make_outlet, beyond, pressure_order = OUTLETS[outlet]
    for height in (8, 16):
        grid = at_rest(model, (height + 2, height + 1), pressure=0)
        column, row = grid.position[:2]
        gradient = 8e-4 / height**3 * 0.2
        grid.fields["p"] = exact_p = gradient * (height + beyond - column[None])
        grid.fields["inflow"] = np.zeros_like(grid.position)
        grid.fields["inflow"][0] = parabola(row, height)
        inflow = Field("inflow", model.dimensions)
        grid.sweep(lbm.initialise(model, "Start", pressure=Field("p"), velocity=inflow))
        grid.add(INLETS[inlet](model, height), column == 0)
        grid.add(make_outlet(model), column == height + 1)
        grid.add(lbm.no_slip(model, "Wall"), row == 0)
        advance(grid, 5 * height**2)
        u, p, fluid = grid.fields["u"], grid.fields["p"], grid.fluid
        errors.append([
            relative_error(u[:, fluid], grid.fields["inflow"][:, fluid]),
            relative_error(p[:, fluid], exact_p[:, fluid]),
        ])  # fmt: skip
    assert (order(errors) > np.array([2, pressure_order]) - 0.2).all()


@every_lattice
@pytest.mark.parametrize("compressible", [True, False])
def test_zou_he_sets_its_values_in_the_last_cells(stencil, compressible):
    d = stencil.dimensions
    model = lbm.Model(stencil, rate=1.3, force=[1e-3, 2e-3, 3e-3][:d], compressible=compressible)
    grid, speed = Lattice(model, (3,) * (d - 1) + (5,)), [0.05, -0.03, 0.02][:d]
    grid.f[:] = np.random.default_rng(5).normal(0, 1e-3, grid.f.shape)
    first, last = [("south", "north"), ("bottom", "top")][d - 2]
    grid.add(lbm.zou_he(model, "In", side=first, velocity=speed), grid.position[-1] == 0)
    grid.add(lbm.zou_he(model, "Out", side=last, pressure=0.01), grid.position[-1] == 4)
    advance(grid, 1)
    np.testing.assert_allclose(grid.fields["u"][..., 1].T - speed, 0, atol=1e-15)
    np.testing.assert_allclose(grid.fields["p"][..., 3], 0.01, rtol=1e-13)
    np.testing.assert_allclose(grid.fields["u"][:-1, ..., 3], 0, atol=1e-15)


def test_zou_he_takes_a_profile_at_the_cell_that_it_sets():
    model = lbm.Model(D2Q9, rate=1.3)
    grid = at_rest(model, (4, 5))
    grid.add(lbm.zou_he(model, "In", side="west", velocity=[y**2 / 500, 0]), grid.position[0] == 0)
    grid.add(lbm.no_slip(model, "Wall"), grid.position[0] == 3)
    expected = [np.arange(5) ** 2 / 500, np.zeros(5)]
    np.testing.assert_allclose(advance(grid, 2)[0][:, 1], expected, atol=1e-15)


@every_lattice
@pytest.mark.parametrize(
    "make",
    [
        lbm.curved_wall,
        lbm.free_slip,
        lbm.outflow,
        lambda model, name: lbm.zou_he(model, name, side="east", pressure=0),
    ],
)
def test_neighbours_are_asked_only_for_populations_that_point_back(stencil, make):
    """Ghost layers hold no others."""
    kernel = make(lbm.Model(stencil), "Boundary")
    for direction in range(1, len(stencil)):
        for read in (leaf for leaf in program(kernel, direction)[1] if isinstance(leaf, Access)):
            c = stencil.directions[read.component]
            assert all(c[axis] == -step for axis, step in enumerate(read.offset) if step)
