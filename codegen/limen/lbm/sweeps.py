"""The kernels that visit every cell: the time step, initialisation and read-out."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from sympy import Expr

from limen import Field, Kernel, SpecError, let, sweep
from limen.lbm import inputs
from limen.lbm.inputs import Components, Scalar
from limen.lbm.model import Model
from limen.lbm.moments import powers
from limen.lbm.state import deviatoric
from limen.lbm.tracer import Tracer

Stores = dict[Any, Expr]


def stream_collide(
    model: Model, name: str, *, tracers: Sequence[Tracer] = (), threads: int = 256
) -> Kernel:
    """One time step: pulls the populations and collides them, with those of the `tracers`."""
    if not isinstance(tracers, Sequence) or not all(isinstance(t, Tracer) for t in tracers):
        raise SpecError(f"tracers takes a list of Tracer objects, not {tracers!r}")

    def step() -> Stores:
        arrival = model.arrival()
        after = model.stored(model.collision.collide(arrival))
        stores = {model.f.next[q]: value for q, value in enumerate(after)}
        for tracer in tracers:
            stores |= tracer.step(tracer.vector("the flow", arrival.equilibrium.velocity))
        return stores

    kind = "compressible" if model.compressible else "incompressible"
    step.__doc__ = (
        f"One time step of {kind} {type(model.collision).__name__} on {model.stencil.name}."
    )
    return _sweep(model, name, step, threads=threads)


def initialise(
    model: Model,
    name: str,
    *,
    velocity: Components | None = None,
    density: Scalar | None = None,
    pressure: Scalar | None = None,
    strain_rate: Components | None = None,
) -> Kernel:
    """Sets the populations of a flow, which by default is at rest with density one.

    `strain_rate`, (∇u + ∇uᵀ)/2 in the order of `stress`, spares the start its transient.
    """
    if density is not None and pressure is not None:
        raise SpecError("initialise takes a density or a pressure, not both")
    if density is not None:
        pressure = let("pressure", let("excess", inputs.positive("density", density) - 1) / 3)

    def fill() -> Stores:
        """Sets the populations from the state of the flow."""
        state = model.prescribed(
            0 if pressure is None else pressure,
            [0] * model.dimensions if velocity is None else velocity,
        )
        if strain_rate is not None:
            order = _tensor_order(model)
            strain = inputs.vector("strain_rate", strain_rate, len(order))
            factor = let("factor", 2 * (1 - 1 / model.rate) / 3) * state.inertia
            state = replace(state, stress={i: factor * strain[k] for k, i in enumerate(order)})
        populations = model.stored(model.collision.populations(state))
        return {model.f[q]: value for q, value in enumerate(populations)}

    return _sweep(model, name, fill)


def read_out(
    model: Model,
    name: str,
    *,
    density: Field | None = None,
    pressure: Field | None = None,
    velocity: Field | None = None,
) -> Kernel:
    """Writes the flow into the fields that are given. Runs between steps."""
    if density is None and pressure is None and velocity is None:
        raise SpecError("read_out needs a field for the density, the pressure or the velocity")

    def read() -> Stores:
        """Reads the state of the flow from the populations."""
        state = model.state()
        return {
            **inputs.into("density", density, [state.density]),
            **inputs.into("pressure", pressure, [state.pressure]),
            **inputs.into("velocity", velocity, state.velocity),
        }

    return _sweep(model, name, read)


def read_stress(model: Model, name: str, *, stress: Field) -> Kernel:
    """Writes the deviatoric viscous stress, xx yy xy or xx yy zz xy xz yz.

    A collision can erase the stress, so this runs just before the sweep, after the boundaries.
    """

    def read() -> Stores:
        """Reads the deviatoric viscous stress that the next collision will see."""
        arrival = model.arrival()
        shear, factor = deviatoric(arrival.deviation), let("factor", arrival.rate / 2 - 1)
        return inputs.into("stress", stress, [factor * shear[i] for i in _tensor_order(model)])

    return _sweep(model, name, read)


def _sweep(model: Model, name: str, body: Callable[[], Stores], threads: int = 256) -> Kernel:
    return sweep(
        body, name=name, dimensions=model.dimensions, precisions=model.precisions, threads=threads
    )


def _tensor_order(model: Model) -> list[tuple[int, ...]]:
    d = model.dimensions
    cross = [powers(d, a, b) for a in range(d) for b in range(a + 1, d)]
    return [powers(d, a, a) for a in range(d)] + cross
