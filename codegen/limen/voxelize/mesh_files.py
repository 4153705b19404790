"""Reads STL, OBJ and PLY files as named sets of triangles."""

import codecs
import io
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from trimesh.exchange import obj, ply, stl
from trimesh.geometry import triangulate_quads

from limen.errors import SpecError
from limen.voxelize.voxels import Reals

LARGEST_FILE = 2**30
_STL_HEADER, _STL_TRIANGLE = 84, 50
_STL_LINE = re.compile(r"\s*(solid|vertex|endsolid)(.*)", re.IGNORECASE)


def read_parts(path: Path) -> dict[str, Reals]:
    """Each named part's corners, as [triangle, corner, axis]."""
    if path.stat().st_size > LARGEST_FILE:
        raise SpecError(f"{path} is larger than the limit for a mesh, 1 GiB")
    data = path.read_bytes()
    try:
        loaded = READERS[path.suffix.lower()](data)
        parts = {
            name: np.asarray(part["vertices"], dtype=float)[triangulate_quads(part["faces"])]
            for name, part in loaded.get("geometry", {"": loaded}).items()
            if len(part.get("faces", ()))
        }
    except MemoryError:
        raise
    except Exception as error:  # trimesh lets through whatever its parsers run into.
        raise SpecError(f"{path} is no valid {path.suffix[1:].upper()} file: {error}") from None
    if not parts:
        raise SpecError(f"{path} holds no triangles")
    if not all(part.shape[1:] == (3, 3) and np.isfinite(part).all() for part in parts.values()):
        raise SpecError(f"{path} has a vertex that is not three finite numbers")
    return parts


def _text(data: bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", errors="replace")


def _read_stl(data: bytes) -> Any:
    # The word "solid" tells nothing, but a count below 2^24 has a zero byte, which text lacks.
    if b"\0" in data[:_STL_HEADER]:
        promised = int.from_bytes(data[_STL_HEADER - 4 : _STL_HEADER], "little")
        present = max(len(data) - _STL_HEADER, 0) // _STL_TRIANGLE
        if promised != present:
            raise ValueError(f"its header counts {promised} triangles, but it holds {present}")
        return stl.load_stl_binary(io.BytesIO(data[: _STL_HEADER + present * _STL_TRIANGLE]))
    # trimesh keeps many copies of the text, so it gets only the lines that matter. It would also
    # take the name in "endsolid Solid1" for the start of the next part.
    kept, last = io.BytesIO(), "endsolid"
    for line in _text(data):
        if match := _STL_LINE.match(line):
            last = match[1].lower()
            kept.write(f"{last} {'' if last == 'endsolid' else match[2]}\n".encode())
    if last != "endsolid":
        raise ValueError("it is cut short: the last solid has no endsolid")
    kept.seek(0)
    return stl.load_stl_ascii(kept)


def _read_obj(data: bytes) -> Any:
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
    return {"geometry": dict(reversed(loaded.get("geometry", {}).items()))}


def _read_ply(data: bytes) -> Any:
    stream = io.BytesIO(data.removeprefix(codecs.BOM_UTF8))
    return ply.load_ply(stream, fix_texture=False, skip_materials=True)


READERS: dict[str, Callable[[bytes], Any]] = {
    ".stl": _read_stl,
    ".obj": _read_obj,
    ".ply": _read_ply,
}
