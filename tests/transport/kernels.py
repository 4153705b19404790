"""The kernels that the C++ tests need beside those that ship."""

from limen import D3Q19, D3Q27, Field, Parameter, Payload, Random, lbm
from limen.library.reactions import Reaction, react, react_on_cells
from limen.library.transport import advective, continuity, diffusive, fixed_flux, flux

NAMESPACE = "limen::test"
F64 = {"precisions": ["f64"]}

rho, j = Field("rho"), Field("j", faces=D3Q27)
a, b, c = Field("a"), Field("b"), Field("c")
terms = diffusive(rho, 0.1, noise=Random("seed")), advective(rho, Parameter("velocity", 3))
mrt = lbm.MRT(bulk=0.7, odd=1.3, even=1.6)
warm = lbm.Model(D3Q19, mrt, temperature=Parameter("temperature"), precisions=["f32"])

KERNELS = [
    flux(j, *terms, name="NoisyFlux", **F64),
    fixed_flux(j, "ClosedLinks", value=0, **F64),
    continuity(j, rho, "LinkContinuity", **F64),
    react(Reaction({a: 1, b: 1}, {c: 2}), **F64),
    react_on_cells(Reaction({a: 1}, {b: 1}, Payload("rate")), **F64),
    lbm.stream_collide(warm, "Fluctuating"),
]
