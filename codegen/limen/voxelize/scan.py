"""Where the lines of cell centres cross a surface, at a cost that ignores the triangles' shape.

A ray tracer reports a line through an edge once, twice or never, and tries thousands of long
slivers for each ray. Here the corners are in fixed point, so the test of a line is exact.

Positions are in cells of a grid with one layer of padding, and a centre lies at its index. A line's
depth is the last coordinate that changes along it. A crossing is one integer: the flat index that
its line has at depth 0, then its own depth in fixed point.
"""

from typing import NamedTuple

import numpy as np

from limen.voxelize.voxels import Indices, Mask, Reals

CELL = 2**18  # One cell in fixed point. Twice the area of a triangle still fits 63 bits.
LINE = 2**32
THINNEST = CELL // 8192  # Crossings that are closer cancel, as in the fan of a concave polygon.
AXES = np.eye(3, dtype=np.int64)
_BATCH = 2**13  # Triangles whose arrays fit the cache.
_NEXT, _LAST = [1, 2, 0], [2, 0, 1]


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


def fixed_point(triangles: Reals) -> Indices:
    """The corners as [axis, corner, triangle]."""
    return np.rint(triangles.T * CELL).astype(np.int64, order="C")


def depth_axis(offset: Indices) -> int:
    return int(np.flatnonzero(offset)[-1])


def crossings(
    corners: Indices, grid: Grid, offset: Indices, *, grazing: bool = False
) -> tuple[Indices, Indices]:
    """Those of the lines along an offset, triangle by triangle, and how many each triangle has.

    A line through an edge or a corner counts as moved aside a little, so that it crosses a closed
    surface an even number of times. With `grazing` it meets each triangle that it touches.
    """
    axis = depth_axis(offset)
    sides = [a for a in range(3) if a != axis]
    slope = (offset[sides] * offset[axis])[:, None, None]
    batches = [
        _pierce(part[sides] - slope * part[axis], part[axis], grid.strides[sides], grazing=grazing)
        for part in np.split(corners, range(_BATCH, corners.shape[2], _BATCH), axis=2)
    ]
    found, counts = map(np.concatenate, zip(*batches, strict=True))
    return found, counts


def stretches(ordered: Indices) -> Indices:
    """The pairs of crossings between which a line is inside."""
    pairs = ordered.reshape(-1, 2)
    return pairs[np.diff(pairs)[:, 0] > THINNEST]


def next_cell(crossing: Indices, stride: int) -> Indices:
    """The flat index of the first cell whose centre is not before a crossing."""
    return crossing // LINE + (crossing % LINE + CELL - 1) // CELL * stride


def _pierce(
    shadow: Indices, depth: Indices, strides: Indices, *, grazing: bool
) -> tuple[Indices, Indices]:
    """Finds the whole points in triangles [u or v, corner, triangle], in rows of equal u."""
    du, dv = shadow[:, _LAST] - shadow[:, _NEXT]  # The edge that faces each corner.
    area = du[0] * dv[1] - dv[0] * du[1]
    turn = np.sign(area)
    owns_edge = grazing | (turn * np.where(dv, -dv, du) > 0)
    anchor = shadow[:, 0] // CELL
    u, v, row_stride, column_stride = _sheared(shadow - CELL * anchor[:, None], strides)

    # A corner's weight at a point is CELL (a row + b column) + c. Inside, none is negative.
    a, b = turn * (v[_NEXT] - v[_LAST]), turn * (u[_LAST] - u[_NEXT])
    c = -a * u[_NEXT] - b * v[_NEXT]
    least = -((c - ~owns_edge) // CELL) - 0.5  # The half rules out ties, and 0 / 0.
    first = -(-u.min(axis=0) // CELL)
    triangle, row = _ranges((u.max(axis=0) // CELL + 1 - first) * (area != 0))
    row += first[triangle]
    a, b = a.take(triangle, axis=1), b.take(triangle, axis=1)
    with np.errstate(divide="ignore"):
        bound = (least.take(triangle, axis=1) - a * row) / b
    begin = np.ceil(np.where(b >= 0, bound, -np.inf).max(axis=0))
    end = np.ceil(np.where(b < 0, bound, np.inf).min(axis=0))

    hit = np.flatnonzero(begin < end)
    triangle, row, column = triangle[hit], row[hit], begin[hit].astype(np.int64)
    a, b, length = a.take(hit, axis=1), b.take(hit, axis=1), end[hit].astype(np.int64) - column
    weight = CELL * (a * row + b * column) + c.take(triangle, axis=1)
    height = depth.take(triangle, axis=1) / np.abs(area[triangle])
    start, rise = (weight * height).sum(axis=0), CELL * (b * height).sum(axis=0)
    stride = column_stride[triangle]
    line = (strides @ anchor)[triangle] + row * row_stride[triangle] + column * stride
    span, step = _ranges(length)
    found = (line[span] + step * stride[span]) * LINE
    found += np.rint(start[span] + step * rise[span]).astype(np.int64)
    return found, np.bincount(triangle, length, len(area)).astype(np.int64)


def _sheared(shadow: Indices, strides: Indices) -> tuple[Indices, Indices, Indices, Indices]:
    """u, v and their strides in a basis of the lattice in which few rows cut each triangle.

    Lagrange's reduction leaves about as many rows as the root of the area, so a sliver has one or
    two, whatever its length and direction.
    """
    # A flat index is the cross product with a fourth point, which these steps leave unchanged.
    dual = np.broadcast_to([[[-strides[1]]], [[strides[0]]]], shadow[:, :1].shape)
    points = np.concatenate([shadow, dual], axis=1)
    wide = np.flatnonzero(np.ptp(shadow[0], axis=0) > 2 * CELL)
    while len(wide):
        u, v = points.take(wide, axis=2)
        du, dv = (u[1:3] - u[0]).astype(float), (v[1:3] - v[0]).astype(float)
        width = (du * du).sum(axis=0)
        shear = np.rint((du * dv).sum(axis=0) / width)
        narrower = ((dv - shear * du) ** 2).sum(axis=0)
        points[:, :, wide] = np.where(
            narrower < width, [v - shear.astype(np.int64) * u, -u], [u, v]
        )
        wide = wide[(narrower < width) & (narrower > (2 * CELL) ** 2)]
    u, v = points
    return u[:3], v[:3], v[3], -u[3]


def _ranges(counts: Indices) -> tuple[Indices, Indices]:
    """The pairs (i, n) with 0 <= n < counts[i]."""
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) - (np.cumsum(counts) - counts)[owner]
