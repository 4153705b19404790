"""Flow around bodies with curved walls, in a uniform wind."""

from limen import D3Q19, Field, Parameter, lbm, scheme

pressure = Field("pressure")
velocity = Field("velocity", 3)
wind = [Parameter("speed"), 0, 0]

# The bulk viscosity damps sound, and the eddy viscosity what the grid cannot resolve.
model = lbm.Model(D3Q19, lbm.Regularised(bulk=1), smagorinsky=Parameter("smagorinsky"))

Step = lbm.stream_collide(model, "Step")
FarField = lbm.far_field(model, "FarField", velocity=wind)
Surface = lbm.curved_wall(model, "Surface", narrow_gaps=False)
Tunnel = scheme("Tunnel", Step, FarField, Surface)

Start = lbm.initialise(model, "Start", velocity=wind)
Read = lbm.read_out(model, "Read", pressure=pressure, velocity=velocity)
