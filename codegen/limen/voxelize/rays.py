"""Where links meet the surface, by Embree."""

import numpy as np
from embreex import mesh_construction, rtcore_scene

from limen.voxelize.scan import Grid
from limen.voxelize.voxels import Indices, Reals

_SLACK = 1e-3  # Of a link: well above the rounding of a position.


class Surface:
    def __init__(self, triangles: Reals, grid: Grid) -> None:
        self._grid = grid
        self._centre = np.array(grid) // 2  # Single precision is best near zero.
        self._scene = rtcore_scene.EmbreeScene(robust=True)
        mesh_construction.TriangleMesh(self._scene, (triangles - self._centre).astype(np.float32))

    def distance(self, cells: Indices, offsets: Indices) -> Reals:
        """The share of each link before the surface, or 1 if it meets none."""
        # A centre may lie on the surface, which counts only if the link meets no other.
        share = self.first_hit(cells, offsets, _SLACK)
        missed = np.flatnonzero(share >= 1)
        near = self.first_hit(cells[missed], offsets[missed])
        share[missed] = np.where(near < 2 * _SLACK, np.maximum(near, 0), 1)
        return share

    def first_hit(self, cells: Indices, offsets: Indices, begin: float = -_SLACK) -> Reals:
        """Where links first meet the surface from the share `begin` on, or else 1 + `begin`."""
        if not len(cells):
            return np.empty(0)
        origins = self._grid.positions(cells) - self._centre + begin * offsets
        rays = (np.ascontiguousarray(part, dtype=np.float32) for part in (origins, offsets))
        lengths = np.ones(len(cells), dtype=np.float32)
        hits = self._scene.run(*rays, dists=lengths, query="DISTANCE")
        return np.asarray(hits, dtype=np.float64) + begin
