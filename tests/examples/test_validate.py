"""The table of scripts/validate, and how it treats failures."""

import json
import subprocess
import sys
from pathlib import Path

SCRIPT = Path(__file__).with_name("validate.py")


def validate(folder, *arguments):
    command = [sys.executable, SCRIPT, "--results", folder / "results.json", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_a_value_outside_its_interval_fails(tmp_path):
    command = "spheres --size 32 --solid-fraction 0.125"
    how = {"backend": "cpu", "precision": "f32", "schedule": "lists", "steps": 1, "seconds": 1}
    for drag, status, verdict in ((4.33, 0, "pass"), (4.34, 1, "FAIL"), (4.24, 1, "FAIL")):
        (tmp_path / "results.json").write_text(json.dumps({command: how | {"drag": drag}}))
        result = validate(tmp_path, "--stored", command)
        assert result.returncode == status
        assert f"{verdict}  drag" in result.stdout


def test_the_runs_go_on_after_one_has_failed(tmp_path):
    result = validate(tmp_path, "--bin", tmp_path / "nothing", "--small", "spheres")
    assert result.returncode == 1
    assert result.stdout.endswith("3 failed\n")
    assert len(json.loads((tmp_path / "results.json").read_text())) == 3
