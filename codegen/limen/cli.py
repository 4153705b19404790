"""The `limen` command. It and its tools are the only code that writes files."""

import argparse
import importlib
import io
import json
import os
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from limen import __version__, driver
from limen.errors import SpecError
from limen.folder import Change, author, changes
from limen.render import TEMPLATES, class_name
from limen.show import describe, describe_scheme


class _Tool(NamedTuple):
    """A command in a module of its own, with `add_arguments(parser)` and `run(options) -> int`.

    The module is imported only for that command, so it may import the packages of `extra`.
    """

    module: str
    job: str
    extra: str = ""


_TOOLS: dict[str, _Tool] = {
    "init": _Tool("limen.init", "Writes a small working project: a spec, main.cpp and CMake."),
    "cmake-dir": _Tool("limen.cmake_dir", "Prints the folder of limen's CMake package."),
    "plot": _Tool("limen.plot", "Draws a slice of a VTKHDF file.", extra="plot"),
    "voxelize": _Tool(
        "limen.voxelize.command",
        "Turns meshes or voxel images into flags and wall distances, in an HDF5 file.",
        extra="voxelize",
    ),
}


def main(arguments: Sequence[str] | None = None) -> int:
    """Returns 0, 1 if `check` finds stale files, or 2 for a bad spec or argument."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    arguments = sys.argv[1:] if arguments is None else arguments
    options = argparse.Namespace(output=None)
    try:
        _parser(chosen=next(iter(arguments), "")).parse_args(arguments, options)
        return int(options.command(options))
    except BrokenPipeError:
        # A reader such as `head` has seen enough. Python would complain again on flushing.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except SpecError as error:
        message = str(error)
    except OSError as error:
        path = error.filename2 or error.filename or options.output
        message = f"{path}: {error.strerror}" if path and error.strerror else str(error)
    print(f"limen: error: {message}", file=sys.stderr)
    return 2


def _parser(chosen: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="limen", description="Generates C++ and GPU kernels from specs written in Python."
    )
    parser.add_argument("--version", action="version", version=f"limen {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for command in (_generate, _check, _show, _list):
        name, job = command.__name__.lstrip("_"), command.__doc__
        sub = commands.add_parser(name, help=job, description=job)
        sub.set_defaults(command=command)
        sub.add_argument("specs", nargs="+", metavar="SPEC", help="a .py file or a module's name")
        if command in (_generate, _check):
            sub.add_argument(
                "-o",
                "--output",
                required=True,
                type=Path,
                metavar="DIR",
                help="the kernels' folder",
            )
    for name, tool in _TOOLS.items():
        sub = commands.add_parser(name, help=tool.job, description=tool.job)
        if name == chosen:
            _add_tool(sub, tool)
    return parser


def _add_tool(parser: argparse.ArgumentParser, tool: _Tool) -> None:
    try:
        module = importlib.import_module(tool.module)
    except ModuleNotFoundError as error:
        raise SpecError(
            f"`{parser.prog}` needs the package {error.name}; "
            f"install limen with the extra [{tool.extra}]"
        ) from None
    module.add_arguments(parser)
    parser.set_defaults(command=module.run)


def _files(sources: list[str]) -> dict[str, str]:
    files: dict[str, str] = {}
    for spec in driver.specs(sources):
        files |= driver.generate(spec)
    return files


def _generate(options: argparse.Namespace) -> int:
    """Writes Name.hpp, Name.cpp and Name.cu for each kernel and scheme, where they differ."""
    files = _files(options.specs)
    pending = changes(options.output, files)
    specs = set(map(author, files.values()))
    for change in pending:
        if obstacle := change.obstacle(specs):
            raise SpecError(obstacle)
    if pending:
        _apply(options.output, pending)
    for change in pending:
        print("removed" if change.new is None else "wrote", change.path)
    return 0


def _apply(folder: Path, pending: list[Change]) -> None:
    """Writes all new text aside first, so that a full disk leaves the old files as they were."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".limen-", dir=folder) as aside:
        for change in pending:
            if change.new is not None:
                Path(aside, change.path.name).write_bytes(change.new.encode())
        # Orphans come first, as one may differ from a new file only in case.
        for change in pending:
            if change.new is None:
                change.path.unlink(missing_ok=True)
            else:
                Path(aside, change.path.name).replace(change.path)


def _check(options: argparse.Namespace) -> int:
    """Writes nothing; exits 1, with a diff, unless DIR is current."""
    pending = changes(options.output, _files(options.specs))
    for change in pending:
        if change.state == "changed":
            print(change.diff())
    for change in pending:
        print(f"{change.state}: {change.path}")
    if pending:
        print(f"To update: limen generate {' '.join(options.specs)} -o {options.output}")
    return 1 if pending else 0


def _show(options: argparse.Namespace) -> int:
    """Prints each kernel's equations, operation counts and bytes per cell."""
    texts: list[str] = []
    for spec in driver.specs(options.specs):
        texts += [*map(describe, driver.derive_all(spec)), *map(describe_scheme, spec.schemes)]
    print("\n\n".join(texts))
    return 0


def _list(options: argparse.Namespace) -> int:
    """Prints, as JSON, the names of the kernels and schemes, and the files that they depend on."""
    specs = list(driver.specs(options.specs))
    own = [*Path(__file__).resolve().parent.rglob("*.py"), *TEMPLATES.glob("*.j2")]
    inputs = {path.as_posix() for spec in specs for path in (*spec.inputs, *own)}
    kernels = [class_name(subject) for spec in specs for subject in spec.subjects]
    print(json.dumps({"kernels": sorted(kernels), "inputs": sorted(inputs)}, indent=2))
    return 0
