"""What the time-stepping examples share: their start without a launcher, and their pictures."""

import numpy as np
import pytest
from PIL import Image

EXAMPLES = ["cavity", "convection", "cylinder", "heat", "spheres", "taylor_green"]


def test_a_lone_run_needs_no_other_program_and_no_temporary_folder(example_json, monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("TMPDIR", "/dev/null/absent")
    assert example_json("heat", "--case", "mode", "--size", 4, "--steps", 3)["steps"] == 3


def test_a_large_plane_is_thinned_and_shows_the_cylinder_in_its_place(example_json, tmp_path):
    """2200 by 410 cells, of which the picture leaves out the rim and takes every second."""
    example_json("cylinder", "--resolution", 100, "--steps", 0, "--backend", "cpu", ranks=2)
    grey = (np.asarray(Image.open(tmp_path / "cylinder.png")) == 128).all(axis=-1)[::-1]
    y, x = np.mgrid[1:409:2, 1:2199:2]
    np.testing.assert_array_equal(grey, np.hypot(x - 199.5, y - 199.5) <= 50)


@pytest.mark.parametrize("example", EXAMPLES)
def test_a_picture_that_cannot_be_written_is_refused_before_the_first_step(run_example, example):
    result = run_example(example, "--steps", 1, "--picture", "absent/flow.png")
    assert result.returncode == 1
    assert result.stderr.startswith(f"{example}: cannot write absent/flow.png: No such file")
