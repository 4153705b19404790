"""Pulls common factors out of sums, and gathers what depends on parameters alone."""

from collections import Counter, defaultdict
from fractions import Fraction

from limen.simplify.algebra import Algebra
from limen.simplify.graph import Graph, Node, Values

# A sign, and the positive exponent of each factor.
_Term = tuple[int, Counter[Node]]

# A polynomial is nested this deep at most, which bounds the recursion.
_DEEPEST = 32


def factor(values: Values, algebra: Algebra) -> Values:
    """Replaces sums, products and scales by "terms" and "factors", and lets by names."""
    graph = values.graph
    names: dict[Node, str] = {}

    def rewrite(node: Node, done: dict[Node, Node]) -> Node:
        def term(coefficient: Fraction, core: Node) -> _Term:
            return _term(graph, coefficient, [(done[b], n) for b, n in algebra.powers(core)])

        if node.op == "sum":
            return _sum(graph, list(map(term, node.data, node.args)), _DEEPEST)
        if node.op in ("product", "scale"):
            return _product(graph, term(*algebra.split(node)))
        if node.op == "let":
            names.setdefault(done[node.args[0]], node.data)
            return done[node.args[0]]
        return graph.copy(node, (done[arg] for arg in node.args))

    return Values(graph, values.rewritten(rewrite).bodies, names)


def _term(graph: Graph, coefficient: Fraction, powers: list[tuple[Node, int]]) -> _Term:
    """The coefficient and all uniform factors become one, which costs nothing per cell."""
    sign = -1 if coefficient < 0 else 1
    uniform, varying = Counter([graph.number(abs(coefficient))]), Counter[Node]()
    for signed, exponent in powers:
        base_sign, base = graph.unsigned(signed)
        sign *= base_sign ** (exponent % 2)
        base = graph.node("reciprocal", base) if exponent < 0 else base
        (uniform if base.uniform else varying)[base] += abs(exponent)
    weight = _product(graph, (1, uniform))
    if weight is not graph.number(1):
        varying[weight] = 1
    return sign, varying


def _power(graph: Graph, base: Node, exponent: int) -> Node:
    if exponent == 1:
        return base
    half = _power(graph, base, exponent // 2)
    square = graph.factors([half, half])
    return graph.factors([square, base]) if exponent % 2 else square


def _product(graph: Graph, term: _Term) -> Node:
    sign, powers = term
    return graph.signed(sign, graph.factors(_power(graph, *power) for power in powers.items()))


def _sum(graph: Graph, terms: list[_Term], depth: int) -> Node:
    uniform: list[tuple[int, Node]] = []
    left: dict[int, _Term] = {}
    holders: dict[Node, list[int]] = defaultdict(list)
    for index, term in enumerate(terms):
        powers = term[1]
        if all(base.uniform for base in powers):
            uniform.append((1, _product(graph, term)))
            continue
        left[index] = term
        # u + u * v is one fused multiply-add; u * (1 + v) would be two operations.
        if depth and powers.total() > 1:
            for base in powers:
                holders[base].append(index)

    parts = [graph.terms(uniform)] if uniform else []
    for base in sorted(holders, key=lambda base: (-len(holders[base]), base.key)):
        indices = [index for index in holders[base] if index in left]
        if len(indices) > 1:
            group = [left.pop(index) for index in indices]
            common = Counter({base: min(powers[base] for _, powers in group)})
            rest = _sum(graph, [(sign, powers - common) for sign, powers in group], depth - 1)
            parts.append(_product(graph, (1, common + Counter([rest]))))
    parts += [_product(graph, term) for term in left.values()]
    return graph.terms((1, part) for part in parts)
