"""Kernels that show what the executors do, beside those that ship."""

from limen import (
    D3Q7,
    D3Q19,
    D3Q27,
    Field,
    Maximum,
    Minimum,
    Parameter,
    Payload,
    Random,
    Sum,
    add_to,
    boundary,
    cell_list,
    shift,
    step,
    sweep,
    x,
    y,
    z,
)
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

j = Field("j", faces=D3Q27)
noise = Random("seed")
jitter = Parameter("jitter")
amount = Payload("amount")
total, lowest, highest = Sum("total"), Minimum("lowest"), Maximum("highest")


@sweep
def Spread():
    """Diffusion along all 13 links, at a rate that knows the place, with noise from both cells."""
    rate = (1 + x / 64 + y / 128 + z / 256) / 64
    return {
        j.face(c): rate * (u - u[c]) + jitter * (noise.normal(k % 4) + shift(noise.uniform(), c))
        if k in (0, 4, 11)
        else rate * (u - u[c]) + jitter * noise.normal(k % 4)
        for k, c in enumerate(j.directions)
    }


@boundary(D3Q27, precisions=["f64"])
def Seal(link):
    return {j.face(link.c): amount, total: amount}


@sweep(precisions=["f64"])
def Balance():
    return {add_to(u): -j.outflow, total: u, lowest: u, highest: u}


@cell_list(precisions=["f64"])
def Convert():
    """Moves a share of u that grows with the step into v, and counts its visits."""
    moved = amount * step * u
    return {add_to(u): -moved, add_to(v[0]): moved, add_to(n): 1, total: moved, lowest: amount}


@boundary(D3Q7, precisions=["f64"])
def Collect(link):
    return {add_to(v[link.outside, 1]): amount * u, total: 1}
