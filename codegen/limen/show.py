"""Describes a kernel for people: its equations, its operations and its memory traffic."""

import sympy

from limen.render import operation_count
from limen.schemes import Scheme
from limen.simplify import Body, Program
from limen.simplify.places import Places
from limen.symbols import Access, Declaration, Expression, Let, Reduction
from limen.sympy_rules import rules_for_specs

_BYTES = {"f16": 2, "f32": 4, "f64": 8}

_KINDS = {
    "sweep": "a sweep",
    "list": "a cell list",
    "cell": "a boundary with one entry per boundary cell",
    "link": "a boundary with one entry per link",
    "mean": "a boundary whose cells get the mean over their links",
}


@rules_for_specs()
def describe(program: Program) -> str:
    checked, kernel = program.checked, program.checked.kernel
    grid = kernel.stencil or (f"{checked.dimensions}D" if checked.dimensions else "2D or 3D")
    lines = [*kernel.doc.splitlines(), ""] if kernel.doc else []
    for kind in ("field", "parameter", "payload", "sum"):
        if declared := checked.declared(kind):
            lines.append(f"{kind.capitalize()}s: {', '.join(map(_shape, declared))}")
    places = Places(checked)
    for body in program.bodies:
        if kernel.stencil:
            lines.append(f"Towards {' '.join(kernel.stencil.names[d] for d in body.directions)}:")
        lines += [f"  {equation}" for equation in _equations(program, body, places)]
    traffic = (
        f"{max(_bytes(program, b, p) for b in program.bodies)} ({p})" for p in kernel.precisions
    )
    lines += [operation_count(program), f"Bytes per {program.unit}: {', '.join(traffic)}."]
    indented = (f"  {line}".rstrip() for line in lines)
    return "\n".join([f"{kernel.name}: {_KINDS[program.kind]}, {grid}", *indented])


def describe_scheme(scheme: Scheme) -> str:
    return f"{scheme.name}: a scheme, {', '.join(scheme.precisions)}\n  {scheme.doc}"


def _shape(declared: Declaration) -> str:
    is_vector = declared.components > 1 and not declared.is_seed
    return declared.name + f"[{declared.components}]" * is_vector


def _sign(target: Expression) -> str:
    signs = {"sum": "+=", "minimum": "min=", "maximum": "max="}
    return signs[target.operation] if isinstance(target, Reduction) else "="


def _equations(program: Program, body: Body, places: Places) -> list[str]:
    direction = body.directions[0]
    case = program.checked.cases[direction]

    def label(access: Access) -> Expression:
        element = places.elements(access, direction)[0]
        if not element.place.along_link:
            return access
        return sympy.Symbol(
            access.label(element.place.along_link, element.role or str(access.component))
        )

    labels = {access: label(access) for access in case.reads + case.writes}
    lets = sorted((p for p in case.parts if isinstance(p, Let)), key=lambda name: name.serial)
    pairs = [*((name, name.value) for name in lets), *case.assignments.items()]
    return [
        f"{labels.get(target, target)} {_sign(target)} {value.xreplace(labels)}"
        for target, value in pairs
    ]


def _bytes(program: Program, body: Body, precision: str) -> int:
    """A sweep's neighbours are taken to come from cache; a list's index is left out."""
    real = max(_BYTES[precision], _BYTES["f32"])
    total = real * sum(payload.components for payload in program.checked.declared("payload"))
    for elements in (body.loads, body.stores):
        moved = {
            (e.slot, e.role, e.component, program.kind == "sweep" or e.place) for e in elements
        }
        for field, _ in (program.checked.slots[slot] for slot, *_ in moved):
            total += 4 if field.dtype is int else _BYTES[precision] if field.lattice else real
    return total
