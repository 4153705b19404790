"""Which cells a mesh makes solid, and where its walls are."""

import itertools
import math

import numpy as np
import pytest
import trimesh
from scipy import ndimage
from scipy.spatial.transform import Rotation
from shapes import ascii_stl, box, markers, octahedron

EVERY_NEIGHBOUR = np.ones((3, 3, 3))
THROUGH_CENTRES = Rotation.from_euler("z", 45, degrees=True).as_matrix()


def joined(*meshes):
    return np.concatenate(meshes)


def turn(seed):
    return Rotation.from_quat(np.random.default_rng(seed).normal(size=4)).as_matrix()


def test_a_cube_whose_diagonals_pass_through_cell_centres_has_512_cells(voxelize):
    file = voxelize({"cube.stl": box(2, 10)}, "--cells", 8)
    assert file.report["shape"] == [8, 8, 8]
    assert file.report["solid_cells"] == 512
    assert file.report["bodies"] == [{"name": "cube", "cells": 512}]
    assert (file.report["spacing"], file.report["origin"]) == (1, [2.5, 2.5, 2.5])
    assert file.report["silhouette"] == [64, 64, 64]
    # 26 links a cell, less those within the cube.
    assert len(file.distances) == 27 * 8**3 - (3 * 8 - 2) ** 3
    assert file.distances == pytest.approx(0.5, abs=1e-5)


def test_the_cube_keeps_its_cells_within_a_larger_grid(voxelize):
    file = voxelize({"cube.stl": box(2, 10), "marks.stl": markers(12)}, "--cells", 12)
    assert file.body_cells == [512, 1, 1]
    assert np.all(file.flags[2:10, 2:10, 2:10] == 1)


@pytest.mark.parametrize("missing", [0, 5, 11])
def test_the_cube_less_a_triangle_is_refused_for_its_3_open_edges(refusal, missing):
    message = refusal({"cube.stl": np.delete(box(2, 10), missing, axis=0)}, "--cells", 8)
    assert "cube.stl is not a closed surface: it has 3 open edges, one from (" in message


@pytest.mark.parametrize("axis", range(3))
@pytest.mark.parametrize(("start", "layer"), [(5.6, 5), (5.85, 6), (6.1, 6), (0.1, 0), (11.6, 11)])
def test_a_plate_between_cell_centres_fills_the_nearer_layer(voxelize, axis, start, layer):
    low, high = np.zeros(3), np.full(3, 12.0)
    low[axis], high[axis] = start + 1e-3, start + 0.3
    file = voxelize({"plate.stl": box(low, high), "marks.stl": markers(12)}, "--cells", 12)
    assert np.all(file.flags.take(layer, axis))
    assert file.report["solid_cells"] == 144 + (1 if layer in (0, 11) else 2)
    assert file.report["thickened_cells"] == file.report["solid_cells"] - 2


def test_a_free_plate_keeps_its_rim_and_a_wire_its_length(voxelize):
    plate, wire = box((5.6, 3, 3), (5.9, 9, 9)), box((2, 1.4, 5.6), (10, 1.6, 5.9))
    file = voxelize({"a.stl": joined(plate, wire, markers(12))}, "--cells", 12)
    assert file.body_cells == [36, 8, 1, 1]


@pytest.mark.parametrize(
    ("rotation", "cells"),
    [*((turn(seed), 26) for seed in range(3)), *((THROUGH_CENTRES, n) for n in (21, 22, 23))],
)
@pytest.mark.parametrize("thickness", [0.01, 0.3, 1.1])
def test_no_link_leads_through_the_thin_walls_of_a_tank(voxelize, rotation, cells, thickness):
    tank = joined(box(-8, 8), box(thickness - 8, 8 - thickness)) @ rotation
    file = voxelize({"tank.stl": tank}, "--cells", cells)
    assert file.names == ["tank"]
    regions, _ = ndimage.label(file.flags == 0, EVERY_NEIGHBOUR)
    depth = np.abs(file.centres() @ rotation.T).max(axis=-1)
    within, without = (set(regions[side & (regions > 0)]) for side in (depth < 6, depth > 8.1))
    assert within
    assert not within & without
    assert np.all(np.abs(depth[file.flags > 0] - 8) < thickness + 1)


@pytest.mark.parametrize("seed", range(6))
def test_a_turned_box_has_the_cells_and_the_walls_of_its_equation(voxelize, seed):
    half = np.array([5, 3, 2])
    file = voxelize({"box.stl": box(-half, half) @ turn(seed)}, "--cells", 40)

    def outside(points):
        return (np.abs(points @ turn(seed).T) - half).max(axis=-1)

    solid, inside = file.flags > 0, outside(file.centres()) < 0
    assert np.all(solid[inside])
    assert np.count_nonzero(solid & ~inside) == file.report["thickened_cells"]
    # Where an edge passes between two cells, it is a thin wall to the link that joins them.
    assert file.report["thickened_cells"] < 0.005 * np.count_nonzero(inside)
    assert np.all(outside(file.centres()[solid]) < file.report["spacing"] / 2)
    on_the_box = outside(file.wall_points())[inside[tuple(file.cells.T)]]
    assert np.abs(on_the_box).max() < 1e-4
    assert np.all((file.distances >= 0) & (file.distances <= 1))


def test_every_link_into_a_solid_is_listed_once(voxelize):
    file = voxelize({"a.stl": octahedron(0, 1) * [2, 1, 1.2]}, "--cells", 70)
    padded = np.pad(file.flags > 0, 1)
    expected = [
        (*cell, *offset)
        for offset in itertools.product((-1, 0, 1), repeat=3)
        for cell in (np.argwhere(padded & ~np.roll(padded, offset, (0, 1, 2))) - 1).tolist()
    ]
    assert sorted(map(tuple, np.hstack([file.cells, file.offsets]).tolist())) == sorted(expected)


def test_a_sphere_has_its_volume_its_shadow_and_its_radius(voxelize):
    file = voxelize({"sphere.stl": trimesh.creation.icosphere(4).triangles}, "--cells", 32)
    assert file.report["solid_cells"] == pytest.approx(math.pi / 6 * 32**3, rel=0.01)
    assert file.report["silhouette"] == pytest.approx([math.pi / 4 * 32**2] * 3, rel=0.002)
    assert np.abs(np.linalg.norm(file.wall_points(), axis=1) - 1).max() < 0.002


def test_faces_through_cell_centres_keep_the_volume_and_their_places(voxelize):
    file = voxelize({"a.stl": joined(box(2.5, 7.5), markers(10))}, "--cells", 10)
    assert file.body_cells == [125, 1, 1]
    straight = (np.abs(file.offsets).sum(axis=1) == 1) & (file.flags[tuple(file.cells.T)] == 1)
    assert np.abs(file.wall_points()[straight] - 5).max(axis=1) == pytest.approx(2.5, abs=1e-5)


def test_lines_through_vertices_and_along_edges_stay_in_step(voxelize):
    file = voxelize({"a.stl": joined(octahedron(6.5, 4), markers(13))}, "--cells", 13)
    radius = np.abs(file.centres() - 6.5).sum(axis=-1)
    assert np.all(file.flags[radius < 4] == 1)
    assert not np.any(file.flags[radius > 4] == 1)


@pytest.mark.parametrize(("scale", "shift"), [(1e-7, 0), (1e6, 0), (0.1, 7), (1, -1000)])
def test_the_unit_and_the_place_do_not_matter(voxelize, scale, shift):
    file = voxelize({"a.stl": box(0, (12, 6, 3)) * scale + shift}, "--cells", 24)
    assert file.report["shape"] == [24, 12, 6]
    assert np.all(file.flags == 1)


@pytest.mark.parametrize(
    ("meshes", "cells"),
    [
        pytest.param([box(0, 3), box(6, 10)], [27, 64], id="apart"),
        pytest.param([box(0, 6), box(3, 10)], [216, 343 - 27], id="overlapping"),
        pytest.param([box(0, 4), box(4, 10)], [64, 216], id="at a corner"),
        pytest.param([box(0, 4), box((4, 4, 0), (10, 10, 4))], [64, 144], id="at an edge"),
        pytest.param([box(0, 4), box((4, 0, 0), (10, 4, 4))], [160], id="sharing a face"),
        pytest.param([box(0, 4), box(0, (10, 6, 4))], [64, 240 - 64], id="flush within"),
        pytest.param([box(2, 8), box(0, 10)], [1000 - 216], id="hollow"),
        pytest.param([box(0, 10), box(1, 9), box(4, 6)], [1000 - 512, 8], id="in a cavity"),
        pytest.param([box(0, 10), box(0, 10)], [1000], id="twice"),
    ],
)
def test_each_solid_of_a_file_is_a_body(voxelize, meshes, cells):
    assert voxelize({"a.stl": joined(*meshes)}, "--cells", 10).body_cells == cells


def test_a_surface_within_another_file_s_or_part_s_is_a_body(voxelize):
    files = voxelize({"core.stl": box(2, 8), "skin.stl": box(0, 10)}, "--cells", 10)
    text = ascii_stl(box(2, 8), "core") + ascii_stl(box(0, 10), "skin")
    parts = voxelize({"a.stl": text}, "--cells", 10)
    assert files.names == parts.names == ["core", "skin"]
    assert files.body_cells == parts.body_cells == [216, 784]


def test_over_255_bodies_need_merge(voxelize, refusal):
    grains = joined(*(box(2 * np.array(at), 2 * np.array(at) + 1) for at in np.ndindex(8, 8, 4)))
    assert "256 bodies, and flags for 255; --merge" in refusal({"bed.stl": grains}, "--cells", 15)
    file = voxelize({"bed.stl": grains}, "--cells", 15, "--merge")
    assert (file.names, file.body_cells) == (["bed"], [256])


def test_a_body_that_gets_no_cell_is_named(voxelize, refusal):
    file = voxelize({"dust.stl": box(4.6, 4.8), "marks.stl": markers(10)}, "--cells", 10)
    assert file.body_cells == [0, 1, 1]
    assert "warning: no cell for dust: too small" in file.warnings
    dust = joined(box(0, 0.1), box(9.9, 10))
    assert "no cell is solid" in refusal({"dust.stl": dust}, "--cells", 10)
