"""Voxel images, as NumPy arrays or TIFF stacks, become flags."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from numpy.typing import NDArray

from limen.errors import SpecError
from limen.voxelize.voxels import Voxels, check_bodies, check_shape, distinct

TIFF = (".tif", ".tiff")
SUFFIXES = (".npy", *TIFF)


def from_images(
    paths: Sequence[Path], cells: int | None, *, merge: bool, threshold: float | None
) -> Voxels:
    images = _volumes(paths)
    size = np.array(images[0][1].shape)
    spacing = float(size.max() / (cells or size.max()))
    shape = np.maximum(np.rint(size / spacing), 1).astype(int)
    check_shape(shape[::-1].tolist())
    # In pixels, whose centres lie at their indices.
    first = (size - 1 - (shape - 1) * spacing) / 2
    z, y, x = (
        np.floor(start + 0.5 + spacing * np.arange(count)).astype(int)
        for start, count in zip(first, shape, strict=True)
    )

    flags = np.zeros(shape, dtype=np.uint8)
    names: list[str] = []
    for path, image in images:
        if threshold is not None:
            image = image >= threshold
        labels = _labels(path, image)
        known = len(names)
        one = merge or len(labels) == 1
        names += [path.stem] if one else [f"{path.stem}_{int(label)}" for label in labels]
        check_bodies(len(names), "a grey image needs --threshold, and --merge joins labels")
        for plane, source in zip(flags, z, strict=True):
            values = image[source][np.ix_(y, x)]
            solid = values != 0
            plane[solid] = known + 1 + (0 if one else np.searchsorted(labels, values[solid]))
    silhouette = [float(np.count_nonzero(flags.any(axis=axis))) for axis in (2, 1, 0)]
    return Voxels(flags, distinct(names), spacing, first[::-1].tolist(), silhouette)


def _volumes(paths: Sequence[Path]) -> list[tuple[Path, NDArray[Any]]]:
    """Arrays [z, y, x] of one shape. TIFF files of one slice each make one stack."""
    images = [(path, _read(path)) for path in paths]
    for path, image in images:
        if image.shape != images[0][1].shape:
            sizes = [" x ".join(map(str, one.shape[::-1])) for one in (image, images[0][1])]
            raise SpecError(f"{path} has {sizes[0]} voxels, but {paths[0]} has {sizes[1]}")
    if len(images[0][1]) > 1 or any(path.suffix.lower() not in TIFF for path in paths):
        return images
    check_shape([*images[0][1].shape[:0:-1], len(images)])
    slices = {str(path): image for path, image in images}
    order = tifffile.natural_sorted(slices)
    return [(Path(order[0]), np.concatenate([slices[name] for name in order]))]


def _read(path: Path) -> NDArray[Any]:
    try:
        image = _read_tiff(path) if path.suffix.lower() in TIFF else _read_array(path)
    except (SpecError, MemoryError):
        raise
    except Exception as error:  # Each codec has errors of its own.
        raise SpecError(f"{path} cannot be read as an image: {error}") from None
    if image.ndim not in (2, 3) or not image.size or image.dtype.kind not in "biuf":
        raise SpecError(
            f"{path} holds {image.dtype} of shape {image.shape[::-1]}, "
            "not real numbers along two or three axes"
        )
    check_shape(image.shape[::-1])
    if image.dtype.kind == "f" and np.isnan(image).any():
        raise SpecError(f"{path} holds NaN")
    return image if image.ndim == 3 else image[None]


def _read_array(path: Path) -> NDArray[Any]:
    return np.asarray(np.lib.format.open_memmap(path, mode="r").T)


def _read_tiff(path: Path) -> NDArray[Any]:
    with tifffile.TiffFile(path) as file:
        series = file.series
        if series[0].axes.endswith("S"):
            raise SpecError(f"{path} is in colour; save it as grey values or labels")
        check_shape([*series[0].shape[::-1], len(series)])
        # A stack that was written page by page has a series for each.
        return series[0].asarray() if len(series) == 1 else np.stack([s.asarray() for s in series])


def _labels(path: Path, image: NDArray[Any]) -> NDArray[Any]:
    """The values that stand for bodies."""
    found = np.empty(0, dtype=image.dtype)
    for plane in image:
        found = np.union1d(found, plane[plane != 0])
        if found.dtype.kind == "f" and not np.all(np.isfinite(found) & (found == np.rint(found))):
            raise SpecError(f"{path} holds fractions, not labels; give --threshold")
    return found
