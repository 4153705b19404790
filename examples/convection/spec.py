"""Natural convection: a flow on D2Q9 that carries heat on D2Q5, and is lifted by it."""

from limen import D2Q5, D2Q9, Field, Parameter, Sum, lbm, scheme, sweep

heat = lbm.Tracer(D2Q5)
force = lbm.buoyancy(heat, [0, Parameter("lift")])
flow = lbm.Model(D2Q9, lbm.TRT(), compressible=False, force=force)

Step = lbm.stream_collide(flow, "Step", tracers=[heat])
Held = lbm.fixed_value(heat, "Held")
Insulated = lbm.no_flux(heat, "Insulated")
Wall = lbm.no_slip(flow, "Wall")
Convection = scheme("Convection", Step, Held, Insulated, Wall)

temperature, velocity = Field("temperature"), Field("velocity", 2)


@sweep
def Read():
    """The state of the air, and the heat that its flow carries along x."""
    u = flow.state().velocity
    return {temperature: heat.value, velocity: u, Sum("carried"): u[0] * heat.value}
