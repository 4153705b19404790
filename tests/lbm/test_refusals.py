"""Mistakes in a model or a boundary are refused with their cause."""

import pytest

from limen import D2Q9, D3Q7, D3Q19, Field, Parameter, SpecError, gradient, lbm

FLAT = lbm.Model(D2Q9)
HEAT = lbm.Tracer(D3Q7)
MISTAKES = {
    "temperature needs MRT.* not Cumulant": lambda: lbm.Model(D2Q9, lbm.Cumulant(), temperature=1),
    "temperature must be above 0": lambda: lbm.Model(D2Q9, temperature=-1),
    "a tracer starts with a stencil": lambda: lbm.Tracer(FLAT),
    "diffusivity must be above 0": lambda: lbm.Tracer(D3Q7, diffusivity=0),
    "lift on D3Q7 has 1 component": lambda: lbm.buoyancy(HEAT, 0.1),
    "a list of Tracer": lambda: lbm.stream_collide(FLAT, "K", tracers=HEAT),
    "the flow on D3Q7 has 2": lambda: lbm.stream_collide(FLAT, "K", tracers=[HEAT]).function(),
    "own cell only": lambda: lbm.Model(D3Q19, force=gradient(HEAT.value)).arrival(),
    "force on D2Q9 has 3 component": lambda: lbm.Model(D2Q9, force=[1, 0, 0]),
    "force on D3Q19 has 1 component": lambda: lbm.Model(D3Q19, force=Field("force")),
    "rate has 2 component": lambda: lbm.Model(D2Q9, rate=Parameter("omega", 2)),
    "`rate` must lie in": lambda: lbm.Model(D2Q9, rate=2),
    "`odd` must lie in": lambda: lbm.Model(D2Q9, lbm.Cumulant(odd=0)),
    "`bulk` must lie in": lambda: lbm.Model(D2Q9, lbm.Regularised(bulk=2.5)),
    "`even` must lie in": lambda: lbm.Model(D2Q9, lbm.MRT(even=-1)),
    "smagorinsky takes a number": lambda: lbm.Model(D2Q9, smagorinsky=True),
    "no value of parameter 'w'": lambda: lbm.Model(D2Q9, rate=Parameter("w", above=2)),
    "magic must be above 0": lambda: lbm.Model(D2Q9, lbm.TRT(magic=0)),
    "viscosity must be above 0": lambda: lbm.Model(D2Q9, viscosity=-0.1),
    "a rate or a viscosity, not both": lambda: lbm.Model(D2Q9, rate=1, viscosity=0.1),
    "one of the lattices .* not D3Q7": lambda: lbm.Model(D3Q7),
    "starts with a stencil": lambda: lbm.Model("D2Q9"),
    "an object such as SRT": lambda: lbm.Model(D2Q9, lbm.SRT),
    "forcing must be one of": lambda: lbm.Model(D2Q9, forcing="luo"),
    "f16 has too few digits": lambda: lbm.Model(D2Q9, zero_centred=False, precisions=["f16"]),
    "a density or a pressure": lambda: lbm.initialise(FLAT, "K", density=1, pressure=0),
    "density must be above 0": lambda: lbm.initialise(FLAT, "K", density=0),
    "strain_rate has 2": lambda: lbm.initialise(FLAT, "K", strain_rate=[0, 0]).function(),
    "read_out needs a field": lambda: lbm.read_out(FLAT, "K"),
    "velocity has 1 component": lambda: lbm.read_out(FLAT, "K", velocity=Field("u")).function(),
    "density must be a Field": lambda: lbm.read_out(FLAT, "K", density=1).function(),
    "velocity on D2Q9 has 3": lambda: lbm.far_field(FLAT, "K", velocity=[0, 0, 0]),
    "side must be one of": lambda: lbm.zou_he(FLAT, "K", side="top", pressure=0),
    "either a velocity or a pressure": lambda: lbm.zou_he(FLAT, "K", side="west"),
}


@pytest.mark.parametrize("message", MISTAKES)
def test_mistake_is_refused_with_its_cause(message):
    with pytest.raises(SpecError, match=message):
        MISTAKES[message]()
