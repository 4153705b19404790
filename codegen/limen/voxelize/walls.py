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
        solid = cells[batch]
        shares = np.full((len(batch), len(OFFSETS)), -1, dtype=np.float32)
        for direction in np.flatnonzero(steps).tolist():
            start = solid - steps[direction]
            wet = np.flatnonzero(flags[start] == 0)
            shares[wet, direction] = surface.distance(start[wet], direction)
        is_link = shares >= 0
        np.add.at(counts, brick[batch], is_link.sum(axis=1))
        numbers = place[batch, None] * len(OFFSETS) + np.arange(len(OFFSETS))
        links.append(numbers[is_link].astype(np.uint32))
        distances.append(shares[is_link])
    return Walls(np.append(0, np.cumsum(counts)), np.concatenate(links), np.concatenate(distances))
