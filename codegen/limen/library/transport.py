"""Finite-volume transport on face fields: fluxes, their boundaries, and continuity.

A face holds the amount that crosses its link in one step. All is in lattice units.
"""

from collections.abc import Callable
from math import prod
from typing import Any, TypeAlias

from limen import (
    Abs,
    Field,
    Kernel,
    Link,
    Max,
    Offset,
    Parameter,
    Payload,
    Random,
    Rational,
    SpecError,
    Stencil,
    add_to,
    boundary,
    let,
    shift,
    sqrt,
    sweep,
)
from limen.lbm.inputs import Components, Scalar, positive, scalar, vector
from limen.symbols import Expression, as_expression

# What leaves a cell towards an offset, given the face field.
Term: TypeAlias = Callable[[Field, Offset], Expression]

_DIFFUSIVITY = Parameter("diffusivity", above=0)
_FLUX = Payload("flux")


def _stencil(j: Field) -> Stencil:
    if not isinstance(j, Field) or j.faces is None:
        raise SpecError(f'a flux needs a face field, such as Field("j", faces=D3Q7), not {j!r}')
    return j.faces


def area(stencil: Stencil, c: Offset) -> Expression:
    """A link's share of a flux J, of which it carries area * c·J.

    It is 1 on D2Q5 and D3Q7. With diagonals, the Laplacian is isotropic: Thampi et al. 2013.
    """
    links = zip(stencil.directions, stencil.weights, strict=True)
    return 2 * stencil.weights[stencil.index(c)] / sum(w * d[0] ** 2 for d, w in links)


def diffusive(
    density: Scalar,
    diffusivity: Scalar = _DIFFUSIVITY,
    *,
    potential: Scalar = 0,
    force: Components | None = None,
    noise: Random | None = None,
) -> Term:
    """Nernst and Planck's flux -D (∇ρ + ρ ∇U - ρ F), with the potential U and the force F in kT.

    Scharfetter and Gummel's (1969) form, without its exponentials: an equilibrium is Boltzmann's to
    fourth order, and positive however steep U is. `noise` adds Dean's √(2 D ρ) ξ, for a density in
    particles per cell.
    """
    rho, energy = scalar("density", density), scalar("potential", potential)
    mobility = positive("diffusivity", diffusivity)
    if not isinstance(noise, Random | None):
        raise SpecError(f'noise takes a Random("seed"), not {noise!r}')

    def diffusion(j: Field, c: Offset) -> Expression:
        def midway(value: Expression) -> Expression:
            return (value + shift(value, c)) / 2

        conductance = let("conductance", area(_stencil(j), c) * midway(mobility))
        work = let("fall", _drop(energy, c))
        if force is not None:
            work += let("work", midway(c.dot(vector("force", force, len(c)))))
        both = let("both", rho + shift(rho, c))
        drift = let("drift", work / 2)
        # The first terms of drift / tanh(drift), which exceed |drift| as that does.
        fitting = let("fitting", 1 + let("third", work / 6) * drift)
        amount = conductance * let("drive", fitting * _drop(rho, c) + both * drift)
        if noise is None:
            return amount
        # Uniform numbers are cheaper than normal ones, and bounded. Their variance is 1/12.
        kick = let("kick", noise.uniform(j.directions.index(c)) - Rational(1, 2))
        return amount + let("spread", sqrt(12 * conductance)) * sqrt(Max(both, 0)) * kick

    return diffusion


def _drop(value: Expression, c: Offset) -> Expression:
    """From the own cell to its neighbour. A constant factor stays outside of the difference."""
    factor, varying = value.as_independent(
        *(symbol for symbol in value.free_symbols if not isinstance(symbol, Parameter)),
        as_Add=False,
    )
    return factor * let("drop", varying - shift(varying, c))


def advective(density: Scalar, velocity: Components) -> Term:
    """Each cell's content moves with its velocity, and goes to the cells that it then overlaps.

    That is Capuani, Pagonabarraga and Frenkel's (2004) scheme on D2Q9 and D3Q27. The other stencils
    lack some of those cells, and use upwind differences along the axes.
    """
    rho = scalar("density", density)

    def advection(j: Field, c: Offset) -> Expression:
        u = vector("velocity", velocity, len(c))
        complete = len(_stencil(j)) == 3 ** len(c)

        def leaving(towards: Offset) -> Expression:
            overlaps = (
                let("over", Max(step * speed, 0)) if step else let("stay", 1 - Abs(speed))
                for step, speed in zip(towards, u, strict=True)
                if step or complete
            )
            return let("leaving", rho * prod(overlaps))

        return leaving(c) - shift(leaving(-c), c) if complete or c.dot(c) == 1 else 0

    return advection


def flux(j: Field, *terms: Term, name: str = "Flux", add: bool = False, **options: Any) -> Kernel:
    """Sets the faces to the sum of the terms, or with `add` adds that to them."""
    stencil = _stencil(j)
    if not terms or not all(map(callable, terms)):
        raise SpecError("flux takes terms after its field, such as diffusive(rho)")

    def kernel() -> Any:
        amounts = {j.face(c): sum(term(j, c) for term in terms) for c in j.directions}
        return {add_to(face) if add else face: amount for face, amount in amounts.items()}

    causes = " and ".join(getattr(term, "__name__", "a term") for term in terms)
    verb = "Adds to each face" if add else "Sets each face to"
    kernel.__doc__ = f"{verb} the amount that crosses it in one step, by {causes}."
    # Many links take many registers, which small thread blocks share out with less waste.
    options.setdefault("threads", 128 if j.components > 4 else 256)
    return sweep(kernel, name=name, dimensions=stencil.dimensions, **options)


def continuity(j: Field, density: Field, name: str = "Continuity", **options: Any) -> Kernel:
    def kernel() -> Any:
        """One step of the continuity equation: a cell loses what leaves through its faces."""
        return {density: density - let("outflow", j.outflow)}

    options.setdefault("threads", 512)
    return sweep(kernel, name=name, dimensions=_stencil(j).dimensions, **options)


def fixed_flux(
    j: Field, name: str = "FixedFlux", *, value: Scalar | Components = _FLUX, **options: Any
) -> Kernel:
    """`value` is a flux vector, or one number: the flux into the wall, by default a payload."""
    stencil = _stencil(j)

    @boundary(stencil, name=name, **options)
    def kernel(link: Link) -> Any:
        """Sets the flux from the domain into the wall, per area and step; 0 closes the wall."""
        given = as_expression(value)
        along = link.c.dot(vector("the flux", given, len(link.c))) if given.is_Matrix else given
        return {j.face(link.c): area(stencil, link.c) * along}

    return kernel
