"""Every collision on D3Q19 and D3Q27. peers.py asks lbmpy for the same, under the same names."""

from limen import D3Q19, D3Q27, lbm

NAMESPACE = "limen::benchmark"

INCOMPRESSIBLE = {
    "Srt": lbm.SRT(),
    "Trt": lbm.TRT(),
    "Mrt": lbm.MRT(bulk=1.2, odd=1.1, even=1.3),
    "Regularised": lbm.Regularised(),
}
COMPRESSIBLE = {"Central": lbm.CentralMoments(), "Cumulant": lbm.Cumulant(), "Kbc": lbm.KBC()}


def step(name, stencil, collision):
    precisions = ("f32", "f64") if name == "TrtD3Q19" else ("f32",)
    compressible = collision in COMPRESSIBLE.values()
    model = lbm.Model(stencil, collision, compressible=compressible, precisions=precisions)
    return lbm.stream_collide(model, name)


KERNELS = [
    step(name + stencil.name, stencil, collision)
    for name, collision in (INCOMPRESSIBLE | COMPRESSIBLE).items()
    for stencil in (D3Q19, D3Q27)
]
