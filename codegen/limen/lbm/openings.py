"""Open boundaries: a fixed pressure, an outflow, a far field, and Zou and He's faces."""

from sympy import Expr, Piecewise, Rational

from limen import Kernel, Link, Parameter, SpecError, let
from limen.lbm import inputs
from limen.lbm.inputs import Components, Scalar
from limen.lbm.links import along_face, link_rule, shear_part, wall_velocity
from limen.lbm.model import Model
from limen.lbm.moments import dot
from limen.operators import displace

_PRESSURE = Parameter("pressure")

# The axis of each side, and the sign of its outward normal.
_SIDES = {
    "west": (0, -1),
    "east": (0, 1),
    "south": (1, -1),
    "north": (1, 1),
    "bottom": (2, -1),
    "top": (2, 1),
}


def fixed_pressure(model: Model, name: str, *, pressure: Scalar = _PRESSURE) -> Kernel:
    """Holds the pressure, (ρ - 1)/3, halfway along the link, on a boundary of any shape."""
    wall = model.prescribed(pressure, model.state().velocity)
    speed2 = let("speed2", dot(wall.velocity, wall.velocity))
    sheared = shear_part(model)

    @link_rule(model, name, forces=False)
    def rule(link: Link) -> Expr:
        """A fixed pressure by anti-bounce-back: Ginzburg, Verhaeghe and d'Humières 2008."""
        speed = let("speed", dot(link.c, wall.velocity))
        kinetic = let("kinetic", Rational(9, 2) * speed**2 - Rational(3, 2) * speed2)
        even = link.weight * let("even", wall.excess + wall.inertia * kinetic)
        # Without the stress, the boundary would also force the shear stress to zero.
        stress = let("share", 2 - model.rate) * sheared(link)
        return 2 * (even + model.at_rest(link.direction)) - model.f[link.direction] + stress

    return rule


def outflow(model: Model, name: str, *, pressure: Scalar | None = _PRESSURE) -> Kernel:
    """Lets the flow leave: the outside cell repeats its neighbour across the face.

    It does so at `pressure`. With None it repeats the pressure too, which reflects less sound,
    but leaves the mean density free to drift.
    """
    missing = Rational(0)
    if pressure is not None:
        missing = let("missing", 3 * inputs.scalar("pressure", pressure) - model.state().excess)

    @link_rule(model, name, forces=False)
    def rule(link: Link) -> Expr:
        """An outflow that extrapolates velocity and stress: after Guo, Zheng and Shi 2002."""
        beside = [(model.f[step, link.opposite], is_face) for step, is_face in along_face(link)]
        return Piecewise(*beside, (model.f[link.opposite], True)) + link.weight * missing

    return rule


def far_field(
    model: Model, name: str, *, velocity: Components | None = None, pressure: Scalar = 0
) -> Kernel:
    """A uniform flow beyond the boundary; `velocity` is by default a parameter of that name."""
    outside = model.equilibrium(pressure, wall_velocity(model) if velocity is None else velocity)

    @link_rule(model, name, forces=False)
    def rule(link: Link) -> Expr:
        """A far field: the outside cell is in equilibrium."""
        return outside[link.opposite]

    return rule


def zou_he(
    model: Model,
    name: str,
    *,
    side: str,
    velocity: Components | None = None,
    pressure: Scalar | None = None,
) -> Kernel:
    """Sets the velocity, or the pressure, in the last cells before a flat face.

    `side` is where the face lies from the fluid. A given pressure allows no flow along it.
    All links of a cell must agree on the value, so here x, y and z are those of the inside cell.
    """
    sides = list(_SIDES)[: 2 * model.dimensions]
    if side not in sides:
        raise SpecError(f"side must be one of {', '.join(sides)}, not {side!r}")
    if (velocity is None) == (pressure is None):
        raise SpecError("zou_he takes either a velocity or a pressure")
    normal, sign = _SIDES[side]
    stencil, axes = model.stencil, range(model.dimensions)
    given = model.prescribed(
        0 if pressure is None else pressure, [0] * len(axes) if velocity is None else velocity
    )

    def arriving(link: Link, q: int) -> Expr:
        """A known population, minus its weight. Beside a wall it is the one that bounces back."""
        c, f = stencil.directions[q], model.f
        pulled = Piecewise((f[-c, q], link.in_domain(-c)), (f[stencil.opposite(q)], True))
        return let(f"g_{q}", (pulled if q else f[0]) - model.at_rest(q))

    @link_rule(model, name, forces=False)
    def rule(link: Link) -> Expr | None:
        """A velocity or a pressure on a flat face: Zou and He 1997; Hecht and Harting 2010."""
        if link.c[normal] != sign:
            return None
        level = {c: arriving(link, q) for q, c in enumerate(stencil.directions) if not c[normal]}
        out = [arriving(link, q) for q, c in enumerate(stencil.directions) if c[normal] == sign]
        # Whatever the unknown populations are, this is the excess density plus the outward flux.
        known = let("known", sum(level.values()) + 2 * let("out", sum(out)))
        u, inertia = given.velocity, given.inertia
        if pressure is None and model.compressible:
            inertia = let("rho", (1 + known + sign * given.drift[normal]) / (1 + sign * u[normal]))
        flux = [let("flux", inertia * u[a] - given.drift[a]) for a in axes]
        outwards = sign * flux[normal] if pressure is None else known - given.excess
        lacking = sum(
            link.c[a] * let("lacking", flux[a] - dot([c[a] for c in level], level.values()))
            for a in axes
            if a != normal
        )
        reflected = arriving(link, link.direction) + model.at_rest(link.direction)
        incoming = reflected - 6 * link.weight * let("push", outwards + 3 * lacking)
        return displace(incoming, fields_by=link.inside, coordinates_by=link.behind)

    return rule
