"""Fixes the order of all operations, and places each fused multiply-add and division."""

import functools

from limen.simplify.graph import Node, Values


def fuse(values: Values) -> Values:
    return values.rewritten(_Fusing(values).rewrite)


class _Fusing:
    def __init__(self, values: Values) -> None:
        self.graph, self.names = values.graph, values.names
        self.uses = values.uses()
        nodes = values.nodes()
        results = {root for body in values.bodies for root in body}
        # Nodes that must exist as values, as opposed to vanishing into a sum.
        self.needed = results | {arg for n in nodes if n.op != "terms" for arg in n.args}
        # Nodes that are used where a change of sign is not free.
        signless = ("terms", "factors", "negate")
        exposed = results | {arg for n in nodes if n.op not in signless for arg in n.args}
        # Nodes whose negative is computed in their place.
        self.flipped = {
            node.args[0]
            for node in (*self.names, *(n for n in nodes if n.args and n.args[0] not in exposed))
            if node.op == "negate" and node.args[0] not in self.names
        }

    def rewrite(self, node: Node, done: dict[Node, Node]) -> Node:
        graph = self.graph
        sign = -1 if node in self.flipped else 1
        args = [done[arg] for arg in node.args]
        match node.op:
            case "negate":
                return graph.signed(-1, *args)
            case "terms":
                return graph.signed(sign, self._sum(node, sign, done))
            case "factors":
                return graph.signed(sign, self._product(node, sign, done))
            case "reciprocal":
                own, divisor = graph.unsigned(*args)
                return graph.signed(sign, graph.node("divide", graph.number(sign * own), divisor))
        return graph.copy(node, args)

    def _divisors(self, product: Node) -> list[Node]:
        """The reciprocals that are not worth keeping: those that nothing else uses."""
        return [
            arg
            for arg in product.args
            if arg.op == "reciprocal"
            and arg not in self.names
            and self.graph.signed(-1, arg) not in self.names
            and (product.uniform or (not arg.uniform and self.uses[arg] == 1))
        ]

    def _signed_first(self, sign: int, factors: list[Node]) -> list[Node]:
        """The factors, a uniform one first, with all of their signs and `sign` on the first."""
        signs, magnitudes = zip(*map(self.graph.unsigned, factors), strict=True)
        first, *rest = sorted(magnitudes, key=lambda factor: not factor.uniform)
        return [self.graph.signed(sign * (-1) ** signs.count(-1), first), *rest]

    def _chain(self, factors: list[Node]) -> Node:
        return functools.reduce(functools.partial(self.graph.node, "multiply"), factors)

    def _product(self, node: Node, sign: int, done: dict[Node, Node]) -> Node:
        divisors = self._divisors(node)
        above = [done[arg] for arg in node.args if arg not in divisors] or [self.graph.number(1)]
        if not divisors:
            return self._chain(self._signed_first(sign, above))
        signs, below = zip(*(self.graph.unsigned(done[d.args[0]]) for d in divisors), strict=True)
        numerator = self._chain(self._signed_first(sign * (-1) ** signs.count(-1), above))
        return self.graph.node("divide", numerator, self._chain(list(below)))

    def _fusable(self, term: Node, total: Node) -> bool:
        return (
            term.op == "factors"
            and term.uniform == total.uniform
            and term not in self.needed
            and term not in self.names
            and term not in self.flipped
            and not self._divisors(term)
        )

    def _sum(self, node: Node, sign: int, done: dict[Node, Node]) -> Node:
        graph = self.graph
        plain, products = [], []
        for term, own in zip(node.args, node.data, strict=True):
            if self._fusable(term, node):
                first, *rest = self._signed_first(sign * own, [done[arg] for arg in term.args])
                products.append((first, self._chain(rest)))
            else:
                plain.append(graph.signed(sign * own, done[term]))
        if not plain:
            plain.append(graph.node("multiply", *products.pop(0)))
        total = min(plain, key=lambda term: graph.unsigned(term)[0] < 0)
        plain.remove(total)
        for own, magnitude in map(graph.unsigned, plain):
            total = graph.node("add" if own > 0 else "subtract", total, magnitude)
        for product in products:
            total = graph.node("fma", *product, total)
        return total
