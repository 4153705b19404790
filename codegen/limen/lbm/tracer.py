"""Advection and diffusion of a scalar, such as heat or a solute, on a lattice of its own."""

from collections.abc import Sequence
from typing import Any

from sympy import Expr, Rational

from limen import (
    Field,
    Kernel,
    Link,
    Parameter,
    Payload,
    SpecError,
    Stencil,
    Sum,
    boundary,
    let,
    sweep,
)
from limen.expressions import substitute
from limen.kernel import checked_precisions
from limen.lbm import inputs
from limen.lbm.inputs import Components, Scalar
from limen.lbm.moments import HALF, Vector, dot
from limen.symbols import Access

_DIFFUSIVITY = Parameter("diffusivity", above=0)
_VALUE = Payload("value")
_MOST_STABLE = Rational(1, 4)


class _TracerPopulations(Field):
    """Marks the fields that `arriving` pulls."""


def arriving(value: Expr) -> Expr:
    """`value` as a collision sees it: with what streams into the cell for each tracer's own."""

    def pull(part: Expr) -> Expr:
        if not (isinstance(part, Access) and isinstance(part.field, _TracerPopulations)):
            return part
        if part.offset or part.field.lattice is None:
            raise SpecError(f"a flow can depend on a tracer in the own cell only, not on {part}")
        return part.field[-part.field.lattice.directions[part.component], part.component]

    return substitute(value, pull)


class Tracer:
    """A scalar C with ∂C/∂t + ∇·(C u) = ∇·(D ∇C), by two relaxation times: Ginzburg 2005.

    Between steps the field `g` holds the populations after the collision, and `value` is their sum.
    """

    def __init__(
        self,
        stencil: Stencil,
        *,
        diffusivity: Scalar = _DIFFUSIVITY,
        magic: Scalar = _MOST_STABLE,
        precisions: Sequence[str] = ("f32", "f64"),
        field: str = "g",
    ) -> None:
        if not isinstance(stencil, Stencil):
            raise SpecError(f"a tracer starts with a stencil, such as D3Q7, not {stencil!r}")
        self.stencil = stencil
        self.precisions = checked_precisions(precisions)
        self.g = _TracerPopulations(field, lattice=stencil)
        self.value = let("tracer", sum(self.g))
        self._cs2 = dot([c[0] ** 2 for c in stencil], stencil.weights)
        lag = let("lag", inputs.positive("diffusivity", diffusivity) / self._cs2)
        self._odd = let("tracer_odd", 1 / (lag + HALF))
        self._even = let("tracer_even", 1 / (inputs.positive("magic", magic) / lag + HALF))

    def vector(self, name: str, value: Components) -> list[Expr]:
        """The components of `value`, which must have one for each axis."""
        return inputs.vector(f"{name} on {self.stencil.name}", value, self.stencil.dimensions)

    def equilibrium(self, value: Expr, velocity: Vector) -> list[Expr]:
        """The populations of a uniform tracer that moves with `velocity`."""
        links = zip(self.stencil.directions, self.stencil.weights, strict=True)
        return [w * value * (1 + dot(c, velocity) / self._cs2) for c, w in links]

    def step(self, velocity: Vector) -> dict[Any, Expr]:
        """What a sweep stores that pulls the populations and collides them."""
        stencil, value = self.stencil, arriving(self.value)
        odd_rate, even_rate = arriving(self._odd), arriving(self._even)
        g = [arriving(population) for population in self.g]
        # The rest population pays for what the others gain, so rounding has no steady drift.
        after = {0: g[0]}
        for q, (c, w) in enumerate(zip(stencil.directions, stencil.weights, strict=True)):
            if q in after:
                continue
            back = stencil.opposite(q)
            carried = let("carried", 2 * w / self._cs2 * value) * let("along", dot(c, velocity))
            even = even_rate * let("even_gap", 2 * w * value - let("pair", g[q] + g[back]))
            odd = odd_rate * let("odd_gap", carried - let("net", g[q] - g[back]))
            gain, turn = let("gain", even), let("turn", odd)
            after[q] = g[q] + HALF * let("forth", gain + turn)
            after[back] = g[back] + HALF * let("back", gain - turn)
            after[0] -= gain
        return {self.g.next[q]: population for q, population in after.items()}


def buoyancy(tracer: Tracer, lift: Components, reference: Scalar = 0) -> list[Expr]:
    """Boussinesq's force, for `Model(force=...)`. `lift` is -β g, for an expansion of β."""
    excess = let("buoyant", tracer.value - inputs.scalar("reference", reference))
    return [component * excess for component in tracer.vector("lift", lift)]


def advect_diffuse(
    tracer: Tracer, name: str, *, velocity: Components, threads: int = 512
) -> Kernel:
    """One time step in a given flow. For a flow that is solved too, see `stream_collide`."""

    def step() -> dict[Any, Expr]:
        """One time step of advection and diffusion."""
        return tracer.step([arriving(u) for u in tracer.vector("velocity", velocity)])

    return sweep(step, name=name, precisions=tracer.precisions, threads=threads)


def initialise_tracer(
    tracer: Tracer, name: str, *, value: Scalar, velocity: Components | None = None
) -> Kernel:
    """Sets the populations from the tracer's `value`, by default in a fluid at rest."""
    at_rest = [0] * tracer.stencil.dimensions

    def fill() -> dict[Any, Expr]:
        """Sets the populations of a tracer to their equilibrium."""
        u = tracer.vector("velocity", at_rest if velocity is None else velocity)
        populations = tracer.equilibrium(let("value", inputs.scalar("value", value)), u)
        return dict(zip(tracer.g, populations, strict=True))

    return sweep(fill, name=name, precisions=tracer.precisions)


def read_tracer(tracer: Tracer, name: str, *, value: Field) -> Kernel:
    """Writes the tracer into the field `value`. Runs between steps."""

    def read() -> dict[Any, Expr]:
        """Reads a tracer from its populations."""
        return inputs.into("value", value, [tracer.value])

    return sweep(read, name=name, precisions=tracer.precisions)


def fixed_value(tracer: Tracer, name: str, *, value: Scalar = _VALUE) -> Kernel:
    """A Dirichlet wall or inlet; `value` is by default a payload of that name."""
    inflow = Sum("inflow")

    @boundary(tracer.stencil, name=name, precisions=tracer.precisions)
    def rule(link: Link) -> dict[Any, Expr]:
        """Holds a tracer at a value halfway along the link: anti-bounce-back."""
        leaving = tracer.g[link.direction]
        incoming = let("incoming", 2 * link.weight * inputs.scalar("value", value) - leaving)
        return {tracer.g[link.outside, link.opposite]: incoming, inflow: incoming - leaving}

    return rule


def no_flux(tracer: Tracer, name: str) -> Kernel:
    """A wall of any shape and thickness that lets nothing through."""

    @boundary(tracer.stencil, name=name, precisions=tracer.precisions)
    def rule(link: Link) -> dict[Any, Expr]:
        """A wall that no tracer crosses: bounce-back."""
        return {tracer.g[link.outside, link.opposite]: tracer.g[link.direction]}

    return rule
