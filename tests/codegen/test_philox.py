"""The reference that compiled kernels are held to is Philox, and its numbers are as promised."""

import math

import numpy as np
import pytest
from philox import number, philox

CELLS = np.indices((50, 40, 20)).reshape(3, -1)
# Five standard errors of a mean, for a variance of 1.
TOLERANCE = 5 / math.sqrt(CELLS.shape[1])


def test_the_reference_gives_random123s_known_answers():
    counter, key = (0x243F6A88, 0x85A308D3, 0x13198A2E, 0x03707344), (0xA4093822, 0x299F31D0)
    assert philox(counter, key) == (0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0x24126EA1)


@pytest.mark.parametrize("index", range(4))
@pytest.mark.parametrize(
    ("distribution", "share_below"),
    [("uniform", lambda u: u), ("normal", np.vectorize(lambda z: math.erfc(-z / 2**0.5) / 2))],
)
def test_the_numbers_pass_kolmogorov_and_smirnovs_test(distribution, share_below, index):
    values = np.sort(number(distribution, index, CELLS, 7, 1, "f32"))
    ranks = (np.arange(values.size) + 0.5) / values.size
    # Exceeded once in a thousand samples.
    assert np.max(np.abs(share_below(values) - ranks)) < 1.95 / math.sqrt(values.size)


def test_numbers_that_differ_in_anything_are_uncorrelated():
    beside = CELLS + np.array([[1], [0], [0]])
    samples = [
        *(number(kind, index, CELLS, 7, 1) for kind in ("uniform", "normal") for index in range(5)),
        *(number("normal", 0, CELLS, step, 1) for step in (8, 7 + 2**32)),
        *(number("normal", 0, CELLS, 7, 2), number("normal", 0, beside, 7, 1)),
    ]
    np.testing.assert_allclose(np.corrcoef(samples), np.eye(len(samples)), atol=TOLERANCE)
