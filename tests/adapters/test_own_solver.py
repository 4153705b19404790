"""The example own_solver, against the series that solves its plate."""

import math

import numpy as np
import pytest


def exact_mean(biot):
    """Separating variables gives modes cos(k y) cosh(k (1 - x)), with k tan k = biot."""
    whole_turns = math.pi * np.arange(2000)
    k = whole_turns + 1
    for _ in range(200):
        k = whole_turns + np.arctan(biot / k)
    weights = 2 * np.sin(k) / (k + np.sin(k) * np.cos(k))
    return np.sum(weights * np.sin(k) / k * np.tanh(k) / k)


def test_the_mean_temperature_converges_at_second_order(example_json, backend):
    errors = [
        example_json("own_solver", "--size", size, "--backend", backend)["mean"] - exact_mean(1)
        for size in (8, 16)
    ]
    assert abs(errors[1]) < 5e-4
    assert errors[0] / errors[1] == pytest.approx(4, rel=0.1)


def test_single_precision_and_an_odd_size_give_it_too(example_json, backend):
    options = "--size", 13, "--biot", 0.25, "--steps", 7001, "--precision", "f32"
    report = example_json("own_solver", *options, "--backend", backend)
    assert report["mean"] == pytest.approx(exact_mean(0.25), abs=3e-4)
