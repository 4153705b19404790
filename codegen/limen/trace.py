"""Stage 1: calls a kernel's function and collects one value per scalar target."""

import ast
import inspect
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import sympy

from limen.errors import Location, SpecError
from limen.expressions import subexpressions
from limen.field import Field
from limen.kernel import Kernel, Link, outer_variables
from limen.operators import shift, traced_dimensions
from limen.solve import solve_for_outside
from limen.symbols import Access, Addition, Declared, Expression, Reduction, as_expression, let
from limen.sympy_rules import rules_for_specs

Assignments = dict[Declared, Expression]
_Pairs = list[tuple[Expression, Expression]]


@dataclass(frozen=True)
class Traced:
    """Assignments by direction. A sweep has direction 0 alone; a boundary, those with entries.

    `added` holds the increments of those assignments that come from `add_to`.
    """

    kernel: Kernel
    cases: dict[int, Assignments]
    added: dict[int, Assignments]


@rules_for_specs()
def trace(kernel: Kernel) -> Traced:
    _refuse_repeated_keys(kernel)
    _refuse_changed_variables(kernel)
    token = traced_dimensions.set(kernel.dimensions)
    try:
        if kernel.stencil is None:
            updates = {0: _updates(kernel.function(), None)}
        else:
            links = [Link(kernel.stencil, d) for d in range(1, len(kernel.stencil))]
            updates = {link.direction: _updates(kernel.function(link), link) for link in links}
    finally:
        traced_dimensions.reset(token)
    cases = {direction: case for direction, (case, _) in updates.items() if case}
    if not cases:
        raise SpecError("it assigns nothing; return {target: value}")
    return Traced(kernel, cases, {direction: updates[direction][1] for direction in cases})


def _refuse_repeated_keys(kernel: Kernel) -> None:
    """Python keeps only the last of equal keys in a literal, so this has to read the source."""
    try:
        lines, first = inspect.getsourcelines(kernel.function)
        tree = ast.parse(textwrap.dedent("".join(lines)))
    except (OSError, TypeError, SyntaxError):
        return
    for literal in ast.walk(tree):
        seen: set[str] = set()
        for key in filter(None, literal.keys if isinstance(literal, ast.Dict) else ()):
            text = ast.unparse(key)
            if text in seen and not any(isinstance(part, ast.Call) for part in ast.walk(key)):
                where = Location(inspect.getfile(kernel.function), first + key.lineno - 1)
                raise SpecError(f"{text} is assigned twice", where)
            seen.add(text)


def _meaning(value: Any) -> object:
    """Equal for values that give the same kernel. A let or a field prints only its name."""
    if isinstance(value, list | tuple | sympy.MatrixBase):
        return [_meaning(item) for item in value]
    if isinstance(value, Field | sympy.Expr):
        return [repr(subexpressions([part])) for part in _components(as_expression(value))]
    return repr(value)


def _refuse_changed_variables(kernel: Kernel) -> None:
    """The function runs after the whole spec, so a loop's kernels would all see its last value."""
    for (reader, name), now in outer_variables(kernel.function).items():
        then = kernel.outer.get((reader, name), now)
        if then is not now and _meaning(then) != _meaning(now):
            raise SpecError(
                f"it reads the variable {name!r}, which changes after the kernel is made; "
                "use another variable, or make the kernel in a function that takes this one"
            )


def _pairs(result: Any, link: Link | None) -> tuple[_Pairs, _Pairs]:
    """The targets and values that a kernel's function assigns, and those that it adds."""
    if isinstance(result, Mapping):
        result = list(result.items())
    pairs: _Pairs = []
    additions: _Pairs = []
    residuals: list[Expression] = []
    for item in result if isinstance(result, list | tuple) else [result]:
        if isinstance(item, tuple) and len(item) == 2:
            if isinstance(item[0], Addition):
                additions += _by_component(item[0].target, item[1])
            else:
                pairs += _by_component(*item)
        elif link is not None:
            residuals += _residuals(item)
        else:
            raise SpecError("a sweep returns {target: value}, such as {u.next: u}")
    if link is not None and residuals:
        pairs += solve_for_outside(residuals, link).items()
    return pairs, additions


def _updates(result: Any, link: Link | None) -> tuple[Assignments, Assignments]:
    pairs, additions = _pairs({} if result is None else result, link)
    assigned: Assignments = {}
    added: Assignments = {}
    for target, value in (_as_stored(*pair, link) for pair in pairs):
        if not isinstance(target, Access | Reduction):
            raise SpecError(f"only fields and sums can be assigned, not {target}")
        if target in assigned:
            raise SpecError(f"{target} is assigned twice")
        assigned[target] = value
    for target, value in (_as_stored(*pair, link) for pair in additions):
        if not isinstance(target, Access) or target.is_next:
            raise SpecError(f"add_to takes a field's current values, not {target}")
        if target in assigned:
            raise SpecError(f"{target} is both assigned and added to")
        added[target] = added.get(target, 0) + value
    for target, value in added.items():
        # Named, so that its terms meet each other before they meet the larger old value.
        assigned[target] = target + let(f"{target.declaration.name[:40]}_change", value)
    return assigned, added


def _as_stored(
    target: Expression, value: Expression, link: Link | None
) -> tuple[Expression, Expression]:
    """A face that the neighbour stores gets the negative; in a sweep, from that neighbour."""
    stored = -target if target.is_Mul else None
    if not (isinstance(stored, Access) and stored.declaration.faces and stored.offset):
        return target, value
    back = stored.field.directions[stored.component]
    if link is None and stored.offset == -back:
        return shift(stored, back), -shift(value, back)
    return stored, -value


def _components(value: Expression) -> list[Expression]:
    if not value.is_Matrix:
        return [value]
    if 1 not in value.shape:
        raise SpecError(f"expected a vector, not a {value.rows} by {value.cols} matrix")
    return list(value.as_explicit())


def _by_component(target: Any, value: Any) -> _Pairs:
    targets, values = _components(as_expression(target)), _components(as_expression(value))
    if len(targets) != len(values):
        subexpressions(values)  # Names the cause, if that is a vector within a scalar.
        subject = targets[0].declaration if isinstance(targets[0], Declared) else "the target"
        wanted, given = (
            "a scalar" if len(side) == 1 else f"{len(side)} components"
            for side in (targets, values)
        )
        raise SpecError(f"{subject} takes {wanted} here, but is given {given}")
    return list(zip(targets, values, strict=True))


def _residuals(item: Any) -> list[Expression]:
    if isinstance(item, sympy.Eq):
        left, right = _components(item.lhs), _components(item.rhs)
        if len(left) != len(right):
            raise SpecError(f"the equation's sides have {len(left)} and {len(right)} components")
        return [a - b for a, b in zip(left, right, strict=True)]
    if item is sympy.true:
        raise SpecError("the equation always holds, so it has several solutions")
    if item is sympy.false:
        raise SpecError("the equation has no solution, or its sides differ in their components")
    raise SpecError("a boundary returns {target: value} or Eq(left, right)")
