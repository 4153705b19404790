"""Meshes of triangles that are as long as the body and far narrower than a cell."""

import numpy as np
import pytest
import trimesh
from embreex import mesh_construction, rtcore_scene
from scipy.spatial.transform import Rotation
from shapes import box, obj

from limen.voxelize import scan

OBLIQUE = Rotation.from_euler("xyz", [0.6, 0.7, 0.4]).as_matrix()
DIAGONAL = Rotation.from_euler("x", 45, degrees=True).as_matrix()
ROUND = {
    "cylinder": (
        trimesh.creation.cylinder(5, 12, sections=4000).triangles,
        lambda r, z: np.maximum(r - 5, np.abs(z) - 6),
    ),
    "cone": (
        trimesh.creation.cone(6, 8, sections=4000).triangles,
        lambda r, z: np.maximum(0.8 * r + 0.6 * z - 4.8, -z),
    ),
    "pipe": (
        trimesh.creation.annulus(2, 4, 20, sections=2000).triangles,
        lambda r, z: np.maximum(np.abs(r - 3) - 1, np.abs(z) - 10),
    ),
}


def rod(segments):
    """Its side and its ends, with edges of under 10⁻⁵ of its length around them."""
    triangles = trimesh.creation.cylinder(1, 1000, sections=segments).triangles
    is_side = np.ptp(triangles[:, :, 2], axis=1) > 0
    return triangles[is_side], triangles[~is_side]


@pytest.mark.parametrize("rotation", [np.eye(3), DIAGONAL, OBLIQUE], ids=["z", "yz", "oblique"])
@pytest.mark.parametrize("shape", ROUND)
def test_a_body_of_slivers_has_the_cells_and_the_walls_of_its_equation(voxelize, shape, rotation):
    triangles, equation = ROUND[shape]
    file = voxelize({"a.stl": triangles @ rotation}, "--cells", 33)

    def outside(points):
        x, y, z = np.moveaxis(points @ rotation.T, -1, 0)
        return equation(np.hypot(x, y), z)

    solid, gap = file.flags > 0, outside(file.centres())
    assert np.all(solid[gap < -1e-5])
    assert np.count_nonzero(solid & (gap > 1e-5)) <= file.report["thickened_cells"]
    # A thickened cell is the nearer end of a link through a sharp edge.
    assert gap[solid].max() < file.report["spacing"] * 3**0.5 / 2
    assert np.abs(outside(file.wall_points())[gap[tuple(file.cells.T)] < -1e-3]).max() < 1e-3


def test_embree_finds_the_same_walls_on_a_crumpled_body(voxelize):
    body = trimesh.creation.uv_sphere(count=[4, 200])
    heights = np.random.default_rng(0).uniform(0.8, 1, (len(body.vertices), 1))
    triangles = ((heights * body.vertices)[body.faces] @ OBLIQUE).astype(np.float32)
    file = voxelize({"a.stl": triangles}, "--cells", 24)
    scene = rtcore_scene.EmbreeScene(robust=True)
    mesh_construction.TriangleMesh(scene, triangles)
    rays = (file.position(file.cells - file.offsets), file.offsets * file.report["spacing"])
    rays = (np.ascontiguousarray(part, dtype=np.float32) for part in rays)
    shares = scene.run(*rays, dists=np.ones_like(file.distances), query="DISTANCE")
    # A wall at the very start of a link yields to the next one.
    assert file.distances[shares > 2e-3] == pytest.approx(shares[shares > 2e-3], abs=1e-3)


def test_a_sliver_is_cut_by_a_few_rows_in_any_direction():
    random = np.random.default_rng(0)
    tip, base = random.uniform(0, 8000, (2, 2, 1000))
    corners = np.stack([tip, base, base + random.uniform(-1e-4, 1e-4, base.shape)], axis=1)
    rows = scan._sheared(np.rint(corners * scan.CELL).astype(np.int64), np.array([1, 8002]))[0]
    assert np.ptp(rows, axis=0).max() < 3 * scan.CELL


def test_the_longest_grid_keeps_its_walls(voxelize):
    file = voxelize({"a.stl": box(0, (2, 1.5, 8192))}, "--cells", 8192)
    assert file.body_cells == [2 * 2 * 8192]
    gap = (np.abs(file.wall_points() - [1, 0.75, 4096]) - [1, 0.75, 4096]).max(axis=1)
    assert np.abs(gap).max() < 1e-5


def test_a_hole_with_very_short_edges_is_still_a_hole(refusal):
    side, _ = rod(1000)
    assert "open edges" in refusal({"a.stl": side}, "--cells", 1000)


def test_a_crack_along_very_short_edges_is_closed_in_place(voxelize):
    side, ends = rod(1000)
    corners = np.concatenate([side, ends + 2e-4]).reshape(-1, 3)
    text = obj(corners, np.arange(len(corners)).reshape(-1, 3))
    assert voxelize({"a.obj": text}, "--cells", 1000).body_cells == [2 * 2 * 1000]
