"""The decorators that make kernels, and the link that a boundary is written against."""

import dis
import inspect
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from types import CodeType, FunctionType
from typing import Any, overload

import sympy

from limen.errors import Location, SpecError, calling_line, is_users_file
from limen.operators import displace
from limen.stencil import Offset, Stencil, checked_dimensions
from limen.symbols import DomainTest, Expression, checked_name, x, y, z

PRECISIONS = ("f16", "f32", "f64")
DEFAULT_PRECISIONS = ("f32", "f64")
DEFAULT_THREADS = 256


@dataclass(frozen=True, eq=False)
class Kernel:
    """A sweep, a cell list or (with a stencil) a boundary. `dimensions` is 0 if not stated.

    `outer` holds the function's outer variables as they were when the kernel was made.
    """

    function: Callable[..., Any]
    name: str
    doc: str
    stencil: Stencil | None
    dimensions: int
    precisions: tuple[str, ...]
    threads: int
    location: Location
    outer: dict[tuple[object, str], Any]
    is_cell_list: bool = False


def outer_variables(function: Callable[..., Any]) -> dict[tuple[object, str], Any]:
    """What the user's functions behind this one only read from outside, by function and name."""
    values: dict[tuple[object, str], Any] = {}
    stored = set()
    functions = _functions([function])
    for reader in functions:
        own = {}
        for name, cell in zip(reader.__code__.co_freevars, reader.__closure__ or (), strict=True):
            with suppress(ValueError):  # It has no value yet.
                own[name] = cell.cell_contents
        if is_users_file(reader.__code__.co_filename):
            scope, used = reader.__globals__, _instructions(reader.__code__)
            own |= {name: scope[name] for op, name in used if op == "LOAD_GLOBAL" and name in scope}
            stored |= {name for op, name in used if op in ("STORE_GLOBAL", "STORE_DEREF")}
            values |= {(reader, name): value for name, value in own.items()}
        functions += [f for f in _functions(own.values()) if f not in functions]
    return {key: value for key, value in values.items() if key[1] not in stored}


def _functions(values: Iterable[Any]) -> list[FunctionType]:
    bare = (value.func if isinstance(value, partial) else value for value in values)
    return [value for value in bare if isinstance(value, FunctionType)]


def _instructions(code: CodeType) -> list[tuple[str, Any]]:
    inner = (_instructions(value) for value in code.co_consts if inspect.iscode(value))
    return list(chain(((i.opname, i.argval) for i in dis.Bytecode(code)), *inner))


def checked_precisions(precisions: Iterable[str]) -> tuple[str, ...]:
    wanted = {precisions} if isinstance(precisions, str) else set(precisions)
    if not wanted or not wanted <= set(PRECISIONS):
        raise SpecError(f"precisions are some of {', '.join(PRECISIONS)}, not {precisions!r}")
    return tuple(precision for precision in PRECISIONS if precision in wanted)


def _kernel(
    function: Callable[..., Any],
    name: str | None,
    stencil: Stencil | None,
    dimensions: int,
    precisions: Iterable[str],
    threads: int,
) -> Kernel:
    if not callable(function):
        raise SpecError(f"expected a function, not {function!r}; a sweep's options go by name")
    ordered = checked_precisions(precisions)
    if not (isinstance(threads, int) and threads in range(32, 1025, 32)):
        raise SpecError(f"threads is a multiple of 32 up to 1024, not {threads!r}")
    name = getattr(function, "__name__", "<lambda>") if name is None else name
    if name == "<lambda>":
        raise SpecError("this function has no name; give the kernel one with name=")
    doc = inspect.cleandoc(function.__doc__ or "") if inspect.isroutine(function) else ""
    name, outer = checked_name(name), outer_variables(function)
    return Kernel(function, name, doc, stencil, dimensions, ordered, threads, calling_line(), outer)


@overload
def sweep(
    function: Callable[[], Any],
    *,
    name: str | None = ...,
    dimensions: int | None = ...,
    precisions: Iterable[str] = ...,
    threads: int = ...,
) -> Kernel: ...


@overload
def sweep(
    *,
    name: str | None = ...,
    dimensions: int | None = ...,
    precisions: Iterable[str] = ...,
    threads: int = ...,
) -> Callable[[Callable[[], Any]], Kernel]: ...


def sweep(
    function: Callable[[], Any] | None = None,
    *,
    name: str | None = None,
    dimensions: int | None = None,
    precisions: Iterable[str] = DEFAULT_PRECISIONS,
    threads: int = DEFAULT_THREADS,
) -> Kernel | Callable[[Callable[[], Any]], Kernel]:
    """Makes a kernel over all cells from a function that returns {target: value}."""
    stated = checked_dimensions(dimensions)

    def decorate(function: Callable[[], Any]) -> Kernel:
        return _kernel(function, name, None, stated, precisions, threads)

    return decorate if function is None else decorate(function)


@overload
def cell_list(function: Callable[[], Any], **options: Any) -> Kernel: ...


@overload
def cell_list(**options: Any) -> Callable[[Callable[[], Any]], Kernel]: ...


def cell_list(
    function: Callable[[], Any] | None = None, **options: Any
) -> Kernel | Callable[[Callable[[], Any]], Kernel]:
    """Like `sweep`, and with its options, but over the cells of a list, which may have payloads."""

    def decorate(function: Callable[[], Any]) -> Kernel:
        kernel: Kernel = sweep(**options)(function)
        return replace(kernel, is_cell_list=True)

    return decorate if function is None else decorate(function)


def boundary(
    stencil: Stencil,
    *,
    name: str | None = None,
    precisions: Iterable[str] = DEFAULT_PRECISIONS,
    threads: int = DEFAULT_THREADS,
) -> Callable[[Callable[["Link"], Any]], Kernel]:
    """Makes a kernel over links from a function that returns {target: value} or equations."""
    if not isinstance(stencil, Stencil):
        raise SpecError("a boundary needs a stencil, as in @boundary(D3Q7)")
    return lambda function: _kernel(
        function, name, stencil, stencil.dimensions, precisions, threads
    )


class Link:
    """One direction from a domain cell to a boundary cell. Offsets count from the domain cell."""

    def __init__(self, stencil: Stencil, direction: int) -> None:
        self.stencil = stencil
        self.direction = direction
        self.opposite = stencil.opposite(direction)
        self.c = stencil.directions[direction]
        self.weight: Expression = stencil.weights[direction]
        self.length: Expression = sympy.sqrt(self.c.dot(self.c))
        self.inside, self.outside, self.behind = 0 * self.c, self.c, -self.c
        self._domain_tests: dict[Offset, DomainTest] = {}

    @property
    def midpoint(self) -> Expression:
        """Where the link meets the wall, in global cell indices."""
        return sympy.ImmutableMatrix(
            [at - sympy.Rational(step, 2) for at, step in zip((x, y, z), self.c, strict=False)]
        )

    def mean(self, value: Any) -> Expression:
        """The value halfway along the link."""
        inside, outside = self._ends(value)
        return (inside + outside) / 2

    def derivative(self, value: Any) -> Expression:
        """The slope along the link, outwards."""
        inside, outside = self._ends(value)
        return (outside - inside) / self.length

    def _ends(self, value: Any) -> tuple[Expression, Expression]:
        # Bare fields are at the inside cell, but x, y and z are those of the outside cell.
        return displace(value, self.inside, self.behind), displace(value, self.outside, self.inside)

    def in_domain(self, offset: Iterable[int]) -> Expression:
        """The condition that a neighbour of the inside cell is a domain cell."""
        cell = self.inside + offset
        if max(map(abs, cell)) > 1:
            raise SpecError(f"in_domain sees only the inside cell's neighbours, not {cell}")
        if cell in (self.inside, self.outside):
            return sympy.true if cell == self.inside else sympy.false
        if cell not in self._domain_tests:
            self._domain_tests[cell] = DomainTest.create(f"in_domain{cell}", offset=cell)
        return self._domain_tests[cell] > 0
