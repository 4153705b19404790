"""The heat example, as a user runs it."""

import math
import re
import struct

import pytest


def mode(size, alpha, steps):
    return "--case", "mode", "--size", size, "--alpha", alpha, "--steps", steps


def exact_line(size, alpha, steps):
    """The sine mode is an eigenvector of the 7-point Laplacian, so each step scales it."""
    angle = math.pi / (size + 1)
    decay = (1 - 6 * alpha * (1 - math.cos(angle))) ** steps
    across = math.sin(angle * (size // 2 + 1)) ** 2
    return [decay * across * math.sin(angle * (i + 1)) for i in range(size)]


@pytest.mark.parametrize(("precision", "tolerance"), [("f32", 2e-5), ("f64", 1e-12)])
@pytest.mark.parametrize(
    ("size", "alpha", "steps"), [(1, 0.1, 3), (2, 0.05, 7), (17, 0.16, 101), (32, 0.1, 0)]
)
def test_the_mode_decays_at_its_exact_rate(
    example_json, backend, precision, tolerance, size, alpha, steps
):
    options = "--backend", backend, "--precision", precision
    report = example_json("heat", *mode(size, alpha, steps), *options)
    assert report["line"] == pytest.approx(exact_line(size, alpha, steps), rel=tolerance)
    assert (report["mlups"] > 0) == (steps > 0)


@pytest.mark.usefixtures("gpu")
@pytest.mark.parametrize("precision", ["f32", "f64"])
@pytest.mark.parametrize("case", [mode(33, 0.1, 50), ("--size", 45, "--steps", 200)])
def test_cpu_and_gpu_agree_to_the_bit(example_json, case, precision):
    cpu, gpu = (
        example_json("heat", *case, "--precision", precision, "--backend", backend)["checksum"]
        for backend in ("cpu", "gpu")
    )
    assert cpu == gpu


@pytest.mark.parametrize("case", [mode(37, 0.1, 23), ("--size", 77, "--steps", 41)])
def test_every_schedule_gives_the_same_bits(example_json, backend, case):
    reports = {
        schedule: example_json("heat", *case, "--backend", backend, "--schedule", schedule)
        for schedule in ("auto", "lists", "fused", "tiled")
    }
    assert len({report["checksum"] for report in reports.values()}) == 1
    assert reports.pop("auto")["schedule"] in reports
    assert [report["schedule"] for report in reports.values()] == list(reports)


def test_the_checksum_depends_on_the_steps_but_not_on_the_threads(example_json, monkeypatch):
    def checksum(threads, steps):
        monkeypatch.setenv("OMP_NUM_THREADS", str(threads))
        return example_json("heat", "--size", 64, "--steps", steps, "--backend", "cpu")["checksum"]

    assert checksum(1, 20) == checksum(3, 20) != checksum(1, 21)


def test_the_sink_lies_between_air_and_chip_and_is_drawn(example_json, backend, tmp_path):
    report = example_json("heat", "--size", 32, "--backend", backend)
    assert 25 < report["coldest"] < report["hottest"] < 85
    png = (tmp_path / report["picture"]).read_bytes()
    assert png.startswith(b"\x89PNG")
    width, height = struct.unpack(">II", png[16:24])
    assert width == 2 * height


@pytest.mark.parametrize("size", [*range(32, 41), 63, 64, 65, 77, 101])
def test_the_sink_can_be_built_at_any_size(example_json, size):
    assert example_json("heat", "--size", size, "--steps", 1)["hottest"] > 25


def test_a_plain_run_shows_progress_and_speed(run_example):
    result = run_example("heat", *mode(8, 0.1, 300))
    assert "step 300 of 300" in result.stderr
    assert re.search(r"^mlups +\d", result.stdout, re.MULTILINE)


def test_a_run_that_blows_up_stops_with_the_step_and_the_cell(run_example, backend):
    result = run_example("heat", *mode(8, 5, 10**6), "--backend", backend, "--json")
    assert (result.returncode, result.stdout) == (1, "")
    message = result.stderr.splitlines()[-1]
    assert re.search(r"step 240\b", message)
    assert re.search(r"cell \(\d, \d, \d\)", message)


def test_a_picture_that_cannot_be_written_is_an_error(run_example):
    result = run_example("heat", "--size", 32, "--steps", 0, "--picture", "absent/sink.png")
    assert result.returncode == 1
    assert "absent/sink.png" in result.stderr


@pytest.mark.parametrize(
    "arguments",
    [
        "--size 0",
        "--size -4",
        "--size 8",
        "--size 40.5",
        "--size many",
        "--size 99999999999",
        "--size",
        "--alpha nan",
        "--alpha inf",
        "--alpha -0.1",
        "--steps -1",
        "--case pipe",
        "--backend abacus",
        "--precision f128",
        "--schedule soon",
        "--colour red",
    ],
)
def test_a_bad_argument_exits_2_with_one_line_that_names_it(run_example, arguments):
    result = run_example("heat", *arguments.split())
    assert (result.returncode, result.stdout) == (2, "")
    (message,) = result.stderr.splitlines()
    assert arguments.split()[0] in message


def test_help_lists_the_shared_options(run_example):
    result = run_example("heat", "--help")
    assert result.returncode == 0
    for option in ("--backend", "--precision", "--json", "--case", "--blocks", "--restart"):
        assert option in result.stdout
