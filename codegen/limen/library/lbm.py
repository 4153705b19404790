"""Two lattice Boltzmann solvers: D3Q19 TRT with every common boundary, and the D3Q27 cumulant."""

from limen import D3Q19, D3Q27, Field, lbm, scheme

density = Field("density")
velocity = Field("velocity", 3)

trt = lbm.Model(D3Q19, lbm.TRT(), compressible=False)
cumulant = lbm.Model(D3Q27, lbm.Cumulant())

KERNELS = [
    lbm.initialise(trt, "InitialiseD3Q19", density=density, velocity=velocity),
    scheme(
        "CavityD3Q19",
        lbm.stream_collide(trt, "TrtD3Q19"),
        lbm.no_slip(trt, "NoSlipD3Q19"),
        lbm.moving_wall(trt, "MovingWallD3Q19"),
    ),
    lbm.read_out(trt, "ReadOutD3Q19", density=density, velocity=velocity),
    lbm.curved_wall(trt, "CurvedWallD3Q19"),
    lbm.outflow(trt, "OutflowD3Q19"),
    lbm.initialise(cumulant, "InitialiseD3Q27", density=density, velocity=velocity),
    lbm.stream_collide(cumulant, "CumulantD3Q27"),
    lbm.read_out(cumulant, "ReadOutD3Q27", density=density, velocity=velocity),
    lbm.no_slip(cumulant, "NoSlipD3Q27"),
    lbm.moving_wall(cumulant, "MovingWallD3Q27", density=1),
]
