"""Stage 2: refuses what would give wrong or racing results, and lists what a kernel needs."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from limen.errors import SpecError
from limen.expressions import subexpressions
from limen.kernel import Kernel
from limen.noise import Draw
from limen.schemes import Scheme
from limen.stencil import Stencil
from limen.symbols import (
    Access,
    Coordinate,
    Declaration,
    Declared,
    DomainTest,
    Expression,
    Reduction,
    SpecSymbol,
)
from limen.trace import Assignments, Traced

Kind = Literal["sweep", "list", "cell", "link", "mean"]

# A field, and whether its `.next` is meant.
Slot = tuple[Declaration, bool]


@dataclass(frozen=True)
class Case:
    """One direction of a boundary, or a sweep. `parts` are its values' subexpressions."""

    assignments: Assignments
    parts: list[Expression]
    added: Assignments

    @property
    def reads(self) -> list[Access]:
        return _in_order(self.parts)

    @property
    def writes(self) -> list[Access]:
        return _in_order(self.assignments)


@dataclass(frozen=True)
class Checked:
    """`kind` is never "cell": that takes knowing whether the directions' arithmetic is equal.

    `adds` is the end of a link, "inside" or "outside", at which its lists must see to additions.
    """

    kernel: Kernel
    cases: dict[int, Case]
    kind: Kind
    dimensions: int
    declarations: list[Declaration]
    slots: list[Slot]
    adds: str

    def declared(self, kind: str) -> list[Declaration]:
        return [declaration for declaration in self.declarations if declaration.kind == kind]

    def position(self, symbol: Declared) -> int:
        """The index of a parameter, payload or sum among all numbers of its kind."""
        peers = self.declared(symbol.declaration.kind)
        earlier = peers[: peers.index(symbol.declaration)]
        return sum(peer.components for peer in earlier) + symbol.component


def check(traced: Traced) -> Checked:
    kernel = traced.kernel
    cases = {
        d: Case(case, subexpressions(case.values()), traced.added[d])
        for d, case in traced.cases.items()
    }
    read = {part for case in cases.values() for part in case.parts if part.is_Symbol}
    symbols = read.union(*(case.assignments for case in cases.values()))
    _check_symbols(read)
    declarations = _declarations(symbols)
    dimensions = _dimensions(kernel, symbols, declarations)
    kind: Kind = "list" if kernel.is_cell_list else "sweep"
    adds = ""
    if kernel.stencil is None:
        _check_own_cell(kind, cases[0], declarations)
    else:
        _check_link_ends(kernel.stencil, cases)
        shared = _shared_additions(cases)
        adds = _end_of_additions(cases, shared)
        kind = _boundary_kind(cases, symbols, shared)
    slots = dict.fromkeys((access.declaration, access.is_next) for access in _in_order(symbols))
    if not slots:
        raise SpecError("it neither reads nor writes a field")
    return Checked(kernel, cases, kind, dimensions, declarations, list(slots), adds)


def check_scheme(scheme: Scheme, sweep: Checked, boundaries: list[Checked]) -> None:
    """What is known only once the kernels have been traced."""
    evidence = [(sweep.dimensions, scheme.sweep.name)] * bool(sweep.dimensions)
    _agreed(evidence + [(kernel.dimensions, kernel.name) for kernel in scheme.boundaries])
    around = {read.declaration for read in sweep.cases[0].reads if read.offset}
    for boundary in boundaries:
        for target in (target for case in boundary.cases.values() for target in case.added):
            # Ghost cells hold just the populations and faces that the block's own links touch.
            lattice = target.declaration.lattice
            returns = lattice and target.offset == -lattice.directions[target.component]
            if target.declaration in around and not (returns or target.declaration.faces):
                raise SpecError(
                    f"{boundary.kernel.name} adds to {target.declaration} after the periodic wrap, "
                    f"and {scheme.sweep.name} reads its neighbours; set a flux on faces instead"
                )


def _in_order(parts: Iterable[Expression]) -> list[Access]:
    return sorted(
        (part for part in parts if isinstance(part, Access)),
        key=lambda access: (access.declaration.order, access.is_next, access.name),
    )


def _check_symbols(read: set[Expression]) -> None:
    for symbol in sorted(read, key=lambda symbol: symbol.name):
        if not isinstance(symbol, SpecSymbol):
            hint = "; import x, y and z from limen" * (symbol.name in ("x", "y", "z"))
            hint += "; import step from limen" * (symbol.name in ("t", "step"))
            raise SpecError(f"the symbol {symbol.name!r} is no field, parameter or payload{hint}")
        if isinstance(symbol, Reduction):
            raise SpecError(f"{symbol.declaration} can be added to, but not read")
        if isinstance(symbol, Access) and symbol.is_next:
            raise SpecError(f"{symbol} can be written, but not read; name its value with let")


def _declarations(symbols: set[Expression]) -> list[Declaration]:
    found = {symbol.declaration for symbol in symbols if isinstance(symbol, Declared)}
    declarations = sorted(found, key=lambda declaration: (declaration.order, declaration.kind))
    coordinates = {symbol.name for symbol in symbols if isinstance(symbol, Coordinate)}
    named: dict[str, Declaration] = {}
    for declaration in declarations:
        if declaration.name in coordinates:
            raise SpecError(f"{declaration} has the name of a coordinate", declaration.location)
        first = named.setdefault(declaration.name, declaration)
        if first is not declaration:
            raise SpecError(
                f"two different things have one name: this {declaration} and the {first.kind} "
                f"from {first.location}; declare it once, outside the kernel, or rename one",
                declaration.location,
            )
    return declarations


def _dimensions(kernel: Kernel, symbols: set[Expression], fields: list[Declaration]) -> int:
    evidence = [(kernel.dimensions, str(kernel.stencil or "the sweep"))] * bool(kernel.dimensions)
    evidence += [(f.lattice.dimensions, f"{f} on {f.lattice}") for f in fields if f.lattice]
    evidence += [(len(a.offset), a.name) for a in _in_order(symbols) if a.offset]
    evidence += [(f.faces.dimensions, f"{f} on {f.faces}") for f in fields if f.faces]
    evidence += sorted((len(s.offset), s.name) for s in symbols if isinstance(s, Draw) and s.offset)
    evidence += [(3, "z") for s in symbols if isinstance(s, Coordinate) and s.axis == 2]
    hint = "; derivatives are 3D unless the sweep has dimensions=2" * (not kernel.dimensions)
    return _agreed(evidence, hint)


def _agreed(evidence: list[tuple[int, str]], hint: str = "") -> int:
    """The dimensions that all of the named things have, or 0 if there is none."""
    for dimensions, subject in evidence:
        if dimensions != evidence[0][0]:
            raise SpecError(
                f"{subject} is {dimensions}D, but {evidence[0][1]} is {evidence[0][0]}D{hint}"
            )
    return evidence[0][0] if evidence else 0


def _check_own_cell(kind: Kind, case: Case, declarations: list[Declaration]) -> None:
    subject = "a sweep" if kind == "sweep" else "a cell list"
    for declaration in declarations:
        if declaration.kind == "payload" and kind == "sweep":
            raise SpecError(f"{declaration} belongs in a boundary or a cell list, not in a sweep")
    for write in case.writes:
        if write.offset:
            hint = "; add what the neighbours send, with shift" * (write in case.added)
            raise SpecError(f"{subject} writes only its own cell, not {write}{hint}")
        if kind == "list" and write.is_next:
            raise SpecError(f"only a sweep can write {write.declaration.name}.next")
        if kind == "list" and write.declaration.faces:
            raise SpecError(f"a face has two cells, so only a sweep or a boundary writes {write}")
    in_place = {write.declaration for write in case.writes if not write.is_next}
    for read in case.reads:
        if read.offset and read.declaration in in_place:
            name = read.declaration.name
            target = f"{name}.next" if kind == "sweep" else "another field"
            raise SpecError(
                f"it writes {name} and reads {read}, which another cell may already have "
                f"overwritten; write {target} instead"
            )


def _check_link_ends(stencil: Stencil, cases: dict[int, Case]) -> None:
    for direction, case in cases.items():
        for write in case.writes:
            if write.is_next:
                raise SpecError(f"only a sweep can write {write.declaration.name}.next")
            if write.offset not in ((), stencil.directions[direction]):
                raise SpecError(
                    f"a boundary writes only link.outside or link.inside, not {write} "
                    f"(direction {stencil.names[direction]})"
                )
            if write.declaration.faces:
                stored = write.field.directions[write.component]
                if (-stored if write.offset else stored) != stencil.directions[direction]:
                    name = write.declaration.name
                    raise SpecError(f"a link sets only its own face, {name}.face(link.c)")


def _value_of(access: Access) -> tuple[Declaration, int, bool]:
    """What two links could both write. The faces of opposite directions are never one."""
    declaration = access.declaration
    return declaration, access.component, bool(declaration.faces and access.offset)


def _shared_additions(cases: dict[int, Case]) -> list[Access]:
    writers = Counter(_value_of(write) for case in cases.values() for write in case.writes)
    added = (target for case in cases.values() for target in case.added)
    shared = _in_order({target for target in added if writers[_value_of(target)] > 1})
    values = set(map(_value_of, shared))
    for case in cases.values() if shared else ():
        reads = subexpressions((case.assignments | case.added).values())
        for access in _in_order([*reads, *(case.assignments.keys() - case.added.keys())]):
            if _value_of(access) in values:
                raise SpecError(f"it reads or assigns {access}, to which other links add")
    return shared


def _end_of_additions(cases: dict[int, Case], shared: list[Access]) -> str:
    """What even one link adds to a boundary cell may have to cross a seam."""
    added = (target for case in cases.values() for target in case.added)
    ends = {
        "outside" if target.offset else "inside"
        for target in added
        if target in shared or (target.offset and not target.declaration.faces)
    }
    if len(ends) > 1:
        raise SpecError("it adds to both link.inside and link.outside; make that two boundaries")
    return "".join(ends)


def _boundary_kind(cases: dict[int, Case], symbols: set[Expression], shared: list[Access]) -> Kind:
    own = {d: [write for write in case.writes if write not in shared] for d, case in cases.items()}
    written = [set(map(_value_of, writes)) for writes in own.values()]
    writers = Counter(value for values in written for value in values)
    if all(count == 1 for count in writers.values()):
        _check_inside_writes(cases, own)
        return "link"

    for write in (write for writes in own.values() for write in writes):
        if shared or write.declaration.faces:
            raise SpecError(
                "faces and add_to need one entry per link, and a boundary cell's mean needs one "
                "per cell; make that two boundaries"
            )
        if not write.offset:
            raise SpecError(
                f"the links of one domain cell would race to write {write}; write "
                "link.outside, a component that only one direction writes, or add_to"
            )
    if any(values != written[0] for values in written):
        raise SpecError(
            "all directions must write the same components, of which the boundary cell gets "
            "the mean, or else each must write components of its own"
        )
    if any(isinstance(symbol, DomainTest) for symbol in symbols):
        raise SpecError(
            "link.in_domain needs each direction to write components of its own, "
            "as bounce-back does"
        )
    return "mean"


def _check_inside_writes(cases: dict[int, Case], own: dict[int, list[Access]]) -> None:
    writer = {
        (write.declaration, write.component): direction
        for direction, writes in own.items()
        for write in writes
        if not write.offset
    }
    for direction, case in cases.items():
        for read in case.reads:
            owner = writer.get((read.declaration, read.component))
            if owner is not None and read not in own[direction]:
                raise SpecError(f"it reads {read}, which another link may write at its inside cell")
