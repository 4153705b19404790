"""Runs `limen voxelize` on files that a test gives as text, bytes, triangles or arrays."""

import json

import numpy as np
import pytest
from shapes import VoxelFile, binary_stl

from limen.cli import main


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Writes the files, runs the command on them, and returns its status, stdout and stderr."""
    monkeypatch.chdir(tmp_path)

    def run(files, *arguments):
        for name, content in files.items():
            if name.endswith(".npy") and isinstance(content, np.ndarray):
                np.save(name, content)
            elif isinstance(content, np.ndarray):
                (tmp_path / name).write_bytes(binary_stl(content))
            elif content is not None:
                data = content.encode() if isinstance(content, str) else content
                (tmp_path / name).write_bytes(data)
        status = main(["voxelize", *files, "-o", "out.h5", *map(str, arguments)])
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def voxelize(command):
    """The file that a successful run wrote, with its JSON as `report`."""

    def run(files, *arguments):
        status, output, errors = command(files, "--json", *arguments)
        assert status == 0, errors
        file = VoxelFile("out.h5")
        file.report, file.warnings = json.loads(output), errors
        assert file.report["shape"] == list(file.flags.shape)
        assert file.report["solid_cells"] == np.count_nonzero(file.flags) == sum(file.body_cells)
        return file

    return run


@pytest.fixture
def refusal(command, tmp_path):
    """The one line of a run that fails, and leaves no new file."""

    def run(files, *arguments):
        before = {path.name for path in tmp_path.iterdir()} | set(files)
        status, output, errors = command(files, *arguments)
        assert (status, output, errors.count("\n")) == (2, "", 1), errors
        assert {path.name for path in tmp_path.iterdir()} <= before
        return errors

    return run
