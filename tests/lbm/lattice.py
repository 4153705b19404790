"""Runs kernels with NumPy, so that many models can be tested without compiling each."""

from functools import cache, reduce

import numpy as np
import sympy

from limen.expressions import subexpressions
from limen.noise import Draw
from limen.symbols import Access, Coordinate, Declared, DomainTest, Let
from limen.trace import trace

_JOINED = {sympy.Add: " + ", sympy.Mul: " * ", sympy.And: " & ", sympy.Or: " | "}
_CALLED = {sympy.Max: np.maximum, sympy.Min: np.minimum}


def _source(part, names, leaves):
    """One line of Python for a part whose operands have names."""
    operands = [names.get(operand) for operand in part.args]
    if isinstance(part, Let):
        return names[part.value]
    if part.is_Symbol:
        leaves.append(part)
        return f"leaf[{len(leaves) - 1}]"
    if part.is_Atom:
        return repr(float(part) if part.is_number else bool(part))
    if part.func in _JOINED:
        return _JOINED[part.func].join(operands)
    if part.func in _CALLED:
        return f"reduce(np.{_CALLED[part.func].__name__}, ({', '.join(operands)}))"
    if part.is_Pow or part.is_Relational:
        return f" {getattr(part, 'rel_op', '**')} ".join(operands)
    if isinstance(part, sympy.Piecewise):
        return reduce(lambda rest, case: f"np.where({case}[1], {case}[0], {rest})",
                      operands[-2::-1], f"{operands[-1]}[0]")  # fmt: skip
    if isinstance(part, sympy.Tuple):
        return ", ".join(operands)
    return f"np.{type(part).__name__.lower()}({operands[0]})"


@cache
def _cases(kernel):
    return trace(kernel).cases


@cache
def program(kernel, direction=0):
    """A kernel's targets, the symbols that it reads, and a function from the ones to the others."""
    stores = _cases(kernel).get(direction, {})
    names, leaves, lines = {}, [], ["def run(leaf):"]
    for part in subexpressions(stores.values()):
        lines.append(f"  v{len(names)} = {_source(part, names, leaves)}")
        names[part] = f"v{len(names)}"
    lines.append(f"  return [{', '.join(names[value] for value in stores.values())}]")
    scope = {"np": np, "reduce": reduce}
    exec("\n".join(lines), scope)
    return list(stores), leaves, scope["run"]


class Lattice:
    """A periodic grid. Cells that a boundary owns hold NaN, so any use of them shows.

    Fields are arrays [component, x, y(, z)] in `fields`; parameters are given by name. Boundaries
    write the field `f`. Random numbers are NumPy's.
    """

    def __init__(self, model, shape, dtype=np.float64, **parameters):
        self.model, self.shape, self.dtype, self.parameters = model, shape, dtype, parameters
        self.c = np.array(model.stencil.directions)
        self.weights = np.array(model.stencil.weights, dtype=float)
        self.position = np.indices(shape).astype(dtype)
        self.fields = {"f": np.zeros((len(self.c), *shape), dtype)}
        self.fluid = np.ones(shape, bool)
        self._boundaries = []
        self._cells = np.arange(self.fluid.size).reshape(shape)
        self._neighbours = {}
        self._random = np.random.default_rng(1)

    @property
    def f(self):
        return self.fields["f"]

    def add(self, kernel, cells, **values):
        """Gives cells to a boundary. A callable value maps (inside cells, c) to payloads."""
        self.fluid &= ~cells
        for _, earlier, _ in self._boundaries:
            earlier &= ~cells
        self._boundaries.append((kernel, cells.copy(), values))

    def sweep(self, kernel):
        targets, leaves, run = program(kernel)
        values = run([self._read(leaf, slice(None), (), self.parameters) for leaf in leaves])
        new = {}
        for field in {target.declaration for target in targets}:
            shape = field.components, *self.shape
            old = self.fields.get(field.name)
            new[field.name] = old.copy() if np.shape(old) == shape else np.empty(shape, self.dtype)
        for target, value in zip(targets, values, strict=True):
            new[target.declaration.name][target.component].reshape(-1)[:] = value
        self.fields |= new

    def run(self, step, steps, before=()):
        """Each step runs the sweeps `before`, the boundaries, and `step`."""
        links = self._links()
        for _ in range(steps):
            for kernel in before:
                self.sweep(kernel)
            self._reflect(links)
            self.sweep(step)

    def reflect(self):
        """Runs the boundaries, and returns their sums by (kernel, name, component)."""
        return self._reflect(self._links())

    def mass(self):
        return self.f[:, self.fluid].sum(dtype=float)

    def momentum(self):
        return self.c.T @ self.f[:, self.fluid].sum(axis=1, dtype=float)

    def _neighbour(self, offset):
        if offset not in self._neighbours:
            axes = tuple(range(len(offset)))
            moved = np.roll(self._cells, [-step for step in offset], axes) if axes else self._cells
            self._neighbours[offset] = moved.ravel()
        return self._neighbours[offset]

    def _read(self, leaf, cells, c, values):
        if isinstance(leaf, Access):
            values = self.fields[leaf.declaration.name][leaf.component].ravel()
            return values[self._neighbour(leaf.offset)[cells]]
        if isinstance(leaf, DomainTest):
            return self.fluid.ravel()[self._neighbour(leaf.offset)[cells]]
        if isinstance(leaf, Coordinate):
            return self.position[leaf.axis].ravel()[cells] + (c[leaf.axis] if c else 0)
        if isinstance(leaf, Draw):
            assert (leaf.distribution, leaf.offset) == ("uniform", ())
            return self._random.random(self.fluid.size, self.dtype)[cells]
        assert isinstance(leaf, Declared)
        value = np.asarray(values[leaf.declaration.name], self.dtype)
        return value[leaf.component] if leaf.declaration.components > 1 else value[()]

    def _links(self):
        """Per boundary and direction: its program, and each input's values or place in `f`."""
        links = []
        for kernel, owned, given in self._boundaries:
            for direction, c in enumerate(self.model.stencil.directions):
                cells = np.flatnonzero(self.fluid.ravel() & owned.ravel()[self._neighbour(c)])
                if not cells.size or not program(kernel, direction)[0]:
                    continue
                targets, leaves, run = program(kernel, direction)
                inside = self.position.reshape(len(c), -1)[:, cells]
                values = self.parameters | {
                    name: value(inside, np.array(c)[:, None]) if callable(value) else value
                    for name, value in given.items()
                }
                places = [self._place(symbol, cells) for symbol in targets]
                inputs = [(self._place(s, cells), self._read(s, cells, c, values)) for s in leaves]
                links.append((kernel, list(zip(targets, places, strict=True)), inputs, run))
        return links

    def _place(self, symbol, cells):
        if isinstance(symbol, Access) and symbol.declaration.name == "f":
            return symbol.component * self.fluid.size + self._neighbour(symbol.offset)[cells]
        return None

    def _reflect(self, links):
        self.f[:, ~self.fluid] = np.nan
        before, sums = self.f.flatten(), {}
        for kernel, targets, inputs, run in links:
            values = run([value if place is None else before[place] for place, value in inputs])
            for (target, place), value in zip(targets, values, strict=True):
                if place is None:
                    sums.setdefault((kernel, target.declaration.name, target.component), [])
                    sums[kernel, target.declaration.name, target.component].append(value)
                else:
                    self.f.reshape(-1)[place] = value
        return sums
