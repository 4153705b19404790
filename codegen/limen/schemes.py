"""A sweep and its boundaries as one time step."""

from collections.abc import Iterable
from dataclasses import dataclass

from limen.errors import Location, SpecError, calling_line
from limen.kernel import PRECISIONS, Kernel, checked_precisions
from limen.symbols import checked_name


@dataclass(frozen=True, eq=False)
class Scheme:
    """`boundaries` are in the order that they run; one kernel may stand for several of them."""

    name: str
    sweep: Kernel
    boundaries: tuple[Kernel, ...]
    precisions: tuple[str, ...]
    location: Location

    @property
    def kernels(self) -> tuple[Kernel, ...]:
        return (self.sweep, *self.boundaries)

    @property
    def doc(self) -> str:
        order = ", then ".join(kernel.name for kernel in (*self.boundaries, self.sweep))
        return f"Each step wraps the periodic axes and runs {order}."


def scheme(name: str, /, *kernels: Kernel, precisions: Iterable[str] | None = None) -> Scheme:
    """Names a sweep, then its boundaries. By default it has the precisions that they share."""
    if not isinstance(name, str) or not kernels:
        raise SpecError('a scheme takes a name, a sweep and boundaries: scheme("Box", Step, Wall)')
    checked_name(name)
    for kernel in kernels:
        if not isinstance(kernel, Kernel):
            given = getattr(kernel, "__name__", None) or f"a {type(kernel).__name__}"
            raise SpecError(f"{name}: {given} is no kernel; give those of @sweep and @boundary")
        if kernel.is_cell_list:
            raise SpecError(
                f"{name}: {kernel.name} is a cell list, which changes cells that have periodic "
                "images; run it between steps"
            )
    sweep, *boundaries = kernels
    if sweep.stencil:
        raise SpecError(f"{name}: a scheme's first kernel is its sweep; {sweep.name} is a boundary")
    for kernel in boundaries:
        if not kernel.stencil:
            raise SpecError(
                f"{name}: a scheme has one sweep, then boundaries; {kernel.name} is a second sweep"
            )
    built = _precisions(name, kernels, precisions)
    return Scheme(name, sweep, tuple(boundaries), built, calling_line())


def _precisions(
    name: str, kernels: tuple[Kernel, ...], wanted: Iterable[str] | None
) -> tuple[str, ...]:
    common = tuple(p for p in PRECISIONS if all(p in kernel.precisions for kernel in kernels))
    chosen = common if wanted is None else checked_precisions(wanted)
    if chosen and set(chosen) <= set(common):
        return chosen
    missing = ", ".join(p for p in chosen if p not in common)
    fault = f"not all its kernels have {missing}" if chosen else "its kernels share no precision"
    have = "; ".join(f"{kernel.name} has {', '.join(kernel.precisions)}" for kernel in kernels)
    raise SpecError(f"{name}: {fault}: {have}")
