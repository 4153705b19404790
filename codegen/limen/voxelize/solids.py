"""Closed surfaces become solids with cavities, and solids become flags."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from limen.voxelize.scan import AXES, THINNEST, Grid, crossings, next_cell, stretches
from limen.voxelize.voxels import Flags, Indices


class Solid(NamedTuple):
    """The stretches of the grid's lines that lie inside, along each axis."""

    x: Indices
    y: Indices
    z: Indices


def solids(corners: Indices, parts: Sequence[Sequence[int]], grid: Grid) -> Iterator[list[Solid]]:
    """Those of each part, which is given as the counts of its shells' triangles."""
    first = np.cumsum([0, *itertools.chain(*parts)])[:-1]
    by_axis = [
        map(np.sort, np.split(found, np.cumsum(counts)[first[1:] - 1]))
        for found, counts in (crossings(corners, grid, axis) for axis in AXES)
    ]
    cuts = list(zip(*by_axis, strict=True))
    low = np.minimum.reduceat(corners.min(axis=1), first, axis=1)
    high = np.maximum.reduceat(corners.max(axis=1), first, axis=1)
    for begin, end in itertools.pairwise(np.cumsum([0, *map(len, parts)])):
        yield _nested(cuts[begin:end], low[:, begin:end], high[:, begin:end])


def _nested(cuts: Sequence[Sequence[Indices]], low: Indices, high: Indices) -> list[Solid]:
    """One for each shell, except for those that lie wholly in a solid: they are its cavities."""
    volume = np.prod(high - low, axis=0, dtype=float)
    members: dict[int, list[int]] = {}
    for shell in np.argsort(-volume, kind="stable").tolist():
        around = np.flatnonzero(((low < low[:, [shell]]) & (high > high[:, [shell]])).all(axis=0))
        nearest_first = around[np.argsort(volume[around], kind="stable")].tolist()
        parent = next((s for s in nearest_first if all(map(_encloses, cuts[s], cuts[shell]))), None)
        if parent in members:
            members[parent].append(shell)
        else:
            members[shell] = [shell]
    return [
        Solid(*(_union([cuts[shell][axis] for shell in members[outer]]) for axis in range(3)))
        for outer in sorted(members)
    ]


def paint(bodies: Sequence[tuple[int, Solid]], grid: Grid) -> Flags:
    """The flat, padded flags of the cells whose centre is in a solid. The smaller solid wins."""
    flags = np.zeros(grid.x * grid.y * grid.z, dtype=np.uint8)
    for flag, solid in sorted(bodies, key=lambda body: -np.diff(body[1].x).sum()):
        for begin, end in next_cell(solid.x, 1).tolist():
            flags[begin:end] = flag
        # The three axes may round differently about a centre that lies on the surface.
        for inside, stride in zip(solid[1:], grid.strides[1:].tolist(), strict=True):
            ends = next_cell(inside, stride) - [0, stride]
            ends = ends[ends[:, 0] <= ends[:, 1]]
            flags[ends[flags[ends] == 0]] = flag
    return flags


def _encloses(outer: Indices, inner: Indices) -> bool:
    before, after = (np.searchsorted(outer, inner + gap) for gap in (-THINNEST, THINNEST))
    return bool(np.all((before == after) & (before % 2 == 1)))


def _union(cuts: list[Indices]) -> Indices:
    return stretches(np.sort(np.concatenate(cuts)))
