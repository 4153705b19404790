"""The lattice Boltzmann examples, as a user runs them."""

import math
import re

import numpy as np
import pytest
from validation_cases import CASES, columns

QUICK = [
    "cavity --size 17 --re 10 --steps 301",
    "cavity --size 10 --re 10 --dim 3 --steps 101",
    "cylinder --case 2D-1 --resolution 5",
    "spheres --size 13 --solid-fraction 0.5",
    "taylor_green --size 12 --re 100 --time 1",
]
JUDGED = [
    pytest.param(case, id=case.command, marks=[pytest.mark.long] if case.large else [])
    for case in CASES
    if case.judge
]


@pytest.mark.parametrize("case", JUDGED)
def test_the_result_agrees_with_the_literature(example_json, request, case):
    if case.large:
        request.getfixturevalue("gpu")
    report = example_json(*case.command.split())
    checks = list(case.judge(report))
    assert checks
    assert [check for check in checks if not check.passed] == []
    assert report.get("steady", True)


def test_a_creeping_flow_in_the_cavity_is_symmetric(example_json):
    report = example_json("cavity", "--size", 21, "--re", 0.001, "--precision", "f64")
    assert report["steady"]
    assert report["v_max"] > 0.1
    assert report["v"] == pytest.approx([-v for v in reversed(report["v"])], abs=1e-4)


def test_the_cube_s_side_walls_slow_the_vortex(example_json):
    square, cube = (example_json("cavity", "--size", 20, "--re", 100, "--dim", d) for d in (2, 3))
    assert cube["cells"] == 20**3
    assert 0.5 * square["v_max"] < cube["v_max"] < 0.9 * square["v_max"]


def test_a_channel_of_no_whole_number_of_cells_gives_the_same_drag(example_json):
    report = example_json("cylinder", "--case", "2D-1", "--resolution", 17)
    assert report["drag"] == pytest.approx(5.5795, rel=0.01)
    assert report["pressure_drop"] == pytest.approx(0.11752, rel=0.03)
    assert report["strouhal"] == 0


def test_the_vortex_converges_to_the_spectral_solution(example_json):
    def error(size):
        report = example_json("taylor_green", "--size", size, "--re", 1600, "--time", 1)
        expected = np.interp(report["t"], *columns("taylor_green_re1600", "t", "dissipation"))
        return np.abs(report["dissipation"] / expected - 1).max()

    coarse, fine = error(32), error(64)
    assert fine < min(0.1, coarse / 4)


def test_a_viscous_vortex_decays_as_its_one_mode(example_json):
    """At Re 1 the flow is nearly linear, and a mode with |k|² = 3 loses energy at the rate 6/Re."""
    report = example_json("taylor_green", "--size", 24, "--re", 1, "--time", 0.4)
    energy = [math.exp(-6 * t) / 8 for t in np.arange(5) / 10]
    assert report["dissipation"] == pytest.approx(-10 * np.diff(energy), rel=0.02)


@pytest.mark.parametrize("command", QUICK)
@pytest.mark.parametrize("precision", ["f32", "f64"])
def test_every_schedule_gives_the_same_bits(example_json, backend, command, precision):
    def run(schedule, backend):
        options = "--precision", precision, "--backend", backend, "--schedule", schedule
        return example_json(*command.split(), *options)

    expected = run("lists", "cpu")["checksum"]
    for schedule in ("auto", "lists", "fused", "tiled"):
        report = run(schedule, backend)
        assert schedule in ("auto", report["schedule"])
        assert report["checksum"] == expected, schedule


@pytest.mark.parametrize("command", QUICK)
def test_a_run_shows_its_progress_speed_and_picture(run_example, tmp_path, command):
    result = run_example(*command.split(), "--picture", "flow.png")
    assert result.returncode == 0, result.stderr
    assert re.search(r"\[#+\] step (\d+) of \1,", result.stderr)
    assert float(re.search(r"^mlups +(\S+)", result.stdout, re.MULTILINE)[1]) > 0
    assert (tmp_path / "flow.png").read_bytes().startswith(b"\x89PNG")


def test_a_run_that_blows_up_stops_at_the_step_and_the_cell(run_example, backend):
    options = "--size", 32, "--re", 1e6, "--steps", 10**9, "--backend", backend, "--json"
    result = run_example("cavity", *options)
    assert (result.returncode, result.stdout) == (1, "")
    assert re.search(r"step \d{1,4}\b.*cell \(\d+, \d+", result.stderr)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("cavity --re 0", "--re"),
        ("cavity --re nan", "--re"),
        ("cavity --size 1", "--size"),
        ("cavity --dim 4", "--dim"),
        ("cavity --steps -1", "--steps"),
        ("cavity --schedule fastest", "--schedule"),
        ("cylinder --case 3D-1", "--case"),
        ("cylinder --resolution 2.5", "--resolution"),
        ("spheres --solid-fraction 0.6", "--solid-fraction"),
        ("spheres --size 8 --solid-fraction 0.001", "radius"),
        ("taylor_green --re -1", "--re"),
        ("taylor_green --time 0", "--time"),
    ],
)
def test_a_bad_argument_exits_2_and_names_the_cause(run_example, command, cause):
    result = run_example(*command.split())
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr
    assert len(result.stderr.splitlines()) == 1
