"""`limen plot`."""

import numpy as np
import pytest
import sample
from matplotlib import colormaps
from matplotlib.image import imread

from limen.cli import main
from limen.plot import draw, read_slice


@pytest.fixture
def write(run_example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write_image(size=(5, 4, 3), name="Strömung 1.VTKHDF"):
        assert run_example(*sample.command("image", name, size)).stdout == "written\n"
        return tmp_path / name

    return write_image


@pytest.mark.parametrize("size", [(5, 4, 3), (5, 4, 0), (5, 1, 3), (1, 4, 3), (1, 1, 1)])
@pytest.mark.parametrize("axis", "xyz")
def test_a_slice_holds_the_values_of_its_layer(write, size, axis):
    path = write(size)
    vectors = np.where(sample.image(size, 1) != 0, sample.image(size, 3), np.nan)
    along = "zyx".index(axis)
    middle, last = vectors.shape[along] // 2, vectors.shape[along] - 1
    np.testing.assert_array_equal(
        read_slice(path, "vector", 2, axis, last).values, vectors.take(last, along)[..., 2]
    )
    np.testing.assert_allclose(
        read_slice(path, "vector", None, axis, None).values,
        np.linalg.norm(vectors.take(middle, along), axis=-1),
    )


def test_the_axes_are_in_the_file_s_units(write):
    (plot, _) = draw(read_slice(write(), "vector", 1, "y", 1)).axes
    assert (plot.get_xlabel(), plot.get_xlim()) == ("x", (0.75, 3.25))
    assert (plot.get_ylabel(), plot.get_ylim()) == ("z", (2.75, 4.25))
    assert plot.get_title() == "vector[1] at y = 2.5, step 3"


def test_the_picture_shows_the_first_field_upright_and_solids_in_grey(write, capsys):
    path = write()
    assert main(["plot", path.name]) == 0
    assert capsys.readouterr().out == "wrote Strömung 1.png: real at z = 3.5, step 3\n"
    pixels = imread(path.with_suffix(".png"))

    def centre(colour):
        found = np.argwhere(np.abs(pixels - colour).max(axis=-1) < 0.005)
        assert len(found) > 10_000
        return np.median(found, axis=0)

    least, most = (centre(colormaps["viridis"](share)) for share in (0.0, 1.0))
    solid = centre((0.5, 0.5, 0.5, 1))
    assert most[0] < solid[0] < least[0]  # rows count downwards
    assert least[1] < most[1] < solid[1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("absent", "absent: No such file"),
        (".", "Is a directory"),
        ("text", "text: it is truncated, damaged or not HDF5"),
        ("cut", "truncated file"),
        ("saved", "saved: it is not VTKHDF image data"),
        ("flow --field speed", "no field 'speed', only real, vector"),
        ("flow --field vector --component 3", "--component must be from 0 to 2"),
        ("flow --axis X --index 5", "--index must be from 0 to 4 along x"),
        ("flow --index -1", "--index must be from 0 to 2 along z"),
        ("flow -o flow", "would overwrite the data"),
        ("flow -o flow.doc", "must end in .png"),
        ("flow -o absent/flow.png", "absent/flow.png: No such file"),
    ],
)
def test_bad_input_exits_2_with_its_cause(write, run_example, tmp_path, capsys, arguments, cause):
    whole = write(name="flow").read_bytes()
    (tmp_path / "cut").write_bytes(whole[:-1])
    (tmp_path / "text").write_text("1, 2, 3")
    run_example(*sample.command("checkpoint", "saved"))
    assert main(["plot", *arguments.split()]) == 2
    (message,) = capsys.readouterr().err.splitlines()
    assert cause in message
    assert (tmp_path / "flow").read_bytes() == whole
