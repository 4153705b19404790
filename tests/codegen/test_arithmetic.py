"""Simplifying keeps every value, and saves the operations that it should."""

import re
from types import SimpleNamespace

import numpy as np
import pytest
from formulas import Arrays, any_case, assert_close, random_case
from interpreter import interpret
from spec_files import header

import limen
from limen import Abs, Field, I, Parameter, SpecError, conjugate, exp, let, sweep
from limen.driver import derive

a, b, c, d = (Field(name) for name in "abcd")
r, w = Field("r", 2), Field("w", dtype=complex)
p, q = Parameter("p"), Parameter("q")


MISTAKES = """
    belongs in a boundary|its value is complex|use floor|only its own cell|it writes|would race
    |other links add|two boundaries|link.inside and link.outside
""".replace("\n    ", "").strip()


@pytest.mark.parametrize("first", range(0, 1000, 50))
def test_a_thousand_random_specs_each_give_numpys_values_or_a_clear_refusal(first):
    refusals = []
    for case in map(any_case, range(first, first + 50)):
        try:
            program = derive(case.kernel)
        except SpecError as error:
            refusals.append((case.name, str(error)))
        else:
            assert_agrees_with_numpy(case, program)
    assert len(refusals) > 0
    for name, message in refusals:
        assert re.search(MISTAKES, message)
        assert name.startswith("Careless"), message


def assert_agrees_with_numpy(case, program):
    world = Arrays(case, (3, 2, 1))
    assert case.kind in (program.kind, "unknown")
    for world.direction in program.checked.cases:
        found = interpret(program, world)
        for result in case.formula(world, world.direction).items():
            key, expected = world.stored(*result)
            if isinstance(key, tuple) and key[0] in case.added:
                expected = expected + world.read(*key)
            if isinstance(key, tuple) and np.iscomplexobj(world.fields[key[0]]):
                real, imaginary = (found[key[0], key[1], 2 * key[2] + part] for part in (0, 1))
                assert_close(real + 1j * imaginary, expected, "f64")
            else:
                assert_close(found[key], expected, "f64")


@pytest.mark.parametrize(
    ("values", "operations"),
    [
        pytest.param([a * b + c, 0], {"fma": 1}, id="a product and a sum fuse"),
        pytest.param([a * b + c, a * b - c], {"fma": 2}, id="a shared product fuses twice"),
        pytest.param([a * c + b * c, 0], {"add": 1, "multiply": 1}, id="common factor"),
        pytest.param([a / 3 - b / 3 + c, 0], {"add": 1, "fma": 1}, id="common coefficient"),
        pytest.param([a - b + c, b - a + d], {"add": 3}, id="negated sub-sum"),
        pytest.param([a * b * c, -a * b * d], {"multiply": 3}, id="sub-product"),
        pytest.param([a / c, 0], {"divide": 1}, id="a single divisor divides"),
        pytest.param([a / c, b / c], {"divide": 1, "multiply": 2}, id="one reciprocal"),
        pytest.param([a * exp(p) / (3 * q) + p + q, 0], {"fma": 1}, id="parameters are hoisted"),
        pytest.param([a**8, 0], {"multiply": 3}, id="powers by squaring"),
        pytest.param([w * conjugate(w), Abs(w) ** 2], {"multiply": 1, "fma": 1}, id="norm"),
        pytest.param([let("e", a + b) - a, 0], {"add": 2}, id="a let is opaque"),
    ],
)
def test_operations_are_as_few_as_by_hand(values, operations):
    (body,) = derive(sweep(lambda: {r: values}, name="K")).bodies
    assert body.operations() == operations


@pytest.mark.parametrize(
    "formula",
    [
        lambda m, x: 1 / (1 + m.exp(x - 100.0)),
        lambda m, x: 1 / (1 + m.exp(-(x - 63.5) / 0.7)),
        lambda m, x: m.im(m.tanh(x / m.cos(x)) * m.exp(m.I * x)),
        lambda m, x: (2 * (x % 4)) % 3,
        lambda m, x: (2 * (x % 3)) % 3,
        lambda m, x: m.Piecewise((1, x // 8 > 3.0), (0, True)),
        lambda m, x: m.Piecewise((1, x // 8 <= 3.0), (0, True)),
        lambda m, x: m.Piecewise((1, m.ceiling(x / 8) < 3.0), (0, True)),
        lambda m, x: m.Piecewise((1, m.ceiling(x / 8) >= 3.0), (0, True)),
    ],
)
def test_sympys_own_rewriting_changes_no_value_in_f32(formula):
    class Numbers(Arrays):
        Piecewise = staticmethod(lambda case, rest: np.where(case[1], case[0], rest[0]))

    cells = np.arange(128, dtype=np.float32)
    program = derive(sweep(lambda: {a: formula(limen, limen.x)}, name="K"))
    world = SimpleNamespace(
        direction=0,
        c=(0, 0),
        case=SimpleNamespace(dimensions=2),
        payload=None,
        coordinate=lambda _: cells,
    )
    with np.errstate(over="ignore"):
        (found,) = interpret(program, world).values()
    assert_close(found, formula(Numbers, cells.astype(float)), "f32")


def test_a_phase_costs_a_cell_one_complex_product():
    (body,) = derive(sweep(lambda: {w: exp(I * p) * w}, name="K")).bodies
    assert body.operations() == {"multiply": 2, "fma": 2}


def test_pythons_one_third_is_a_third():
    assert "Real(1.0 / 3) * a_c" in header(sweep(lambda: {b: 1 / 3 * a}, name="K"))


def test_a_chain_of_lets_may_be_longer_than_pythons_stack():
    def chain():
        value = a
        for _ in range(3000):
            value = let("step", value * b + 1)
        return {c: value}

    assert "3000 (3000 fma)" in header(sweep(chain))


def test_no_minus_stands_before_a_fused_multiply_add():
    """GCC would fold it in, and an exact zero would get another sign than on the GPU."""
    text = "".join(header(random_case(seed).kernel) for seed in range(20, 30))
    assert "-limen::fma" not in text
    assert "limen::negated(" in text
