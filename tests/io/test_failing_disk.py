"""A full disk or a kill, at each call that writes, leaves the earlier file whole."""

import itertools
import re
import signal

import pytest
import sample


@pytest.fixture
def disturb(run_example, tmp_path):
    """Writes step 2 over step 1. Returns the process, and the step that the file then holds."""

    def prepare(kind, blocks):
        steps = {}
        for step in (2, 1):
            run_example(*sample.command(kind, "file", blocks=blocks, step=step))
            steps[(tmp_path / "file").read_bytes()] = step
        assert len(steps) == 2

        def run(*fault, ranks=None):
            command = sample.command(kind, "file", blocks=blocks, step=2)
            result = run_example(*command, *fault, ranks=ranks)
            return result, steps.get((tmp_path / "file").read_bytes())

        return run

    return prepare


@pytest.mark.parametrize("kind", ["checkpoint", "image"])
@pytest.mark.parametrize("fault", ["full", "kill"])
def test_no_moment_of_failure_harms_the_earlier_file(disturb, tmp_path, kind, fault):
    run = disturb(kind, (1, 1, 1))
    held = []
    for call in itertools.count():
        result, step = run(fault, 0, call)
        if result.stdout == "written\n":
            break
        held.append(step)
        if fault == "kill":
            assert result.returncode == -signal.SIGKILL
        else:
            assert (result.returncode, result.stderr) == (0, ""), call
            assert re.fullmatch(r"cannot write file: .*No space left on device\)?\n", result.stdout)
            assert [path.name for path in tmp_path.iterdir()] == ["file"]
    # Only the last call, which syncs the folder, comes after the rename.
    assert len(held) > 10
    assert held == [1] * (len(held) - 1) + [2]
    assert step == 2
    assert [path.name for path in tmp_path.iterdir()] == ["file"]


@pytest.mark.parametrize(("rank", "call"), [(0, 2), (2, 5)])
def test_all_ranks_learn_of_one_s_full_disk(disturb, tmp_path, rank, call):
    result, step = disturb("checkpoint", (1, 1, 3))("full", rank, call, ranks=3)
    assert (result.returncode, step) == (0, 1)
    assert result.stdout == f"cannot write file: No space left on device (rank {rank})\n" * 3
    assert [path.name for path in tmp_path.iterdir()] == ["file"]


def test_a_rank_that_is_killed_ends_the_job_and_the_next_job_clears_up(disturb, tmp_path):
    run = disturb("checkpoint", (1, 1, 3))
    result, step = run("kill", 1, 5, ranks=3)
    assert (result.returncode, step) == (128 + signal.SIGKILL, 1)
    assert (tmp_path / "file.partial").exists()
    assert run(ranks=3)[1] == 2
    assert [path.name for path in tmp_path.iterdir()] == ["file"]
