"""What a spec's expressions are made of: accesses, parameters, payloads, reductions and names."""

import itertools
import math
import sys
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

import sympy
from sympy.logic.boolalg import Boolean

from limen.errors import Location, SpecError, calling_line
from limen.limits import MAX_COMPONENTS, MAX_NAME_LENGTH
from limen.stencil import Offset, Stencil

if TYPE_CHECKING:
    from limen.field import Field

# A SymPy expression, or a column vector of them.
Expression: TypeAlias = Any

# Serial numbers keep things with one name apart in SymPy. They never reach the output.
_serials = itertools.count()

# Their calls of Declaration are on behalf of their own callers.
_DECLARING_MODULES = (__name__, "limen.field", "limen.noise")


def checked_name(name: object) -> str:
    """Returns `name` if it can name something in a spec."""
    if not (isinstance(name, str) and name.strip() and name.isprintable()):
        raise SpecError(f"a name is one line of printable text, not {name!r}")
    if len(name) > MAX_NAME_LENGTH:
        raise SpecError(f"the name {name!r} is longer than {MAX_NAME_LENGTH} characters")
    return name


def as_expression(value: Any) -> Expression:
    """Converts a number, field or sequence to a SymPy expression or column vector."""
    if hasattr(type(value), "__array_interface__"):
        value = value.tolist()
    if isinstance(value, list | tuple):
        items = [as_expression(item) for item in value]
        if any(item.is_Matrix for item in items):
            raise SpecError("a component of a vector cannot be a vector itself")
        return sympy.ImmutableMatrix(items)
    try:
        return sympy.sympify(value, strict=True)
    except sympy.SympifyError:
        raise SpecError(f"expected a number or an expression, not {value!r}") from None


def comparison_error(left: object, right: object) -> SpecError:
    return SpecError(
        f"== and != do not test a cell's value; write Eq({left}, {right}) or Ne, "
        "or to test the formula itself, (a - b).is_zero"
    )


@dataclass(eq=False)
class Declaration:
    """One call of Field, Parameter, Random, Payload or a reduction, whose kind is "sum"."""

    kind: str
    name: str
    components: int
    dtype: type = float
    lattice: Stencil | None = None
    above: float | None = None
    below: float | None = None
    faces: Stencil | None = None
    reduction: str = ""

    def __post_init__(self) -> None:
        checked_name(self.name)
        if not (isinstance(self.components, int) and 1 <= self.components <= MAX_COMPONENTS):
            raise SpecError(
                f"{self} needs 1 to {MAX_COMPONENTS} components, not {self.components!r}"
            )
        frame = sys._getframe(1)
        while frame.f_back and frame.f_globals.get("__name__") in _DECLARING_MODULES:
            frame = frame.f_back
        # The order of members in C++: limen's own, then the user's as they stand in the source. It
        # depends neither on paths nor on the order of imports.
        module = str(frame.f_globals.get("__name__"))
        self.order = (not module.startswith("limen."), module, frame.f_lineno, next(_serials))
        self.location: Location = calling_line()

    @property
    def parts(self) -> int:
        """The real numbers in one component."""
        return 2 if self.dtype is complex else 1

    @property
    def is_seed(self) -> bool:
        return self.kind == "parameter" and self.dtype is int

    def __str__(self) -> str:
        return f"{self.reduction or self.kind} {self.name!r}"


class SpecSymbol(sympy.Symbol):
    """A symbol that equals only itself, whatever its name."""

    serial: int

    @classmethod
    def create(cls, name: str, assumption: str = "real", **attributes: Any) -> Any:
        symbol = sympy.Symbol.__xnew__(cls, name, **{assumption: True})
        symbol.__dict__.update(attributes, serial=next(_serials))
        return symbol

    def _hashable_content(self) -> tuple[str, int]:
        return self.name, self.serial

    def _sympystr(self, _printer: object) -> str:
        """SymPy's printer goes by the name of the class, and has a `Sum` of its own."""
        return str(self.name)


class Declared(SpecSymbol):
    """One component of something that a spec declared."""

    declaration: Declaration
    component: int

    @classmethod
    def declare(cls, declaration: Declaration) -> Any:
        """A symbol, or a column vector of them."""
        if declaration.components == 1:
            return cls.create(declaration.name, declaration=declaration, component=0)
        return sympy.ImmutableMatrix(
            [
                cls.create(f"{declaration.name}[{k}]", declaration=declaration, component=k)
                for k in range(declaration.components)
            ]
        )


class Parameter(Declared):
    """A number, or a vector, per kernel object; it must lie strictly between the bounds."""

    def __new__(
        cls, name: str, components: int = 1, above: float | None = None, below: float | None = None
    ) -> Any:
        low, high = (None if bound is None else float(bound) for bound in (above, below))
        if not all(math.isfinite(bound) for bound in (low, high) if bound is not None):
            raise SpecError(f"the bounds of parameter {name!r} must be finite, or left out")
        if low is not None and high is not None and low >= high:
            raise SpecError(f"no value of parameter {name!r} is above {above} and below {below}")
        return cls.declare(Declaration("parameter", name, components, above=low, below=high))

    def restrict(self, above: float, below: float | None = None) -> None:
        """Narrows the bounds, as a use of the parameter demands. A vector shares its bounds."""
        own = self.declaration
        own.above = max(bound for bound in (own.above, float(above)) if bound is not None)
        if below is not None:
            own.below = min(bound for bound in (own.below, float(below)) if bound is not None)
        if own.below is not None and own.above >= own.below:
            raise SpecError(f"no value of {own} is above {own.above} and below {own.below}")


class Payload(Declared):
    """A number, or a vector, per entry of a list."""

    def __new__(cls, name: str, components: int = 1) -> Any:
        return cls.declare(Declaration("payload", name, components))


class Reduction(Declared):
    """One result over a kernel's cells or links, which contribute by using it as a key."""

    def __new__(cls, name: str, components: int = 1) -> Any:
        return cls.declare(Declaration("sum", name, components, reduction=cls.operation))

    operation = ""


class Sum(Reduction):
    """The total of the values."""

    operation = "sum"


class Minimum(Reduction):
    """The lowest of the values."""

    operation = "minimum"


class Maximum(Reduction):
    """The highest of the values."""

    operation = "maximum"


class Access(Declared):
    """One component of a field in one cell. The own cell's offset is (), in 2D and 3D alike."""

    field: "Field"
    offset: tuple[int, ...]
    is_next: bool

    def label(self, place: str, component: str) -> str:
        """How this access reads in equations, given words for its offset and component."""
        indices = [place] * bool(place) + [component] * (self.declaration.components > 1)
        name = self.declaration.name + ".next" * self.is_next
        return f"{name}[{', '.join(indices)}]" if indices else name


class Coordinate(SpecSymbol):
    """The global index of the cell along one axis."""

    axis: int


class Step(SpecSymbol):
    """The number of steps that the block has ended."""


class DomainTest(SpecSymbol):
    """1 where the cell at `offset` belongs to the domain, else 0."""

    offset: Offset


class Let(SpecSymbol):
    """A named intermediate value, which SymPy cannot look into."""

    value: Expression


x, y, z = (Coordinate.create(name, "integer", axis=axis) for axis, name in enumerate("xyz"))
step = Step.create("step", "integer")


@dataclass(frozen=True, eq=False)
class Addition:
    """A key whose value is added to the target."""

    target: Expression


def add_to(target: Any) -> Addition:
    """As a key, adds its value to a field. One target may have several such keys."""
    return Addition(as_expression(target))


def is_condition(expression: Expression) -> bool:
    # SymPy counts every symbol as a Boolean.
    return isinstance(expression, Boolean) and not expression.is_Symbol


def let(name: str, value: Any) -> Expression:
    """Names a value, condition or vector: it is computed once, as written, under that name."""
    checked_name(name)
    value = as_expression(value)
    if value.is_Matrix:
        items = [_let(f"{name}_{k}", item) for k, item in enumerate(value)]
        return sympy.ImmutableMatrix(*value.shape, items)
    return _let(name, value)


def _let(name: str, value: Expression) -> Expression:
    if value.is_Atom:
        return value
    symbol = Let.create(name, "commutative", value=value)
    return symbol > 0 if is_condition(value) else symbol
