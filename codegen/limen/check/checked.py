"""What the later stages know of a kernel that has passed its checks."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from limen.kernel import Kernel
from limen.symbols import Access, Declaration, Declared, Expression
from limen.trace import Assignments

Kind = Literal["sweep", "list", "cell", "link", "mean"]

# A field, and whether its `.next` is meant.
Slot = tuple[Declaration, bool]


@dataclass(frozen=True)
class Case:
    """One direction of a boundary, or a sweep. `parts` are its values' subexpressions."""

    assignments: Assignments
    parts: list[Expression]
    added: Assignments

    @property
    def reads(self) -> list[Access]:
        return in_order(self.parts)

    @property
    def writes(self) -> list[Access]:
        return in_order(self.assignments)


@dataclass(frozen=True)
class Checked:
    """`kind` is never "cell": that takes knowing whether the directions' arithmetic is equal.

    `adds` is the end of a link, "inside" or "outside", at which its lists must see to additions.
    """

    kernel: Kernel
    cases: dict[int, Case]
    kind: Kind
    dimensions: int
    declarations: list[Declaration]
    slots: list[Slot]
    adds: str

    def declared(self, kind: str) -> list[Declaration]:
        return [declaration for declaration in self.declarations if declaration.kind == kind]

    def position(self, symbol: Declared) -> int:
        """The index of a parameter, payload or sum among all numbers of its kind."""
        peers = self.declared(symbol.declaration.kind)
        earlier = peers[: peers.index(symbol.declaration)]
        return sum(peer.components for peer in earlier) + symbol.component


def in_order(parts: Iterable[Expression]) -> list[Access]:
    """The accesses among `parts`, in an order that is the same in every run."""
    return sorted(
        (part for part in parts if isinstance(part, Access)),
        key=lambda access: (access.declaration.order, access.is_next, access.name),
    )
