"""A lattice Boltzmann model: what its sweeps and boundaries have to agree on."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from typing import Literal, get_args

from sympy import Expr, Rational, S, sqrt

from limen import D2Q9, D3Q15, D3Q19, D3Q27, Field, Parameter, SpecError, Stencil, let
from limen.kernel import checked_precisions
from limen.lbm import inputs, moments
from limen.lbm.collisions import TRT, Arrival, Collision, Linear
from limen.lbm.inputs import Components, Scalar
from limen.lbm.moments import HALF, Moments, Vector, label, powers
from limen.lbm.state import State, axis_pairs, deviatoric, squared_norm
from limen.lbm.tracer import arriving

Forcing = Literal["guo", "shan-chen", "exact-difference"]

_LATTICES = (D2Q9, D3Q15, D3Q19, D3Q27)
_OMEGA = Parameter("omega", above=0, below=2)


class Model:
    """A lattice, a collision, a viscosity and a body force, all in lattice units.

    Between steps the field `f` holds the populations after the collision.
    """

    def __init__(
        self,
        stencil: Stencil,
        collision: Collision | None = None,
        *,
        compressible: bool = True,
        rate: Scalar | None = None,
        viscosity: Scalar | None = None,
        smagorinsky: Scalar | None = None,
        force: Components | None = None,
        forcing: Forcing = "guo",
        temperature: Scalar | None = None,
        zero_centred: bool = True,
        precisions: Sequence[str] = ("f32", "f64"),
        field: str = "f",
    ) -> None:
        self.stencil = stencil
        self.collision = TRT() if collision is None else collision
        _check_lattice(stencil, self.collision)
        if forcing not in get_args(Forcing):
            raise SpecError(f"forcing must be one of {get_args(Forcing)}, not {forcing!r}")
        if temperature is not None and not isinstance(self.collision, Linear):
            raise SpecError(
                "a temperature needs MRT, SRT, TRT or Regularised, whose modes fluctuate "
                f"independently, not {type(self.collision).__name__}"
            )
        if "f16" in precisions and not zero_centred:
            raise SpecError("f16 has too few digits for plain populations: keep zero_centred=True")
        self.dimensions = stencil.dimensions
        self.compressible = compressible
        self.forcing = forcing
        self.zero_centred = zero_centred
        self.precisions = checked_precisions(precisions)
        self.rate = _shear_rate(rate, viscosity)
        self.smagorinsky = (
            None if smagorinsky is None else inputs.scalar("smagorinsky", smagorinsky)
        )
        self.force = self.vector("force", [0] * self.dimensions if force is None else force)
        self.temperature = (
            None if temperature is None else inputs.positive("temperature", temperature)
        )
        self.f = Field(field, lattice=stencil)

    def vector(self, name: str, value: Components) -> list[Expr]:
        """The components of `value`, which must have one for each axis."""
        return inputs.vector(f"{name} on {self.stencil.name}", value, self.dimensions)

    def at_rest(self, direction: int) -> Expr:
        """What `f` holds for a fluid at rest: zero, or the weight if populations are plain."""
        return S.Zero if self.zero_centred else self.stencil.weights[direction]

    def stored(self, populations: Vector) -> list[Expr]:
        """Populations minus their weights, in the form that `f` holds."""
        return [value + self.at_rest(q) for q, value in enumerate(populations)]

    def state(self) -> State:
        """The fluid in the own cell (in a boundary: the inside cell) after its collision."""
        own = self._centred([self.f[q] for q in range(len(self.stencil))])
        return self._observe(moments.from_populations(self.stencil, own), HALF)

    def prescribed(self, pressure: Scalar, velocity: Components) -> State:
        """The state that a collision leaves in a uniform flow."""
        excess = let("excess", 3 * inputs.scalar("pressure", pressure))
        u = [let("u", value) for value in self.vector("velocity", velocity)]
        return State(self.stencil, excess, self._inertia(excess), u, self._drift(HALF), {})

    def equilibrium(self, pressure: Scalar, velocity: Components) -> list[Expr]:
        """What `f` holds, direction by direction, in a uniform flow."""
        return self.stored(self.collision.populations(self.prescribed(pressure, velocity)))

    def arrival(self) -> Arrival:
        """Pulls the populations that the next collision of the own cell will see."""
        during = copy(self)
        during.rate, *during.force = map(arriving, (self.rate, *self.force))
        during.smagorinsky, during.temperature = (
            None if value is None else arriving(value)
            for value in (self.smagorinsky, self.temperature)
        )
        return during._arrival()

    def _arrival(self) -> Arrival:
        pulled = self._centred([self.f[-c, q] for q, c in enumerate(self.stencil.directions)])
        all_moments = moments.from_populations(self.stencil, pulled)
        state = self._observe(all_moments, -HALF)
        rate = self._local_rate(state)
        target = self._force_stress(state, rate)
        deviation = {i: let(f"neq_{label(i)}", state.stress[i] - target[i]) for i in target}
        equilibrium = replace(state, stress=target)
        return Arrival(pulled, all_moments, equilibrium, deviation, rate, self.temperature)

    def _centred(self, stored: Vector) -> list[Expr]:
        if self.zero_centred:
            return list(stored)
        return [let(f"g_{q}", value - self.at_rest(q)) for q, value in enumerate(stored)]

    def _inertia(self, excess: Expr) -> Expr:
        return let("rho", 1 + excess) if self.compressible else S.One

    def _drift(self, share: Rational) -> list[Expr]:
        return [let("half_force", share * component) for component in self.force]

    def _observe(self, raw: Moments, share: Rational) -> State:
        """The state of populations whose momentum is ρu plus `share` times the force."""
        d, drift = self.dimensions, self._drift(share)
        excess, flux = raw[powers(d)], [raw[powers(d, a)] for a in range(d)]
        inertia = self._inertia(excess)
        volume = let("volume", 1 / inertia)
        momentum = [let("momentum", j - v) for j, v in zip(flux, drift, strict=True)]
        u = [let(f"u_{moments.AXES[a]}", momentum[a] * volume) for a in range(d)]
        stress = {}
        for a, b in axis_pairs(d):
            index = powers(d, a, b)
            stress[index] = let(f"p_{label(index)}", raw[index] - u[a] * flux[b] - u[b] * drift[a])
        return State(self.stencil, excess, inertia, u, drift, stress)

    def _local_rate(self, state: State) -> Expr:
        """Adds the eddy viscosity C² |S|, solved for in closed form: Hou et al. 1996."""
        if self.smagorinsky is None:
            return self.rate
        tau = let("tau", 1 / self.rate)
        stress = let("stress", sqrt(let("norm2", 2 * squared_norm(deviatoric(state.stress)))))
        eddy = let("eddy", 18 * self.smagorinsky**2) * let("volume", 1 / state.inertia)
        return let("omega_local", 2 / (tau + sqrt(tau**2 + eddy * stress)))

    def _force_stress(self, state: State, rate: Expr) -> Moments:
        """The forcing schemes differ only by a multiple of FF/ρ in the equilibrium stress.

        Guo, Zheng and Shi 2002; Shan and Chen 1993; Kupershtokh, Medvedev and Karpov 2009.
        """
        delay = {"guo": S.Zero, "exact-difference": HALF, "shan-chen": 1 / rate - HALF}
        push = [let("push", let("delay", delay[self.forcing]) * v) for v in self.force]
        speed = [let("gain", v * let("volume", 1 / state.inertia)) for v in push]
        d = self.dimensions
        return {powers(d, a, b): let("target", push[a] * speed[b]) for a, b in axis_pairs(d)}


def _check_lattice(stencil: Stencil, collision: Collision) -> None:
    if not isinstance(stencil, Stencil):
        raise SpecError(f"a model starts with a stencil, such as D3Q19, not {stencil!r}")
    if not isinstance(collision, Collision):
        raise SpecError(f"the collision must be an object such as SRT(), not {collision!r}")
    if stencil not in _LATTICES:
        raise SpecError(f"a flow needs one of the lattices {_LATTICES}, not {stencil}")


def _shear_rate(rate: Scalar | None, viscosity: Scalar | None) -> Expr:
    if viscosity is None:
        return let("omega", inputs.relaxation_rate("rate", _OMEGA if rate is None else rate))
    if rate is not None:
        raise SpecError("give a model a rate or a viscosity, not both")
    return let("omega", 1 / (3 * inputs.positive("viscosity", viscosity) + HALF))
