"""Writes the HDF5 file that docs/geometry.md describes, whole or not at all."""

import io
import os
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from limen.errors import SpecError
from limen.voxelize.voxels import BRICK, Voxels

FORMAT = b"limen voxels"
VERSION = 1


def check_target(path: Path, inputs: Sequence[Path]) -> None:
    """Refuses a path whose contents `limen voxelize` could not make again."""
    if not path.exists():
        if not path.resolve().parent.is_dir():
            raise SpecError(f"{path}: the folder for the output does not exist")
    elif any(path.samefile(source) for source in inputs):
        raise SpecError(f"{path}: the output is also an input")
    elif not path.is_file() or (path.stat().st_size and not _is_voxel_file(path)):
        raise SpecError(f"{path} exists and is no voxel file; remove it, or choose another output")


def write(path: Path, voxels: Voxels) -> None:
    target = path.resolve()
    try:
        with tempfile.TemporaryDirectory(prefix=".limen-", dir=target.parent) as folder:
            aside = Path(folder, "voxels")
            with aside.open("wb") as file:
                file.write(_encode(voxels))
                file.flush()
                os.fsync(file.fileno())
            aside.replace(target)
    except OSError as error:
        raise SpecError(f"{path}: {error.strerror}") from None


def _is_voxel_file(path: Path) -> bool:
    try:
        with h5py.File(path, "r") as file:
            return np.array_equal(file.attrs.get("format"), FORMAT)
    except OSError:
        return False


def _encode(voxels: Voxels) -> memoryview:
    """In memory, as HDF5 does not recover from a full disk."""
    buffer = io.BytesIO()
    # The format of HDF5 1.10 has a checksum on each of its own structures.
    with h5py.File(buffer, "w", libver=("v110", "v110")) as file:
        file.attrs["format"] = np.bytes_(FORMAT)
        file.attrs["version"] = np.int32(VERSION)
        file.attrs["spacing"] = voxels.spacing
        file.attrs["origin"] = voxels.origin
        file.attrs["silhouette"] = voxels.silhouette
        names = [name.encode() for name in voxels.names]
        text = h5py.string_dtype("utf-8", max(map(len, names)) + 1)
        _store(file, "flags", voxels.flags, BRICK)
        _store(file, "bodies/name", np.array(names, dtype=text))
        _store(file, "bodies/cells", np.array(voxels.cells_of_bodies(), dtype=np.int64))
        if voxels.walls is not None:
            for name, values in voxels.walls._asdict().items():
                _store(file, f"walls/{name}", values)
    return buffer.getbuffer()


def _store(file: h5py.File, name: str, values: NDArray[Any], chunk: int = 8192) -> None:
    file.create_dataset(
        name,
        data=values,
        chunks=tuple(min(chunk, side) for side in values.shape),
        compression="gzip",
        compression_opts=1,
        shuffle=True,
        fletcher32=True,
        track_times=False,
    )
