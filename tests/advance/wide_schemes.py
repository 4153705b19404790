"""Schemes for the paths through the tiles that those of schemes.py do not take."""

from itertools import product

from limen import (
    D2Q5,
    D2Q9,
    D3Q7,
    D3Q15,
    D3Q27,
    Field,
    Mod,
    Parameter,
    Payload,
    boundary,
    laplacian,
    lbm,
    scheme,
    step,
    sweep,
)
from limen.library.diffusion import dirichlet, dirichlet_wall, heat, neumann

NAMESPACE = "limen::test"

u = Field("u")
pair = Field("u", 2)
alpha = Parameter("alpha")


@sweep(dimensions=3, precisions=["f64"])
def BlurStep():
    """Weighs each of 27 cells differently, so that no two can be mistaken for each other."""
    cells = enumerate(product((-1, 0, 1), repeat=3), start=1)
    return {u.next: u + alpha * sum(weight * (u[at] - u) for weight, at in cells) / 378}


Blur = scheme("Blur", BlurStep, dirichlet(D3Q27, u, "BlurHold", precisions=["f64"]))

Star = scheme(
    "Star",
    heat(3, u, "StarStep", order=4, precisions=["f32"]),
    dirichlet(D3Q7, u, "StarHold", precisions=["f32"]),
)

level = Payload("level")


@boundary(D3Q7, precisions=["f32"])
def RampHold(link):
    """Its cells change, although it is the only boundary and reads none."""
    return {u[link.outside]: level * Mod(step, 13)}


Ramp = scheme("Ramp", Star.sweep, RampHold)


@sweep(dimensions=3, precisions=["f32"])
def PairStep():
    """Two species that diffuse and turn into each other."""
    spread = laplacian(pair)
    return {
        pair.next[0]: pair[0] + alpha * (spread[0] - pair[1] / 4),
        pair.next[1]: pair[1] + alpha * (spread[1] / 2 + pair[0] / 4),
    }


Pair = scheme("Pair", PairStep, dirichlet(D3Q7, pair, "PairHold", precisions=["f32"]))

Sheet = scheme(
    "Sheet",
    heat(2, u, "SheetStep", precisions=["f32"]),
    neumann(D2Q5, u, "SheetFlux", precisions=["f32"]),
    dirichlet_wall(D2Q5, u, "SheetWall", precisions=["f32"]),
)

gas = lbm.Model(D3Q27, lbm.Cumulant(), precisions=["f32"])
Duct = scheme(
    "Duct",
    lbm.stream_collide(gas, "DuctStep"),
    lbm.no_slip(gas, "DuctWall"),
    lbm.free_slip(gas, "DuctMirror"),
)

wind = lbm.Model(D3Q15, lbm.SRT(), force=Field("force", 3), precisions=["f16"])
Vent = scheme(
    "Vent",
    lbm.stream_collide(wind, "VentStep"),
    lbm.fixed_pressure(wind, "VentOutlet"),
    lbm.far_field(wind, "VentSky"),
)

oil = lbm.Model(D2Q9, lbm.SRT(), compressible=False, precisions=["f64"])
velocity = Field("velocity", 2)
slip = Parameter("slip")


@sweep(dimensions=2, precisions=["f64"])
def FilmStep():
    """A step that also writes the velocity."""
    arrival = oil.arrival()
    after = oil.stored(oil.collision.collide(arrival))
    return {
        **{oil.f.next[q]: value for q, value in enumerate(after)},
        **{velocity[axis]: arrival.equilibrium.velocity[axis] for axis in range(2)},
    }


@lbm.link_rule(oil, "FilmWall")
def FilmWall(link):
    """A wall that moves with a share of the fluid's velocity along x."""
    return oil.f[link.direction] - 6 * link.weight * link.c[0] * slip * oil.state().velocity[0]


Film = scheme("Film", FilmStep, FilmWall, lbm.zou_he(oil, "FilmInlet", side="west", pressure=0))

heat_field = Field("heat")


@sweep(dimensions=2, precisions=["f64"])
def WarmStep():
    """A step that also conducts heat, through walls too."""
    after = oil.stored(oil.collision.collide(oil.arrival()))
    return {
        **{oil.f.next[q]: value for q, value in enumerate(after)},
        heat_field.next: heat_field + laplacian(heat_field) / 8,
    }


OilWall = lbm.no_slip(oil, "OilWall")
Warm = scheme("Warm", WarmStep, OilWall)

Maze = scheme("Maze", lbm.stream_collide(oil, "MazeStep"), *[lbm.moving_wall(oil, "MazeBelt")] * 12)
