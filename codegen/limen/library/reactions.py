"""Mass-action kinetics among any number of species, in the bulk and on listed cells."""

from collections.abc import Callable, Mapping
from math import prod
from typing import Any

from sympy import Integer

from limen import Field, Kernel, Max, Parameter, SpecError, cell_list, let, sweep
from limen.lbm.inputs import Scalar, scalar
from limen.symbols import Expression

# A species is a field, or one component of a field.
Amounts = Mapping[Field | Expression, Scalar]

_RATE = Parameter("rate")


class Reaction:
    """`Reaction({a: 2, b: 1}, {c: 1}, k)` is 2 A + B → C at the speed k a² b: Guldberg and Waage.

    `orders` replaces the powers, which by default are the reactants' coefficients.
    """

    def __init__(
        self,
        reactants: Amounts,
        products: Amounts,
        rate: Scalar = _RATE,
        *,
        orders: Amounts | None = None,
    ) -> None:
        used, made = _by_species("reactants", reactants), _by_species("products", products)
        powers = used if orders is None else _by_species("orders", orders)
        self.change = {c: made.get(c, 0) - used.get(c, 0) for c in used | made}
        # A concentration that has dipped below zero has no fractional power.
        factors = ((c if n.is_Integer else Max(c, 0)) ** n for c, n in powers.items())
        self.speed = let("speed", scalar("rate", rate) * prod(factors))


def _by_species(what: str, amounts: Amounts) -> dict[Expression, Expression]:
    if not isinstance(amounts, Mapping):
        raise SpecError(f"{what} are given as {{species: number}}, not as {amounts!r}")
    result = {scalar("a species", c): scalar(what, n) for c, n in amounts.items()}
    for species, number in result.items():
        if what != "orders" and number.is_negative:
            raise SpecError(f"{species} has {number} among the {what}; put it on the other side")
    return {c: Integer(n) if n.is_Float and n % 1 == 0 else n for c, n in result.items()}


def _euler_step(reactions: tuple[Reaction, ...]) -> Callable[[], Any]:
    if not reactions or not all(isinstance(reaction, Reaction) for reaction in reactions):
        raise SpecError("expected reactions, such as Reaction({a: 1, b: 1}, {c: 1})")

    def kernel() -> Any:
        """One explicit Euler step of the rate equations."""
        gains: dict[Expression, Expression] = {}
        for reaction in reactions:
            for species, change in reaction.change.items():
                gains[species] = gains.get(species, 0) + change * reaction.speed
        return {species: species + gain for species, gain in gains.items() if not gain.is_zero}

    return kernel


def react(*reactions: Reaction, name: str = "React", **options: Any) -> Kernel:
    """All reactions at once, in every cell."""
    return sweep(_euler_step(reactions), name=name, **options)


def react_on_cells(*reactions: Reaction, name: str = "ReactOnCells", **options: Any) -> Kernel:
    """The same in the cells that are bound, such as those on a catalyst. Rates may be payloads."""
    return cell_list(_euler_step(reactions), name=name, **options)
