"""Mesh files as CAD programs save them, and those that are refused."""

import numpy as np
import pytest
from shapes import QUADS, ascii_stl, binary_stl, box, corners, obj, ply

CUBE, CORNERS = box(2, 10), corners(2, 10)
STL, OBJ = ascii_stl(CUBE), obj(CORNERS, QUADS)
MIXED = [*QUADS[1:], (0, 1, 3), (0, 3, 2)]
BOM = "\ufeff"

SAME_CUBE = {
    "header says solid.stl": binary_stl(CUBE, b"solid cube\nfacet normal endsolid"),
    "header in Latin-1.stl": binary_stl(CUBE, "Würfel".encode("latin-1")),
    "padded.stl": binary_stl(CUBE) + b"\0\0",
    "inside out.stl": CUBE[:, ::-1],
    "some flipped.stl": np.concatenate([CUBE[:5, ::-1], CUBE[5:]]),
    "repeated face.stl": np.concatenate([CUBE, CUBE[:1]]),
    "sliver.stl": np.concatenate([CUBE, CUBE[:1, [0, 0, 1]]]),
    "cracks.stl": CUBE + np.random.default_rng(1).uniform(-2e-6, 2e-6, CUBE.shape),
    "ascii.stl": STL,
    "crlf.stl": STL.replace("\n", "\r\n"),
    "cr.stl": STL.replace("\n", "\r"),
    "UPPER.STL": STL.upper(),
    "bom.stl": BOM + STL,
    "tabs.stl": STL.replace(" ", "\t"),
    "Würfel in Latin-1.stl": ascii_stl(CUBE, "Würfel").encode("latin-1"),
    "keywords in name.stl": ascii_stl(CUBE, "solid vertex facet"),
    "patches.stl": ascii_stl(CUBE[:2], "inlet") + ascii_stl(CUBE[2:], "walls"),
    "quads.obj": OBJ,
    "mixed.obj": obj(CORNERS, MIXED),
    "UPPER.OBJ": OBJ.upper(),
    "bom and crlf.obj": BOM + OBJ.replace("\n", "\r\n"),
    "tabs and comments.obj": OBJ.replace(" ", "\t").replace("\n", " # note\n  "),
    "continued.obj": OBJ.replace("f 1 ", "f 1 \\\n"),
    "coloured.obj": obj(CORNERS, []).replace("\n", " 1 0 0\n") + obj([], QUADS),
    "textured.obj": "mtllib gone.mtl\nvt 0 0\nvn 0 0 1\nusemtl red\n"
    + obj(CORNERS, QUADS, corner="{}/1/1"),
    "ascii.ply": ply(CORNERS, MIXED, "ascii"),
    "bom and crlf.ply": BOM.encode() + ply(CORNERS, QUADS, "ascii").replace(b"\n", b"\r\n"),
    "little.ply": ply(CORNERS, QUADS, "binary_little_endian"),
    "big.PLY": ply(CORNERS, QUADS, "binary_big_endian"),
}

REFUSED = {
    "empty.stl": (b"", "holds no triangles"),
    "no triangles.stl": (binary_stl([]), "holds no triangles"),
    "page.stl": ("<html>Not found</html>", "holds no triangles"),
    "cut.stl": (binary_stl(CUBE, b"solid")[:-60], "counts 12 triangles, but it holds 10"),
    "cut text.stl": (STL + STL[:300], "cut short"),
    "nan.stl": (np.where(CUBE == 2, np.nan, CUBE), "not three finite numbers"),
    "comma.stl": (STL.replace(".", ","), "no valid STL file"),
    "point.stl": (np.ones((4, 3, 3)), "none of its triangles has an area"),
    "sheet.stl": (CUBE[:2], "4 open edges"),
    "flat.stl": (np.concatenate([CUBE[:2], CUBE[:2, ::-1]]), "the surface is flat"),
    "points.obj": (obj(CORNERS, []), "holds no triangles"),
    "index.obj": (obj(CORNERS, QUADS, first=2), "no valid OBJ file"),
    "zero.obj": (obj(CORNERS, QUADS, first=0), "no valid OBJ file"),
    "cut.ply": (ply(CORNERS, QUADS, "binary_little_endian")[:-5], "no valid PLY file"),
    "text.ply": ("solid", "no valid PLY file"),
    "part.step": ("ISO-10303-21;", "must end in one of .stl, .obj, .ply, .npy, .tif, .tiff"),
    "missing.stl": (None, "missing.stl: no such file"),
}


@pytest.mark.parametrize("name", SAME_CUBE)
def test_every_way_to_save_the_cube_gives_the_cube(voxelize, name):
    file = voxelize({name: SAME_CUBE[name]}, "--cells", 8)
    assert (file.flags.shape, file.body_cells) == ((8, 8, 8), [512])
    assert file.names == [name[:-4]]
    assert np.abs(file.distances - 0.5).max() < 1e-4
    assert file.warnings == ""


@pytest.mark.parametrize("name", REFUSED)
def test_a_bad_mesh_is_refused_with_the_cause(refusal, name):
    content, cause = REFUSED[name]
    assert cause in refusal({name: content}, "--cells", 8)


def test_the_parts_of_an_stl_file_keep_their_names_and_order(voxelize):
    parts = {"Solid1": box(0, 2), "Flügel": box(3, 6), "Solid3": box(6, 10)}
    file = voxelize({"a.stl": "".join(map(ascii_stl, parts.values(), parts))}, "--cells", 10)
    assert (file.names, file.body_cells) == (list(parts), [8, 27, 64])


@pytest.mark.parametrize("firsts", [(1, 9), (-8, -8)], ids=["absolute", "relative"])
def test_the_objects_of_an_obj_file_keep_their_names_and_order(voxelize, firsts):
    text = "o wheel\n" + obj(corners(0, 2), QUADS, firsts[0])
    text += "o car body\n" + obj(corners(5, 10), QUADS, firsts[1])
    file = voxelize({"a.obj": text}, "--cells", 10)
    assert (file.names, file.body_cells) == (["wheel", "car body"], [8, 125])


@pytest.mark.parametrize("first", range(6))
def test_a_concave_polygon_covers_no_more_than_itself(voxelize, first):
    outline = np.roll([(0, 0), (8, 0), (8, 2), (2, 2), (2, 8), (0, 8)], first, axis=0)
    vertices = [(x, y, z) for z in (0, 3) for x, y in outline]
    sides = [(i, (i + 1) % 6, (i + 1) % 6 + 6, i + 6) for i in range(6)]
    file = voxelize({"l.obj": obj(vertices, [range(6), range(6, 12), *sides])}, "--cells", 8)
    assert file.body_cells == [28 * 3]
    assert file.report["silhouette"] == [24, 24, 28]


@pytest.mark.parametrize(("name", "names"), [("bolt", ["bolt", "bolt_2"]), ("", ["a", "a_2"])])
def test_stl_parts_of_one_name_or_of_none_are_numbered(voxelize, name, names):
    text = ascii_stl(box(0, 2), name) + ascii_stl(box(3, 6), name)
    assert voxelize({"a.stl": text}, "--cells", 6).names == names
