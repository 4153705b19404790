"""Schemes that differ in all that a schedule must handle, beside those that ship."""

from limen import (
    D2Q5,
    D2Q9,
    D3Q7,
    D3Q19,
    Field,
    Parameter,
    Payload,
    boundary,
    laplacian,
    lbm,
    scheme,
    sweep,
    x,
    y,
)
from limen.library.diffusion import dirichlet, heat, robin

NAMESPACE = "limen::test"

air = lbm.Model(D3Q19, lbm.TRT(), compressible=False, precisions=["f32"])
Tunnel = scheme(
    "Tunnel",
    lbm.stream_collide(air, "TunnelStep"),
    lbm.no_slip(air, "TunnelWall"),
    lbm.moving_wall(air, "TunnelInlet", velocity=Payload("velocity", 3)),
    lbm.outflow(air, "TunnelOutlet"),
    lbm.curved_wall(air, "TunnelBody", narrow_gaps=False),
)

water = lbm.Model(D2Q9, lbm.SRT(), force=Parameter("force", 2), precisions=["f16"])
Canal = scheme(
    "Canal",
    lbm.stream_collide(water, "CanalStep"),
    lbm.no_slip(water, "CanalWall"),
    lbm.moving_wall(water, "CanalBelt"),
    lbm.free_slip(water, "CanalSurface"),
)

u = Field("u")
Casting = scheme(
    "Casting",
    heat(3, u, "CastingStep", precisions=["f32"]),
    dirichlet(D3Q7, u, "CastingHold", precisions=["f32"]),
    robin(D3Q7, u, "CastingCool", precisions=["f32"]),
)

conductivity = Field("conductivity")
alpha = Parameter("alpha")
level = Payload("level")


@sweep(dimensions=2, precisions=["f64"])
def PlateStep():
    """Reaches two cells, reads a second field and knows where it is."""
    return {u.next: u + alpha * conductivity * laplacian(u, order=4) + (x - 2 * y) / 1024}


@boundary(D2Q5, precisions=["f64"])
def PlateRim(link):
    return {u[link.outside]: level + x * y / 512}


Plate = scheme("Plate", PlateStep, PlateRim, PlateRim)
