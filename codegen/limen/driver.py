"""The generator's stages, in order. Nothing here writes a file."""

from collections.abc import Iterable, Iterator

from limen.check import check, check_scheme
from limen.errors import SpecError, blaming
from limen.kernel import Kernel
from limen.load import Spec, load
from limen.print import print_program
from limen.render import class_name, functor_name, render, render_scheme
from limen.schemes import Scheme
from limen.simplify import Program, simplify
from limen.trace import trace


def derive(kernel: Kernel) -> Program:
    with blaming(kernel.location, kernel.name):
        traced = trace(kernel)
        checked = check(traced)
        return simplify(checked)


def derive_all(spec: Spec) -> list[Program]:
    programs = {kernel: derive(kernel) for kernel in spec.kernels}
    for scheme in spec.schemes:
        with blaming(scheme.location, scheme.name):
            sweep, *boundaries = (programs[kernel].checked for kernel in scheme.kernels)
            check_scheme(scheme, sweep, boundaries)
    return list(programs.values())


def emit(program: Program, module: str, namespace: str = "") -> dict[str, str]:
    """The text of a kernel's files, by file name."""
    code = print_program(program, functor_name(program.checked.kernel))
    return render(program, code, module, namespace)


def generate(spec: Spec) -> dict[str, str]:
    files: dict[str, str] = {}
    for program in derive_all(spec):
        files |= emit(program, spec.module, spec.namespace)
    for scheme in spec.schemes:
        files |= render_scheme(scheme, spec.module, spec.namespace)
    return files


def specs(sources: Iterable[str]) -> Iterator[Spec]:
    """Loads each spec in turn, and refuses those whose files or classes would collide."""
    owners: dict[str, tuple[Kernel | Scheme, Spec]] = {}
    seen = set()
    for source in sources:
        with load(source) as spec:
            if spec.inputs[0].resolve() in seen:
                continue
            seen.add(spec.inputs[0].resolve())
            for subject in spec.subjects:
                # Many file systems ignore case.
                names = class_name(subject).casefold(), functor_name(subject).casefold()
                if owner := owners.get(names[0]) or owners.get(names[1]):
                    raise _collision(subject, spec, *owner)
                owners |= dict.fromkeys(names, (subject, spec))
            yield spec


def _collision(
    subject: Kernel | Scheme, spec: Spec, other: Kernel | Scheme, its: Spec
) -> SpecError:
    if its is not spec and subject.location == other.location:
        message = (
            f"the specs {its.module} and {spec.module} both hold {subject.name!r}; "
            "merge them, or generate them into separate folders"
        )
    else:
        message = (
            f"the files or classes of {subject.name!r} would collide with those of "
            f"{other.name!r} from {other.location}; rename one"
        )
    return SpecError(message, subject.location)
