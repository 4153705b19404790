"""The density, velocity and low moments of the fluid in one cell."""

from dataclasses import dataclass, replace
from itertools import combinations_with_replacement

from sympy import Expr, S

from limen import Stencil, let
from limen.lbm.moments import Moments, Vector, label, powers


@dataclass(frozen=True)
class State:
    """The fluid in one cell, in lattice units, up to its second moments."""

    stencil: Stencil
    excess: Expr
    """The density minus one."""
    inertia: Expr
    """The density that carries momentum: one in an incompressible model."""
    velocity: Vector
    drift: Vector
    """The first central moments: minus half the force before a collision, plus half after it."""
    stress: Moments
    """The second central moments, less the pressure. Absent ones are zero."""

    @property
    def density(self) -> Expr:
        """One at rest."""
        return 1 + self.excess

    @property
    def pressure(self) -> Expr:
        """The pressure above that of the fluid at rest; keeps the digits that `density` loses."""
        return self.excess / 3

    def central_moments(self) -> Moments:
        """The Hermite moments, up to the second, in the frame that moves with the fluid."""
        d = self.stencil.dimensions
        return {
            powers(d): self.excess,
            **{powers(d, a): drift for a, drift in enumerate(self.drift)},
            **{powers(d, *ab): self.stress.get(powers(d, *ab), S.Zero) for ab in axis_pairs(d)},
        }

    def moments(self) -> Moments:
        """The same moments in the frame of the lattice."""
        d, u = self.stencil.dimensions, self.velocity
        result = self.central_moments()
        for a in range(d):
            result[powers(d, a)] = let("flux", self.inertia * u[a] + self.drift[a])
        for a, b in axis_pairs(d):
            index = powers(d, a, b)
            carried = u[a] * result[powers(d, b)] + u[b] * self.drift[a]
            result[index] = let(f"pi_{label(index)}", result[index] + carried)
        return result

    def scaled(self, factor: Expr) -> "State":
        """The state with every moment multiplied by `factor`, at the same velocity."""
        return replace(
            self,
            excess=let("excess", factor * self.excess),
            inertia=let("inertia", factor * self.inertia),
            drift=[let("drift", factor * drift) for drift in self.drift],
            stress={index: factor * value for index, value in self.stress.items()},
        )


def axis_pairs(dimensions: int) -> list[tuple[int, int]]:
    """The components of a symmetric tensor: xx, xy, xz, yy, yz, zz."""
    return list(combinations_with_replacement(range(dimensions), 2))


def isotropic(tensor: Moments) -> Moments:
    """The part of a symmetric tensor that is a multiple of the identity."""
    diagonal = [value for index, value in tensor.items() if 2 in index]
    mean = let("mean", let("trace", sum(diagonal)) / len(diagonal))
    return {index: mean if 2 in index else S.Zero for index in tensor}


def deviatoric(tensor: Moments) -> Moments:
    """The part of a symmetric tensor that has no trace."""
    mean = isotropic(tensor)
    return {i: let(f"shear_{label(i)}", value - mean[i]) for i, value in tensor.items()}


def squared_norm(tensor: Moments) -> Expr:
    """T:T of a symmetric tensor."""
    diagonal = sum(value**2 for index, value in tensor.items() if 2 in index)
    cross = sum(value**2 for index, value in tensor.items() if 2 not in index)
    return let("norm2", diagonal + 2 * let("cross2", cross))
