"""The C++ tests of domains on several ranks, and jobs in which one rank fails."""

import subprocess

import pytest
from conftest import PROGRAMS


def mpirun(ranks, program, *arguments):
    if not (PROGRAMS / "failing_rank").exists():
        pytest.skip("built without MPI")
    command = ["mpirun", "-n", str(ranks), PROGRAMS / program, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False, timeout=600)


@pytest.mark.parametrize("ranks", [2, 3, 8])
def test_ranks_give_the_bits_of_one_block(ranks, backend):
    tests = "*Gpu*" if backend == "gpu" else "-*Gpu*"
    result = mpirun(ranks, "test_domain", f"--gtest_filter={tests}", "--gtest_brief=1")
    assert result.returncode == 0, result.stdout + result.stderr
    assert result.stdout.count("[  PASSED  ]") == ranks


@pytest.mark.parametrize("way", ["uncaught", "reported", "ignored", "beside_another_mpi"])
def test_an_error_on_one_rank_ends_all_with_its_message(way):
    result = mpirun(4, "failing_rank", way)
    assert result.returncode != 0
    assert "the inlet has run dry" in result.stderr
    assert "Sanitizer" not in result.stderr
