"""Checkpoints are what docs/output.md says, and version 1 stays readable."""

import math
import shutil
import zlib
from pathlib import Path

import h5py
import numpy as np
import pytest
import sample

# From `heat --case mode --size 6 --steps 5 --blocks 2 1 1 --checkpoint ...`. Never write it anew.
VERSION_1 = Path(__file__).with_name("heat_version_1.h5")
ITS_CASE = "heat", "--case", "mode", "--size", 6


def checked(dataset):
    assert zlib.crc32(dataset[()].tobytes()) == dataset.attrs["crc32"][0]
    return dataset[()]


def pieces(field):
    """Each piece's values, and their component, z, y and x."""
    for i, (box, crc) in enumerate(zip(checked(field["boxes"]), field["crc32"], strict=True)):
        values = field[str(i)][()]
        assert zlib.crc32(values.tobytes()) == crc
        assert values.shape == (field.attrs["components"][0], *(box[3:] - box[:3])[::-1])
        k, z, y, x = np.indices(values.shape)
        yield values, k, z + box[2], y + box[1], x + box[0]


def test_h5py_reads_a_checkpoint_by_the_manual(run_example, tmp_path):
    run_example(*sample.command("checkpoint", "saved", blocks=(2, 2, 1)))
    with h5py.File(tmp_path / "saved") as file:
        assert {name: value.tolist() for name, value in file.attrs.items()} == {
            "format": b"limen checkpoint",
            "version": [1],
            "step": [3],
            "dimensions": [3],
            "grid": [5, 4, 3],
            "period": [5, 0, 0],
            "begin": [0, 0, 0],
            "end": [5, 4, 3],
        }
        assert [checked(file[name]).tobytes() for name in ("setup", "notes")] == [
            b"sample",
            b"notes",
        ]
        assert list(file["fields"]) == list(sample.COMPONENTS)
        # The fourth block is solid. Ghost cells are kept around the grid, but not along x.
        assert checked(file["fields/real/boxes"]).tolist() == [
            [0, -1, -1, 2, 2, 4],
            [2, -1, -1, 5, 2, 4],
            [0, 2, -1, 2, 5, 4],
        ]
        for name, field in file["fields"].items():
            for values, k, z, y, x in pieces(field):
                expected = sample.values(x, y, z, k)
                if name == "complex":
                    expected = sample.values(x, y, z, 2 * k) + 1j * sample.values(
                        x, y, z, 2 * k + 1
                    )
                np.testing.assert_array_equal(values, expected, name)


@pytest.mark.parametrize("blocks", [(1, 1, 1), (1, 3, 2)])
def test_a_version_1_checkpoint_restarts(example_json, backend, blocks):
    options = "--steps", 12, "--backend", backend
    report = example_json(*ITS_CASE, *options, "--restart", VERSION_1, "--blocks", *blocks)
    angle = math.pi / 7
    peak = (1 - 6 * 0.15 * (1 - math.cos(angle))) ** 12 * math.sin(4 * angle) ** 2
    assert report["line"] == pytest.approx(peak * np.sin(angle * np.arange(1, 7)), rel=1e-5)
    assert report["checksum"] == example_json(*ITS_CASE, *options)["checksum"]


def test_a_later_version_is_refused_by_its_number(run_example, tmp_path):
    with h5py.File(shutil.copy(VERSION_1, tmp_path / "later"), "r+") as file:
        file.attrs["version"] = [2]
        del file["fields"]
    result = run_example(*ITS_CASE, "--restart", "later")
    assert result.returncode == 2
    assert "format version 2, and this limen reads version 1" in result.stderr


def test_an_example_refuses_a_state_that_its_flags_do_not_fit(run_example, tmp_path):
    """The notes hold the checksum over the writer's domain cells, so other flags give another."""
    with h5py.File(shutil.copy(VERSION_1, tmp_path / "other"), "r+") as file:
        notes = b'{"checksum": 1, "memory": {}}'
        del file["notes"]
        file["notes"] = np.frombuffer(notes, np.uint8)
        file["notes"].attrs["crc32"] = [zlib.crc32(notes)]
    result = run_example(*ITS_CASE, "--restart", "other")
    assert result.returncode == 2
    assert "it was made for another geometry" in result.stderr
