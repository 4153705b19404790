"""Factories for the heat equation and its boundaries, on any stencil and field."""

from typing import Any

from limen import Eq, Field, Kernel, Link, Parameter, Payload, Stencil, boundary, laplacian, sweep


def dirichlet(stencil: Stencil, u: Field, name: str = "Dirichlet", **options: Any) -> Kernel:
    value = Payload("value", u.components)

    @boundary(stencil, name=name, **options)
    def kernel(link: Link) -> Any:
        """Holds the field at `value` in the boundary cell."""
        return {u[link.outside]: value}

    return kernel


def dirichlet_wall(
    stencil: Stencil, u: Field, name: str = "DirichletWall", **options: Any
) -> Kernel:
    value = Payload("value", u.components)

    @boundary(stencil, name=name, **options)
    def kernel(link: Link) -> Any:
        """Holds the field at `value` on the wall, halfway along the link."""
        return Eq(link.mean(u), value)

    return kernel


def neumann(stencil: Stencil, u: Field, name: str = "Neumann", **options: Any) -> Kernel:
    gradient = Payload("gradient", u.components)

    @boundary(stencil, name=name, **options)
    def kernel(link: Link) -> Any:
        """Holds the field's slope along the link, outwards, at `gradient`; 0 insulates."""
        return Eq(link.derivative(u), gradient)

    return kernel


def robin(stencil: Stencil, u: Field, name: str = "Robin", **options: Any) -> Kernel:
    h = Parameter("h", above=0)
    ambient = Payload("ambient", u.components)

    @boundary(stencil, name=name, **options)
    def kernel(link: Link) -> Any:
        """Newton's law of cooling at the wall: -du/dn = h (u - ambient).

        `h` is the Biot number of one cell: transfer coefficient * spacing / conductivity.
        """
        return Eq(-link.derivative(u), h * (link.mean(u) - ambient))

    return kernel


def heat(dimensions: int, u: Field, name: str = "Heat", order: int = 2, **options: Any) -> Kernel:
    alpha = Parameter("alpha")

    def kernel() -> Any:
        """One explicit Euler step of the heat equation.

        `alpha` is diffusivity * time step / spacing^2.
        """
        return {u.next: u + alpha * laplacian(u, order=order)}

    return sweep(kernel, name=name, dimensions=dimensions, **options)
