"""Flow around bodies with curved walls, in a uniform wind."""

from limen import D3Q19, Field, Parameter, lbm, scheme

pressure = Field("pressure")
velocity = Field("velocity", 3)
speed, gust = Parameter("speed"), Parameter("gust")

# Near ω = 2, a regularised collision fills the undisturbed wind with ripples; cumulants do not.
model = lbm.Model(D3Q19, lbm.Cumulant(), smagorinsky=Parameter("smagorinsky"))

Step = lbm.stream_collide(model, "Step")
FarField = lbm.far_field(model, "FarField", velocity=[speed, 0, 0])
Surface = lbm.curved_wall(model, "Surface", narrow_gaps=False)
Tunnel = scheme("Tunnel", Step, FarField, Surface)

Start = lbm.initialise(model, "Start", velocity=[speed, gust, gust / 2])
Read = lbm.read_out(model, "Read", pressure=pressure, velocity=velocity)
