"""The kernels of a coupled solver. transport_peers.py asks the peers for the same."""

from limen import D2Q5, D3Q7, D3Q19, D3Q27, Field, Parameter, Random, Rational, Sum, lbm, sweep
from limen.library.reactions import Reaction, react, react_on_cells
from limen.library.transport import advective, continuity, diffusive, fixed_flux, flux

NAMESPACE = "limen::benchmark"
F32 = {"precisions": ["f32"]}

rho, phi, u = Field("rho"), Field("phi"), Field("u", 3)
a, b, c = Field("a"), Field("b"), Field("c")
noise = Random("seed")


def on_faces(stencil):
    j = Field("j", faces=stencil)
    n = j.components
    return [
        flux(j, diffusive(rho, potential=phi), name=f"Diffuse{n}", **F32),
        flux(j, diffusive(rho, potential=phi, noise=noise), name=f"DiffuseNoisily{n}", **F32),
        flux(j, advective(rho, u), name=f"Advect{n}", add=True, **F32),
        continuity(j, rho, f"Continuity{n}", **F32),
    ]


reaction = Reaction({a: 2, b: 1}, {c: 1})
heat = lbm.Tracer(D3Q7, **F32)
lifted = lbm.buoyancy(heat, [0, 0, Rational(1, 1000)])
buoyant = lbm.Model(D3Q19, compressible=False, rate=1.6, force=lifted, **F32)
mrt = lbm.MRT(bulk=1.2, odd=1.1, even=1.3)
fluctuating = lbm.Model(D3Q19, mrt, rate=1.6, temperature=Parameter("temperature"), **F32)

KERNELS = [
    sweep(lambda: {Sum("mass"): rho}, name="Mass", **F32),
    on_faces(D3Q7),
    on_faces(D3Q27),
    fixed_flux(Field("j", faces=D3Q27), "FixedFlux13", value=Parameter("flux"), **F32),
    react(reaction, **F32),
    react_on_cells(reaction, **F32),
    lbm.advect_diffuse(heat, "TracerD3Q7", velocity=u),
    lbm.advect_diffuse(lbm.Tracer(D2Q5, **F32), "TracerD2Q5", velocity=Field("u", 2)),
    lbm.fixed_value(heat, "FixedValueD3Q7", value=Parameter("value")),
    lbm.no_flux(heat, "NoFluxD3Q7"),
    lbm.stream_collide(buoyant, "BuoyantD3Q19", tracers=[heat]),
    lbm.stream_collide(fluctuating, "FluctuatingD3Q19"),
]
