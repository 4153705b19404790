"""Solves a boundary's equations for the outside cell."""

import sympy

from limen.errors import SpecError
from limen.expressions import operands, subexpressions, substitute
from limen.kernel import Link
from limen.symbols import Access, Expression, Let

# In subexpressions. SymPy's own algebra can take minutes on larger input.
_SMALL = 60
# SymPy solves for one of their cases, and drops its condition.
_CASES = (sympy.Min, sympy.Max, sympy.Abs, sympy.sign, sympy.Heaviside, sympy.Piecewise)


class _NotLinearError(Exception):
    pass


def solve_for_outside(residuals: list[Expression], link: Link) -> dict[Access, Expression]:
    """The values of the outside cell that make every residual 0."""
    parts = subexpressions(residuals)
    unknowns = sorted(
        (part for part in parts if isinstance(part, Access) and part.offset == link.outside),
        key=lambda access: (access.declaration.order, access.component),
    )
    if not unknowns:
        raise SpecError("the equation does not involve link.outside, so it has no solution for it")
    if len(unknowns) != len(residuals):
        outcome = "several solutions" if len(unknowns) > len(residuals) else "no solution"
        names = ", ".join(map(_label, unknowns))
        raise SpecError(f"{len(residuals)} equation(s) have {outcome} for {names}")

    solution: dict[Access, Expression] = {}
    for residual in residuals:
        unknown, value = _isolate(_inserted(solution, residual), unknowns)
        unknowns.remove(unknown)
        solution = {known: _inserted({unknown: value}, old) for known, old in solution.items()}
        solution[unknown] = value
    return solution


def _label(unknown: Access) -> str:
    return unknown.label("link.outside", str(unknown.component))


def _inserted(values: dict[Access, Expression], expression: Expression) -> Expression:
    return substitute(expression, lambda symbol: values.get(symbol, symbol))


def _isolate(residual: Expression, unknowns: list[Access]) -> tuple[Access, Expression]:
    candidates, nonlinear = [], []
    for unknown in unknowns:
        try:
            slope, rest = _slope_and_rest(residual, unknown)
        except _NotLinearError:
            nonlinear.append(unknown)
            continue
        if not _vanishes(slope):
            candidates.append((unknown, slope, rest))
    if candidates:
        # A number cannot turn out to be 0 at run time.
        unknown, slope, rest = min(candidates, key=lambda candidate: not candidate[1].is_number)
        if slope.is_number:
            return unknown, sympy.Add(*(-term / slope for term in sympy.Add.make_args(rest)))
        return unknown, -rest / slope
    if nonlinear:
        return nonlinear[0], _only_root(residual, nonlinear[0])
    outcome = "several solutions" if _vanishes(residual) else "no solution"
    raise SpecError(f"the equation has {outcome} for {_label(unknowns[0])}")


def _vanishes(expression: Expression) -> bool:
    if expression.is_Atom or len(subexpressions([expression])) > _SMALL:
        return bool(expression.is_zero)
    return bool(sympy.expand(sympy.together(_without_lets(expression))).is_zero)


def _without_lets(root: Expression) -> Expression:
    while lets := root.atoms(Let):
        root = root.xreplace({name: name.value for name in lets})
    return root


def _slope_and_rest(residual: Expression, unknown: Access) -> tuple[Expression, Expression]:
    """Writes `residual` as slope * unknown + rest, and keeps the form of what it need not open."""
    zero = sympy.S.Zero
    linear = {unknown: (sympy.S.One, zero)}
    for part in subexpressions([residual]):
        dependent = [operand for operand in operands(part) if operand in linear]
        if not dependent:
            continue
        if isinstance(part, Let):
            linear[part] = linear[part.value]
        elif part.is_Add:
            slopes, rests = zip(*(linear.get(t, (zero, t)) for t in part.args), strict=True)
            linear[part] = sympy.Add(*slopes), sympy.Add(*rests)
        elif part.is_Mul and len(dependent) == 1:
            factor = sympy.Mul(*(other for other in part.args if other not in linear))
            slope, rest = linear[dependent[0]]
            linear[part] = factor * slope, factor * rest
        elif isinstance(part, sympy.functions.elementary.piecewise.ExprCondPair):
            linear[part] = linear[part.expr]
        elif part.is_Piecewise:
            arms = [(linear.get(arm, (zero, arm.expr)), arm.cond) for arm in part.args]
            slope, rest = (sympy.Piecewise(*((v[k], when) for v, when in arms)) for k in (0, 1))
            linear[part] = slope, rest
        else:
            raise _NotLinearError
    return linear.get(residual, (zero, residual))


def _only_root(residual: Expression, unknown: Access) -> Expression:
    name = _label(unknown)
    advice = "assign the one that you want"
    if len(subexpressions([residual])) > _SMALL or unknown.declaration.dtype is not float:
        raise SpecError(f"cannot solve this nonlinear equation for {name}; assign it instead")
    residual = _without_lets(residual)
    if any(call.has(unknown) for call in residual.atoms(*_CASES)):
        raise SpecError(f"cannot solve an equation whose cases depend on {name}; assign it instead")
    numerator = sympy.numer(sympy.together(residual))
    periodic = residual.atoms(sympy.sin, sympy.cos, sympy.tan)
    if any(call.has(unknown) for call in periodic) or (
        numerator.is_polynomial(unknown) and sympy.degree(numerator, unknown) > 1
    ):
        raise SpecError(f"the equation has several solutions for {name}; {advice}")
    try:
        roots = sympy.solve(residual, unknown, simplify=False)
    except NotImplementedError:
        raise SpecError(f"found no solution of the equation for {name}") from None
    if not roots:
        raise SpecError(f"the equation has no solution for {name}")
    if len(roots) > 1:
        raise SpecError(f"the equation has several solutions for {name}; {advice}")
    return roots[0]
