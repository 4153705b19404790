"""Checks the numbers, parameters, fields and expressions that models and boundaries take."""

from collections.abc import Sequence
from typing import TypeAlias

from sympy import Expr, MatrixBase

from limen import Field, Parameter, SpecError
from limen.symbols import as_expression

Scalar: TypeAlias = float | Expr | Field
Components: TypeAlias = Sequence[Scalar] | MatrixBase | Field


def vector(name: str, value: Components | Scalar, components: int) -> list[Expr]:
    """The components of `value`, which must have that many."""
    expression = as_expression(value)
    entries = list(expression) if expression.is_Matrix else [expression]
    if isinstance(value, bool):
        raise SpecError(f"{name} takes a number, not {value}")
    if len(entries) != components:
        raise SpecError(f"{name} has {len(entries)} component(s), but needs {components} here")
    return entries


def scalar(name: str, value: Scalar) -> Expr:
    """`value` as one expression."""
    return vector(name, value, 1)[0]


def _bounded(value: Expr, above: float, below: float | None = None) -> Expr:
    if isinstance(value, Parameter) and value.declaration.components == 1:
        value.restrict(above, below)
    return value


def positive(name: str, value: Scalar) -> Expr:
    """A scalar above zero. A number is checked now, and a parameter when it is given."""
    result = _bounded(scalar(name, value), 0)
    if result.is_number and not result.is_positive:
        raise SpecError(f"{name} must be above 0, but is {value}")
    return result


def relaxation_rate(name: str, value: Scalar) -> Expr:
    """A scalar in (0, 2). A number is checked now, and a parameter when it is given."""
    result = _bounded(scalar(name, value), 0, 2)
    if result.is_number and not (result.is_positive and result < 2):
        raise SpecError(f"the relaxation rate `{name}` must lie in (0, 2), but is {value}")
    return result


def into(name: str, field: Field | None, values: Sequence[Expr]) -> dict[Expr, Expr]:
    """The stores of `values` into a field, if one is given."""
    if field is None:
        return {}
    if not isinstance(field, Field):
        raise SpecError(f"{name} must be a Field to write into, not {field!r}")
    return dict(zip(vector(name, field, len(values)), values, strict=True))
