"""Derivative operators, which expand into central differences on a grid of spacing 1."""

from collections.abc import Iterable
from contextvars import ContextVar
from typing import Any

import sympy

from limen.errors import SpecError
from limen.expressions import substitute
from limen.limits import MAX_DERIVATIVE_ORDER
from limen.noise import Draw
from limen.stencil import Offset, checked_dimensions
from limen.symbols import Access, Coordinate, Expression, as_expression

# The dimensions of the kernel that is being traced, or 0 where it does not state them.
traced_dimensions: ContextVar[int] = ContextVar("traced_dimensions", default=0)


def displace(value: Any, fields_by: Offset, coordinates_by: Offset) -> Expression:
    """Moves the fields and random numbers in `value` by one offset, and x, y and z by another."""

    def move(symbol: Expression) -> Expression:
        if isinstance(symbol, Access | Draw):
            target = fields_by + symbol.offset if symbol.offset else fields_by
            if isinstance(symbol, Draw):
                return symbol.source.draw(symbol.distribution, symbol.component, target)
            return symbol.field[target, symbol.component]
        if isinstance(symbol, Coordinate) and symbol.axis < len(coordinates_by):
            return symbol + coordinates_by[symbol.axis]
        return symbol

    value = as_expression(value)
    if value.is_Matrix:
        return value.applyfunc(lambda item: substitute(item, move))
    return substitute(value, move)


def shift(value: Any, offset: Iterable[int]) -> Expression:
    """`value` as the cell at `offset` sees it."""
    steps = Offset(offset)
    return displace(value, steps, steps)


def _axes(dimensions: int | None) -> range:
    return range(checked_dimensions(dimensions) or traced_dimensions.get() or 3)


def _total(terms: list[Expression]) -> Expression:
    return sum(terms[1:], terms[0])


def derivative(
    value: Any, axis: int, degree: int = 1, *, order: int = 2, dimensions: int | None = None
) -> Expression:
    """The `degree`-th derivative along an axis (0, 1, 2 or x, y, z), with error O(h^order)."""
    axes = _axes(dimensions)
    axis = axis.axis if isinstance(axis, Coordinate) else axis
    if axis not in axes:
        raise SpecError(f"{len(axes)}D has axes 0 to {axes[-1]}, not {axis!r}")
    if order not in range(2, MAX_DERIVATIVE_ORDER + 1, 2):
        raise SpecError(f"order is an even number from 2 to {MAX_DERIVATIVE_ORDER}, not {order!r}")
    if degree not in range(1, MAX_DERIVATIVE_ORDER + 1):
        raise SpecError(f"degree is from 1 to {MAX_DERIVATIVE_ORDER}, not {degree!r}")
    reach = (degree - 1) // 2 + order // 2
    steps = range(-reach, reach + 1)
    weights = sympy.finite_diff_weights(degree, list(map(sympy.Integer, steps)), 0)[degree][-1]
    unit = Offset(int(other == axis) for other in axes)
    return _total([w * shift(value, step * unit) for w, step in zip(weights, steps, strict=True)])


def gradient(value: Any, *, order: int = 2, dimensions: int | None = None) -> Expression:
    """A column vector for a scalar; for a vector, the matrix of d value[i] / d axis j."""
    columns = [derivative(value, a, order=order, dimensions=dimensions) for a in _axes(dimensions)]
    stack = sympy.ImmutableMatrix.hstack if columns[0].is_Matrix else lambda *items: items
    return sympy.ImmutableMatrix(stack(*columns))


def divergence(vector: Any, *, order: int = 2) -> Expression:
    """The divergence of a vector of two or three components."""
    vector = as_expression(vector)
    if not vector.is_Matrix or len(vector) not in (2, 3):
        raise SpecError("divergence needs a vector of two or three components")
    return _total(
        [derivative(item, a, order=order, dimensions=len(vector)) for a, item in enumerate(vector)]
    )


def laplacian(value: Any, *, order: int = 2, dimensions: int | None = None) -> Expression:
    """The sum of the second derivatives; of each component, for a vector."""
    return _total(
        [derivative(value, a, 2, order=order, dimensions=dimensions) for a in _axes(dimensions)]
    )
