"""Flow under a body force through spheres, with a wall that is written here."""

from limen import D3Q19, Field, Parameter, Payload, Piecewise, lbm, scheme

model = lbm.Model(D3Q19, lbm.TRT(), compressible=False, force=[Parameter("force"), 0, 0])
f = model.f
distance = Payload("distance")


@lbm.link_rule(model, "Sphere")
def Sphere(link):
    """Central linear interpolation: Ginzburg, Verhaeghe and d'Humières 2008.

    With TRT, the drag of a slow flow then does not depend on the viscosity.
    """
    slope = f[link.behind, link.direction] - f[link.opposite]
    correction = (1 - 2 * distance) / (1 + 2 * distance) * slope
    return f[link.direction] + Piecewise((correction, link.in_domain(link.behind)), (0, True))


Step = lbm.stream_collide(model, "Step")
Packing = scheme("Packing", Step, Sphere)

Read = lbm.read_out(model, "Read", velocity=Field("velocity", 3))
