"""Makes cells solid where a wall is too thin to hold a centre, so that no link passes it."""

import itertools
from collections.abc import Sequence

import numpy as np

from limen.voxelize.rays import OFFSETS, Surface
from limen.voxelize.scan import CELL, THINNEST, Grid, next_cell
from limen.voxelize.solids import Solid
from limen.voxelize.voxels import Flags, Indices, Mask
from limen.voxelize.walls import touching


def close_axis_links(flags: Flags, grid: Grid, bodies: Sequence[tuple[int, Solid]]) -> None:
    """Fills the nearer end of each link that leads through a solid from fluid to fluid.

    A link that only clips the edge of a thick part stays, or every edge would grow.
    """
    cut = _closed_in_padding(grid)
    links = []
    for axis, stride in enumerate(grid.strides.tolist()):
        inside = np.concatenate([solid[axis] for _, solid in bodies])
        owner = np.repeat([flag for flag, _ in bodies], [len(solid[axis]) for _, solid in bodies])
        upper, beyond = next_cell(inside, stride).T
        thin = (upper == beyond) & (flags[upper] == 0) & (flags[upper - stride] == 0)
        lower = upper[thin] - stride
        cut[lower] |= 1 << axis
        is_low = (inside[thin, 0] + np.diff(inside[thin])[:, 0] // 2) % CELL < CELL // 2
        is_low = (is_low | grid.is_padding(lower + stride)) & ~grid.is_padding(lower)
        links.append((lower, np.where(is_low, lower, lower + stride), owner[thin]))
    clips = [_only_clips(flags, cut, grid, axis, link[0]) for axis, link in enumerate(links)]
    for (_, nearer, owner), is_clip in zip(links, clips, strict=True):
        flags[nearer[~is_clip]] = owner[~is_clip]


def close_diagonal_links(flags: Flags, grid: Grid, surface: Surface) -> None:
    """Fills the nearer end of each link that slips between solid cells and through the surface."""
    wet = touching(flags == 0, grid)
    wet = wet[~grid.is_padding(wet)]
    for direction, offset in enumerate(OFFSETS[:13]):  # One of each two opposite ones.
        steps = [step for step in (offset * grid.strides).tolist() if step]
        if len(steps) == 1:
            continue
        start = wet[flags[wet + sum(steps)] == 0]
        for path in itertools.permutations(steps):
            between = np.cumsum(path[:-1])
            start = start[np.any([flags[start + step] for step in between], axis=0)]
        owner = flags[start[:, None] + np.cumsum(steps[:-1])].max(axis=1)
        end = start + sum(steps)
        before, after = surface.first_hit(start, direction), surface.first_hit(end, 26 - direction)
        passes = 1 - before - after > THINNEST / CELL
        flags[np.where(before < after, start, end)[passes]] = owner[passes]


def _closed_in_padding(grid: Grid) -> Flags:
    """A bit for each cell's link up each axis. A tight channel leaves no way round the grid."""
    cut = np.zeros(grid[::-1], dtype=np.uint8)
    for axis in range(3):
        np.moveaxis(cut, 2 - axis, 0)[[0, -1]] |= 7 - (1 << axis)
    return cut.ravel()


def _only_clips(flags: Flags, cut: Flags, grid: Grid, axis: int, lower: Indices) -> Mask:
    """Whether links have a solid cell beside them, and a way round along three other links."""
    strides = grid.strides.tolist()
    sides = [a for a in range(3) if a != axis]

    def is_open(cell: Indices, along: int) -> Mask:
        closed = flags[cell] | flags[cell + strides[along]] | cut[cell] & 1 << along
        return np.asarray(closed == 0)

    has_detour = np.zeros(len(lower), dtype=bool)
    for side, sign in itertools.product(sides, (-1, 1)):
        beside = lower + sign * strides[side]
        rung = np.minimum(lower, beside)
        has_detour |= (
            is_open(beside, axis) & is_open(rung, side) & is_open(rung + strides[axis], side)
        )
    around = OFFSETS[OFFSETS[:, axis] >= 0] @ grid.strides
    return np.asarray(has_detour & np.any([flags[lower + step] for step in around], axis=0))
