"""Imports a spec, given as a file or as a module name, and finds its kernels."""

import importlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from limen.errors import Location, SpecError, blaming, is_users_file
from limen.identifiers import identifier
from limen.kernel import Kernel
from limen.schemes import Scheme
from limen.sympy_rules import rules_for_specs


@dataclass(frozen=True)
class Spec:
    """`inputs` are its own file and those of the user's modules that it imported."""

    module: str
    namespace: str
    kernels: list[Kernel]
    schemes: list[Scheme]
    inputs: list[Path]

    @property
    def subjects(self) -> list[Kernel | Scheme]:
        """Everything that gets a class and files of its own."""
        return [*self.kernels, *self.schemes]


@contextmanager
def load(source: str) -> Iterator[Spec]:
    """While this is open, the spec can import its siblings, and what it prints goes to stderr."""
    path = Path(source)
    is_module = all(word.isidentifier() for word in source.split(".")) and path.suffix != ".py"
    if not is_module and not path.is_file():
        raise SpecError(f"{source}: " + ("is a folder" if path.is_dir() else "no such file"))
    folder, name, in_package = (Path.cwd(), source, True) if is_module else _home(path.absolute())

    before, search_path, bytecode = set(sys.modules), sys.path[:], sys.dont_write_bytecode
    sys.path.insert(0, str(folder))
    # Bytecode would litter the source tree, and go stale on two edits within one second.
    sys.dont_write_bytecode = True
    importlib.invalidate_caches()
    try:
        with redirect_stdout(sys.stderr):
            with blaming(Location(source, 0)), rules_for_specs():
                module = _import(name) if in_package else _execute(name, path)
            file = module.__file__ or source
            inputs = [Path(file).absolute(), *_users_modules(before).values()]
            yield Spec(name, _namespace(module, file), *_contents(module, file), inputs)
    finally:
        sys.path[:], sys.dont_write_bytecode = search_path, bytecode
        # The next spec may have other siblings of the same names.
        for imported in _users_modules(before):
            del sys.modules[imported]


def _home(path: Path) -> tuple[Path, str, bool]:
    """The folder to import from, the module's name there, and whether it is part of a package."""
    folder, words = path.parent, [] if path.name == "__init__.py" else [path.stem]
    while (folder / "__init__.py").is_file() and folder.name.isidentifier():
        folder, words = folder.parent, [folder.name, *words]
    if folder == path.parent or path.suffix != ".py" or "." in path.stem:
        return path.parent, path.stem, False
    return folder, ".".join(words), True


def _import(name: str) -> ModuleType:
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        if f"{name}.".startswith(f"{error.name}."):
            raise SpecError("no such module, and a spec file's name ends in .py") from None
        raise


def _execute(name: str, path: Path) -> ModuleType:
    module = ModuleType(name)
    module.__file__ = str(path)
    # A spec may well be called random.py; it must not displace that module.
    sys.modules.setdefault(name, module)
    exec(compile(path.read_bytes(), str(path), "exec", dont_inherit=True), module.__dict__)
    return module


def _users_modules(before: set[str]) -> dict[str, Path]:
    files = {
        name: getattr(sys.modules[name], "__file__", None) for name in set(sys.modules) - before
    }
    return {name: Path(f).absolute() for name, f in files.items() if f and is_users_file(f)}


def _namespace(module: ModuleType, file: str) -> str:
    namespace = getattr(module, "NAMESPACE", "")
    if isinstance(namespace, str):
        words = namespace.removeprefix("limen::").split("::")
        if not namespace or all(identifier(word) == word for word in words):
            return namespace
    lines = Path(file).read_bytes().splitlines()
    line = next((n for n, text in enumerate(lines, 1) if text.startswith(b"NAMESPACE")), 0)
    raise SpecError(
        f"NAMESPACE is C++ names joined by ::, such as 'my::solver', none of them a keyword, "
        f"a macro, std or limen; not {namespace!r}",
        Location(file, line),
    )


def _contents(module: ModuleType, file: str) -> tuple[list[Kernel], list[Scheme]]:
    """What the module's variables hold, in lists, tuples, dictionaries and schemes too."""
    found: dict[Kernel | Scheme, None] = {}
    pending = [value for name, value in vars(module).items() if name != "__builtins__"]
    seen = set()
    while pending:
        value = pending.pop()
        if isinstance(value, Kernel):
            found[value] = None
        elif isinstance(value, Scheme):
            found[value] = None
            pending += value.kernels
        elif isinstance(value, list | tuple | dict) and id(value) not in seen:
            seen.add(id(value))
            pending += value.values() if isinstance(value, dict) else value
    if not found:
        raise SpecError(
            "has no kernel; mark one with @sweep or @boundary, or keep one in a variable",
            Location(file, 0),
        )
    kernels = [item for item in reversed(found) if isinstance(item, Kernel)]
    return kernels, [item for item in reversed(found) if isinstance(item, Scheme)]
