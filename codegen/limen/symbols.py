"""What a spec's expressions are made of: fields, parameters, payloads, reductions and names."""

import itertools
import math
import operator
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

import sympy
from sympy.logic.boolalg import Boolean

from limen.errors import Location, SpecError, calling_line
from limen.limits import MAX_COMPONENTS, MAX_NAME_LENGTH, MAX_OFFSET
from limen.stencil import Offset, Stencil

# A SymPy expression, or a column vector of them.
Expression: TypeAlias = Any

# Serial numbers keep things with one name apart in SymPy. They never reach the output.
_serials = itertools.count()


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
        while frame.f_back and frame.f_globals.get("__name__") in (__name__, "limen.noise"):
            frame = frame.f_back
        # The order of members in C++: limen's own, then the user's as they stand in the source. It
        # depends neither on paths nor on the order of imports.
        module = str(frame.f_globals.get("__name__"))
        self.order = (not module.startswith("limen."), module, frame.f_lineno, next(_serials))
        self.location: Location = calling_line()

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


def _forward(operation: Callable[..., Any]) -> Callable[..., Expression]:
    return lambda *operands: operation(*map(as_expression, operands))


def _reflect(operation: Callable[[Any, Any], Any]) -> Callable[..., Expression]:
    return _forward(lambda right, left: operation(left, right))


_ASSUMPTIONS = {float: "real", int: "integer", complex: "complex"}


class Field:
    """Values on the grid. Bare, it stands for the own cell; `u[-1, 0, 0]` is a neighbour."""

    # Above SymPy's matrices, so that `matrix * field` comes here.
    _op_priority = 100
    # The same for NumPy's numbers and arrays.
    __array_ufunc__ = None

    def __init__(
        self,
        name: str,
        components: int = 1,
        dtype: type = float,
        lattice: Stencil | None = None,
        faces: Stencil | None = None,
    ) -> None:
        if dtype not in _ASSUMPTIONS:
            raise SpecError(f"the dtype of field {name!r} is float, int or complex, not {dtype!r}")
        if lattice is not None:
            if not isinstance(lattice, Stencil):
                raise SpecError(f"the lattice of field {name!r} is a stencil, such as D3Q19")
            if dtype is not float or components not in (1, len(lattice)):
                raise SpecError(f"field {name!r} on {lattice} has {len(lattice)} real components")
            components = len(lattice)
        if faces is not None:
            if not isinstance(faces, Stencil) or lattice is not None:
                raise SpecError(f"field {name!r} takes a stencil as its faces, and no lattice")
            if components not in (1, len(faces.stored_faces)):
                raise SpecError(
                    f"field {name!r} has one component for each face that a cell stores"
                )
            components = len(faces.stored_faces)
        self.declaration = Declaration("field", name, components, dtype, lattice, faces=faces)
        self.faces = faces
        self.name, self.components, self.dtype, self.lattice = name, components, dtype, lattice
        self._is_next = False
        self._accesses: dict[tuple[bool, tuple[int, ...], int], Access] = {}

    @property
    def next(self) -> "Field":
        """The field's second array, which takes its place when the step ends."""
        if self._is_next:
            raise SpecError(f"{self!r} has no .next of its own")
        twin = object.__new__(Field)
        twin.__dict__.update(self.__dict__, _is_next=True)
        return twin

    @next.setter
    def next(self, value: Any) -> None:
        raise SpecError(f"a kernel returns what it writes: return {{{self!r}.next: value}}")

    @property
    def directions(self) -> tuple[Offset, ...]:
        """The direction of the face that each component belongs to."""
        if self.faces is None:
            raise SpecError(f"{self!r} has no faces; declare it as Field(name, faces=D3Q7)")
        return self.faces.stored_faces

    def face(self, towards: Iterable[int]) -> Expression:
        """The flux out of the cell towards a neighbour: its own, or the neighbour's, negated."""
        stored = self.directions
        if not isinstance(towards, Iterable):
            raise SpecError(f"a face is named by an offset, such as link.c, not by {towards!r}")
        c = Offset(towards)
        if c in stored:
            return self._access((), stored.index(c))
        if -c not in stored:
            raise SpecError(f"{self!r} is on the faces of {self.faces}, and has none towards {c}")
        return -self._access(c, stored.index(-c))

    @property
    def outflow(self) -> Expression:
        """The flux out of the cell through all of its faces."""
        return sympy.Add(*(self.face(c) + self.face(-c) for c in self.directions))

    def __setitem__(self, key: Any, value: Any) -> None:
        raise SpecError(f"a kernel returns what it writes: return {{{self!r}[...]: value}}")

    def __getitem__(self, key: Any) -> Expression:
        if not isinstance(key, tuple | list):
            if self.components == 1:
                raise SpecError(f"{self!r} is a scalar field: index it by an offset, not {key!r}")
            return self._access((), key)
        if len(key) == 2 and isinstance(key[0], tuple | list):
            return self._access(Offset(key[0]), key[1])
        return self._cell(Offset(key))

    def _cell(self, offset: tuple[int, ...]) -> Expression:
        values = [self._access(offset, k) for k in range(self.components)]
        return values[0] if self.components == 1 else sympy.ImmutableMatrix(values)

    def _access(self, offset: tuple[int, ...], component: Any) -> Access:
        if not (hasattr(component, "__index__") and 0 <= component < self.components):
            raise SpecError(f"{self!r} has components 0 to {self.components - 1}, not {component}")
        if any(abs(cells) > MAX_OFFSET for cells in offset):
            raise SpecError(f"the offset {offset} reaches more than {MAX_OFFSET} cells")
        offset, component = offset if any(offset) else (), int(component)
        key = (self._is_next, offset, component)
        if key not in self._accesses:
            access = Access.create(
                "",
                _ASSUMPTIONS[self.dtype],
                field=self,
                declaration=self.declaration,
                offset=offset,
                component=component,
                is_next=self._is_next,
            )
            place = str(offset) if self.components > 1 and offset else str(offset)[1:-1]
            access.name = access.label(place, str(component))
            self._accesses[key] = access
        return self._accesses[key]

    def _sympy_(self) -> Expression:
        return self._cell(())

    def __getattr__(self, name: str) -> Any:
        """Lends the bare field the methods of its value, such as `dot` and `T`."""
        if name.startswith(("_", "is_")) or not hasattr(self._sympy_(), name):
            raise AttributeError(f"a field has no attribute {name!r}")
        return getattr(self._sympy_(), name)

    def cross(self, other: Any) -> Expression:
        return self._sympy_().cross(as_expression(other))

    def __len__(self) -> int:
        return self.components

    def __iter__(self) -> Iterator[Expression]:
        if self.components == 1:
            raise TypeError(f"{self!r} is a scalar field, not a vector")
        return iter(list(self._sympy_()))

    def __eq__(self, other: object) -> bool:
        if isinstance(other, int | float | sympy.Expr):
            raise comparison_error(self, other)
        return self is other

    __hash__ = object.__hash__

    def __repr__(self) -> str:
        return self.name + ".next" * self._is_next

    __add__, __radd__ = _forward(operator.add), _reflect(operator.add)
    __sub__, __rsub__ = _forward(operator.sub), _reflect(operator.sub)
    __mul__, __rmul__ = _forward(operator.mul), _reflect(operator.mul)
    __truediv__, __rtruediv__ = _forward(operator.truediv), _reflect(operator.truediv)
    __floordiv__, __rfloordiv__ = _forward(operator.floordiv), _reflect(operator.floordiv)
    __mod__, __rmod__ = _forward(operator.mod), _reflect(operator.mod)
    __pow__, __rpow__ = _forward(operator.pow), _reflect(operator.pow)
    __lt__, __le__ = _forward(operator.lt), _forward(operator.le)
    __gt__, __ge__ = _forward(operator.gt), _forward(operator.ge)
    __neg__, __pos__, __abs__ = _forward(operator.neg), _forward(lambda u: u), _forward(abs)
    __float__ = _forward(float)
