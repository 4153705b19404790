"""Where the lines of cell centres cross a closed surface.

A ray tracer reports a line through an edge once, twice or never. Here all ranges are half open,
and both triangles at an edge compute the same point on it, so each crossing counts just once.

Positions are in cells of a grid with one layer of padding, and a centre lies at its index. A
crossing is one integer: the flat index of its line's first cell, then its depth in fixed point.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from limen.voxelize.voxels import Indices, Mask, Reals

CELL = 2**18  # The depth of one cell.
LINE = 2**32
THINNEST = CELL // 8192  # Crossings that are closer cancel, as in the fan of a concave polygon.
_BATCH = 2**19


class Grid(NamedTuple):
    """The sizes of the padded grid."""

    x: int
    y: int
    z: int

    @property
    def strides(self) -> Indices:
        return np.array([1, self.x, self.x * self.y])

    def positions(self, cells: Indices) -> Indices:
        return np.column_stack(np.unravel_index(cells, self[::-1])[::-1])

    def is_padding(self, cells: Indices) -> Mask:
        positions = self.positions(cells)
        return np.asarray(np.any((positions == 0) | (positions == np.array(self) - 1), axis=1))


def crossings(triangles: Reals, grid: Grid, axis: int) -> Indices:
    """Those of the lines along an axis, in order."""
    others = [a for a in range(3) if a != axis]
    # Long thin triangles are cheapest when few rows cut them.
    across, along = sorted(others, key=lambda a: np.abs(np.diff(triangles[:, :, a])).sum())
    order = np.argsort(triangles[:, :, across], axis=1)
    corners = np.take_along_axis(triangles[:, :, [across, along, axis]], order[:, :, None], axis=1)
    found = [np.empty(0, dtype=np.int64)]
    for triangle, row in _whole_numbers(corners[:, 0, 0], corners[:, 2, 0]):
        low, middle, high = corners[triangle].transpose(1, 0, 2)
        is_below = (row < middle[:, 0])[:, None]
        one = _point_at(row, low, high)
        other = _point_at(row, np.where(is_below, low, middle), np.where(is_below, middle, high))
        is_left = one[:, :1] < other[:, :1]
        left, right = np.where(is_left, one, other), np.where(is_left, other, one)
        for span, column in _whole_numbers(left[:, 0], right[:, 0]):
            depth = _point_at(column, left[span], right[span])[:, 0]
            line = row[span] * grid.strides[across] + column * grid.strides[along]
            found.append(line * LINE + np.rint(depth * CELL).astype(np.int64))
    return np.sort(np.concatenate(found))


def stretches(ordered: Indices) -> Indices:
    """The pairs of crossings between which a line is inside."""
    pairs = ordered.reshape(-1, 2)
    return pairs[np.diff(pairs)[:, 0] > THINNEST]


def next_cell(crossing: Indices, stride: int) -> Indices:
    """The flat index of the first cell whose centre is not before a crossing."""
    return crossing // LINE + (crossing % LINE + CELL - 1) // CELL * stride


def _point_at(first: Indices, start: Reals, end: Reals) -> Reals:
    """The other coordinates of the points with a given first one, on segments."""
    share = (first - start[:, 0]) / (end[:, 0] - start[:, 0])
    return start[:, 1:] + share[:, None] * (end[:, 1:] - start[:, 1:])


def _whole_numbers(low: Reals, high: Reals) -> Iterator[tuple[Indices, Indices]]:
    """The pairs (i, n) with low[i] <= n < high[i], in batches that bound the memory."""
    first = np.ceil(low).astype(np.int64)
    counts = np.ceil(high).astype(np.int64) - first
    before = np.cumsum(counts) - counts
    for batch in np.split(np.arange(len(low)), np.flatnonzero(np.diff(before // _BATCH)) + 1):
        owner = np.repeat(batch, counts[batch])
        if len(owner):
            yield owner, first[owner] + np.arange(len(owner)) - (before[owner] - before[owner[0]])
