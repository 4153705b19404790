"""Errors that point at the line of the spec that caused them."""

import functools
import sys
import sysconfig
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import sympy

_LIBRARY_FOLDERS = (
    Path(__file__).parent,
    # A cluster's module system may have put it anywhere.
    Path(sympy.__file__).parent,
    *(Path(sysconfig.get_path(kind)) for kind in ("stdlib", "purelib", "platlib")),
)


class Location(NamedTuple):
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


class SpecError(ValueError):
    """A mistake in a spec or an argument. Without a location, the generator finds one."""

    def __init__(self, message: str, location: Location | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.location = location

    def __str__(self) -> str:
        return f"{self.location}: {self.message}" if self.location else self.message


@functools.cache
def is_users_file(file: str) -> bool:
    if file.startswith("<") or {"site-packages", "dist-packages"} & set(Path(file).parts):
        return False
    return not any(Path(file).is_relative_to(folder) for folder in _LIBRARY_FOLDERS)


def calling_line() -> Location:
    """The user's line that led to this call, or else the line of the module being imported."""
    frame = sys._getframe(1)
    while frame.f_back and frame.f_code.co_name != "<module>":
        if is_users_file(frame.f_code.co_filename):
            break
        frame = frame.f_back
    return Location(frame.f_code.co_filename, frame.f_lineno)


def _describe(error: BaseException) -> str:
    if isinstance(error, SpecError):
        return error.message
    if isinstance(error, RecursionError):
        return "an expression or a call is nested too deeply; name parts of it with let"
    if isinstance(error, sympy.NonSquareMatrixError):
        return "powers and functions take scalars; apply them to each component"
    if isinstance(error, sympy.SympifyError) and isinstance(error.expr, list):
        return f"SymPy takes no list here; write Matrix({error.expr})"
    text = " ".join((error.msg if isinstance(error, SyntaxError) else str(error)).split())
    if "truth value of Relational" in text:
        return (
            "Python's `if`, `and`, `min` and `max` cannot test a cell's value; "
            "use Piecewise, And, Min and Max"
        )
    if "Cannot convert expression to float" in text or "ufunc" in text:
        return "math and NumPy cannot work on a cell's value; import the function from limen"
    return f"{type(error).__name__}: {text}"


def _locate(error: BaseException) -> Location | None:
    if isinstance(error, SpecError) and error.location:
        return error.location
    if isinstance(error, SyntaxError) and error.filename and is_users_file(error.filename):
        return Location(error.filename, error.lineno or 0)
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        if is_users_file(frame.f_code.co_filename):
            return Location(frame.f_code.co_filename, line)
    return None


@contextmanager
def blaming(fallback: Location, subject: str = "") -> Iterator[None]:
    """Turns whatever a spec's code raises into a SpecError at the user's innermost line."""
    try:
        yield
    except (Exception, SystemExit) as error:
        prefix = f"{subject}: " if subject else ""
        raise SpecError(prefix + _describe(error), _locate(error) or fallback) from error
