"""Reads STL, OBJ and PLY files as named sets of triangles."""

import codecs
import io
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from trimesh.exchange import obj, ply, stl
from trimesh.geometry import triangulate_quads

from limen.errors import SpecError
from limen.voxelize.voxels import Reals

LARGEST_FILE = 2**30
_STL_HEADER, _STL_TRIANGLE = 84, 50
_STL_LINE = re.compile(r"\s*(solid|vertex|endsolid)(.*)", re.IGNORECASE)
_Parts: TypeAlias = Iterable[tuple[str, dict[str, Any]]]  # Names, with vertices and faces.


def read_parts(path: Path) -> list[tuple[str, Reals]]:
    """Each named part's corners, as [triangle, corner, axis]."""
    if path.stat().st_size > LARGEST_FILE:
        raise SpecError(f"{path} is larger than the limit for a mesh, 1 GiB")
    data = path.read_bytes()
    try:
        parts = [
            (name, np.asarray(part["vertices"], dtype=float)[triangulate_quads(part["faces"])])
            for name, part in READERS[path.suffix.lower()](data)
            if len(part.get("faces", ()))
        ]
    except MemoryError:
        raise
    except Exception as error:  # trimesh lets through whatever its parsers run into.
        raise SpecError(f"{path} is no valid {path.suffix[1:].upper()} file: {error}") from None
    if not parts:
        raise SpecError(f"{path} holds no triangles")
    if not all(part.shape[1:] == (3, 3) and np.isfinite(part).all() for _, part in parts):
        raise SpecError(f"{path} has a vertex that is not three finite numbers")
    return parts


def _text(data: bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", errors="replace")


def _read_stl(data: bytes) -> _Parts:
    # The word "solid" tells nothing, but a count below 2^24 has a zero byte, which text lacks.
    if b"\0" in data[:_STL_HEADER]:
        promised = int.from_bytes(data[_STL_HEADER - 4 : _STL_HEADER], "little")
        present = max(len(data) - _STL_HEADER, 0) // _STL_TRIANGLE
        if promised != present:
            raise ValueError(f"its header counts {promised} triangles, but it holds {present}")
        stream = io.BytesIO(data[: _STL_HEADER + present * _STL_TRIANGLE])
        return [("", stl.load_stl_binary(stream))]
    return _read_ascii_stl(data)


def _read_ascii_stl(data: bytes) -> _Parts:
    """By NumPy, as trimesh takes seven times the file's size in memory."""
    name, key = "", "endsolid"
    rows: list[str] = []
    for match in filter(None, map(_STL_LINE.match, _text(data))):
        key = match[1].lower()
        if key == "vertex":
            rows.append(match[2])
        elif key == "solid":
            name = match[2].strip()
        elif rows:
            if len(rows) % 3:
                raise ValueError("a facet does not have three vertices")
            yield name, {"vertices": np.loadtxt(rows), "faces": np.arange(len(rows)).reshape(-1, 3)}
            rows = []
    if key != "endsolid":
        raise ValueError("it is cut short: the last solid has no endsolid")


def _read_obj(data: bytes) -> _Parts:
    """Hands trimesh only the shape, in the one spelling that it reads without loss."""
    lines, vertices = [], 0
    for line in _text(data).read().replace("\\\n", " ").split("\n"):
        key, *words = line.partition("#")[0].split() or [""]
        key = key.lower()
        if key == "v":
            vertices += 1
            words = words[:3]
        elif key == "f":
            # Negative indices count back from the latest vertex, not from the file's last.
            indices = [int(word.partition("/")[0]) for word in words]
            words = [str(i if i > 0 else vertices + 1 + i) for i in indices]
        elif key != "o":
            continue
        lines.append(" ".join([key, *words]))
    stream = io.StringIO("\n".join(lines))
    loaded = obj.load_obj(stream, skip_materials=True, split_objects=True)
    # trimesh returns the objects last first.
    return list(loaded.get("geometry", {}).items())[::-1]


def _read_ply(data: bytes) -> _Parts:
    stream = io.BytesIO(data.removeprefix(codecs.BOM_UTF8))
    return [("", ply.load_ply(stream, fix_texture=False, skip_materials=True))]


READERS: dict[str, Callable[[bytes], _Parts]] = {
    ".stl": _read_stl,
    ".obj": _read_obj,
    ".ply": _read_ply,
}
