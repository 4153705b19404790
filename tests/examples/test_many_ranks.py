"""The time-stepping examples on many blocks and ranks, with output and restarts."""

import itertools
import shlex

import numpy as np
import pytest

# The fins, the cylinder and the sphere cross the blocks' seams, and the sphere the periodic ones.
CASES = {
    "heat": "heat --size 36 --steps 41",
    "mode": "heat --case mode --size 11 --steps 23",
    "cavity": "cavity --size 17 --re 10",
    "cube": "cavity --size 10 --re 10 --dim 3 --steps 101",
    "cylinder": "cylinder --case 2D-1 --resolution 5 --steps 3101",
    "spheres": "spheres --size 14 --solid-fraction 0.5236",
    "taylor_green": "taylor_green --size 12 --re 100 --time 1",
}
SCHEDULES = ["lists", "fused", "tiled", "auto"]


def results(report):
    return {key: report[key] for key in report.keys() - {"backend", "schedule", "mlups"}}


def blocks(case, x, y, z):
    return ("--blocks", x * z, y, 1) if case in ("cavity", "cylinder") else ("--blocks", x, y, z)


@pytest.fixture
def run(example_json):
    def run_case(case, *options, ranks=None, steps=None, backend="cpu"):
        words = CASES[case].split()
        if steps is not None:
            words = [*itertools.takewhile("--steps".__ne__, words), "--steps", steps]
        return example_json(*words, *options, "--backend", backend, ranks=ranks)

    return run_case


@pytest.mark.parametrize("case", CASES)
def test_any_blocks_give_the_results_picture_and_output_of_one(run, tmp_path, case):
    def outcome(*options):
        report = run(case, *options, "--output", "out", "--picture", "flow.png")
        return results(report), [path.read_bytes() for path in sorted(tmp_path.iterdir())]

    expected = outcome("--schedule", "lists")
    for schedule in SCHEDULES:
        assert outcome("--schedule", schedule, *blocks(case, 5, 3, 3)) == expected, schedule


# Spheres of 14 cells split evenly in two and unevenly in three. The sink splits evenly in both.
@pytest.mark.parametrize(
    ("case", "ranks", "split"),
    [
        ("spheres", 1, (2, 1, 2)),
        ("spheres", 2, None),
        ("spheres", 3, (3, 3, 3)),
        ("spheres", 8, (2, 2, 2)),
        ("heat", 3, (3, 1, 1)),
    ],
)
def test_ranks_give_one_checksum_for_every_schedule(run, backend, case, ranks, split):
    expected = results(run(case, "--schedule", "lists", steps=41))
    for schedule in SCHEDULES[:3]:
        options = "--schedule", schedule, *(blocks(case, *split) if split else ())
        report = run(case, *options, ranks=ranks, steps=41, backend=backend)
        assert (report["schedule"], results(report)) == (schedule, expected)


@pytest.mark.parametrize(
    ("case", "stop", "before", "after"),
    [
        ("heat", 17, 3, None),
        ("cavity", 233, None, 2),
        ("cylinder", 3031, None, 3),
        ("spheres", 51, 8, 3),
        ("taylor_green", 7, 2, 8),
    ],
)
def test_a_restart_on_other_ranks_ends_as_an_unbroken_run(run, backend, case, stop, before, after):
    run(case, "--checkpoint", "saved", steps=stop, ranks=before, backend=backend)
    report = run(case, "--restart", "saved", ranks=after, backend=backend if after else "cpu")
    assert report["steps"] > stop
    assert results(report) == results(run(case))


@pytest.mark.parametrize("case", CASES)
def test_a_run_may_be_broken_at_any_step(run, case):
    """At its start, on and between samples, and at its end, each time on other blocks."""
    whole = run(case)
    stops = sorted({0, 1, *(whole["steps"] * k // 10 for k in (2, 5, 9)), whole["steps"] - 1})
    options = ["--checkpoint", "größe 1.h5"]
    for k, stop in enumerate(stops):
        assert (
            run(case, *options, *blocks(case, 1 + k % 3, 1 + k % 2, 1), steps=stop)["steps"] == stop
        )
        options[2:] = "--restart", "größe 1.h5"
    assert results(run(case, *options)) == results(whole)
    assert results(run(case, *options)) == results(whole)


def test_a_restart_may_go_on_to_a_later_time(example_json):
    case = "taylor_green", "--size", 8
    example_json(*case, "--time", 0.3, "--checkpoint", "saved")
    later = example_json(*case, "--time", 0.5, "--restart", "saved")
    assert results(later) == results(example_json(*case, "--time", 0.5))


def test_a_run_that_blows_up_leaves_its_last_good_checkpoint(run_example, example_json):
    case = "heat", "--case", "mode", "--size", 8, "--alpha", 0.5
    result = run_example(*case, "--checkpoint", "saved", "--checkpoint-every", 25, ranks=2)
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.count("is not finite at step 75") == 1
    assert "it is at step 50" in run_example(*case, "--steps", 49, "--restart", "saved").stderr
    again = example_json(*case, "--steps", 50, "--restart", "saved")
    assert results(again) == results(example_json(*case, "--steps", 50))


def test_vtk_reads_what_the_examples_report(run, read_image):
    report = run("mode", "--output", "mode.vtkhdf", ranks=2)
    image, arrays = read_image("mode.vtkhdf")
    assert image.GetFieldData().GetArray("step").GetValue(0) == 23
    assert arrays["u"][5, 5, :, 0].tolist() == report["line"]

    report = run("cavity", "--output", "cavity.vtkhdf")
    velocity = read_image("cavity.vtkhdf")[1]["velocity"]
    np.testing.assert_allclose(velocity[0, :, 8, 0] / 0.1, report["u"][1:-1], rtol=1e-6)


def test_only_rank_0_prints(run_example):
    alone, together = (run_example(*CASES["mode"].split(), ranks=ranks) for ranks in (None, 3))
    for stream in ("stdout", "stderr"):
        assert getattr(together, stream).count("\n") == getattr(alone, stream).count("\n") > 0
    assert run_example("heat", "--help", ranks=2).stdout == run_example("heat", "--help").stdout


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        ("--size 0", 2, "heat: --size"),
        ("--size 32 --blocks 2 1 1", 2, "do not suit 3 ranks"),
        ("--size 32 --steps 1 --picture absent/sink.png", 1, "cannot write absent/sink.png"),
    ],
)
def test_an_error_ends_all_ranks_with_one_message(run_example, options, status, cause):
    result = run_example("heat", *options.split(), ranks=3)
    assert (result.returncode, result.stdout) == (status, "")
    assert result.stderr.count(cause) == 1


def test_an_error_on_the_last_rank_alone_ends_the_others(run_example):
    heat = run_example("heat", "--help").args[0]
    result = run_example("heat", "--size", 32, ":", "-n", 1, heat, "--size", 31, ranks=2)
    assert (result.returncode, result.stdout) == (2, "")
    assert "heat: --size: the sink needs at least 32 cells" in result.stderr


def test_all_ranks_refuse_damage_that_the_last_one_finds(run, run_example, tmp_path):
    run("mode", "--checkpoint", "saved", "--blocks", 3, 1, 1, "--precision", "f64", steps=5)
    data = bytearray((tmp_path / "saved").read_bytes())
    data[-100] ^= 1
    (tmp_path / "saved").write_bytes(data)
    result = run_example(
        *CASES["mode"].split(), "--precision", "f64", "--restart", "saved", ranks=3
    )
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr.count("damaged in field 'u': the checksum of the cells from (7, ") == 1


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--blocks 2 2", "--blocks"),
        ("--blocks 2 0 1", "--blocks"),
        ("--blocks 1 1 2", "--blocks: cannot cut"),
        ("--blocks 18 1 1", "--blocks: cannot cut the 17 cells along x"),
        ("--checkpoint-every 5", "needs --checkpoint"),
        ("--checkpoint absent/saved", "--checkpoint: cannot write absent/saved: No such file"),
        ("--output .", "--output: cannot write .: it is not a regular file"),
        ("--restart saved --output ./saved", "would overwrite the checkpoint"),
        ("--restart saved --steps 9 --picture saved", "would overwrite saved"),
        ("--restart '' --checkpoint saved", "--restart: it is empty"),
        ("--restart absent", "cannot restart from absent: No such file"),
        ("--restart saved --steps 8", "it is at step 9, but this run ends at step 8"),
        ("--restart saved --re 20", "--re 100.0 --dim 2' in the file, but"),
        ("--restart saved --precision f64", "but '--precision f64"),
    ],
)
def test_a_bad_option_exits_2_and_harms_no_file(run_example, tmp_path, options, cause):
    run_example("cavity", "--size", 17, "--steps", 9, "--checkpoint", "saved")
    saved = (tmp_path / "saved").read_bytes()
    result = run_example("cavity", "--size", 17, *shlex.split(options))
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr.splitlines()[-1]
    assert (tmp_path / "saved").read_bytes() == saved
