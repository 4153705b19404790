"""What a voxel file holds, and its limits. Arrays are indexed [z, y, x]; triples are x, y, z."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from limen.errors import SpecError

Reals: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.int64]
Flags: TypeAlias = NDArray[np.uint8]
Mask: TypeAlias = NDArray[np.bool_]

MOST_BODIES = 255
MOST_CELLS = 1024**3
LONGEST_SIDE = 8192  # Positions in fixed point then fit 32 bits.
BRICK = 32  # The side of the cubes of cells that are stored, and read, as one.


class Walls(NamedTuple):
    """The links from fluid to solid cells, brick by brick."""

    start: Indices
    link: NDArray[np.uint32]
    distance: NDArray[np.float32]


@dataclass
class Voxels:
    flags: Flags
    names: list[str]
    spacing: float
    origin: list[float]  # The centre of the first cell.
    silhouette: list[float]  # The area of the shadow along each axis, in cells.
    walls: Walls | None = None
    thickened_cells: int = 0

    def cells_of_bodies(self) -> list[int]:
        counts = sum(np.bincount(plane.ravel(), minlength=256) for plane in self.flags)
        return [int(count) for count in np.asarray(counts)[1 : len(self.names) + 1]]


def check_shape(shape: Sequence[int]) -> None:
    if max(shape) > LONGEST_SIDE or math.prod(shape) > MOST_CELLS:
        raise SpecError(
            f"a grid of {' x '.join(map(str, shape))} cells is too large: the limits are "
            f"{LONGEST_SIDE} along a side and {MOST_CELLS:,} in all"
        )


def check_bodies(count: int, advice: str) -> None:
    if count > MOST_BODIES:
        raise SpecError(f"there are {count} bodies, and flags for {MOST_BODIES}; {advice}")


def distinct(names: Iterable[str]) -> list[str]:
    """The names as printable text, with _2, _3 and so on after those that repeat."""
    taken: list[str] = []
    for name in names:
        stem = "".join(letter if letter.isprintable() else "?" for letter in name)[:200]
        chosen, count = stem, 1
        while chosen in taken:
            count += 1
            chosen = f"{stem}_{count}"
        taken.append(chosen)
    return taken
