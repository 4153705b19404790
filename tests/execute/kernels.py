"""Kernels that show what the executors do, beside those that ship."""

from limen import D3Q19, Field, sweep, x, y, z
from limen.library.diffusion import dirichlet, heat

NAMESPACE = "limen::test"

u = Field("u")
v = Field("v", 2)
n = Field("n", dtype=int)


@sweep(precisions=["f32"], threads=96)
def Tally():
    """Adds a number that tells the cell, so a cell that is taken twice or never shows."""
    return {u: u + 1 + x + 1000 * y + 100000 * z}


@sweep(precisions=["f32"])
def Mix():
    """Moves components between cells, and writes a second field."""
    return {v.next: [v[(1, 0, 0), 1], v[(0, -1, 1), 0]], u: n / 2}


WideHeat = heat(3, u, "WideHeat", order=4, precisions=["f64"])
HoldPair = dirichlet(D3Q19, v, "HoldPair", precisions=["f32"])
