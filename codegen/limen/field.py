"""A field as a spec writes it: indexed by offsets, components and faces, or bare."""

import operator
from collections.abc import Callable, Iterable, Iterator
from numbers import Number
from typing import Any

import sympy

from limen.errors import SpecError
from limen.limits import MAX_OFFSET
from limen.stencil import Offset, Stencil
from limen.symbols import Access, Declaration, Expression, as_expression, comparison_error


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
        if isinstance(other, Number | sympy.Expr):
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
