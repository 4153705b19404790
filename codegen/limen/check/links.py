"""Decides what an entry of a boundary's list is, so that no two entries write one value."""

from collections import Counter

from limen.check.checked import Case, Kind, in_order
from limen.errors import SpecError
from limen.expressions import subexpressions
from limen.stencil import Stencil
from limen.symbols import Access, Declaration, DomainTest, Expression


def check_links(
    stencil: Stencil, cases: dict[int, Case], symbols: set[Expression]
) -> tuple[Kind, str]:
    """Returns the boundary's `kind` and `adds`."""
    _check_link_ends(stencil, cases)
    shared = _shared_additions(cases)
    adds = _end_of_additions(cases, shared)
    return _boundary_kind(cases, symbols, shared), adds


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
    shared = in_order({target for target in added if writers[_value_of(target)] > 1})
    values = set(map(_value_of, shared))
    for case in cases.values() if shared else ():
        reads = subexpressions((case.assignments | case.added).values())
        for access in in_order([*reads, *(case.assignments.keys() - case.added.keys())]):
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
