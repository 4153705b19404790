"""The schemes that `advance` is timed on; one for each precision, so that they compile at once."""

from limen import D2Q9, D3Q7, D3Q19, D3Q27, Field, lbm, scheme
from limen.library.diffusion import dirichlet, heat, robin

NAMESPACE = "limen::benchmark"

F32 = ("f32",)


def cavity(suffix, model):
    return (
        lbm.stream_collide(model, "Step" + suffix),
        lbm.no_slip(model, "Wall" + suffix),
        lbm.moving_wall(model, "Lid" + suffix, density=1),
    )


def trt(stencil, precision="f32"):
    return lbm.Model(stencil, lbm.TRT(), compressible=False, precisions=(precision,))


model = trt(D3Q19)
Step, Wall, Lid = cavity("", model)
Outflow = lbm.outflow(model, "Outflow", pressure=None)
Curved = lbm.curved_wall(model, "Curved", narrow_gaps=False)
u = Field("u")
Heat = heat(3, u, precisions=F32)

SCHEMES = [
    scheme("Pack", Step, Wall),
    scheme("Cavity", Step, Wall, Lid),
    scheme("Channel", Step, Wall, Lid, Outflow, Curved),
    scheme("CavityDouble", *cavity("Double", trt(D3Q19, "f64"))),
    scheme("CavityHalf", *cavity("Half", trt(D3Q19, "f16"))),
    scheme("CavityD2Q9", *cavity("D2Q9", trt(D2Q9))),
    scheme("CavityD3Q27", *cavity("D3Q27", lbm.Model(D3Q27, lbm.Cumulant(), precisions=F32))),
    scheme("HeatedBox", Heat, dirichlet(D3Q7, u, precisions=F32)),
    scheme("CooledPack", Heat, robin(D3Q7, u, precisions=F32)),
]
