"""Walls: bounce-back, at rest or moving, halfway or interpolated, and specular reflection."""

from collections.abc import Callable
from typing import TypeAlias

from sympy import Expr, Max, Piecewise, Rational

from limen import Kernel, Link, Payload, let
from limen.lbm import inputs
from limen.lbm.inputs import Components, Scalar
from limen.lbm.links import along_face, link_rule, shear_part, wall_velocity
from limen.lbm.model import Model
from limen.lbm.moments import HALF, dot

_DISTANCE = Payload("distance")

WallVelocity: TypeAlias = Components | Callable[[Link], Components]


def no_slip(model: Model, name: str) -> Kernel:
    """A wall at rest."""

    @link_rule(model, name)
    def rule(link: Link) -> Expr:
        """A wall at rest, halfway along the link: bounce-back."""
        return model.f[link.direction]

    return rule


def moving_wall(
    model: Model, name: str, *, velocity: WallVelocity | None = None, density: Scalar | None = None
) -> Kernel:
    """A moving wall or a velocity inlet; `velocity` is by default a parameter of that name.

    A compressible model takes the density of the inside cell, unless `density` is given.
    """
    push = _wall_push(model, wall_velocity(model) if velocity is None else velocity, density)

    @link_rule(model, name)
    def rule(link: Link) -> Expr:
        """A moving wall or velocity inlet, halfway along the link: Ladd 1994."""
        return model.f[link.direction] + push(link)

    return rule


def curved_wall(
    model: Model,
    name: str,
    *,
    velocity: WallVelocity | None = None,
    density: Scalar | None = None,
    narrow_gaps: bool = True,
) -> Kernel:
    """Bouzidi's interpolated bounce-back, at the payload `distance` along the link.

    Where no fluid lies behind the inside cell it takes the form of `one_cell_wall`, or without
    `narrow_gaps`, which needs neither the rate nor the other populations, plain bounce-back.
    """
    push = _wall_push(model, velocity, density)
    earlier = _before_collision(model)

    @link_rule(model, name)
    def rule(link: Link) -> Expr:
        """A wall at `distance` along the link: Bouzidi, Firdaouss and Lallemand 2001."""
        behind = Piecewise(
            (model.f[link.behind, link.direction], link.in_domain(link.behind)),
            (earlier(link) if narrow_gaps else model.f[link.direction], True),
        )
        return _interpolate(model, link, let("behind", behind), push(link))

    return rule


def one_cell_wall(
    model: Model, name: str, *, velocity: WallVelocity | None = None, density: Scalar | None = None
) -> Kernel:
    """Interpolated bounce-back that reads the inside cell alone.

    Second order, except within 0.01 of ω = 1, where near walls move towards the link's middle.
    """
    push = _wall_push(model, velocity, density)
    earlier = _before_collision(model)

    @link_rule(model, name)
    def rule(link: Link) -> Expr:
        """A wall at `distance` along the link, from one cell: after Zhao and Yong 2017."""
        return _interpolate(model, link, earlier(link), push(link))

    return rule


def free_slip(model: Model, name: str) -> Kernel:
    """A wall without friction, or a plane of symmetry, of any staircase shape."""

    @link_rule(model, name)
    def rule(link: Link) -> Expr:
        """Specular reflection, with the normal taken from the neighbouring cells."""
        mirrored = [
            (model.f[step, link.stencil.index(link.c - 2 * step)], is_face)
            for step, is_face in along_face(link)
        ]
        return Piecewise(*mirrored, (model.f[link.direction], True))

    return rule


def _wall_push(
    model: Model, velocity: WallVelocity | None, density: Scalar | None
) -> Callable[[Link], Expr]:
    """What a wall's motion adds to a reflected population: -6 w ρ c·u."""
    rho = model.state().inertia if density is None else inputs.positive("density", density)

    def push(link: Link) -> Expr:
        if velocity is None:
            return Rational(0)
        u = model.vector("velocity", velocity(link) if callable(velocity) else velocity)
        return rho * let("push", -6 * link.weight * let("speed", dot(link.c, u)))

    return push


def _before_collision(model: Model) -> Callable[[Link], Expr]:
    """The leaving population as it arrived, which to first order is that of the cell behind."""
    sheared = shear_part(model)
    return lambda link: let("earlier", model.f[link.direction] + model.rate * sheared(link))


def _interpolate(model: Model, link: Link, behind: Expr, push: Expr) -> Expr:
    q = _DISTANCE
    leaving, receding = model.f[link.direction], model.f[link.opposite]
    reflected = let("reflected", leaving + push)
    near = reflected + let("short", 1 - 2 * q) * let("slope", behind - leaving)
    far = receding + let("jump", reflected - receding) * HALF / Max(q, HALF)
    return Piecewise((near, q < HALF), (far, True))
