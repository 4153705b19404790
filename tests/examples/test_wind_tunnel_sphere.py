"""The example `wind_tunnel` on its ready-made sphere. tests/voxelize starts from meshes."""

from pathlib import Path

import pytest

SPHERE = ["wind_tunnel", "--geometry", Path(__file__).parents[2] / "examples/wind_tunnel/sphere.h5"]


@pytest.mark.long
def test_the_drag_at_re_100_is_within_5_per_cent_of_the_standard_curve(example_json, gpu):
    report = example_json(*SPHERE, "--re", 100)
    assert report["drag"] == pytest.approx(1.09, rel=0.05)
    assert report["drag_range"] < 0.01


def test_the_gpu_gives_the_bits_of_the_cpu(example_json, gpu):
    short = [*SPHERE, "--re", 1e4, "--margin", 0.5, "--steps", 130, "--backend"]
    on_cpu, on_gpu = example_json(*short, "cpu"), example_json(*short, "gpu", "--blocks", 2, 1, 2)
    assert (on_gpu["checksum"], on_gpu["drag"]) == (on_cpu["checksum"], on_cpu["drag"])
