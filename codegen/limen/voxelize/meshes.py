"""The stages from mesh files to voxels."""

import itertools
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from limen.errors import SpecError
from limen.voxelize import leaks
from limen.voxelize.rays import Surface
from limen.voxelize.scan import AXES, LINE, Grid, crossings, fixed_point, stretches
from limen.voxelize.shells import closed_parts
from limen.voxelize.solids import Solid, paint, solids
from limen.voxelize.voxels import Reals, Voxels, check_bodies, check_shape, distinct
from limen.voxelize.walls import walls

_SHADOW_LINES = 256  # Along each side.


def from_meshes(paths: Sequence[Path], cells: int, *, merge: bool) -> Voxels:
    files = [closed_parts(path) for path in paths]
    shells = [part.shells for parts in files for part in parts]
    triangles = np.concatenate(list(itertools.chain(*shells)))
    grid, spacing, origin = _fit_grid(triangles, cells)
    triangles = (triangles - origin) / spacing + 1
    corners = fixed_point(triangles)

    names: list[str] = []
    bodies: list[tuple[int, Solid]] = []
    of_each_part = solids(corners, [list(map(len, part)) for part in shells], grid)
    for path, parts in zip(paths, files, strict=True):
        found = [(part.name, solid) for part in parts for solid in next(of_each_part)]
        for index, (name, solid) in enumerate(found):
            if not merge or index == 0:
                names.append(path.stem if merge else name)
            bodies.append((len(names), solid))
    check_bodies(len(names), "--merge makes one body of each file")

    surface = Surface(corners, grid)
    flags = paint(bodies, grid)
    with_centre_inside = np.count_nonzero(flags)
    leaks.close_axis_links(flags, grid, bodies)
    leaks.close_diagonal_links(flags, grid, surface)
    return Voxels(
        flags=flags.reshape(grid[::-1])[1:-1, 1:-1, 1:-1],
        names=distinct(names),
        spacing=spacing,
        origin=origin.tolist(),
        silhouette=_silhouette(triangles),
        walls=walls(flags, grid, surface),
        thickened_cells=int(np.count_nonzero(flags) - with_centre_inside),
    )


def _fit_grid(triangles: Reals, cells: int) -> tuple[Grid, float, Reals]:
    """The fewest cells that cover the triangles, centred on them: grid, spacing and origin."""
    low, high = triangles.min(axis=(0, 1)), triangles.max(axis=(0, 1))
    if np.any(low == high):
        raise SpecError("the surface is flat, and so encloses nothing")
    spacing = float((high - low).max() / cells)
    # A side that rounding has made a little too long gets no cell for that.
    shape = np.maximum(np.ceil((high - low) / spacing - 1e-3), 1).astype(int)
    check_shape(shape.tolist())
    return Grid(*(shape + 2).tolist()), spacing, (low + high - (shape - 1) * spacing) / 2


def _silhouette(triangles: Reals) -> list[float]:
    """On lines of its own, since a coarse grid's would be some per cent off."""
    low = triangles.min(axis=(0, 1))
    pitch = (triangles.max(axis=(0, 1)) - low) / _SHADOW_LINES
    scaled, grid = fixed_point((triangles - low) / pitch + 0.5), Grid(*[_SHADOW_LINES + 2] * 3)
    inside = [stretches(np.sort(crossings(scaled, grid, axis)[0])) for axis in AXES]
    lines = [np.unique(pairs[:, 0] // LINE) for pairs in inside]
    return [float(len(lines[a]) * pitch.prod() / pitch[a]) for a in range(3)]
