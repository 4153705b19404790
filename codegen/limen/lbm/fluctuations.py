"""Thermal noise for the linear collisions: Dünweg, Schiller and Ladd 2007."""

from collections.abc import Iterator
from functools import cache
from math import prod

from sympy import Expr, S, sqrt

from limen import Random, Stencil, let
from limen.lbm import moments
from limen.lbm.moments import HALF, THIRD, Moments, Vector, dot, label, powers

_NOISE = Random("seed")


@cache
def _modes(stencil: Stencil) -> list[tuple[int, Moments]]:
    """The modes that a collision does not conserve, orthonormal under the lattice weights.

    Each comes with its order (0 for the bulk stress) and the Hermite moments of its populations.
    """
    d = stencil.dimensions
    hermite = {
        index: [prod((1, c[a], c[a] ** 2 - THIRD)[n] for a, n in enumerate(index)) for c in stencil]
        for index in sorted(moments.carried(stencil), key=sum)
    }

    def inner(a: Vector, b: Vector) -> Expr:
        return dot(stencil.weights, [p * q for p, q in zip(a, b, strict=True)])

    def candidates() -> Iterator[tuple[int, Vector]]:
        yield 0, [c.dot(c) - d * THIRD for c in stencil]
        yield from ((sum(index), values) for index, values in hermite.items() if sum(index) > 1)

    # Gram and Schmidt. All candidates are already orthogonal to mass and momentum.
    basis: list[tuple[int, Vector]] = []
    for order, values in candidates():
        for _, earlier in basis:
            share = inner(values, earlier) / inner(earlier, earlier)
            values = [v - share * e for v, e in zip(values, earlier, strict=True)]
        if any(values):
            basis.append((order, values))
    return [
        (order, {i: inner(h, mode) / sqrt(inner(mode, mode)) for i, h in hermite.items()})
        for order, mode in basis
    ]


def thermal_noise(
    stencil: Stencil, temperature: Expr, density: Expr, rates: tuple[Expr, Expr, Expr, Expr]
) -> list[Expr]:
    """What each population gains, for the rates of shear, bulk, and higher odd and even moments.

    A mode that relaxes at the rate ω gets the variance ω (2 - ω) ρ kT / c_s². The numbers are
    uniform, which is cheaper than normal and gives the same hydrodynamics; their variance is 1/12.
    """
    shear, bulk, odd, even = rates
    root = let("root_rho", sqrt(density))
    strength = {
        rate: let("strength", root * let("amplitude", sqrt(36 * temperature * rate * (2 - rate))))
        for rate in dict.fromkeys(rates)
    }
    noise = {powers(stencil.dimensions): S.Zero}
    for k, (order, shares) in enumerate(_modes(stencil)):
        rate = {0: bulk, 2: shear}.get(order, odd if order % 2 else even)
        kick = let(f"kick_{k}", strength[rate] * let("centred", _NOISE.uniform(k) - HALF))
        noise = {index: noise.get(index, S.Zero) + share * kick for index, share in shares.items()}
    named = {index: let(f"noise_{label(index)}", value) for index, value in noise.items()}
    return moments.to_populations(stencil, named)
