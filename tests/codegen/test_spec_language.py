"""Stencils, derivative operators and solved equations, against mathematics."""

import math

import pytest
import sympy
from spec_files import header

from limen import (
    D2Q5,
    D2Q9,
    D3Q7,
    D3Q15,
    D3Q19,
    D3Q27,
    Eq,
    Field,
    I,
    Link,
    Mod,
    Parameter,
    Payload,
    Piecewise,
    Random,
    add_to,
    boundary,
    derivative,
    divergence,
    exp,
    gradient,
    laplacian,
    let,
    library,
    shift,
    step,
    sweep,
    x,
    y,
)
from limen.expressions import subexpressions
from limen.symbols import Access, Let
from limen.trace import trace

u, v, w = Field("u"), Field("v", 2), Field("w", dtype=complex)
h, value = Parameter("h"), Payload("value")


def evaluate(expression, at, **numbers):
    """`at(access)` gives the fields' values, and `numbers` all others by name."""
    values = {}
    for part in subexpressions([expression]):
        if isinstance(part, Let):
            values[part] = part.value.xreplace(values)
        elif part.is_Symbol:
            values[part] = sympy.S(at(part) if isinstance(part, Access) else numbers[part.name])
    return complex(expression.xreplace(values))


@pytest.mark.parametrize("stencil", [D2Q9, D3Q15, D3Q19, D3Q27], ids=str)
def test_lattice_weights_are_isotropic_to_fourth_order(stencil):
    def moment(i, j):
        return sum(t * c[0] ** i * c[1] ** j for t, c in zip(stencil.weights, stencil, strict=True))

    moments = [moment(0, 0), moment(1, 0), 3 * moment(2, 0), 3 * moment(4, 0), 9 * moment(2, 2)]
    assert moments == [1, 0, 1, 1, 1]


def test_directions_are_in_walberlas_order():
    assert D3Q7.directions == (
        (0, 0, 0),
        (0, 1, 0),
        (0, -1, 0),
        (-1, 0, 0),
        (1, 0, 0),
        (0, 0, 1),
        (0, 0, -1),
    )
    assert D2Q9.directions[5:] == ((-1, 1), (1, 1), (-1, -1), (1, -1))
    assert D3Q27.directions[:19] == D3Q19.directions
    assert D3Q15.directions[7:] == D3Q27.directions[19:]
    assert [D2Q5.opposite(d) for d in range(5)] == [0, 2, 1, 4, 3]


RATES = (0.9, -0.6, 1.3)


@pytest.mark.parametrize("order", [2, 4, 6])
@pytest.mark.parametrize(
    ("operator", "degree", "exact"),
    [
        (lambda order: gradient(u, order=order)[2], 1, 1.3),
        (lambda order: gradient(v, order=order, dimensions=2)[1, 0], 1, 2 * 0.9),
        (lambda order: divergence(v, order=order), 1, 0.9 - 2 * 0.6),
        (lambda order: laplacian(u, order=order), 2, 0.9**2 + 0.6**2 + 1.3**2),
        (lambda order: laplacian(let("square", u * u), order=order, dimensions=2), 2, 4 * 1.17),
        (lambda order: derivative(u, y, 3, order=order), 3, -(0.6**3)),
        (lambda order: derivative(derivative(u, 0, order=order), 1, order=order), 2, -0.54),
    ],
)
def test_derivatives_converge_at_their_order(operator, degree, exact, order):
    def error(spacing):
        def at(access):
            exponent = sum(k * step for k, step in zip(RATES, access.offset, strict=False))
            return (1 + access.component) * math.exp(exponent * spacing)

        return abs(evaluate(operator(order), at) / spacing**degree - exact)

    assert math.log2(error(0.2) / error(0.1)) == pytest.approx(order, abs=0.1)


def test_a_sweeps_dimensions_reach_its_operators():
    (result,) = (
        trace(sweep(lambda: {u.next: laplacian(u)}, name="K", dimensions=2)).cases[0].values()
    )
    assert result == u[1, 0] + u[-1, 0] + u[0, 1] + u[0, -1] - 4 * u


def test_shift_moves_fields_and_coordinates():
    assert shift(x * u[1, 0] + y, (2, -1)) == (x + 2) * u[3, -1] + y - 1


@pytest.mark.parametrize("stencil", [D2Q5, D2Q9, D3Q7, D3Q15, D3Q19, D3Q27], ids=str)
def test_what_leaves_a_cell_through_a_face_enters_its_neighbour(stencil):
    j = Field("j", faces=stencil)
    assert 2 * j.components + 1 == len(stencil)
    for c in stencil.directions[1:]:
        assert (j.face(c) + shift(j.face(-c), c)).is_zero
    assert (j.outflow - sum(j.face(c) for c in stencil.directions[1:])).is_zero


def test_a_sweep_may_name_a_face_from_either_of_its_cells():
    j, noise = Field("j", faces=D2Q9), Random("seed")

    def flux(c):
        return u * noise.normal() - shift(u * noise.normal(), c)

    own = sweep(lambda: {j.face(c): flux(c) for c in j.directions}, name="K")
    theirs = sweep(lambda: {j.face(-c): flux(-c) for c in j.directions}, name="K")
    assert header(theirs) == header(own)


def test_several_keys_add_to_one_target():
    twice = sweep(lambda: {add_to(u): h, add_to(u): v[0]}, name="K")
    assert header(twice) == header(sweep(lambda: {add_to(u): h + v[0]}, name="K"))


def test_what_a_single_direction_adds_to_a_wall_is_listed_across_seams():
    north = boundary(D2Q5, name="K")(
        lambda link: {add_to(u[link.outside]): 1} if link.direction == 1 else None
    )
    assert ".adds = limen::End::outside" in header(north)


def test_the_remainder_of_the_step_is_taken_before_any_rounding():
    assert "step_of<Real, 1000>" in header(sweep(lambda: {u: Mod(step, 1000)}, name="K"))


def test_the_mean_of_a_coordinate_is_the_links_midpoint():
    link = Link(D2Q9, D2Q9.index((1, -1)))
    assert list(link.mean([x, y])) == list(link.midpoint) == [x - sympy.S.Half, y + sympy.S.Half]


def outside_values(kernel, direction=1, **numbers):
    """With every field at 3 in the inside cell."""
    case = trace(kernel).cases[direction]
    targets = sorted(case, key=lambda target: target.name)
    return [evaluate(case[target], lambda _: 3, **numbers) for target in targets]


@pytest.mark.parametrize(
    ("kernel", "direction", "expected"),
    [
        (library.Dirichlet, 1, 5),
        (library.DirichletWall2D, 1, 7),
        (library.Neumann, 1, 3.5),
        (library.neumann(D2Q9, u), 5, 3 + 0.5 * math.sqrt(2)),
        # -(7/3 - 3) = 0.4 * ((7/3 + 3) / 2 - 1)
        (library.Robin, 1, 7 / 3),
    ],
)
def test_the_librarys_boundaries_give_the_textbook_ghost_value(kernel, direction, expected):
    numbers = {"value": 5, "gradient": 0.5, "h": 0.4, "ambient": 1}
    assert outside_values(kernel, direction, **numbers) == pytest.approx([expected])


@pytest.mark.parametrize(
    ("equations", "expected"),
    [
        (lambda k: Eq(k.mean(let("heat", h * u)), value), [2]),
        (lambda k: Eq(2 / (1 / u + 1 / u[k.outside]), value), [15]),
        (lambda k: Eq(k.mean(exp(u - 3)), value), [3 + math.log(9)]),
        (lambda k: Eq(Piecewise((k.mean(u), h < 0), (k.derivative(u), True)), value), [8]),
        (lambda k: Eq(k.derivative(w), I * h * k.mean(w)), [3j]),
        (lambda k: [Eq(k.mean(v[0] + v[1]), value), Eq(k.derivative(v[0] - v[1]), h)], [3, 1]),
        (lambda k: [Eq(k.mean(u), v[k.inside, 0] + 1), (w[k.outside], value)], [5, 5]),
    ],
)
def test_an_equation_is_solved_for_the_outside_cell(equations, expected):
    kernel = boundary(D2Q5, name="K")(equations)
    assert outside_values(kernel, h=2, value=5) == pytest.approx(expected)
