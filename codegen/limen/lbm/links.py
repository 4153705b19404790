"""What lattice Boltzmann boundaries share: the store, the forces, the stress and the normal."""

from collections.abc import Callable, Iterator
from functools import wraps
from itertools import combinations
from typing import Any

from sympy import And, Expr, Max, Not, Rational
from sympy.logic.boolalg import Boolean

from limen import Kernel, Link, Offset, Parameter, Sum, boundary, let
from limen.lbm import inputs
from limen.lbm.model import Model
from limen.lbm.moments import powers
from limen.lbm.state import deviatoric

Rule = Callable[[Link], Expr | None]

# Closer than this to ω = 1, a collision leaves too little of the stress to recover it.
_LEAST_KEPT = Rational(1, 100)


def link_rule(model: Model, name: str, *, forces: bool = True) -> Callable[[Rule], Kernel]:
    """Makes a boundary of a function that gives the population which comes back along a link.

    With `forces` it also sums the `force` on the boundary and its `torque` about the origin, by
    momentum exchange (Ladd 1994). The pressure of the fluid at rest counts as zero.
    """
    force = Sum("force", model.dimensions)
    planes = [(1, 2), (2, 0), (0, 1)] if model.dimensions == 3 else [(0, 1)]
    torque = inputs.vector("torque", Sum("torque", len(planes)), len(planes))

    def decorate(rule: Rule) -> Kernel:
        @wraps(rule)
        def stores(link: Link) -> dict[Any, Expr] | None:
            result = rule(link)
            if result is None:
                return None
            incoming = let("incoming", inputs.scalar("the incoming population", result))
            values = {model.f[link.outside, link.opposite]: incoming}
            if forces:
                rest = model.at_rest(link.direction)
                exchanged = let("exchanged", model.f[link.direction] + incoming - 2 * rest)
                c, r = link.c, link.midpoint
                values |= {force[a]: c[a] * exchanged for a in range(model.dimensions)}
                for k, (a, b) in enumerate(planes):
                    values[torque[k]] = let("arm", r[a] * c[b] - r[b] * c[a]) * exchanged
            return values

        return boundary(model.stencil, name=name, precisions=model.precisions)(stores)

    return decorate


def wall_velocity(model: Model) -> Expr:
    """The parameter that boundaries take for a velocity unless they are given one."""
    return Parameter("velocity", model.dimensions)


def shear_part(model: Model) -> Callable[[Link], Expr]:
    """What shear stress added to a link's populations before the inside cell's collision.

    It is recovered from what the collision kept, and fades out as the rate nears one.
    """
    shear = deviatoric(model.state().stress)
    kept = let("kept", 1 - model.rate)
    undo = let("undo", kept / Max(kept**2, _LEAST_KEPT**2))

    def part(link: Link) -> Expr:
        c, axes = link.c, range(model.dimensions)
        along = sum(c[a] * c[b] * shear[powers(len(axes), a, b)] for a in axes for b in axes)
        return let("sheared", Rational(9, 2) * link.weight * undo * let("along", along))

    return part


def along_face(link: Link) -> Iterator[tuple[Offset, Boolean]]:
    """Each way in which a link can meet a flat face or an inner edge at a slant.

    Gives the part of the link along the face, which ends in a domain cell, and the condition on
    the neighbours. At most one holds, and then also for the mirrored link from that cell, which
    is why reflection conserves mass.
    """
    axes = [axis for axis, step in enumerate(link.c) if step]

    def part(chosen: tuple[int, ...]) -> Offset:
        return Offset(step * (axis in chosen) for axis, step in enumerate(link.c))

    corners = [chosen for count in range(1, len(axes)) for chosen in combinations(axes, count)]
    for along in corners:
        open_side = [(link.in_domain(part(cell)), set(cell) <= set(along)) for cell in corners]
        yield part(along), And(*(test if wanted else Not(test) for test, wanted in open_side))
