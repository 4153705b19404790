"""Builds real arithmetic in a normal form, so that equal values and their negatives meet.

A "sum" has rational coefficients and a "product" integer exponents; neither holds its own kind.
A rational factor stands outside both, as a "scale".
"""

import math
from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction

from limen.errors import SpecError
from limen.simplify.graph import Graph, Node, operands_first

_COMPARISONS = {
    "less": Fraction.__lt__,
    "less_equal": Fraction.__le__,
    "equal": Fraction.__eq__,
    "not_equal": Fraction.__ne__,
}
_LARGEST_WHOLE_FLOAT = 2**24


class Algebra:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.zero, self.one = graph.number(0), graph.number(1)
        self._integers: dict[Node, Node | None] = {}

    def split(self, node: Node) -> tuple[Fraction, Node]:
        """A node's rational factor, and the rest."""
        if node.op == "number":
            return node.data, self.one
        return (node.data, node.args[0]) if node.op == "scale" else (Fraction(1), node)

    def scale(self, factor: Fraction | int, node: Node) -> Node:
        own, core = self.split(node)
        factor = factor * own
        if core is self.one or factor == 0:
            return self.graph.number(factor)
        return core if factor == 1 else self.graph.node("scale", core, data=factor)

    def add(self, *terms: Node) -> Node:
        total: dict[Node, Fraction] = defaultdict(Fraction)
        for factor, core in map(self.split, terms):
            if core.op == "sum":
                for term, coefficient in zip(core.args, core.data, strict=True):
                    total[term] += factor * coefficient
            else:
                total[core] += factor
        nodes = sorted(node for node in total if total[node])
        if len(nodes) < 2:
            return self.scale(total[nodes[0]], nodes[0]) if nodes else self.zero
        first = total[nodes[0]]
        if any(abs(total[node]) != abs(first) for node in nodes):
            first /= abs(first)
        coefficients = tuple(total[node] / first for node in nodes)
        return self.scale(first, self.graph.node("sum", *nodes, data=coefficients))

    def subtract(self, left: Node, right: Node) -> Node:
        return self.add(left, self.scale(-1, right))

    def multiply(self, *factors: Node) -> Node:
        return self.product((factor, 1) for factor in factors)

    def powers(self, core: Node) -> list[tuple[Node, int]]:
        if core.op == "product":
            return list(zip(core.args, core.data, strict=True))
        return [] if core is self.one else [(core, 1)]

    def product(self, powers: Iterable[tuple[Node, int]]) -> Node:
        coefficient = Fraction(1)
        total: dict[Node, int] = defaultdict(int)
        for node, exponent in powers:
            factor, core = self.split(node)
            if factor == 0 and exponent < 0:
                raise SpecError("it divides by zero")
            if factor != 1:
                coefficient *= factor**exponent
            for base, own in self.powers(core):
                total[base] += own * exponent
        nodes = sorted(node for node in total if total[node])
        if roots := [node for node in nodes if node.op == "sqrt" and abs(total[node]) > 1]:
            for root in roots:
                squares = int(total[root] / 2)
                total[root] -= 2 * squares
                total[root.args[0]] += squares
            return self.scale(coefficient, self.product(total.items()))
        exponents = tuple(total[node] for node in nodes)
        if exponents in ((), (1,)):
            return self.scale(coefficient, nodes[0] if nodes else self.one)
        return self.scale(coefficient, self.graph.node("product", *nodes, data=exponents))

    def named(self, name: str, node: Node) -> Node:
        factor, core = self.split(node)
        if core is self.one or (abs(factor) == 1 and (core.op == "let" or not core.args)):
            return node
        return self.graph.node("let", node, data=name)

    def sqrt(self, node: Node) -> Node:
        if node.op != "number":
            return self.graph.node("sqrt", node)
        if node.data < 0:
            raise SpecError("it takes the square root of a negative number")
        return self.graph.number(Fraction(math.sqrt(node.data)))

    def abs(self, node: Node) -> Node:
        factor, core = self.split(node)
        return self.scale(abs(factor), core if core is self.one else self.graph.node("abs", core))

    def extreme(self, op: str, nodes: Iterable[Node]) -> Node:
        """`op` is "min" or "max"."""
        result, *others = sorted(set(nodes))
        for other in others:
            result = self.graph.node(op, result, other)
        return result

    def rounded(self, op: str, node: Node) -> Node:
        """`op` is "floor" or "ceil". Divides truly, since 49 * (1 / 49) falls short of 1."""
        factor, core = self.split(node)
        coefficients = core.data if core.op == "sum" else [1]
        whole = math.lcm(*((factor * coefficient).denominator for coefficient in coefficients))
        divisors = [(base, -exponent) for base, exponent in self.powers(core) if exponent < 0]
        if whole <= _LARGEST_WHOLE_FLOAT and (divisors or whole.bit_count() > 1):
            divisors.append((self.graph.number(whole), 1))
        if divisors:
            divisor = self.product(divisors)
            node = self.graph.node("divide", self.add(self.multiply(node, divisor)), divisor)
        return self.graph.node(op, node)

    def modulo(self, node: Node, divisor: Node) -> Node:
        """The step is divided as the 64-bit integer that it is."""
        if (node.op, node.data, divisor.op) == ("step", 0, "number") and (
            divisor.data.denominator == 1 and 0 < divisor.data <= _LARGEST_WHOLE_FLOAT
        ):
            return self.graph.node("step", *node.args, data=int(divisor.data))
        times = self.rounded("floor", self.product([(node, 1), (divisor, -1)]))
        return self.subtract(node, self.multiply(divisor, times))

    def truth(self, value: bool) -> Node:
        return self.graph.node("truth", data=value, type="bool")

    def indicator(self, condition: Node) -> Node:
        return self.select(condition, self.one, self.zero)

    def select(self, condition: Node, chosen: Node, otherwise: Node) -> Node:
        if condition.op == "truth" or chosen is otherwise:
            return chosen if condition.data else otherwise
        if condition.op == "not":
            return self.select(condition.args[0], otherwise, chosen)
        return self.graph.node("select", condition, chosen, otherwise)

    def compare(self, op: str, left: Node, right: Node) -> Node:
        if left.op == right.op == "number":
            return self.truth(bool(_COMPARISONS[op](left.data, right.data)))
        for side, other in ((left, right), (right, left)):
            is_indicator = side.op == "select" and side.args[1:] == (self.one, self.zero)
            if is_indicator and other.op == "number":
                then, otherwise = (
                    self.compare(op, *(arm if s is side else s for s in (left, right)))
                    for arm in side.args[1:]
                )
                return self.choose(side.args[0], then, otherwise)
        sides = sorted((left, right)) if op in ("equal", "not_equal") else [left, right]
        if all(side.op in ("to_real", "number") for side in sides):
            # A float cannot tell integers above 2^24 apart.
            integers = [whole for side in sides if (whole := self.integer(side))]
            sides = integers if len(integers) == 2 else sides
        return self.graph.node(op, *sides, type="bool")

    def negation(self, condition: Node) -> Node:
        if condition.op == "truth":
            return self.truth(not condition.data)
        if condition.op == "not":
            return condition.args[0]
        return self.graph.node("not", condition, type="bool")

    def junction(self, op: str, *conditions: Node) -> Node:
        """`op` is "and" or "or"."""
        deciding, neutral = self.truth(op == "or"), self.truth(op == "and")
        if deciding in conditions:
            return deciding
        result, *others = sorted(set(conditions) - {neutral}) or [neutral]
        for other in others:
            result = self.graph.node(op, result, other, type="bool")
        return result

    def choose(self, condition: Node, then: Node, otherwise: Node) -> Node:
        """A select between two conditions."""
        unless = self.junction("and", self.negation(condition), otherwise)
        return self.junction("or", self.junction("and", condition, then), unless)

    def integer(self, root: Node) -> Node | None:
        """The same value in 32-bit integers, or None if it may have a fraction."""
        for node in operands_first([root], self._integers):
            self._integers[node] = self._as_integer(node)
        return self._integers[root]

    def _as_integer(self, node: Node) -> Node | None:
        graph = self.graph
        if node.op == "number":
            fits = node.data.denominator == 1 and -(2**31) <= node.data < 2**31
            return graph.number(node.data, "int") if fits else None
        if node.op == "to_real":
            return node.args[0]
        if node.op in ("coordinate", "floor", "ceil"):
            return graph.node("to_int", node, type="int")
        if node.op == "step":
            return graph.node("step", *node.args, data=node.data, type="int")
        if node.op == "sum":
            return self._fold("add", map(self.scale, node.data, node.args))
        if node.op == "scale":
            return self._fold("multiply", [graph.number(node.data), *node.args])
        if node.op == "product" and min(node.data) > 0:
            return self._fold("multiply", [b for b, n in self.powers(node) for _ in range(n)])
        args = [arg if arg.type == "bool" else self._integers[arg] for arg in node.args]
        whole = [arg for arg in args if arg]
        if node.op not in ("let", "select", "abs", "min", "max") or len(whole) < len(args):
            return None
        return whole[0] if node.op == "let" else graph.node(node.op, *whole, type="int")

    def _fold(self, op: str, operands: Iterable[Node]) -> Node | None:
        result = None
        for operand in map(self.integer, operands):
            if operand is None:
                return None
            result = self.graph.node(op, result, operand, type="int") if result else operand
        return result
