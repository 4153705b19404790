"""Seeded random kernels, each written once and run on two worlds: symbols and NumPy arrays.

The NumPy world never sees SymPy or the generator, so its values are independent of both.
"""

import functools
import math
import random
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import philox
import sympy

import limen
from limen import D2Q5, D2Q9, D3Q7, D3Q15, D3Q19, D3Q27, Field, Parameter, Payload, Sum

GHOST = 2
PAYLOADS = 2
PARAMETERS = {"p": [1.25], "g": [0.75, -0.5]}
SEED, STEP = 0xC0FFEE42, 1_234_567
# What the keys 0 to 3 of a formula's results stand for.
REDUCTIONS = (np.sum, np.sum, np.min, np.max)
# The faces that a cell stores, in waLBerla's order.
FACES = [
    *((-1, 0, 0), (0, -1, 0), (0, 0, -1), (-1, -1, 0), (-1, 1, 0), (-1, 0, -1), (-1, 0, 1)),
    *((0, -1, -1), (0, -1, 1), (-1, -1, -1), (-1, -1, 1), (-1, 1, -1), (-1, 1, 1)),
]


@dataclass(frozen=True)
class Case:
    """`formula(world, direction)` returns {(field, offset, component): value}, or {sum: value}.

    The values for the fields in `added` are added to them.
    """

    name: str
    formula: Callable
    dimensions: int
    stencil: limen.Stencil | None = None
    kind: str = "sweep"
    precision: str = "f64"
    transcendental: bool = False
    faces: limen.Stencil | None = None
    added: str = ""

    @property
    def stored_faces(self):
        fitting = (c[: self.dimensions] for c in FACES if not any(c[self.dimensions :]))
        return [c for c in fitting if c in self.faces.directions]

    @property
    def fields(self):
        """The components and type of every field that a formula may use."""
        populations = len(self.stencil or D2Q5)
        return {
            **{"a": (1, float), "v": (3, float), "n": (1, int), "w": (2, complex)},
            **{"f": (populations, float), "r": (8, float), "m": (2, int), "s": (2, complex)},
            **({"j": (len(self.faces) // 2, float)} if self.faces else {}),
        }

    @functools.cached_property
    def kernel(self):
        world = Symbols(self)

        def function(link=None):
            world.link = link
            results = self.formula(world, link.direction if link else 0)
            return {world.target(key): value for key, value in results.items()}

        options = {"name": self.name, "precisions": [self.precision]}
        if self.stencil:
            return limen.boundary(self.stencil, **options)(function)
        make = limen.cell_list if self.kind == "list" else limen.sweep
        return make(function, dimensions=self.dimensions, **options)


class Symbols:
    def __init__(self, case):
        self.case, self.link = case, None
        self.fields = {name: Field(name, *shape) for name, shape in case.fields.items()}
        self.fields |= {"j": Field("j", faces=case.faces)} if case.faces else {}
        self.noise, self.step = limen.Random("seed"), limen.step
        self.parameters = {"p": [Parameter("p")], "g": Parameter("g", 2)}
        self.payloads = Payload("load", PAYLOADS)
        self.sums = [*Sum("total", 2), limen.Minimum("lowest"), limen.Maximum("highest")]

    def __getattr__(self, name):
        return getattr(sympy, name)

    def target(self, key):
        if isinstance(key, int):
            return self.sums[key]
        target = self.face(key[1]) if len(key) == 2 else self.read(*key)
        return limen.add_to(target) if key[0] in self.case.added else target

    def face(self, c):
        return self.fields["j"].face(c)

    def random(self, distribution, index, offset):
        return limen.shift(getattr(self.noise, distribution)(index), offset)

    def read(self, name, offset, component=0):
        return self.fields[name][offset, component]

    def number(self, value):
        return sympy.sympify(value)

    def parameter(self, name, component):
        return self.parameters[name][component]

    def payload(self, component):
        return self.payloads[component]

    def coordinate(self, axis):
        return (limen.x, limen.y, limen.z)[axis]

    def in_domain(self, offset):
        return self.link.in_domain(offset)

    def where(self, condition, chosen, otherwise):
        return sympy.Piecewise((chosen, condition), (otherwise, True))

    let = staticmethod(limen.let)


class Arrays:
    """Each value is an array over all cells, ghost cells included, indexed [z, y, x]."""

    I = 1j  # noqa: E741
    pi = math.pi
    sqrt, exp, log, sin, cos, tan, tanh = np.sqrt, np.exp, np.log, np.sin, np.cos, np.tan, np.tanh
    sinh, cosh, asin, acos, atan = np.sinh, np.cosh, np.arcsin, np.arccos, np.arctan
    asinh, acosh, atanh, atan2 = np.arcsinh, np.arccosh, np.arctanh, np.arctan2
    Abs, Min, Max, Mod, sign = np.abs, np.minimum, np.maximum, np.mod, np.sign
    floor, ceiling, conjugate = np.floor, np.ceil, np.conjugate
    And, Or, Not, Xor = np.logical_and, np.logical_or, np.logical_not, np.logical_xor
    Eq, Ne, Lt, Le, Gt = np.equal, np.not_equal, np.less, np.less_equal, np.greater
    erf, erfc, Heaviside = np.vectorize(math.erf), np.vectorize(math.erfc), np.heaviside
    re, im, arg, where = map(staticmethod, (np.real, np.imag, np.angle, np.where))
    number, step = float, STEP

    def __init__(self, case, size):
        self.case, self.size, self.direction = case, size[: case.dimensions], 0
        ranges = [np.arange(-GHOST, n + GHOST) for n in self.size] + [[0]] * (case.dimensions < 3)
        self.cells = np.meshgrid(*reversed(ranges), indexing="ij")[::-1]
        self.interior = np.all(
            [(self.cells[a] >= 0) & (self.cells[a] < n) for a, n in enumerate(self.size)], axis=0
        )
        rng = np.random.default_rng(list(case.name.encode()))
        shape = self.interior.shape

        def values(components, dtype):
            # Eighths are exact in either precision, and often equal, which tests < against <=.
            re, im = rng.integers(4, 13, (2, components, *shape)) * rng.choice([-1, 1], shape)
            return {int: re, float: re / 8, complex: (re + 1j * im) / 8}[dtype]

        self.fields = {name: values(*shape) for name, shape in case.fields.items()}
        # The mean over links is refused on a wall that is one cell thick.
        thickness = 2 if case.kind == "mean" else 1
        is_open = rng.random(shape) < 0.8
        self.domain = self.interior & is_open[tuple(np.indices(shape) // thickness)]

    @staticmethod
    def seen_at(array, offset):
        return np.roll(array, [-step for step in offset], axis=[-1, -2, -3][: len(offset)])

    @property
    def c(self):
        return self.case.stencil.directions[self.direction] if self.case.stencil else (0, 0)

    def read(self, name, offset, component=0):
        return self.seen_at(self.fields[name][component], offset)

    def stored(self, key, value):
        """A formula's result as memory has it. Only that of a face, ("j", c), differs."""
        if isinstance(key, int) or len(key) == 3:
            return key, value
        c, faces = limen.Offset(key[1]), self.case.stored_faces
        return (
            (("j", 0 * c, faces.index(c)), value)
            if c in faces
            else (("j", c, faces.index(-c)), -value)
        )

    def face(self, c):
        key, sign = self.stored(("j", c), 1)
        return sign * self.read(*key)

    def random(self, distribution, index, offset):
        cells = [cell + step for cell, step in zip(self.cells, (*offset, 0), strict=False)]
        return philox.number(distribution, index, cells, STEP, SEED, self.case.precision)

    def parameter(self, name, component):
        return PARAMETERS[name][component]

    def payload(self, component):
        x, y, z = map(self.coordinate, range(3))
        return 1 + component / 4 + (x + 2 * y + 3 * z) / 64

    def coordinate(self, axis):
        return self.seen_at(self.cells[axis], self.c)

    def in_domain(self, offset):
        return self.seen_at(self.domain, offset)

    def let(self, name, value):
        return value


class Composer:
    """Draws expressions. Its choices depend on the seed alone, so both worlds get the same."""

    def __init__(self, world, seed, offsets, payloads=False):
        self.world, self.rng, self.offsets = world, random.Random(seed), offsets
        self.payloads = payloads
        self.earlier = []

    def read(self, name):
        components, _ = self.world.case.fields[name]
        return self.world.read(name, self.rng.choice(self.offsets), self.rng.randrange(components))

    def number(self):
        choices = [1, 2, -1, -3, Fraction(1, 3), Fraction(-2, 7), Fraction(1, 2), 0.1, 1 / 3, -1.5]
        return self.world.number(self.rng.choice(choices))

    def leaf(self):
        """Never 0."""
        world, rng = self.world, self.rng
        options = [
            *(lambda: self.read("a"), lambda: self.read("v"), lambda: self.read("v")),
            *(lambda: world.parameter("p", 0), lambda: world.parameter("g", rng.randrange(2))),
            lambda: self.read("n") / 8,
        ]
        return rng.choice(options + [lambda: world.payload(rng.randrange(2))] * self.payloads)()

    def condition(self, depth=1):
        """Compares only exact values, as rounding could tip any other comparison."""
        world, rng = self.world, self.rng
        if depth and rng.random() < 0.4:
            join = rng.choice([world.And, world.Or, world.Xor])
            return world.let("both", join(self.condition(0), world.Not(self.condition(0))))
        if rng.random() < 0.25:
            return rng.choice([world.Eq, world.Ne])(self.read("n"), rng.choice([5, -7]))
        return rng.choice([world.Lt, world.Le, world.Gt])(self.leaf(), self.leaf())

    def real(self, depth):
        world, rng = self.world, self.rng
        if self.earlier and rng.random() < 0.15:
            return rng.choice(self.earlier)
        if depth == 0:
            return self.leaf()
        inner = functools.partial(self.real, depth - 1)

        def combination(signs_only=False):
            weight = (lambda: rng.choice([1, -1])) if signs_only else self.number
            return sum(weight() * inner() for _ in range(rng.randint(2, 5)))

        options = [
            *(combination, lambda: combination(True), lambda: combination(True) + self.number()),
            *(lambda: inner() * inner(), lambda: self.leaf() * inner() * self.leaf()),
            *(lambda: inner() / self.leaf(), lambda: inner() / (2 + inner() ** 2)),
            *(lambda: self.leaf() ** rng.choice([-2, -1, 3, 5]), lambda: -inner()),
            *(lambda: world.let(rng.choice("uvk"), inner()), lambda: world.let("u", -inner())),
            lambda: world.where(self.condition(), inner(), inner()),
            lambda: rng.choice([world.Min, world.Max])(world.let("t0", inner()), self.leaf()),
            lambda: world.Abs(world.let("size", inner())),
            lambda: world.sqrt(1 + inner() ** 2) ** rng.choice([1, -1, 3]),
            lambda: world.sign(self.leaf() - self.leaf()) * inner(),
            lambda: world.coordinate(rng.randrange(world.case.dimensions)) / 4 + inner(),
            lambda: rng.choice([world.re, world.im])(world.let("z", self.complex(depth - 1))),
            lambda: rng.choice([world.step / 2**20, world.Mod(world.step, 11) - 5]) * inner(),
            lambda: self.random() + inner(),
        ]
        if world.case.transcendental:
            options += [lambda: self.transcendental(world.let("t", world.tanh(inner())) / 2)] * 6
        self.earlier.append(rng.choice(options)())
        return self.earlier[-1]

    def random(self):
        distribution = self.rng.choice(["uniform", "normal"])
        return self.world.random(distribution, self.rng.randrange(6), self.rng.choice(self.offsets))

    def transcendental(self, small):
        names = "exp sin cos tan sinh cosh asin acos atan asinh atanh erf erfc log acosh atan2 **"
        name = self.rng.choice(names.split())
        if name == "**":
            return (1 + small) ** self.leaf()
        arguments = {"log": [1 + small], "acosh": [2 + small], "atan2": [self.leaf(), small]}
        return getattr(self.world, name)(*arguments.get(name, [small]))

    def complex(self, depth):
        world, rng = self.world, self.rng
        if depth == 0:
            return self.read("w")
        inner = functools.partial(self.complex, depth - 1)
        options = [
            *(lambda: inner() * inner(), lambda: inner() - self.number() * inner()),
            *(lambda: world.I * inner() + self.real(depth - 1), lambda: self.leaf() * inner()),
            *(lambda: inner() / self.read("w"), lambda: self.read("w") ** rng.choice([-2, 2, 3])),
            *(lambda: world.conjugate(inner()), lambda: world.let("z", inner())),
            lambda: world.Abs(world.let("z", inner())) ** rng.choice([1, 2]) + inner(),
            lambda: world.where(self.condition(), inner(), inner()),
        ]
        if world.case.transcendental:
            options += [
                lambda: world.exp(world.I * self.leaf()) * inner(),
                lambda: world.exp(self.read("w")) * world.arg(self.read("w")),
            ]
        return rng.choice(options)()

    def integer(self, depth):
        world, rng = self.world, self.rng
        if depth == 0:
            return self.read("n")
        inner = functools.partial(self.integer, depth - 1)
        options = [
            *(lambda: inner() - 3 * inner() + 1, lambda: inner() * self.read("n")),
            *(lambda: world.Max(inner(), inner()), lambda: world.Abs(world.let("i", inner()))),
            lambda: world.where(self.condition(), inner(), 7),
            lambda: world.Mod(world.let("i", inner() + world.coordinate(0)), rng.choice([3, 7])),
            lambda: rng.choice([world.floor, world.ceiling])(world.let("i", inner()) / 7),
        ]
        return rng.choice(options)()


def random_sweep(seed, dimensions):
    def formula(world, _):
        rng = random.Random(seed)
        here = (0,) * dimensions
        offsets = [here, *(tuple(rng.randint(-GHOST, GHOST) for _ in here) for _ in range(2))]
        composer = Composer(world, seed, offsets)
        return {
            **{("r", here, k): composer.real(3) for k in range(8)},
            **{("m", here, k): composer.integer(2) for k in range(2)},
            **{("s", here, k): composer.complex(2) for k in range(2)},
        }

    return formula


def random_boundary(seed, stencil, kind):
    def formula(world, direction):
        c = stencil.directions[direction]
        offsets = [c] if kind == "cell" else [0 * c, c, -c, stencil.directions[1]]
        composer = Composer(world, seed, offsets, payloads=True)
        value = composer.real(2) + world.payload(0)
        if kind == "cell":
            return {
                ("r", c, 1): value,
                ("s", c, 0): composer.complex(1),
                ("m", c, 0): composer.integer(1),
            }
        if kind == "mean":
            # Odd seeds give every direction arithmetic of its own.
            slope = c.dot([composer.leaf() for _ in c]) if seed % 2 else 0
            return {
                ("r", c, 0): value + slope + world.read("a", 0 * c),
                ("s", c, 1): composer.complex(1),
                **(dict.fromkeys(range(4), value) if seed % 2 else {}),
            }
        if seed % 2 and direction == 2:
            return {}
        leaving = world.read("f", 0 * c, direction)
        value = world.where(world.in_domain(-c), value * leaving, leaving)
        sums = {0: c[0] * value, 1: leaving} if seed % 2 else {}
        return {("f", c, stencil.opposite(direction)): value, **sums}

    return formula


def random_case(seed):
    """Six seeds in a row give a 2D and a 3D sweep, a third with functions, and each boundary."""
    kind = ("sweep", "sweep", "sweep", "cell", "mean", "link")[seed % 6]
    rounds = seed // 6
    options = {"kind": kind, "precision": ("f64", "f32")[(seed + rounds) % 2]}
    if kind == "sweep":
        dimensions = 2 + seed % 2
        formula = random_sweep(seed, dimensions)
        return Case(f"Random{seed}", formula, dimensions, transcendental=seed % 6 == 2, **options)
    stencil = (D3Q7, D2Q9, D2Q5, D3Q15, D3Q19, D3Q27)[(rounds + seed % 2) % 6]
    formula = random_boundary(rounds, stencil, kind)
    return Case(f"Random{seed}", formula, stencil.dimensions, stencil, **options)


def random_coupling(seed, stencil, form):
    """`form` is "faces" (a sweep), "list", "flux", or the end of a link that is added to."""

    def formula(world, direction):
        c = stencil.directions[direction]
        here, aside = 0 * c, stencil.directions[1]
        composer = Composer(world, seed, [here, c, aside], payloads=form != "faces")
        total = composer.real(1) + composer.random()
        sums = {0: total, 1: composer.leaf(), 2: total, 3: total}
        if form == "faces":
            faces = {}
            for face in world.case.stored_faces:
                across = Composer(world, seed, [here, face, aside])
                faces["j", face] = across.real(1) * world.read("a", face) + across.random()
            return {**faces, ("r", here, 0): composer.leaf(), **sums}
        value = composer.real(2) + world.payload(0)
        if form == "list":
            return {("r", here, 0): value, ("m", here, 1): composer.integer(1), **sums}
        if form == "flux":
            return {("j", c): value + world.face(c) / 2, **sums}
        end = c if form == "outside" else here
        # Some directions have no part in the minimum and the maximum.
        sums = {key: term for key, term in sums.items() if key < 2 or direction % 2}
        own = {("f", c, stencil.opposite(direction)): value} if seed % 2 else {}
        return {("r", end, 0): value * c[0], ("m", end, 0): composer.integer(0), **own, **sums}

    return formula


def coupling_case(seed):
    """Five seeds in a row give each form of `random_coupling`."""
    form, rounds = ("faces", "list", "flux", "inside", "outside")[seed % 5], seed // 5
    stencil = (D3Q7, D2Q9, D2Q5, D3Q27, D3Q15, D3Q19)[rounds % 6]
    kind = {"faces": "sweep", "list": "list"}.get(form, "link")
    return Case(
        f"Coupling{seed}",
        random_coupling(rounds, stencil, form),
        stencil.dimensions,
        stencil if kind == "link" else None,
        kind,
        precision=("f32", "f64")[(seed + rounds // 6) % 2],
        faces=stencil if form in ("faces", "flux") else None,
        added="rm" if form in ("inside", "outside") else "jr" * (rounds % 4 == 3),
    )


def careless_case(seed):
    """Writes anything anywhere, from any type of value, so that most are mistakes."""
    rng = random.Random(seed)
    stencil = rng.choice([None, None, D2Q5, D3Q7])
    dimensions = stencil.dimensions if stencil else rng.choice([2, 3])

    def formula(world, direction):
        rng = random.Random(seed)
        here = (0,) * dimensions
        near = stencil.directions[direction] if stencil else (1, *here[1:])
        composer = Composer(world, seed, [here, near], payloads=rng.random() < 0.2)
        results = {}
        for name in rng.sample("avnwrrrms", rng.randint(1, 2)):
            value = rng.choice(
                [composer.real, composer.integer, composer.integer, composer.complex]
            )
            place = rng.choice([here, near, near if stencil else here])
            results[name, place, 0] = value(1)
        return results

    kind = "unknown" if stencil else rng.choice(["sweep", "list"])
    return Case(
        f"Careless{seed}", formula, dimensions, stencil, kind, added=rng.choice(["", "", "ra"])
    )


def any_case(seed):
    """Of every ten seeds, five are plain, three couple and two are careless."""
    rounds, turn = divmod(seed, 10)
    if turn < 5:
        return random_case(5 * rounds + turn)
    return (
        coupling_case(3 * rounds + turn - 5) if turn < 8 else careless_case(2 * rounds + turn - 8)
    )


def assert_close(found, expected, precision):
    tolerance = {"f64": 1e-11, "f32": 2e-4}[precision] * (1 + np.max(np.abs(expected)))
    np.testing.assert_allclose(found, expected, rtol=0, atol=tolerance, equal_nan=False)
