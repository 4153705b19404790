"""Collision operators. The model gives each its shear rate; other rates are their own."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace

from sympy import Expr, Rational, S

from limen import Parameter, let
from limen.lbm import moments
from limen.lbm.fluctuations import thermal_noise
from limen.lbm.inputs import Scalar, positive, relaxation_rate, scalar
from limen.lbm.moments import Moments, Vector, label
from limen.lbm.state import State, deviatoric, isotropic, squared_norm

_HALFWAY_WALLS = Rational(3, 16)
_BULK = Parameter("omega_bulk", above=0, below=2)
_ODD = Parameter("omega_odd", above=0, below=2)
_EVEN = Parameter("omega_even", above=0, below=2)


@dataclass(frozen=True)
class Arrival:
    """What a collision starts from."""

    populations: Vector
    """Minus their weights."""
    moments: Moments
    """All their Hermite moments."""
    equilibrium: State
    """The same mass and momentum, with the stress that the collision relaxes towards."""
    deviation: Moments
    """The stress less that of `equilibrium`."""
    rate: Expr
    """The relaxation rate of shear stress."""
    temperature: Expr | None = None
    """kT, if the fluid fluctuates."""

    def relaxed(self, bulk: Expr, less: Expr = S.Zero) -> State:
        """The state after the collision: pushed by the force, with its stress relaxed.

        `less` is a share of the deviation that the caller accounts for in another way.
        """
        mean = isotropic(self.deviation)
        keep, keep_mean = let("keep", 1 - self.rate - less), let("keep_mean", self.rate - bulk)
        stress = {
            i: let(f"relaxed_{label(i)}", target + keep * self.deviation[i] + keep_mean * mean[i])
            for i, target in self.equilibrium.stress.items()
        }
        return replace(self.equilibrium, drift=[-v for v in self.equilibrium.drift], stress=stress)

    def added(self, even: Expr, bulk: Expr) -> State:
        """What a collision adds to populations of which it keeps the share 1 - `even`."""
        part = replace(self, equilibrium=self.equilibrium.scaled(even)).relaxed(bulk, 1 - even)
        push = let("push", even - 2)
        return replace(part, drift=[let("drift", push * v) for v in self.equilibrium.drift])


class Collision(ABC):
    """A collision operator, with the equilibrium that belongs to it."""

    @abstractmethod
    def populations(self, state: State) -> list[Expr]:
        """The populations, minus their weights, with this state and all else in equilibrium."""

    @abstractmethod
    def collide(self, arrival: Arrival) -> list[Expr]:
        """The populations, minus their weights, after the collision."""


class Linear(Collision):
    """Relaxes the Hermite moments of the lattice frame towards the second-order equilibrium."""

    @abstractmethod
    def rates(self, shear: Expr) -> tuple[Expr, Expr, Expr]:
        """The rates of the bulk stress, and of the odd and even moments above the second."""

    def populations(self, state: State) -> list[Expr]:
        return moments.hermite_series(state.stencil, state.moments())

    def collide(self, arrival: Arrival) -> list[Expr]:
        # All odd moments decay at one rate and all even ones at another. A Hermite series, which
        # is orthogonal to the moments above the second, then puts the lower ones right.
        bulk, odd, even = self.rates(arrival.rate)
        f, stencil = arrival.populations, arrival.equilibrium.stencil
        added = arrival.added(even, bulk).moments()
        for axis, drift in enumerate(arrival.equilibrium.drift):
            index = moments.powers(stencil.dimensions, axis)
            if odd != even:
                added[index] = let("flux", odd * arrival.moments[index] - 2 * drift)
        series = moments.hermite_series(stencil, added)
        keep, swap = let("keep", 1 - (even + odd) / 2), let("swap", (odd - even) / 2)
        after = [
            let("keep_rest", 1 - even) * f[0] + series[0],
            *(keep * f[q] + swap * f[stencil.opposite(q)] + series[q] for q in range(1, len(f))),
        ]
        if arrival.temperature is None:
            return after
        rates = arrival.rate, bulk, odd, even
        noise = thermal_noise(stencil, arrival.temperature, arrival.equilibrium.inertia, rates)
        return [relaxed + kick for relaxed, kick in zip(after, noise, strict=True)]


@dataclass(frozen=True)
class SRT(Linear):
    """One relaxation time (BGK): Qian, d'Humières and Lallemand 1992."""

    def rates(self, shear: Expr) -> tuple[Expr, Expr, Expr]:
        return shear, shear, shear


@dataclass(frozen=True)
class TRT(Linear):
    """Two relaxation times: Ginzburg, Verhaeghe and d'Humières 2008.

    `magic` is (1/ω⁺ - 1/2)(1/ω⁻ - 1/2). At 3/16 bounce-back walls lie exactly halfway.
    """

    magic: Scalar = _HALFWAY_WALLS

    def __post_init__(self) -> None:
        positive("magic", self.magic)

    def rates(self, shear: Expr) -> tuple[Expr, Expr, Expr]:
        slope = 4 * scalar("magic", self.magic) - 1
        return shear, let("omega_odd", (4 - 2 * shear) / (2 + slope * shear)), shear


@dataclass(frozen=True)
class Regularised(Linear):
    """Drops what lies beyond the second moments: Latt and Chopard 2006.

    `bulk` is the shear rate unless given.
    """

    bulk: Scalar | None = None

    def __post_init__(self) -> None:
        self.rates(S.One)

    def rates(self, shear: Expr) -> tuple[Expr, Expr, Expr]:
        return shear if self.bulk is None else relaxation_rate("bulk", self.bulk), S.One, S.One


@dataclass(frozen=True)
class _GivenRates:
    """The rates of the bulk stress, and of the odd and even moments above the second."""

    bulk: Scalar = 1
    odd: Scalar = 1
    even: Scalar = 1

    def __post_init__(self) -> None:
        self.rates(S.One)

    def rates(self, shear: Expr) -> tuple[Expr, Expr, Expr]:
        return (
            relaxation_rate("bulk", self.bulk),
            relaxation_rate("odd", self.odd),
            relaxation_rate("even", self.even),
        )


@dataclass(frozen=True)
class MRT(_GivenRates, Linear):
    """Moments that are orthogonal under the weights: Dünweg, Schiller and Ladd 2007."""

    bulk: Scalar = _BULK
    odd: Scalar = _ODD
    even: Scalar = _EVEN


class _Comoving(Collision):
    """Works in the frame of the fluid, with the equilibrium that is a product over the axes."""

    def populations(self, state: State) -> list[Expr]:
        return self._rebuild(state, state.central_moments())

    @staticmethod
    def _rebuild(state: State, central: Moments) -> list[Expr]:
        in_lattice_frame = moments.shifted(central, state.velocity, state.inertia)
        return moments.to_populations(state.stencil, in_lattice_frame)


@dataclass(frozen=True)
class CentralMoments(_GivenRates, _Comoving):
    """Central Hermite moments: Geier, Greiner and Korvink 2006; De Rosis and Luo 2019."""

    def collide(self, arrival: Arrival) -> list[Expr]:
        bulk, odd, even = self.rates(arrival.rate)
        state = arrival.relaxed(bulk)
        after = state.central_moments()
        before = moments.shifted(arrival.moments, [-u for u in state.velocity], state.inertia)
        keep = let("keep_even", 1 - even), let("keep_odd", 1 - odd)
        higher = sorted((i for i in moments.carried(state.stencil) if sum(i) > 2), key=sum)
        self._relax(state, before, after, {i: keep[sum(i) % 2] for i in higher})
        return self._rebuild(state, after)

    def _relax(self, state: State, before: Moments, after: Moments, keep: Moments) -> None:
        """Adds the moments above the second, the keys of `keep`, to `after`."""
        after.update({i: let(f"relaxed_{label(i)}", keep[i] * before[i]) for i in keep})


@dataclass(frozen=True)
class Cumulant(CentralMoments):
    """Cumulants: Geier, Schönherr, Pasquali and Krafczyk 2015, without the Galilean correction."""

    def _relax(self, state: State, before: Moments, after: Moments, keep: Moments) -> None:
        volume = let("volume", 1 / state.inertia)
        old = {i: let(f"c_{label(i)}", before[i] * volume) for i in state.stress}
        new = {i: let(f"c_{label(i)}", after[i] * volume) for i in state.stress}
        for i, share in keep.items():
            cumulant = let(f"C_{label(i)}", before[i] - moments.cumulant_products(i, old, before))
            relaxed = let(f"C_{label(i)}", share * cumulant)
            old[i] = let(f"c_{label(i)}", cumulant * volume)
            new[i] = let(f"c_{label(i)}", relaxed * volume)
            after[i] = let(f"k_{label(i)}", relaxed + moments.cumulant_products(i, new, after))


@dataclass(frozen=True)
class KBC(_Comoving):
    """Relaxes all but the shear stress at the rate that maximises entropy.

    Bösch, Chikatamarla and Karlin 2015, in natural moments with the deviatoric stress as s.
    """

    def collide(self, arrival: Arrival) -> list[Expr]:
        f, state, rate = arrival.populations, arrival.equilibrium, arrival.rate
        shear = deviatoric(arrival.deviation)
        s = moments.from_monomials(state.stencil, shear)
        equilibrium = self.populations(state)
        h = [let(f"h_{q}", f[q] - eq - s[q]) for q, eq in enumerate(equilibrium)]
        # Where h is rounding noise, or zero, the floor keeps the rate from amplifying it.
        unit = min(state.stencil.weights) / state.stencil.weights[1]  # 1 / share along an axis
        floor = let("floor", unit / 10**10 * squared_norm(shear) + unit / 10**30)
        # The sums of s h / eq and h h / eq have a common denominator, which cancels. Reciprocals
        # would cost a GPU a division each, and the registers to hold them.
        sh, hh, common = S.Zero, floor, S.One
        for q, share in enumerate(self._shares(state, equilibrium)):
            weighted = let("weighted", h[q] * common)
            sh = let("sh", sh * share + s[q] * weighted)
            hh = let("hh", hh * share + h[q] * weighted)
            common = let("common", common * share)
        higher = let("omega_h", 1 + let("overshoot", 1 - rate) * sh / hh)
        push = replace(state.scaled(S.Zero), drift=[let("drift", -2 * v) for v in state.drift])
        return [
            f[q] - rate * s[q] - higher * h[q] + force
            for q, force in enumerate(self.populations(push))
        ]

    @staticmethod
    def _shares(state: State, equilibrium: Vector) -> list[Expr]:
        """Proportional to the equilibrium, with a product that stays in range at any density."""
        weights = state.stencil.weights
        scale = let("scale", let("volume", 1 / state.inertia) / min(weights))
        return [
            let("share", let("rest", scale * w) + scale * eq)
            for w, eq in zip(weights, equilibrium, strict=True)
        ]
