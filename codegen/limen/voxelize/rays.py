"""Where links meet the surface."""

import itertools

import numpy as np

from limen.voxelize.scan import CELL, LINE, Grid, crossings, depth_axis
from limen.voxelize.voxels import Indices, Reals

# Offset (x, y, z) is number 13 + x + 3 y + 9 z, and its opposite is 26 less that.
OFFSETS = np.array(list(itertools.product((-1, 0, 1), repeat=3)))[:, ::-1]
_SLACK = CELL // 1000  # Of a link: well above the rounding of a position.


class Surface:
    def __init__(self, corners: Indices, grid: Grid) -> None:
        self._grid = grid
        ends = [-(2**60), 7 * 2**60]  # Beyond all lines, so that each search finds one.
        self._crossings = [
            np.sort(np.append(crossings(corners, grid, offset, grazing=True)[0], ends))
            for offset in OFFSETS[:13]
        ]

    def distance(self, cells: Indices, direction: int) -> Reals:
        """The share of each link before the surface, or 1 if it meets none."""
        # A centre may lie on the surface, which counts only if the link meets no other.
        share = self.first_hit(cells, direction, _SLACK)
        missed = np.flatnonzero(share >= 1)
        near = self.first_hit(cells[missed], direction)
        share[missed] = np.where(near < 2 * _SLACK / CELL, np.maximum(near, 0), 1)
        return share

    def first_hit(self, cells: Indices, direction: int, begin: int = -_SLACK) -> Reals:
        """The share at which links first meet the surface, within one link from `begin` on."""
        offset, strides = OFFSETS[direction], self._grid.strides
        axis = depth_axis(offset)
        depth = cells // strides[axis] % self._grid[axis]
        start = (cells - depth * (offset[axis] * offset @ strides)) * LINE + depth * CELL
        ordered = self._crossings[min(direction, 26 - direction)]
        order = np.argsort(start)  # Searches that ascend are several times as fast.
        start, way = start[order], np.empty_like(start)
        if offset[axis] > 0:
            way[order] = ordered[np.searchsorted(ordered, start + begin)] - start
        else:
            way[order] = start - ordered[np.searchsorted(ordered, start - begin, side="right") - 1]
        return np.asarray(np.minimum(way, CELL + begin) / CELL)
