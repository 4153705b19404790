"""The Laplacian with a Bloch phase, as one step of a Chebyshev filter."""

from sympy import I, cos, sin

from limen import D3Q7, Field, Parameter, boundary, sweep

NAMESPACE = "eigenmodes"

u = Field("u", dtype=complex)
previous = Field("previous", dtype=complex)
gain = Parameter("gain")
shift = Parameter("shift")
carry = Parameter("carry")
angle = Parameter("angle")


@sweep
def Recurrence():
    """A three-term recurrence in -laplacian: gain (-laplacian - shift) u + carry previous."""
    neighbours = sum(u[offset] for offset in D3Q7.directions[1:])
    return {u.next: gain * ((6 - shift) * u - neighbours) + carry * previous, previous: u}


@boundary(D3Q7)
def Wall(link):
    """Holds u at 0 in the boundary cell."""
    return {u[link.outside]: 0}


@boundary(D3Q7)
def BlochPhase(link):
    """Turns the periodic image in a ghost cell by `angle`."""
    return {u[link.outside]: (cos(angle) + I * sin(angle)) * u[link.outside]}
