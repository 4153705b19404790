"""The kernels that the C++ tests need beside those that ship."""

from limen import D2Q9, D3Q19, Field, Parameter, Payload, lbm

NAMESPACE = "limen::test"

velocity = Field("velocity", 2)
stress = Field("stress", 3)
force = Parameter("force", 2)

srt = lbm.Model(D2Q9, lbm.SRT(), force=force, precisions=("f16", "f64"))
kbc = lbm.Model(D2Q9, lbm.KBC(), smagorinsky=0.1, precisions=("f32",))
plain = lbm.Model(D2Q9, lbm.SRT(), force=force, zero_centred=False, precisions=("f64",))
single = lbm.Model(D3Q19, lbm.Cumulant(), force=Parameter("force", 3), precisions=("f32",))

KERNELS = [
    lbm.stream_collide(srt, "Step"),
    lbm.no_slip(srt, "Wall"),
    lbm.moving_wall(srt, "Lid", density=1),
    lbm.stream_collide(plain, "PlainStep"),
    lbm.no_slip(plain, "PlainWall"),
    lbm.stream_collide(single, "ForcedCumulant"),
    lbm.initialise(kbc, "Start", velocity=velocity),
    lbm.stream_collide(kbc, "Entropic"),
    lbm.read_stress(kbc, "ReadStress", stress=stress),
    lbm.moving_wall(kbc, "Inlet", velocity=Payload("velocity", 2)),
    lbm.one_cell_wall(kbc, "OneCellWall"),
    lbm.free_slip(kbc, "FreeSlip"),
    lbm.fixed_pressure(kbc, "FixedPressure"),
    lbm.far_field(kbc, "FarField"),
    lbm.zou_he(kbc, "ZouHe", side="east", pressure=0),
]
