"""The output of `limen voxelize`: its format, and what it may replace."""

import errno
import os
import re
import shlex
from pathlib import Path

import h5py
import numpy as np
import pytest
from shapes import VoxelFile, box, octahedron

from limen.cli import main

CUBE = {"cube.stl": box(2, 10)}
# In cells, as voxels_test.cpp has them. The meshes are half that size.
VERSION_1 = {
    "block.stl": box(-0.5, (4.75, 3.25, 2.5)) / 2,
    "Oktaeder_ä.stl": octahedron((65.9, 33.9, 30.9), 5.6) / 2,
}


def test_the_command_still_writes_what_the_committed_file_of_version_1_holds(voxelize):
    new = voxelize(VERSION_1, "--cells", 72)
    old = VoxelFile(Path(__file__).with_name("version1.h5"))
    assert (old.attributes.pop("format"), old.attributes["version"]) == (b"limen voxels", 1)
    for name, value in old.attributes.items():
        assert new.attributes[name] == pytest.approx(value)
    assert (new.names, new.body_cells) == (old.names, old.body_cells)
    for name in ("flags", "cells", "offsets"):
        assert np.array_equal(getattr(new, name), getattr(old, name))
    assert new.distances == pytest.approx(old.distances, abs=1e-4)


def test_the_commands_of_the_manual_make_the_ready_made_sphere(tmp_path, monkeypatch):
    root = Path(__file__).parents[2]
    page = (root / "docs/geometry.md").read_text(encoding="utf-8")
    export, command = (shlex.split(line) for line in re.findall("^(?:python|limen) .*", page, re.M))
    monkeypatch.chdir(tmp_path)
    exec(export[2])
    assert main(command[1:]) == 0
    new, kept = VoxelFile("sphere.h5"), VoxelFile(root / "examples/wind_tunnel/sphere.h5")
    assert np.array_equal(new.flags, kept.flags)
    assert np.abs(new.distances - kept.distances).max() < 1e-4


def test_the_same_input_gives_the_same_bytes(command):
    assert command(CUBE, "--cells", 8)[1] == (
        "wrote out.h5: 8 x 8 x 8 cells of size 1, 512 solid\n  cube: 512 cells\n"
    )
    command(CUBE, "--cells", 8, "-o", "again.h5")
    assert Path("again.h5").read_bytes() == Path("out.h5").read_bytes()


def test_an_empty_file_or_an_earlier_output_is_replaced_even_behind_a_link(voxelize):
    Path("real.h5").touch()
    Path("out.h5").symlink_to("real.h5")
    voxelize(CUBE, "--cells", 4)
    assert voxelize(CUBE, "--cells", 8).body_cells == [512]
    assert Path("out.h5").is_symlink()


@pytest.mark.parametrize("output", ["cube.stl", "./link.h5"])
def test_an_input_is_never_replaced(refusal, output):
    Path("link.h5").symlink_to("cube.stl")
    assert "the output is also an input" in refusal(CUBE, "--cells", 8, "-o", output)
    assert Path("cube.stl").stat().st_size == 84 + 12 * 50


@pytest.mark.parametrize("output", ["wing.stl", "results.h5"])
def test_a_file_of_another_kind_is_never_replaced(refusal, output):
    Path("wing.stl").write_text("solid wing")
    with h5py.File("results.h5", "w") as file:
        file["flags"] = [1]
    before = Path(output).read_bytes()
    assert "exists and is no voxel file" in refusal(CUBE, "--cells", 8, "-o", output)
    assert Path(output).read_bytes() == before


def test_a_full_disk_or_a_bad_input_leaves_the_earlier_output(voxelize, refusal, monkeypatch):
    def fail(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    voxelize(CUBE, "--cells", 4)
    assert "open edges" in refusal({"cube.stl": box(2, 10)[1:]}, "--cells", 8)
    monkeypatch.setattr(os, "fsync", fail)
    assert "out.h5: No space left on device" in refusal(CUBE, "--cells", 8)
    assert VoxelFile("out.h5").body_cells == [64]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "meshes need --cells"),
        ("--cells 0", "--cells must be from 1 to 8192"),
        ("--cells 99999999999999999999", "--cells must be from 1 to 8192"),
        ("--cells 1025", "1025 x 1025 x 1025 cells is too large"),
        ("--cells 8 --threshold 1", "--threshold is for images"),
        ("--cells 8 -o gone/out.h5", "the folder for the output does not exist"),
        ("--cells 8 -o .", "exists and is no voxel file"),
    ],
)
def test_a_bad_argument_is_refused(refusal, arguments, cause):
    assert cause in refusal(CUBE, *arguments.split())
