"""Schemes that differ in all that a schedule must handle, beside those that ship."""

from limen import (
    D2Q5,
    D2Q9,
    D3Q7,
    D3Q19,
    Field,
    Mod,
    Parameter,
    Payload,
    Random,
    boundary,
    laplacian,
    lbm,
    scheme,
    step,
    sweep,
    x,
    y,
)
from limen.library.diffusion import robin

NAMESPACE = "limen::test"

# No two steps of a pass have the same.
pulse = 1 + Mod(step, 29) / 32
noise = Random("seed")

air = lbm.Model(D3Q19, lbm.TRT(), compressible=False, precisions=["f32"])
Tunnel = scheme(
    "Tunnel",
    lbm.stream_collide(air, "TunnelStep"),
    lbm.no_slip(air, "TunnelWall"),
    lbm.moving_wall(air, "TunnelInlet", velocity=pulse * Payload("velocity", 3)),
    lbm.outflow(air, "TunnelOutlet"),
    lbm.curved_wall(air, "TunnelBody", narrow_gaps=False),
)

water = lbm.Model(
    D2Q9, lbm.SRT(), force=Parameter("force", 2) * 2 * noise.uniform(), precisions=["f16"]
)
Canal = scheme(
    "Canal",
    lbm.stream_collide(water, "CanalStep"),
    lbm.no_slip(water, "CanalWall"),
    lbm.moving_wall(water, "CanalBelt", velocity=pulse * Parameter("velocity", 2)),
    lbm.free_slip(water, "CanalSurface"),
)

u = Field("u")
conductivity = Field("conductivity")
alpha = Parameter("alpha")
level = Payload("level")


@sweep(precisions=["f32"])
def CastingStep():
    return {u.next: u + alpha * laplacian(u) + pulse / 1024}


@boundary(D3Q7, precisions=["f32"])
def CastingHold(link):
    return {u[link.outside]: pulse * level}


Casting = scheme(
    "Casting", CastingStep, CastingHold, robin(D3Q7, u, "CastingCool", precisions=["f32"])
)


@sweep(dimensions=2, precisions=["f64"])
def PlateStep():
    """Reaches two cells, reads a second field and knows where it is, and has noise."""
    source = (x - 2 * y + noise.normal()) / 1024
    return {u.next: u + alpha * conductivity * laplacian(u, order=4) + source}


@boundary(D2Q5, precisions=["f64"])
def PlateRim(link):
    return {u[link.outside]: level + x * y / 512}


Plate = scheme("Plate", PlateStep, PlateRim, PlateRim)
