"""A periodic box without walls, with a collision that survives on coarse grids."""

from limen import D3Q19, Field, gradient, lbm, scheme

model = lbm.Model(D3Q19, lbm.Regularised())
pressure = Field("pressure")
velocity = Field("velocity", 3)

Step = lbm.stream_collide(model, "Step")
Vortex = scheme("Vortex", Step)

# Without the stress, the first steps would dissipate far more than the viscosity does.
du = gradient(velocity)
strain = [(du[a, b] + du[b, a]) / 2 for a, b in [(0, 0), (1, 1), (2, 2), (0, 1), (0, 2), (1, 2)]]
Start = lbm.initialise(model, "Start", pressure=pressure, velocity=velocity, strain_rate=strain)
Read = lbm.read_out(model, "Read", pressure=pressure, velocity=velocity)
