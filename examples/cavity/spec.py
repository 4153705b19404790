"""The square cavity. The cube uses the same kernels on D3Q19, from limen.library."""

from limen import D2Q9, Field, lbm, scheme

model = lbm.Model(D2Q9, lbm.TRT(), compressible=False)

Step = lbm.stream_collide(model, "Step")
Wall = lbm.no_slip(model, "Wall")
Lid = lbm.moving_wall(model, "Lid")
Cavity = scheme("Cavity", Step, Wall, Lid)

Read = lbm.read_out(model, "Read", density=Field("density"), velocity=Field("velocity", 2))
