"""Mass-action kinetics, against the solutions of its rate equations."""

from types import SimpleNamespace

import numpy as np
import pytest
from lbm.lattice import Lattice

from limen import D2Q5, Field, Parameter, SpecError
from limen.library.reactions import Reaction, react

a, b, c = Field("a"), Field("b"), Field("c")


def after(steps, kernel, parameters=None, **start):
    grid = Lattice(SimpleNamespace(stencil=D2Q5), (1, 1), **(parameters or {}))
    grid.fields |= {name: np.reshape(value, (-1, 1, 1)) * 1.0 for name, value in start.items()}
    grid.run(kernel, steps)
    return {name: grid.fields[name].squeeze()[()] for name in start}


def test_a_bimolecular_reaction_follows_its_rate_equation_to_first_order_in_the_step():
    """With d = b - a, which is constant: a / b = (a₀ / b₀) exp(-d k t)."""

    def error(steps):
        end = after(
            steps, react(Reaction({a: 1, b: 1}, {c: 2})), {"rate": 1 / steps}, a=1, b=3, c=0
        )
        assert end["b"] - end["a"] == pytest.approx(2, rel=1e-13)
        assert end["c"] == pytest.approx(2 * (1 - end["a"]), rel=1e-13)
        return abs(end["a"] / end["b"] / (np.exp(-2) / 3) - 1)

    assert error(1000) < 0.005
    assert error(500) / error(1000) == pytest.approx(2, rel=0.02)


def test_a_reversible_reaction_ends_at_the_law_of_mass_action():
    both = Reaction({a: 2, b: 1}, {c: 1}, 0.03), Reaction({c: 1}, {a: 2, b: 1}, 0.02)
    end = after(1000, react(*both), a=2, b=1, c=0)
    assert end["c"] / (end["a"] ** 2 * end["b"]) == pytest.approx(1.5, rel=1e-12)


def test_a_chain_of_twelve_species_holds_a_poisson_distribution():
    species, k = Field("species", 12), Parameter("k")
    chain = [Reaction({species[i]: 1}, {species[i + 1]: 1}, k) for i in range(11)]
    end = after(1000, react(*chain), {"k": 0.003}, species=np.eye(12)[0])["species"]
    poisson = np.exp(-3) * np.cumprod([1, *(3 / np.arange(1, 11))])
    np.testing.assert_allclose(end[:11], poisson, atol=5e-4)


def test_a_half_order_reaction_on_a_catalyst_runs_out_and_stops():
    """√a falls by k c t / 2."""
    kernel = react(Reaction({a: 1, c: 1}, {b: 1, c: 1}, 0.001, orders={a: 0.5, c: 1}))
    assert after(500, kernel, a=1, b=0, c=2) == pytest.approx({"a": 0.25, "b": 0.75, "c": 2}, 0.01)
    assert after(1100, kernel, a=1, b=0, c=2) == pytest.approx({"a": 0, "b": 1, "c": 2}, abs=1e-5)


MISTAKES = {
    "given as {species: number}": lambda: Reaction([a, b], {c: 1}),
    "a has -1 among the reactants": lambda: Reaction({a: -1}, {c: 1}),
    "a species has 2 component": lambda: Reaction({Field("v", 2): 1}, {}),
    "expected reactions": lambda: react([Reaction({a: 1}, {})]),
}


@pytest.mark.parametrize("message", MISTAKES)
def test_mistake_is_refused_with_its_cause(message):
    with pytest.raises(SpecError, match=message):
        MISTAKES[message]()
