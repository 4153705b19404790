"""Stage 3: turns checked equations into few operations, in a fixed order."""

import functools
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass, replace

from limen.check.checked import Checked, Kind
from limen.errors import SpecError
from limen.noise import Draw
from limen.simplify.algebra import Algebra
from limen.simplify.factor import factor
from limen.simplify.fuse import fuse
from limen.simplify.graph import Graph, Node, Values, operands_first
from limen.simplify.lower import Complex, Lowering
from limen.simplify.places import Batch, Element, Place, Places
from limen.simplify.share import share
from limen.symbols import Access, Coordinate, DomainTest, Expression, Step

# An element to store, or the index of a reduction to contribute to.
Target = Element | int

_RANGES = {"f32": (2.0**-149, 3.4028234e38), "f64": (5e-324, sys.float_info.max)}

_COSTS = {
    **dict.fromkeys(("add", "subtract"), "add"),
    **{op: op for op in ("multiply", "fma", "divide")},
}
_FREE = ("negate", "not", "to_real", "step", "lane")


@dataclass(frozen=True)
class Body:
    """What the listed directions do; a sweep's one body has direction 0."""

    directions: list[int]
    results: dict[Target, Node]

    @property
    def nodes(self) -> list[Node]:
        return operands_first(self.results.values())

    @property
    def loads(self) -> list[Element]:
        return sorted(node.data for node in self.nodes if node.op == "load")

    @property
    def stores(self) -> list[Element]:
        return [target for target in self.results if isinstance(target, Element)]

    def operations(self) -> Counter[str]:
        """Counts of "add", "multiply", "fma", "divide" and "other", per cell or link."""
        counted = (n for n in self.nodes if n.args and not n.uniform and n.op not in _FREE)
        return Counter(_COSTS.get(node.op, "other") for node in counted)


@dataclass(frozen=True)
class Program:
    checked: Checked
    kind: Kind
    bodies: list[Body]
    values: Values

    @property
    def unit(self) -> str:
        """What one run of a body serves."""
        return "link" if self.kind in ("link", "mean") else "cell"

    @property
    def is_timed(self) -> bool:
        return any(node.op == "clock" for node in self.values.nodes())

    def only(self, kind: type[Target]) -> "Program":
        """The stores alone, or the contributions alone, by the same operations."""
        directions: dict[tuple[tuple[Target, Node], ...], list[int]] = defaultdict(list)
        for body in self.bodies:
            kept = tuple(item for item in body.results.items() if isinstance(item[0], kind))
            directions[kept] += body.directions
        bodies = [Body(sorted(own), dict(results)) for results, own in directions.items()]
        roots = [list(body.results.values()) for body in bodies]
        return replace(self, bodies=bodies, values=replace(self.values, bodies=roots))


def simplify(checked: Checked) -> Program:
    algebra, places = Algebra(Graph()), Places(checked)
    directions: dict[tuple[tuple[Target, Node], ...], list[int]] = defaultdict(list)
    for direction in checked.cases:
        directions[_lower(checked, direction, algebra, places)].append(direction)

    values = Values(algebra.graph, [[node for _, node in body] for body in directions])
    values = fuse(share(factor(values, algebra)))
    _check_numbers(values, "f64" if checked.kernel.precisions == ("f64",) else "f32")

    bodies = [
        Body(directions[body], dict(zip(dict(body), nodes, strict=True)))
        for body, nodes in zip(directions, values.bodies, strict=True)
    ]
    return Program(checked, "cell" if _is_cell(checked, bodies) else checked.kind, bodies, values)


def _leaf(
    checked: Checked, direction: int, algebra: Algebra, places: Places, symbol: Expression
) -> Complex:
    node = algebra.graph.node
    if isinstance(symbol, Access):
        elements = places.elements(symbol, direction)
        if symbol.declaration.dtype is complex:
            return Complex(*(node("load", data=element) for element in elements))
        if symbol.declaration.dtype is int:
            real = node("to_real", node("load", data=elements[0], type="int"))
        else:
            real = node("load", data=elements[0])
    elif isinstance(symbol, Coordinate):
        real = node("coordinate", data=symbol.axis)
    elif isinstance(symbol, Step):
        real = node("step", node("clock", type="clock"), data=0)
    elif isinstance(symbol, Draw):
        index, lane = divmod(symbol.component, Batch.SIZE)
        batch = Batch(symbol.distribution, index, places.place(symbol.offset, direction))
        seed = node("seed", data=checked.position(symbol) - symbol.component, type="seed")
        draw = node("draw", seed, node("clock", type="clock"), data=batch, type="draw")
        real = node("lane", draw, data=lane)
    elif isinstance(symbol, DomainTest):
        place = places.place(symbol.offset, direction)
        real = algebra.indicator(node("in_domain", data=place, type="bool"))
    else:
        real = node(symbol.declaration.kind, data=checked.position(symbol))
    return Complex(real, algebra.zero)


def _lower(
    checked: Checked, direction: int, algebra: Algebra, places: Places
) -> tuple[tuple[Target, Node], ...]:
    case = checked.cases[direction]
    lowering = Lowering(algebra, functools.partial(_leaf, checked, direction, algebra, places))
    for part in case.parts:
        lowering.add(part)

    stores: dict[Element, Node] = {}
    sums: dict[int, Node] = {}
    for target, expression in case.assignments.items():
        value, dtype = lowering.values[expression], target.declaration.dtype
        if dtype is not complex and value.im is not algebra.zero:
            raise SpecError(f"{target.declaration} is real but its value is complex; use re or Abs")
        real = algebra.integer(value.re) if dtype is int else value.re
        if real is None:
            raise SpecError(
                f"{target.declaration} holds 32-bit integers but its value may be none; use floor"
            )
        if isinstance(target, Access):
            stores.update(zip(places.elements(target, direction), (real, value.im), strict=False))
        else:
            sums[checked.position(target)] = real
    return *sorted(stores.items()), *sorted(sums.items())


def _check_numbers(values: Values, precision: str) -> None:
    smallest, largest = _RANGES[precision]
    for node in values.nodes():
        if node.op == "number" and node.data and not smallest <= abs(node.data) <= largest:
            size = "large" if abs(node.data) > 1 else "small"
            hint = '; rescale it, or set precisions=("f64",)' * (precision == "f32")
            raise SpecError(f"it holds a number that is too {size} for {precision}{hint}")


def _is_cell(checked: Checked, bodies: list[Body]) -> bool:
    """Whether every direction does the same, to the boundary cell alone. Sums go by link."""
    stencil, body = checked.kernel.stencil, bodies[0]
    return (
        stencil is not None
        and checked.kind == "mean"
        and len(body.directions) == len(stencil) - 1
        and not checked.declared("sum")
        and all(node.data.place == Place("outside") for node in body.nodes if node.op == "draw")
        and all(e.place == Place("outside") and not e.role for e in body.loads + body.stores)
    )
