"""What limen changes in SymPy while a spec's code runs, where it would give a wrong kernel."""

import dis
import re
import sys
from collections.abc import Callable, Iterator, Set
from contextlib import contextmanager
from numbers import Number
from types import FrameType
from typing import Any

import sympy
from sympy.logic.boolalg import Boolean

from limen.errors import SpecError, is_users_file
from limen.expressions import subexpressions
from limen.field import Field
from limen.symbols import Access, Coordinate, Expression, Let, SpecSymbol, comparison_error

_Method = Callable[..., Any]
_CONTAINS = dis.opmap["CONTAINS_OP"]


def _specs_instruction(frame: FrameType) -> str:
    """What the frame is executing, if it is the user's."""
    code = frame.f_code
    return dis.opname[code.co_code[frame.f_lasti]] if is_users_file(code.co_filename) else ""


def _specs_call(frame: FrameType) -> str:
    """The function of SymPy by which the user's code came to this frame, if it did."""
    name = ""
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(("sympy.", __name__)):
        name, frame = frame.f_code.co_name, frame.f_back
    return name if is_users_file(frame.f_code.co_filename) else ""


def _is_whole(value: Expression) -> bool:
    if isinstance(value, Let):
        return _is_whole(value.value)
    return isinstance(value, sympy.Expr) and bool(value.is_integer)


def _no_comparison_of_values(compare: _Method) -> _Method:
    """`x == 0` is plain False in SymPy, which would drop a case without a word."""

    def checked(left: Expression, right: Any) -> Any:
        if left is not right and isinstance(right, Number | sympy.Expr | Boolean | Field):
            instruction = _specs_instruction(sys._getframe(1))
            # Looking for a key or an item also compares, but means to, unless as in `x in (0, 9)`.
            tests = instruction == "COMPARE_OP" or (
                instruction == "CONTAINS_OP" and isinstance(right, int) and _is_whole(left)
            )
            if tests and left.atoms(SpecSymbol) and left != right:
                raise comparison_error(left, right)
        return compare(left, right)

    return checked


def _no_search_of_a_set(hash_of: _Method) -> _Method:
    """`x in {0, 9}` compares nothing, as no hash matches."""

    def checked(value: Expression) -> Any:
        frame = sys._getframe(1)
        code = frame.f_code  # SymPy hashes so often that the cheap test comes first.
        if code.co_code[frame.f_lasti] == _CONTAINS and is_users_file(code.co_filename):
            *_, last = (i.argval for i in dis.get_instructions(code) if i.offset < frame.f_lasti)
            searched = {**frame.f_globals, **frame.f_locals}.get(last, last)
            numbers = isinstance(searched, Set) and {*map(type, searched)} in ({int}, {float})
            if numbers and sympy.sympify(value).atoms(SpecSymbol):
                raise comparison_error(value, min(searched))
        return hash_of(value)

    return checked


def _no_truth_of_integers(_: None) -> _Method:
    """`if x % 2` always holds in SymPy. Of a real value, it may ask whether one was given."""

    def checked(value: Any) -> bool:
        if _specs_instruction(sys._getframe(1)):
            number = sympy.sympify(value)
            if _is_whole(number) and number.atoms(SpecSymbol):
                raise SpecError(
                    f"Python's `if` cannot test a cell's value; use Piecewise and Ne({value}, 0), "
                    "or `is None` to ask whether a value was given"
                )
        return True

    return checked


def _no_derivative_of_the_opaque(new: _Method) -> _Method:
    """To SymPy, a let is a constant, and a field is the same in every cell."""

    def checked(cls: type, value: Any, *by: Any, **options: Any) -> Any:
        if _specs_call(sys._getframe()) in ("checked", "diff", "jacobian", "hessian"):
            if sympy.Tuple(value).atoms(Access) and sympy.Tuple(*by).atoms(Coordinate):
                raise SpecError("diff takes a field for a constant; use derivative(u, x)")
            if sympy.Tuple(value).atoms(Let):
                raise SpecError("diff cannot look into a let; take the derivative first")
        return new(cls, value, *by, **options)

    return checked


def _no_substitution_past_a_let(substitute: _Method) -> _Method:
    def checked(name: Let, old: Expression, new: Expression) -> Any:
        if _specs_call(sys._getframe()) == "subs" and old in set(subexpressions([name])):
            raise SpecError("subs cannot look into a let; substitute first, or use shift")
        return substitute(name, old, new)

    return checked


def _exponents_kept_whole(evaluate: _Method) -> _Method:
    """exp(x - 100.0) would become 3.7e-44 * exp(x), which overflows long before."""
    return lambda value: None if value.is_Add and not value.is_number else evaluate(value)


def _real_tanh_kept(split: _Method) -> _Method:
    """Unless SymPy knows it to be real, it becomes sinh cosh / (sinh² + 1), which overflows."""

    def checked(value: Expression, *deep: bool, **hints: Any) -> Any:
        parts = subexpressions([value])
        if any(p is sympy.I or (isinstance(p, Access) and not p.is_real) for p in parts):
            return split(value, *deep, **hints)
        return value, sympy.S.Zero

    return checked


def _inner_remainders_kept(evaluate: _Method) -> _Method:
    """SymPy 1.14 squares the inner one of 2 * (x % 3) % 5."""
    return lambda value, divisor: None if value.has(sympy.Mod) else evaluate(value, divisor)


_RULES: tuple[tuple[type, str, Callable[[Any], _Method]], ...] = (
    (sympy.Expr, "__eq__", _no_comparison_of_values),
    (sympy.Expr, "__ne__", _no_comparison_of_values),
    (Boolean, "__eq__", _no_comparison_of_values),
    (Boolean, "__ne__", _no_comparison_of_values),
    (sympy.Expr, "__hash__", _no_search_of_a_set),
    (Field, "__hash__", _no_search_of_a_set),
    (sympy.Expr, "__bool__", _no_truth_of_integers),
    (Field, "__bool__", _no_truth_of_integers),
    (sympy.Derivative, "__new__", _no_derivative_of_the_opaque),
    (Let, "_eval_subs", _no_substitution_past_a_let),
    (sympy.exp, "eval", _exponents_kept_whole),
    (sympy.tanh, "as_real_imag", _real_tanh_kept),
    (sympy.Mod, "eval", _inner_remainders_kept),
    # Their own comparisons take floor(u) > 2.0 for u >= 2, and undo the exact division of x // 41.
    *(
        (rounding, name, lambda _, name=name: getattr(sympy.Expr, name))
        for rounding in (sympy.floor, sympy.ceiling)
        for name in ("__lt__", "__le__", "__gt__", "__ge__")
    ),
)


@contextmanager
def rules_for_specs() -> Iterator[None]:
    # CMake may run any Python. Before 1.14, (x - 31.5)**2 becomes 992.25*(0.0317...*x - 1)**2.
    if [int(part) for part in re.findall(r"\d+", sympy.__version__)[:2]] < [1, 14]:
        raise SpecError(f"limen needs SymPy 1.14, but {sys.executable} has {sympy.__version__}")
    originals = [(owner, name, vars(owner).get(name)) for owner, name, _ in _RULES]
    for owner, name, rule in _RULES:
        setattr(owner, name, rule(getattr(owner, name, None)))
    try:
        yield
    finally:
        for owner, name, original in originals:
            if original is None:
                delattr(owner, name)
            else:
                setattr(owner, name, original)
