"""`limen init`: a small working project."""

import argparse
import shlex
from pathlib import Path

import jinja2

from limen import __version__
from limen.cmake_dir import CMAKE_DIR
from limen.errors import SpecError
from limen.render import TEMPLATES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("output", type=Path, metavar="DIR", help="made if it is missing")


def run(options: argparse.Namespace) -> int:
    folder: Path = options.output
    if folder.exists() and not folder.is_dir():
        raise SpecError(f"{folder} is not a folder")
    files = {folder / name: text for name, text in _project().items()}
    for path in files:
        if path.exists() or path.is_symlink():
            raise SpecError(f"{path} exists already; choose another folder")
    folder.mkdir(parents=True, exist_ok=True)
    for path, text in files.items():
        path.write_bytes(text.encode(errors="surrogateescape"))
        print("wrote", path)
    source, build, app = (shlex.quote(str(folder / name)) for name in ("", "build", "build/app"))
    print(f"Next:\n  cmake -S {source} -B {build}\n  cmake --build {build} --parallel 4\n  {app}")
    return 0


def _project() -> dict[str, str]:
    values = {
        "series": ".".join(__version__.split(".")[:2]),
        "cmake_dir": _cmake_text(CMAKE_DIR.as_posix()),
    }
    return {
        path.stem: jinja2.Template(
            path.read_text("utf-8"), undefined=jinja2.StrictUndefined, keep_trailing_newline=True
        ).render(values)
        for path in sorted((TEMPLATES / "project").glob("*.j2"))
    }


def _cmake_text(text: str) -> str:
    """A quoted argument in which CMake expands nothing."""
    return '"' + "".join("\\" + letter if letter in '\\"$' else letter for letter in text) + '"'
