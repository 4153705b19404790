"""What limen changes in SymPy while a spec's code runs, where it would give a wrong kernel."""

import dis
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import sympy

from limen.errors import SpecError, is_users_file
from limen.symbols import Access, Coordinate, Expression, Let, SpecSymbol, comparison_error

_Method = Callable[..., Any]


def _no_comparison_of_values(compare: _Method) -> _Method:
    """`x == 0` is plain False in SymPy, which would drop a case without a word."""

    def checked(left: Expression, right: Any) -> Any:
        if left is not right and isinstance(right, int | float | sympy.Expr):
            frame = sys._getframe(1)
            code = frame.f_code
            # Looking for a key or an item also compares, but means to.
            if (
                is_users_file(code.co_filename)
                and dis.opname[code.co_code[frame.f_lasti]] == "COMPARE_OP"
                and left.atoms(SpecSymbol)
                and left != right
            ):
                raise comparison_error(left, right)
        return compare(left, right)

    return checked


def _no_derivative_of_the_opaque(diff: _Method) -> _Method:
    """To SymPy, a let is a constant, and a field is the same in every cell."""

    def checked(value: Expression, *by: Any, **options: Any) -> Any:
        frame = sys._getframe(1)
        if frame.f_code is sympy.diff.__code__ and frame.f_back:
            frame = frame.f_back
        if is_users_file(frame.f_code.co_filename):
            if value.atoms(Access) and sympy.Tuple(*by).atoms(Coordinate):
                raise SpecError("diff takes a field for a constant; use derivative(u, x)")
            if value.atoms(Let):
                raise SpecError("diff cannot look into a let; take the derivative first")
        return diff(value, *by, **options)

    return checked


_RULES = (
    (sympy.Expr, "__eq__", _no_comparison_of_values),
    (sympy.Expr, "__ne__", _no_comparison_of_values),
    (sympy.Expr, "diff", _no_derivative_of_the_opaque),
)


@contextmanager
def rules_for_specs() -> Iterator[None]:
    # CMake may run any Python. Before 1.14, (x - 31.5)**2 becomes 992.25*(0.0317...*x - 1)**2.
    if [int(part) for part in re.findall(r"\d+", sympy.__version__)[:2]] < [1, 14]:
        raise SpecError(f"limen needs SymPy 1.14, but {sys.executable} has {sympy.__version__}")
    originals = [(owner, name, getattr(owner, name)) for owner, name, _ in _RULES]
    for owner, name, rule in _RULES:
        setattr(owner, name, rule(getattr(owner, name)))
    try:
        yield
    finally:
        for owner, name, original in originals:
            setattr(owner, name, original)
