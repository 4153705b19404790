"""Transforms between populations, moments and cumulants, one axis at a time.

Populations are taken minus their weights, and moments in the Hermite basis 1, c, c² - 1/3. Every
moment of a fluid at rest is then zero, so no step adds a large constant to a small number.
A moment that nothing uses is never generated.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import product
from math import comb, prod

from sympy import Expr, Rational, S

from limen import D3Q15, D3Q19, Stencil, let

# The power of c along each axis: (2, 1, 0) is the moment xxy.
Powers = tuple[int, ...]
Moments = dict[Powers, Expr]
Vector = Sequence[Expr]
_Line = tuple[Expr, Expr, Expr]

HALF, THIRD = Rational(1, 2), Rational(1, 3)
AXES = "xyz"


def dot(a: Iterable[Expr | int], b: Iterable[Expr]) -> Expr:
    """The scalar product over the axes of `b`."""
    return sum((p * q for p, q in zip(a, b, strict=False)), S.Zero)


def powers(dimensions: int, *axes: int) -> Powers:
    """The moment with one factor c for each of `axes`."""
    return tuple(axes.count(axis) for axis in range(dimensions))


def label(index: Powers) -> str:
    """The name of a moment, such as xxy."""
    return "".join(axis * power for axis, power in zip(AXES, index, strict=False)) or "0"


def indices(stencil: Stencil) -> list[Powers]:
    """Each direction with -1 as 2."""
    return [tuple(c[axis] % 3 for axis in range(stencil.dimensions)) for c in stencil.directions]


def carried(stencil: Stencil) -> list[Powers]:
    """The moments that fix the populations. D3Q15 holds only the means of those that it aliases."""
    return [*indices(D3Q19), (1, 1, 1)] if stencil == D3Q15 else indices(stencil)


def _aliased(raw: Moments) -> Moments:
    """All 27 moments on D3Q15. Only corners move along two axes, and in them c² is 1."""
    groups: dict[Powers, list[Expr]] = defaultdict(list)
    for index, value in raw.items():
        if index.count(0) < 2:
            groups[tuple(n % 2 for n in index)].append(value)
    means = {odd: let("corners", sum(values) / len(values)) for odd, values in groups.items()}
    return {
        index: means[tuple(n % 2 for n in index)] if index.count(0) < 2 else raw[index]
        for index in product(range(3), repeat=3)
    }


def _along_axes(
    name: str, values: Moments, dimensions: int, transform: Callable[..., _Line]
) -> Moments:
    """Applies transform(axis, a, b, c) to each line of three values, axis after axis."""
    result: Moments = defaultdict(lambda: S.Zero, values)
    for axis in range(dimensions):
        for across in product(range(3), repeat=dimensions - 1):
            line = [(*across[:axis], i, *across[axis:]) for i in range(3)]
            before = [result[index] for index in line]
            for index, value in zip(line, transform(axis, *before), strict=True):
                if value != result[index]:
                    result[index] = let(f"{name}_{''.join(map(str, index))}{AXES[axis]}", value)
    return dict(result)


def from_populations(stencil: Stencil, populations: Vector) -> Moments:
    """The Hermite moments of populations that are stored minus their weights."""

    def add_up(_: int, rest: Expr, up: Expr, down: Expr) -> _Line:
        both = let("pair", up + down)
        return rest + both, up - down, both

    values = dict(zip(indices(stencil), populations, strict=True))
    raw = _along_axes("m", values, stencil.dimensions, add_up)
    return _along_axes("h", raw, stencil.dimensions, lambda _, a, b, c: (a, b, c - THIRD * a))


def from_monomials(stencil: Stencil, raw: Moments) -> list[Expr]:
    """The populations with the given moments of 1, c, c²."""

    def share_out(_: int, zeroth: Expr, first: Expr, second: Expr) -> _Line:
        even = let("even", HALF * second)
        return zeroth - second, even + HALF * first, even - HALF * first

    held = {index: raw.get(index, S.Zero) for index in carried(stencil)}
    if stencil == D3Q15:
        held = _aliased(held)
    values = _along_axes("f", held, stencil.dimensions, share_out)
    return [values[index] for index in indices(stencil)]


def to_populations(stencil: Stencil, moments: Moments) -> list[Expr]:
    """The inverse of `from_populations`."""
    raw = _along_axes("m", moments, stencil.dimensions, lambda _, a, b, c: (a, b, c + THIRD * a))
    return from_monomials(stencil, raw)


def shifted(moments: Moments, velocity: Vector, density: Expr) -> Moments:
    """The moments of the same distribution after it has gained `velocity`.

    `density` is the full mass that moves; the zeroth moment, an excess, passes through.
    """

    def shift(axis: int, zeroth: Expr, first: Expr, second: Expr) -> _Line:
        moved = let("moved", first + velocity[axis] * zeroth)
        return zeroth, moved, second + velocity[axis] * let("both", first + moved)

    zeroth = powers(len(velocity))
    result = _along_axes("k", {**moments, zeroth: density}, len(velocity), shift)
    return {**result, zeroth: moments[zeroth]}


def cumulant_products(index: Powers, per_mass: Moments, central: Moments) -> Expr:
    """A central moment less its cumulant, from the lower cumulants (per mass) and moments.

    This is the recursion m(n + e) = Σ C(n, k) κ(k + e) m(n - k), with first moments of zero.
    """
    axis = index.index(1 if 1 in index else 2)
    lowered = tuple(n - (a == axis) for a, n in enumerate(index))
    total = S.Zero
    for rest in product(*(range(n + 1) for n in lowered)):
        if 2 <= sum(rest) <= sum(index) - 2:
            other = tuple(n - k for n, k in zip(index, rest, strict=True))
            total += prod(map(comb, lowered, rest)) * per_mass[other] * central[rest]
    return total


def hermite_series(stencil: Stencil, moments: Moments) -> list[Expr]:
    """The populations w (m + 3 c·j + 9/2 (cc - I/3):Π), on any lattice.

    Opposite directions share their even and odd parts.
    """
    d = stencil.dimensions
    axes = range(d)
    diagonal = [moments[powers(d, a, a)] for a in axes]
    flux = [moments[powers(d, a)] for a in axes]
    base = let("base", moments[powers(d)] - Rational(3, 2) * let("trace", sum(diagonal)))
    result = {0: stencil.weights[0] * base}
    for q, (c, w) in enumerate(zip(stencil.directions, stencil.weights, strict=True)):
        if q in result:
            continue
        straight = let("straight", dot([c[a] ** 2 for a in axes], diagonal))
        cross = sum(c[a] * c[b] * moments[powers(d, a, b)] for a in axes for b in range(a))
        stretch = let("stretch", straight + 2 * let("cross", cross))
        even = let(f"even_{q}", let("rest", w * base) + Rational(9, 2) * w * stretch)
        odd = 3 * w * let(f"flux_{q}", dot(c, flux))
        result[q], result[stencil.opposite(q)] = even + odd, even - odd
    return [result[q] for q in range(len(stencil))]
