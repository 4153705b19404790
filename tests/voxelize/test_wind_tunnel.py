"""From a mesh to its drag, as a user runs the example `wind_tunnel`."""

import math
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
import trimesh
from PIL import Image
from scipy.spatial.transform import Rotation
from shapes import box

SPHERE_DRAG = 1.09  # The standard drag curve at Re 100.
BALL = trimesh.creation.icosphere(3).triangles
VERSION_1 = Path(__file__).with_name("version1.h5")
SMALL = ["--geometry", "out.h5", "--margin", 1]


@pytest.fixture
def tunnel(voxelize, example_json):
    def run(files, cells, *arguments):
        voxelize(files, "--cells", cells)
        return example_json("wind_tunnel", "--geometry", "out.h5", *arguments)

    return run


def test_the_drag_of_coarse_spheres_converges_to_the_standard_curve(tunnel):
    coarse, fine = (tunnel({"ball.stl": BALL}, n, "--margin", 3, "--time", 9) for n in (6, 10))
    limit = (10**2 * fine["drag"] - 6**2 * coarse["drag"]) / (10**2 - 6**2)
    assert SPHERE_DRAG < fine["drag"] < 1.15 * SPHERE_DRAG
    assert limit == pytest.approx(SPHERE_DRAG, rel=0.05)
    assert (fine["length"], fine["area"]) == pytest.approx((2, math.pi), rel=0.01)
    assert abs(fine["lift"]) + abs(fine["side_force"]) < 1e-3
    assert fine["eddy_model"] == "none"


def test_a_plate_that_is_thinner_than_a_cell_is_lifted_by_its_slope(tunnel):
    nose_up = Rotation.from_euler("y", 25, degrees=True).as_matrix()
    plate = box((-4, -5, -0.15), (4, 5, 0.15)) @ nose_up.T
    arguments = ["--margin", 2, "--time", 3, "--area", 80]
    report = tunnel({"plate.stl": plate}, 10, *arguments)
    assert report["area"] == pytest.approx(80)
    assert 0.3 < report["lift"] < 2 * math.pi * math.sin(math.radians(25))
    assert abs(report["side_force"]) < 0.01
    rolled = tunnel({"plate.stl": plate[:, :, [0, 2, 1]]}, 10, *arguments, "--up", "y")
    assert (rolled["drag"], rolled["lift"]) == pytest.approx(
        (report["drag"], report["lift"]), rel=0.01
    )


def test_a_body_in_the_wake_of_another_has_less_drag(tunnel):
    pair = {"front.stl": BALL, "rear.stl": BALL + np.array([3, 0, 0])}
    report = tunnel(pair, 15, "--margin", 1.5, "--time", 4)
    front, rear = report["bodies"]
    assert (front["name"], rear["name"]) == ("front", "rear")
    assert 0 < rear["drag"] < 0.6 * front["drag"]
    assert front["drag"] + rear["drag"] == pytest.approx(report["drag"])


@pytest.mark.parametrize("reynolds", [1, 160, 1e9])
def test_a_sharp_body_is_stable_over_the_whole_range(tunnel, reynolds):
    cube = box(0, 1) @ Rotation.from_euler("xyz", [20, 30, 40], degrees=True).as_matrix()
    time = 1 if reynolds == 1 else 15
    report = tunnel({"cube.stl": cube}, 8, "--re", reynolds, "--margin", 1.5, "--time", time)
    # Stokes's law is a lower bound. Bluff bodies have about 1, and more in a narrow tunnel.
    assert 24 < report["drag"] < 100 if reynolds == 1 else 0.7 < report["drag"] < 2.5
    assert report["eddy_model"] == ("smagorinsky" if reynolds > 160 else "none")


def test_the_wind_beside_a_turbulent_wake_stays_smooth(tunnel):
    arguments = ["--re", 1e9, "--margin", 1.5, "--time", 10, "--output", "flow.vtkhdf"]
    report = tunnel({"ball.stl": BALL}, 8, *arguments)
    with h5py.File("flow.vtkhdf") as file:
        along_an_edge = file["VTKHDF/PointData/velocity"][3, 3, 3:-3, 0]
    assert np.abs(np.diff(along_an_edge, 2)).max() < 0.002 * report["speed"]
    assert report["lift_range"] > 1e-4


def test_fluid_in_closed_pockets_adds_no_drag(tunnel):
    full = np.ones((7, 7, 7))
    porous = full.copy()
    porous[1::2, 1::2, 1::2] = 0
    arguments = ["--margin", 1, "--steps", 200]
    solid, holed = (tunnel({"a.npy": cells}, 7, *arguments)["drag"] for cells in (full, porous))
    assert holed == pytest.approx(solid, rel=1e-3)


def test_blocks_ranks_and_a_restart_change_no_bit(voxelize, example_json):
    voxelize({"rod.stl": BALL * [5, 1, 1], "cube.stl": box(1.2, 2.2)}, "--cells", 40)
    whole = example_json("wind_tunnel", *SMALL, "--steps", 240)
    example_json(
        "wind_tunnel", *SMALL, "--steps", 110, "--checkpoint", "at.h5", "--blocks", 1, 2, 2
    )
    rest = example_json("wind_tunnel", *SMALL, "--steps", 240, "--restart", "at.h5", ranks=3)
    assert len(whole["history"]["t"]) > 1
    for key in ("checksum", "drag", "bodies", "history"):
        assert rest[key] == whole[key]


def test_the_picture_and_the_output_show_the_body_where_the_mesh_has_it(tunnel):
    report = tunnel(
        {"a.stl": box((10, 20, 30), (14, 22, 33))},
        8,
        "--margin",
        1,
        "--time",
        1,
        "--output",
        "flow.vtkhdf",
    )
    with h5py.File("flow.vtkhdf") as file:
        image = file["VTKHDF"]
        solid = np.argwhere(image["PointData/domain"][()] == 0)[:, ::-1]
        centres = image.attrs["Origin"] + image.attrs["Spacing"] * solid
        wind = image["PointData/velocity"][0, 0, 0]
    assert centres.min(axis=0) == pytest.approx([10.25, 20.25, 30.25])
    assert centres.max(axis=0) == pytest.approx([13.75, 21.75, 32.75])
    assert wind == pytest.approx([report["speed"], 0, 0], abs=0.01)
    pixels = np.asarray(Image.open(report["picture"]))[..., :3]
    share = (np.ptp(pixels, axis=-1) == 0).mean()
    assert share == pytest.approx(8 * 6 / (report["grid"][0] * report["grid"][2]))


def test_an_image_has_the_walls_of_its_voxels(voxelize, tunnel, example_json):
    mesh = tunnel({"a.stl": box(0, 6)}, 6, "--margin", 1, "--steps", 60)
    voxelize({"a.npy": np.ones((6, 6, 6))})
    image = example_json("wind_tunnel", *SMALL, "--steps", 60)
    assert image["drag"] == pytest.approx(mesh["drag"], rel=1e-4)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "--geometry must name a voxel file"),
        ("--geometry gone.h5", "gone.h5: No such file"),
        ("--geometry ball.stl", "`limen voxelize body.stl"),
        ("--geometry out.h5 --output out.h5", "--geometry would be overwritten"),
        ("--geometry out.h5 --picture ./out.h5", "--geometry would be overwritten"),
        ("--geometry out.h5 --re 0.1", "--re"),
        ("--geometry out.h5 --length 0.1", "voxelize with more --cells"),
        ("--geometry out.h5 --margin 100", "or lower --margin"),
    ],
)
def test_a_case_that_cannot_run_is_refused(voxelize, run_example, arguments, cause):
    voxelize({"ball.stl": BALL}, "--cells", 40)
    result = run_example("wind_tunnel", *arguments.split())
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr


def test_a_picture_that_cannot_be_written_is_refused_before_the_run(voxelize, run_example):
    voxelize({"ball.stl": BALL}, "--cells", 6)
    arguments = ["--steps", 2, "--checkpoint", "at.h5", "--picture", "gone/a.png"]
    result = run_example("wind_tunnel", *SMALL, *arguments)
    assert result.returncode != 0
    assert "cannot write gone/a.png" in result.stderr
    assert not Path("at.h5").exists()


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("version", lambda old: old + 1, "format version 2, and this limen reads version 1"),
        ("format", lambda _: np.bytes_("other"), "not one of `limen voxelize`"),
        ("spacing", lambda old: -old, "spacing is not positive"),
        ("origin", lambda old: old[:2], "cannot read the attribute origin"),
        ("flags", lambda old: old * 2, "the flag 4 has no body"),
        ("flags", lambda old: old[0], "flags has the wrong number of axes"),
        ("flags", lambda old: old[:, :, :60], "wrong lengths"),
        ("flags", lambda old: np.roll(old, 1, axis=0), "a link leads into no body"),
        ("bodies/cells", lambda old: old[:1], "no list of 1 to 255 bodies"),
        ("walls/start", lambda old: old * 1000, "points outside the links"),
        ("walls/link", lambda old: old[::-1], "out of order"),
        ("walls/distance", lambda old: old * np.nan, "a wall distance is not from 0 to 1"),
    ],
)
def test_a_file_that_breaks_the_format_is_refused(run_example, tmp_path, name, change, cause):
    with h5py.File(shutil.copy(VERSION_1, tmp_path / "out.h5"), "r+") as file:
        holder = file.attrs if name in file.attrs else file
        new = change(np.array(holder[name]))
        del holder[name]
        holder[name] = new
    result = run_example("wind_tunnel", *SMALL, "--steps", 0)
    assert result.returncode == 2
    assert "cannot load the voxel file out.h5: " in result.stderr
    assert cause in result.stderr


@pytest.mark.parametrize("damage", ["cut", "flags", "walls/distance"])
def test_a_damaged_file_ends_all_ranks(run_example, tmp_path, damage):
    data = bytearray(VERSION_1.read_bytes())
    if damage == "cut":
        del data[-100:]
    else:
        with h5py.File(VERSION_1) as file:
            data[file[damage].id.get_chunk_info(0).byte_offset + 20] ^= 1
    (tmp_path / "out.h5").write_bytes(data)
    result = run_example("wind_tunnel", *SMALL, "--steps", 0, ranks=2)
    assert result.returncode == 2
    assert ("it is truncated" if damage == "cut" else "Fletcher32") in result.stderr
