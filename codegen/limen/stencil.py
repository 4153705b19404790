"""Offsets between cells, and the stencils in waLBerla's direction order."""

import operator
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from sympy import Rational

from limen.errors import SpecError


def checked_dimensions(dimensions: int | None) -> int:
    """2, 3, or 0 where they are not stated."""
    if dimensions not in (None, 2, 3):
        raise SpecError(f"dimensions is 2 or 3, not {dimensions!r}")
    return int(dimensions or 0)


class Offset(tuple[int, ...]):
    """Whole cells along x, y and, in 3D, z. Unlike a tuple, it adds and scales as a vector."""

    __slots__ = ()

    def __new__(cls, steps: Iterable[Any]) -> "Offset":
        steps = tuple(steps)
        if len(steps) not in (2, 3) or not all(hasattr(step, "__index__") for step in steps):
            raise SpecError(f"an offset is two or three integers, not {steps}")
        return super().__new__(cls, map(operator.index, steps))

    def __add__(self, other: Iterable[Any]) -> "Offset":
        steps = Offset(other)
        if len(steps) != len(self):
            raise SpecError(f"cannot add a 2D and a 3D offset: {self} and {steps}")
        return Offset(map(operator.add, self, steps))

    __radd__ = __add__

    def __neg__(self) -> "Offset":
        return self * -1

    def __sub__(self, other: Iterable[Any]) -> "Offset":
        return self + -Offset(other)

    def __rsub__(self, other: Iterable[Any]) -> "Offset":
        return -self + other

    def __mul__(self, factor: Any) -> "Offset":
        return Offset(step * factor for step in self)

    __rmul__ = __mul__

    def dot(self, vector: Iterable[Any]) -> Any:
        """The scalar product with a vector of numbers or expressions."""
        values = list(vector)
        if len(values) != len(self):
            raise SpecError(f"a vector of {len(values)} components does not fit {len(self)}D")
        return sum(map(operator.mul, self, values))


@dataclass(frozen=True, repr=False)
class Stencil:
    """A set of directions, the rest direction first, with their lattice weights."""

    name: str
    names: tuple[str, ...]
    directions: tuple[Offset, ...]
    weights: tuple[Any, ...]

    @property
    def dimensions(self) -> int:
        return len(self.directions[0])

    def index(self, offset: Iterable[int]) -> int:
        """The number of the direction that points at `offset`."""
        wanted = Offset(offset)
        if wanted not in self.directions:
            raise SpecError(f"{self.name} has no direction {wanted}")
        return self.directions.index(wanted)

    def opposite(self, direction: int) -> int:
        return self.index(-self.directions[direction])

    @property
    def stored_faces(self) -> tuple[Offset, ...]:
        """One of each pair of opposite directions: those whose face a cell stores."""
        names = (name for name in _STORED_FACES.split() if name in self.names)
        return tuple(self.directions[self.names.index(name)] for name in names)

    def __len__(self) -> int:
        return len(self.directions)

    def __iter__(self) -> Iterator[Offset]:
        return iter(self.directions)

    def __repr__(self) -> str:
        return self.name


def _stencil(dimensions: int, compass: str, *weight_by_squared_length: str) -> Stencil:
    names = tuple(compass.split())
    axes = (("E", "W"), ("N", "S"), ("T", "B"))[:dimensions]
    directions = tuple(Offset((up in n) - (down in n) for up, down in axes) for n in names)
    weights = tuple(Rational(weight_by_squared_length[c.dot(c)]) for c in directions)
    return Stencil(f"D{dimensions}Q{len(names)}", names, directions, weights)


_FACES = "C N S W E T B"
_EDGES = "NW NE SW SE TN TS TW TE BN BS BW BE"
_CORNERS = "TNE TNW TSE TSW BNE BNW BSE BSW"
_STORED_FACES = "W S B SW NW BW TW BS TS BSW TSW BNW TNW"

D2Q5 = _stencil(2, "C N S W E", "1/3", "1/6")
D2Q9 = _stencil(2, "C N S W E NW NE SW SE", "4/9", "1/9", "1/36")
D3Q7 = _stencil(3, _FACES, "1/4", "1/8")
D3Q15 = _stencil(3, f"{_FACES} {_CORNERS}", "2/9", "1/9", "0", "1/72")
D3Q19 = _stencil(3, f"{_FACES} {_EDGES}", "1/3", "1/18", "1/36")
D3Q27 = _stencil(3, f"{_FACES} {_EDGES} {_CORNERS}", "8/27", "2/27", "1/54", "1/216")
