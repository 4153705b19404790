"""Lists the links from fluid to solid cells, with their wall distances."""

import numpy as np

from limen.voxelize.rays import OFFSETS, Surface
from limen.voxelize.scan import Grid
from limen.voxelize.voxels import BRICK, Flags, Indices, Mask, Walls

_BATCH = 2**16


def touching(region: Mask, grid: Grid) -> Indices:
    """The cells of a region that have one of their 26 neighbours outside it."""
    core = region.copy()
    for stride in grid.strides:
        pairs = core[stride:] & core[:-stride]
        np.logical_and(pairs[stride:], pairs[:-stride], out=core[stride:-stride])
    return np.flatnonzero(np.logical_xor(region, core, out=core))


def walls(flags: Flags, grid: Grid, surface: Surface) -> Walls:
    cells, place, first = _by_brick(touching(flags != 0, grid), grid)
    steps = OFFSETS @ grid.strides
    is_link = np.array([flags[cells - step] == 0 for step in steps])
    before = np.append(0, np.cumsum(is_link.sum(axis=0, dtype=np.uint8), dtype=np.int64))
    links, distances = np.empty(before[-1], np.uint32), np.empty(before[-1], np.float32)
    for begin in range(0, len(cells), _BATCH):
        slot = before[:-1][begin : begin + _BATCH].copy()  # Of each cell's next link.
        for direction in np.flatnonzero(steps).tolist():
            wet = np.flatnonzero(is_link[direction, begin : begin + _BATCH])
            at, solid = slot[wet], begin + wet
            links[at] = place[solid] * len(OFFSETS) + direction
            distances[at] = surface.distance(cells[solid] - steps[direction], direction)
            slot[wet] = at + 1
    return Walls(before[first], links, distances)


def _by_brick(cells: Indices, grid: Grid) -> tuple[Indices, Indices, Indices]:
    """The cells in the file's order, their places in their bricks, and where each brick begins."""
    bricks = (np.array(grid) - 2 + BRICK - 1) // BRICK
    brick, place = np.zeros((2, len(cells)), dtype=np.int64)
    for axis in (2, 1, 0):
        position = cells // grid.strides[axis] % grid[axis] - 1
        brick = brick * bricks[axis] + position // BRICK
        place = place * BRICK + position % BRICK
    order = np.argsort(brick, kind="stable")
    return cells[order], place[order], np.searchsorted(brick[order], np.arange(bricks.prod() + 1))
