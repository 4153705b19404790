"""Translates SymPy expressions to the graph, splitting complex values into real arithmetic."""

import functools
import math
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

import sympy
from sympy.functions.elementary.piecewise import ExprCondPair

from limen.errors import SpecError
from limen.simplify.algebra import Algebra
from limen.simplify.graph import Node
from limen.symbols import Expression, Let, is_condition

# SymPy's name is also the name in limen/execute/math.hpp.
_FUNCTIONS = (
    *("log", "sin", "cos", "tan", "asin", "acos", "atan", "atan2"),
    *("sinh", "cosh", "tanh", "asinh", "acosh", "atanh", "erf", "erfc"),
)
_RELATIONS = {"<": "less", "<=": "less_equal", "==": "equal", "!=": "not_equal"}
_LARGEST_MULTIPLIED_POWER = 64


class Complex(NamedTuple):
    re: Node
    im: Node


def as_fraction(number: Expression) -> Fraction:
    """A float that is the rounding of a simple fraction, like Python's 1/3, counts as that."""
    if number.is_Rational:
        return Fraction(int(number.p), int(number.q))
    if number is sympy.zoo:
        raise SpecError("it divides by zero")
    value = float(number)
    if not math.isfinite(value):
        raise SpecError(f"it holds {number}, which is not a finite number")
    simple = Fraction(value).limit_denominator(10_000)
    return simple if float(simple) == value else Fraction(repr(value))


class Lowering:
    """Takes the subexpressions of one body, operands first. `leaf` translates its symbols."""

    def __init__(self, algebra: Algebra, leaf: Callable[[Expression], Complex]) -> None:
        self.algebra = algebra
        self.leaf = leaf
        self.values: dict[Expression, Complex] = {}

    def add(self, part: Expression) -> None:
        if is_condition(part):
            self.values[part] = self._real(self.algebra.indicator(self._test(part)))
        elif not isinstance(part, ExprCondPair):
            self.values[part] = self._value(part)

    def _real(self, node: Node) -> Complex:
        return Complex(node, self.algebra.zero)

    def _reals(self, part: Expression) -> list[Node]:
        values = [self.values[arg] for arg in part.args]
        if any(value.im is not self.algebra.zero for value in values):
            name = part.rel_op if part.is_Relational else type(part).__name__
            raise SpecError(f"{name} takes real values here; use re, im or Abs of a complex one")
        return [value.re for value in values]

    def _condition(self, part: Expression) -> Node:
        return self.algebra.compare("not_equal", self.values[part].re, self.algebra.zero)

    def _test(self, part: Expression) -> Node:
        algebra = self.algebra
        if part.is_Atom:
            return algebra.truth(bool(part))
        if isinstance(part, sympy.Eq | sympy.Ne):
            pairs = zip(self.values[part.lhs], self.values[part.rhs], strict=True)
            tests = (algebra.compare(_RELATIONS[part.rel_op], *pair) for pair in pairs)
            return algebra.junction("and" if part.rel_op == "==" else "or", *tests)
        if part.is_Relational:
            sides = self._reals(part)[:: -1 if ">" in part.rel_op else 1]
            return algebra.compare(_RELATIONS[part.rel_op.replace(">", "<")], *sides)
        operands = list(map(self._condition, part.args))
        match part:
            case sympy.And() | sympy.Or():
                return algebra.junction(type(part).__name__.lower(), *operands)
            case sympy.Not():
                return algebra.negation(*operands)
            case sympy.ITE():
                return algebra.choose(*operands)
            case sympy.Xor():
                return functools.reduce(
                    lambda a, b: algebra.choose(a, algebra.negation(b), b), sorted(operands)
                )
        raise SpecError(f"the condition {type(part).__name__} is not supported")

    def _value(self, part: Expression) -> Complex:
        algebra = self.algebra
        if isinstance(part, Let):
            return self._named(part)
        if part.is_Symbol:
            return self.leaf(part)
        if part is sympy.I:
            return Complex(algebra.zero, algebra.one)
        if part.is_Number or part.is_NumberSymbol or part is sympy.zoo:
            return self._real(algebra.graph.number(as_fraction(part)))
        if part.is_Piecewise:
            return self._piecewise(part)
        args = [self.values[arg] for arg in part.args]
        match part:
            case sympy.Add():
                return Complex(*(algebra.add(*side) for side in zip(*args, strict=True)))
            case sympy.Mul():
                return self._multiply(*args)
            case sympy.Pow():
                return self._power(part, *args)
            case sympy.exp():
                return self._exp(*args)
            case sympy.conjugate():
                return self._conjugate(*args)
            case sympy.re():
                return self._real(args[0].re)
            case sympy.im():
                return self._real(args[0].im)
            case sympy.Abs() if args[0].im is not algebra.zero:
                return self._real(algebra.sqrt(self._norm(*args)))
            case sympy.arg():
                return self._real(algebra.graph.node("atan2", args[0].im, args[0].re))
            case sympy.UnevaluatedExpr():
                return args[0]
        return self._real(self._function(part))

    def _function(self, part: Expression) -> Node:
        algebra, name = self.algebra, type(part).__name__
        if isinstance(part, sympy.core.function.AppliedUndef):
            raise SpecError(f"the function {name!r} is not defined")
        args = self._reals(part)
        match name:
            case "Abs":
                return algebra.abs(*args)
            case "Min" | "Max":
                return algebra.extreme(name.lower(), args)
            case "floor" | "ceiling":
                return algebra.rounded(name.removesuffix("ing"), *args)
            case "Mod":
                return algebra.modulo(*args)
            case "sign":
                return self._step(args[0], algebra.graph.number(-1), algebra.zero)
            case "Heaviside":
                return self._step(args[0], algebra.zero, args[1])
            case "cot":
                return algebra.product([(algebra.graph.node("tan", *args), -1)])
        if name not in _FUNCTIONS:
            raise SpecError(f"{name} is not supported in a kernel")
        return algebra.graph.node(name, *args)

    def _step(self, node: Node, below: Node, at_zero: Node) -> Node:
        algebra = self.algebra
        otherwise = algebra.select(algebra.compare("less", node, algebra.zero), below, at_zero)
        return algebra.select(algebra.compare("less", algebra.zero, node), algebra.one, otherwise)

    def _named(self, part: Let) -> Complex:
        algebra, value = self.algebra, self.values[part.value]
        if is_condition(part.value):
            condition = self._condition(part.value)
            if condition.args:
                condition = algebra.graph.node("let", condition, data=part.name, type="bool")
            return self._real(algebra.indicator(condition))
        if value.im is algebra.zero:
            return self._real(algebra.named(part.name, value.re))
        return Complex(*map(algebra.named, (f"{part.name}_re", f"{part.name}_im"), value))

    def _piecewise(self, part: Expression) -> Complex:
        *arms, last = part.args
        if last.cond is not sympy.true:
            raise SpecError("a Piecewise needs a last case (value, True)")
        result = self.values[last.expr]
        for value, condition in reversed(arms):
            select = functools.partial(self.algebra.select, self._condition(condition))
            result = Complex(*map(select, self.values[value], result))
        return result

    def _multiply(self, *factors: Complex) -> Complex:
        algebra = self.algebra
        times = algebra.multiply
        others = sorted(factor for factor in factors if factor.im is not algebra.zero)
        real = times(*(factor.re for factor in factors if factor.im is algebra.zero))
        if not others:
            return self._real(real)
        a, b = others[0]
        for c, d in others[1:]:
            a, b = algebra.subtract(times(a, c), times(b, d)), algebra.add(times(a, d), times(b, c))
        return Complex(times(real, a), times(real, b))

    def _conjugate(self, value: Complex) -> Complex:
        return Complex(value.re, self.algebra.scale(-1, value.im))

    def _norm(self, value: Complex) -> Node:
        return self.algebra.add(*(self.algebra.product([(side, 2)]) for side in value))

    def _exp(self, value: Complex) -> Complex:
        algebra, node = self.algebra, self.algebra.graph.node
        size = self._real(algebra.one if value.re is algebra.zero else node("exp", value.re))
        if value.im is algebra.zero:
            return size
        sign = -1 if algebra.split(value.im)[0] < 0 else 1
        angle = algebra.scale(sign, value.im)
        phase = Complex(node("cos", angle), algebra.scale(sign, node("sin", angle)))
        return self._multiply(size, phase)

    def _power(self, part: Expression, base: Complex, exponent: Complex) -> Complex:
        algebra = self.algebra
        fixed = exponent.re.op == "number" and exponent.im is algebra.zero
        if fixed and exponent.re.data.denominator < 3:
            times = exponent.re.data.numerator
            if abs(times) <= _LARGEST_MULTIPLIED_POWER:
                if exponent.re.data.denominator == 2:
                    base = self._real(algebra.sqrt(self._reals(part)[0]))
                return self._whole_power(base, times)
        return self._real(algebra.graph.node("pow", *self._reals(part)))

    def _whole_power(self, base: Complex, times: int) -> Complex:
        algebra = self.algebra
        if base.im is algebra.zero or times == 0:
            return self._real(algebra.product([(base.re, times)]))
        if times < 0:
            shrink = self._real(algebra.product([(self._norm(base), -1)]))
            base, times = self._multiply(self._conjugate(base), shrink), -times
        half = self._whole_power(base, times // 2)
        return self._multiply(half, half, *[base] * (times % 2))
