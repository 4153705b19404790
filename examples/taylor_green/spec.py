"""A periodic box without walls, with a collision that survives on coarse grids."""

from limen import D3Q19, Field, Sum, gradient, lbm, scheme, sweep

model = lbm.Model(D3Q19, lbm.Regularised())
pressure = Field("pressure")
velocity = Field("velocity", 3)

Step = lbm.stream_collide(model, "Step")
Vortex = scheme("Vortex", Step)

# Without the stress, the first steps would dissipate far more than the viscosity does.
du = gradient(velocity)
strain = [(du[a, b] + du[b, a]) / 2 for a, b in [(0, 0), (1, 1), (2, 2), (0, 1), (0, 2), (1, 2)]]
Start = lbm.initialise(model, "Start", pressure=pressure, velocity=velocity, strain_rate=strain)


@sweep
def Read():
    """The state of the flow, and its energy: kinetic, and that of its compression."""
    state = model.state()
    p, u = state.pressure, state.velocity
    kinetic = (1 + 3 * p) * sum(component**2 for component in u) / 2
    # With the density r = 1 + 3 p, this is (r ln r - r + 1) / 3 to third order.
    elastic = 3 * p**2 * (1 - p) / 2
    return {pressure: p, velocity: u, Sum("energy"): kinetic + elastic}
