"""Lists the links from fluid to solid cells, with their wall distances."""

import itertools

import numpy as np

from limen.voxelize.rays import Surface
from limen.voxelize.scan import Grid
from limen.voxelize.voxels import BRICK, Flags, Indices, Mask, Walls

# Offset (x, y, z) is number 13 + x + 3 y + 9 z.
OFFSETS = np.array(list(itertools.product((-1, 0, 1), repeat=3)))[:, ::-1]
_BATCH = 2**16


def touching(region: Mask, grid: Grid) -> Indices:
    """The cells of a region that have one of their 26 neighbours outside it."""
    core = region.copy()
    for stride in grid.strides:
        pairs = core[stride:] & core[:-stride]
        np.logical_and(pairs[stride:], pairs[:-stride], out=core[stride:-stride])
    return np.flatnonzero(np.logical_xor(region, core, out=core))


def walls(flags: Flags, grid: Grid, surface: Surface) -> Walls:
    cells = touching(flags != 0, grid)
    bricks = (np.array(grid) - 2 + BRICK - 1) // BRICK
    brick_at, place_at = np.divmod(grid.positions(cells) - 1, BRICK)
    brick = brick_at @ [1, bricks[0], bricks[0] * bricks[1]]
    place = place_at @ [1, BRICK, BRICK**2]
    order = np.argsort(brick, kind="stable")
    steps = OFFSETS @ grid.strides
    counts = np.zeros(bricks.prod(), dtype=np.int64)
    links, distances = [], []
    for batch in np.split(order, range(_BATCH, len(order), _BATCH)):
        row, direction = np.nonzero(flags[cells[batch, None] - steps] == 0)
        solid = batch[row]
        counts += np.bincount(brick[solid], minlength=len(counts))
        links.append((place[solid] * len(OFFSETS) + direction).astype(np.uint32))
        share = surface.distance(cells[solid] - steps[direction], OFFSETS[direction])
        distances.append(share.astype(np.float32))
    return Walls(np.append(0, np.cumsum(counts)), np.concatenate(links), np.concatenate(distances))
