"""The C++ tests of transport and points on several ranks."""

import pytest
from domain.test_ranks import mpirun


@pytest.mark.parametrize("ranks", [2, 3])
def test_ranks_conserve_mass_and_give_the_bits_of_one_block(ranks, backend):
    tests = f"*/{backend.title()}.*SameBits*"
    result = mpirun(ranks, "test_transport", f"--gtest_filter={tests}", "--gtest_color=no")
    assert result.returncode == 0, result.stdout + result.stderr
    assert result.stdout.count("[  PASSED  ] 3 tests") == ranks
