"""Names a boundary's accesses relative to the link, so that equal directions share one body."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeVar

from limen.check.checked import Checked
from limen.stencil import Stencil
from limen.symbols import Access

Cell = tuple[int, int, int]

_T = TypeVar("_T")


def as_cell(offset: tuple[int, ...]) -> Cell:
    x, y, z, *_ = *offset, 0, 0, 0
    return x, y, z


@dataclass(frozen=True, order=True)
class Place:
    """A fixed cell, or else "inside", "outside" or "behind"."""

    along_link: str = ""
    fixed: Cell = (0, 0, 0)

    def cell(self, c: tuple[int, ...]) -> Cell:
        """The offset on a link of direction `c`."""
        if not self.along_link:
            return self.fixed
        return as_cell(tuple(_STEPS[self.along_link] * step for step in c))


_STEPS = {"inside": 0, "outside": 1, "behind": -1}


@dataclass(frozen=True, order=True)
class Element:
    """One real number of a field. `role` is "D" or "opposite" where that is its component."""

    slot: int
    role: str
    component: int
    place: Place

    def component_in(self, stencil: Stencil | None, direction: int) -> int:
        if stencil is None or not self.role:
            return self.component
        return direction if self.role == "D" else stencil.opposite(direction)


@dataclass(frozen=True, order=True)
class Batch:
    """The random numbers of one call of the generator, from number `SIZE * index` on."""

    SIZE = 4

    distribution: str
    index: int
    place: Place


def _in_all(groups: Iterable[set[_T]]) -> set[_T]:
    return set.intersection(*groups)


class Places:
    """What every direction uses alike keeps its fixed name; the rest follows the link."""

    def __init__(self, checked: Checked) -> None:
        self._stencil = checked.kernel.stencil
        self._slots = {slot: index for index, slot in enumerate(checked.slots)}
        used = {d: case.reads + case.writes for d, case in checked.cases.items()}
        self._fixed_cells = _in_all({(a.declaration, a.offset) for a in u} for u in used.values())
        self._fixed_components = _in_all(
            {(a.declaration, self._place_of(a, d), a.component) for a in u} for d, u in used.items()
        )

    def place(self, offset: tuple[int, ...], direction: int) -> Place:
        if self._stencil is not None:
            for name in _STEPS:
                if Place(name).cell(self._stencil.directions[direction]) == as_cell(offset):
                    return Place(name)
        return Place(fixed=as_cell(offset))

    def _place_of(self, access: Access, direction: int) -> Place:
        if access.offset and (access.declaration, access.offset) in self._fixed_cells:
            return Place(fixed=as_cell(access.offset))
        return self.place(access.offset, direction)

    def elements(self, access: Access, direction: int) -> list[Element]:
        """One element, or the real and the imaginary one."""
        declaration, component = access.declaration, access.component
        slot, place = self._slots[declaration, access.is_next], self._place_of(access, direction)
        if declaration.dtype is complex:
            return [Element(slot, "", 2 * component + part, place) for part in (0, 1)]
        if self._stencil and (declaration, place, component) not in self._fixed_components:
            roles = {direction: "D", self._stencil.opposite(direction): "opposite"}
            if declaration.components == len(self._stencil) and component in roles:
                return [Element(slot, roles[component], 0, place)]
        return [Element(slot, "", component, place)]
