"""A graph of operations in which equal subexpressions are one node, in an order of our own.

Nothing here depends on SymPy's order of arguments, on hashes or on when a node was made. That is
what keeps the output the same on every machine.
"""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from hashlib import blake2b
from typing import Any, Literal

Type = Literal["real", "int", "bool", "seed", "clock", "draw"]

# Leaves of these kinds come first, in this order, wherever order is free.
_UNIFORM_LEAVES = ("parameter", "number", "truth", "seed")
# The host cannot read the clock for a kernel, as one launch may take several steps, or be replayed.
_LEAVES = ("load", "payload", "coordinate", "in_domain", *_UNIFORM_LEAVES, "clock")


@dataclass(frozen=True, eq=False, repr=False, slots=True)
class Node:
    """`uniform`: the same for all cells. `key`: depth, first leaf and a digest of the structure."""

    op: str
    args: tuple["Node", ...]
    data: Any
    type: Type
    uniform: bool
    key: tuple[int, tuple[Any, ...], bytes]

    def __lt__(self, other: "Node") -> bool:
        return self.key < other.key


class Graph:
    def __init__(self) -> None:
        self._nodes: dict[tuple[Any, ...], Node] = {}

    def node(self, op: str, *args: Node, data: Any = None, type: Type = "real") -> Node:
        """`data` needs a stable repr; on a leaf it also needs an order."""
        identity = (op, args, data, type)
        if (known := self._nodes.get(identity)) is not None:
            return known
        text = repr((op, data, type)).encode() + b"".join(arg.key[2] for arg in args)
        digest = blake2b(text, digest_size=12).digest()
        if args:
            key = 1 + max(arg.key[0] for arg in args), min(arg.key[1] for arg in args), digest
            uniform = all(arg.uniform for arg in args)
        else:
            key = 0, (_LEAVES.index(op), data), digest
            uniform = op in _UNIFORM_LEAVES
        self._nodes[identity] = node = Node(op, args, data, type, uniform, key)
        return node

    def number(self, value: Fraction | int, type: Type = "real") -> Node:
        return self.node("number", data=Fraction(value), type=type)

    def copy(self, node: Node, args: Iterable[Node]) -> Node:
        return self.node(node.op, *args, data=node.data, type=node.type)

    def signed(self, sign: int, node: Node) -> Node:
        """`node` or its negative."""
        own_sign, magnitude = self.unsigned(node)
        if sign * own_sign > 0:
            return magnitude
        if magnitude.op == "number":
            return self.number(-magnitude.data)
        return self.node("negate", magnitude)

    def unsigned(self, node: Node) -> tuple[int, Node]:
        if node.op == "negate":
            return -1, node.args[0]
        if node.op == "number" and node.data < 0:
            return -1, self.number(-node.data)
        return 1, node

    def terms(self, items: Iterable[tuple[int, Node]]) -> Node:
        """A sum of signed terms, not flattened. Its negative shares its node."""
        unsigned = ((sign, self.unsigned(node)) for sign, node in items)
        nodes, signs = zip(*sorted((n, a * b) for a, (b, n) in unsigned), strict=True)
        if len(nodes) == 1:
            return self.signed(signs[0], nodes[0])
        relative = tuple(sign * signs[0] for sign in signs)
        return self.signed(signs[0], self.node("terms", *nodes, data=relative))

    def factors(self, items: Iterable[Node]) -> Node:
        """A product, not flattened."""
        unsigned = [self.unsigned(item) for item in items]
        sign = (-1) ** sum(sign < 0 for sign, _ in unsigned)
        nodes = sorted(node for _, node in unsigned if (node.op, node.data) != ("number", 1))
        if len(nodes) < 2:
            return self.signed(sign, nodes[0] if nodes else self.number(1))
        return self.signed(sign, self.node("factors", *nodes))


def operands_first(roots: Iterable[Node], known: Container[Node] = ()) -> list[Node]:
    """The nodes that `roots` need, short of `known`, depth first and each after its operands."""
    order: dict[Node, None] = {}
    stack = [(root, False) for root in reversed(list(roots))]
    while stack:
        node, expanded = stack.pop()
        if expanded:
            order[node] = None
        elif node not in order and node not in known:
            stack.append((node, True))
            stack.extend((arg, False) for arg in reversed(node.args))
    return list(order)


@dataclass(frozen=True)
class Values:
    """The results of each body of a kernel, and the names that the spec gave to nodes."""

    graph: Graph
    bodies: Sequence[Sequence[Node]]
    names: dict[Node, str] = field(default_factory=dict)

    def nodes(self) -> list[Node]:
        return operands_first(root for body in self.bodies for root in body)

    def uses(self) -> Counter[Node]:
        """How often a node is an operand or a result, in the body that uses it most."""
        most: Counter[Node] = Counter()
        for body in self.bodies:
            most |= Counter([*body, *(arg for n in operands_first(body) for arg in n.args)])
        return most

    def rewritten(self, rewrite: Callable[[Node, dict[Node, Node]], Node]) -> "Values":
        """Calls `rewrite(node, done)` on each node, where `done` holds its rewritten operands."""
        done: dict[Node, Node] = {}
        names: dict[Node, str] = {}
        for node in self.nodes():
            done[node] = rewrite(node, done)
        for node, name in self.names.items():
            # A name may sit on a negative of which only the magnitude is used.
            sign, magnitude = (1, node) if node in done else self.graph.unsigned(node)
            if magnitude in done:
                new = done[node] if sign > 0 else self.graph.signed(-1, done[magnitude])
                names.setdefault(new, name)
        return Values(self.graph, [[done[root] for root in body] for body in self.bodies], names)
