"""The example `convection`, as a user runs it. test_flows.py compares it with the literature."""

import re

import pytest

QUICK = "convection", "--size", 18, "--ra", 1e4, "--steps", 301


def test_without_buoyancy_heat_is_only_conducted(example_json):
    report = example_json("convection", "--size", 10, "--ra", 0)
    assert report["steady"]
    assert report["nusselt"] == 1
    assert report["nusselt_hot_wall"] == pytest.approx(1, rel=1e-3)


def test_as_much_heat_crosses_the_cavity_as_enters_it(example_json):
    report = example_json("convection", "--size", 32, "--ra", 1e4, "--precision", "f64")
    assert report["nusselt"] > 2
    assert report["nusselt"] == pytest.approx(report["nusselt_hot_wall"], rel=1e-3)


@pytest.mark.parametrize("precision", ["f32", "f64"])
def test_schedules_and_blocks_give_the_same_bits(example_json, backend, precision):
    def run(*options):
        report = example_json(*QUICK, "--precision", precision, *options)
        return report["checksum"], report["nusselt"], report["nusselt_hot_wall"]

    expected = run("--backend", "cpu", "--schedule", "lists")
    for options in ("--schedule auto", "--schedule fused", "--blocks 2 3 1"):
        assert run("--backend", backend, *options.split()) == expected, options


def test_a_restart_on_three_ranks_ends_as_an_unbroken_run(example_json, tmp_path):
    case = "convection", "--size", 18, "--backend", "cpu"
    example_json(*case, "--steps", 301, "--checkpoint", "saved")
    report = example_json(*case, "--restart", "saved", "--output", "fields", ranks=3)
    expected = example_json(*case)
    for key in ("steps", "checksum", "nusselt", "nusselt_hot_wall"):
        assert report[key] == expected[key]
    assert list(tmp_path.glob("fields*"))


def test_a_run_shows_its_progress_and_picture(run_example, tmp_path):
    result = run_example(*QUICK)
    assert result.returncode == 0, result.stderr
    assert re.search(r"\[#+\] step 301 of 301,", result.stderr)
    assert re.search(r"^nusselt +\d", result.stdout, re.MULTILINE)
    assert (tmp_path / "convection.png").read_bytes().startswith(b"\x89PNG")


def test_a_grid_that_is_too_coarse_stops_at_the_step_and_the_cell(run_example):
    result = run_example("convection", "--size", 16, "--ra", 1e10, "--json")
    assert (result.returncode, result.stdout) == (1, "")
    assert re.search(r"step \d+\b.*cell \(\d+, \d+", result.stderr)


@pytest.mark.parametrize("option", ["--ra -1", "--ra nan", "--size 1", "--size 2.5"])
def test_a_bad_argument_exits_2_and_names_the_cause(run_example, option):
    result = run_example("convection", *option.split())
    assert (result.returncode, result.stdout) == (2, "")
    assert option.split()[0] in result.stderr
