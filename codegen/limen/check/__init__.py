"""Stage 2: refuses what would give wrong or racing results, and lists what a kernel needs."""

from limen.check.checked import Case, Checked, Kind, in_order
from limen.check.links import check_links
from limen.errors import SpecError
from limen.expressions import subexpressions
from limen.kernel import Kernel
from limen.noise import Draw
from limen.schemes import Scheme
from limen.symbols import (
    Access,
    Coordinate,
    Declaration,
    Declared,
    Expression,
    Reduction,
    SpecSymbol,
)
from limen.trace import Traced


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
        kind, adds = check_links(kernel.stencil, cases, symbols)
    slots = dict.fromkeys((access.declaration, access.is_next) for access in in_order(symbols))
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
    evidence += [(len(a.offset), a.name) for a in in_order(symbols) if a.offset]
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
