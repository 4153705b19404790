"""The constants in which a generated kernel tells the runtime what it reads, writes and needs."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from limen.identifiers import string_literal
from limen.print import Code, component_names
from limen.simplify import Body, Program
from limen.simplify.graph import operands_first
from limen.simplify.places import Cell, Element, as_cell
from limen.stencil import D3Q27
from limen.symbols import Declaration


def traits(program: Program) -> str:
    """The initialiser of a `limen::Traits`."""
    checked, kernel = program.checked, program.checked.kernel
    faces = sum({_face_bit(program, store) for body in program.bodies for store in body.stores})
    return _designated(
        name=string_literal(kernel.name),
        kind=f"limen::Kind::{'cell' if program.kind == 'list' else program.kind}",
        dimensions=checked.dimensions,
        stencil=kernel.stencil and f"limen::{kernel.stencil}",
        threads=kernel.threads,
        directions=_mask(program, checked.cases),
        payloads=sum(payload.components for payload in checked.declared("payload")),
        sums=sum(total.components for total in checked.declared("sum")),
        tests_domain=any(node.op == "in_domain" for node in program.values.nodes()) and "true",
        timed=program.is_timed and "true",
        faces=faces and f"{faces:#x}",
        adds=checked.adds and f"limen::End::{checked.adds}",
    )


def tables(program: Program, code: Code) -> list[tuple[str, str, list[str]]]:
    """Each table's element type, name and rows."""
    checked = program.checked
    parameters = [row for p in checked.declared("parameter") for row in _parameter(p)]
    found = [
        ("SlotUse", "slots", [_slot(*slot) for slot in checked.slots]),
        ("ParameterUse", "parameters", parameters),
        ("Access", "reads", _accesses(program, code, lambda body: body.loads)),
        ("Access", "writes", _accesses(program, code, lambda body: body.stores)),
    ]
    reductions = [r.reduction for r in checked.declared("sum") for _ in range(r.components)]
    if any(reduction != "sum" for reduction in reductions):
        found.append(("Reduce", "reductions", [f"limen::Reduce::{r}" for r in reductions]))
    return found


def _designated(**members: object) -> str:
    """A designated initialiser of the members that are not false."""
    return "{" + ", ".join(f".{name} = {value}" for name, value in members.items() if value) + "}"


def _mask(program: Program, directions: Iterable[int]) -> str:
    """A bit mask, or nothing for all directions."""
    stencil, mask = program.checked.kernel.stencil, sum(1 << d for d in set(directions))
    return f"{mask:#x}" if stencil and mask.bit_count() < len(stencil) - 1 else ""


def _face_bit(program: Program, store: Element | int) -> int:
    """The bit of the D3Q27 direction whose face a store sets, or 0."""
    if isinstance(store, int):
        return 0
    field, _ = program.checked.slots[store.slot]
    if field.faces is None:
        return 0
    component = store.component // field.parts
    return 1 << D3Q27.index(as_cell(field.faces.stored_faces[component]))


def _faces_by_access(program: Program) -> dict[Element, int]:
    """For a sweep's loads and stores: the faces that need them, as bits."""
    faces: dict[Element, int] = defaultdict(int)
    for store, node in program.bodies[0].results.items():
        if isinstance(store, Element) and (bit := _face_bit(program, store)):
            for element in (store, *(n.data for n in operands_first([node]) if n.op == "load")):
                faces[element] |= bit
    return faces


def _slot(field: Declaration, is_next: bool) -> str:
    return _designated(
        name=string_literal(field.name),
        components=field.components > 1 and field.components,
        next=is_next and "true",
        lattice=field.lattice and f"limen::{field.lattice}",
    )


def _parameter(parameter: Declaration) -> list[str]:
    above, below = (b is not None and repr(b) for b in (parameter.above, parameter.below))
    return [
        _designated(name=string_literal(name), above=above, below=below)
        for name in component_names([parameter], "{}[{}]")
    ]


def _accesses(program: Program, code: Code, of: Callable[[Body], list[Element]]) -> list[str]:
    stencil = program.checked.kernel.stencil
    faces = _faces_by_access(program) if program.kind == "sweep" else {}
    masks: dict[tuple[int, int, Cell], str] = {}
    users: dict[tuple[int, int, Cell], list[int]] = defaultdict(list)
    for body in program.bodies:
        for element in of(body):
            for direction in body.directions:
                c = stencil.directions[direction] if stencil and program.kind != "cell" else ()
                component = element.component_in(stencil, direction)
                access = element.slot, component, element.place.cell(c)
                users[access].append(direction)
                masks[access] = (
                    f"{1 | faces[element]:#x}" if faces else _mask(program, users[access])
                )
    rows = []
    for (slot, component, (x, y, z)), mask in sorted(masks.items()):
        words = code.slots[slot], f"{{{x}, {y}, {z}}}", str(component), mask
        rows.append("{" + ", ".join(filter(None, words)) + "}")
    return rows
