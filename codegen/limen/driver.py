"""The generator's stages, in order. Nothing here writes a file."""

from collections.abc import Iterable, Iterator

from limen.check import check
from limen.errors import SpecError, blaming
from limen.kernel import Kernel
from limen.load import Spec, load
from limen.print import print_program
from limen.render import class_name, functor_name, render
from limen.simplify import Program, simplify
from limen.trace import trace


def derive(kernel: Kernel) -> Program:
    with blaming(kernel.location, kernel.name):
        traced = trace(kernel)
        checked = check(traced)
        return simplify(checked)


def generate(kernel: Kernel, module: str, namespace: str = "") -> dict[str, str]:
    """The text of a kernel's files, by file name."""
    program = derive(kernel)
    code = print_program(program, functor_name(kernel))
    return render(program, code, module, namespace)


def specs(sources: Iterable[str]) -> Iterator[Spec]:
    """Loads each spec in turn, and refuses kernels whose files or classes would collide."""
    owners: dict[str, Kernel] = {}
    seen = set()
    for source in sources:
        with load(source) as spec:
            if spec.inputs[0].resolve() in seen:
                continue
            seen.add(spec.inputs[0].resolve())
            for kernel in spec.kernels:
                # Many file systems ignore case.
                names = class_name(kernel).casefold(), functor_name(kernel).casefold()
                if other := owners.get(names[0]) or owners.get(names[1]):
                    raise SpecError(
                        f"the files or classes of kernel {kernel.name!r} would collide with those "
                        f"of {other.name!r} from {other.location}; rename one",
                        kernel.location,
                    )
                owners |= dict.fromkeys(names, kernel)
            yield spec
