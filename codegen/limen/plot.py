"""`limen plot`: draws one slice of a VTKHDF image, and reads no more of it than that."""

import argparse
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure
from numpy.typing import NDArray

from limen.errors import SpecError

AXES = "xyz"
MASK = "domain"


@dataclass(frozen=True)
class Slice:
    values: NDArray[np.float64]  # rows run along the second of `axes`; NaN outside the domain
    axes: tuple[str, str]
    extent: tuple[float, float, float, float]
    quantity: str
    place: str


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="VTKHDF image data")
    parser.add_argument("--field", metavar="NAME", help="by default the file's first")
    parser.add_argument(
        "--component", type=int, metavar="K", help="from 0; by default the magnitude of all"
    )
    parser.add_argument(
        "--axis", type=str.lower, choices=list(AXES), default="z", help="the slice's normal (z)"
    )
    parser.add_argument(
        "--index", type=int, metavar="N", help="the layer along that axis; by default the middle"
    )
    parser.add_argument(
        "-o", "--output", type=Path, metavar="PICTURE", help="PNG, SVG or PDF; by default FILE.png"
    )


def run(options: argparse.Namespace) -> int:
    cut = read_slice(options.file, options.field, options.component, options.axis, options.index)
    picture = options.output or options.file.with_suffix(".png")
    if picture.exists() and picture.samefile(options.file):
        raise SpecError(f"{picture}: the picture would overwrite the data; name another with -o")
    if picture.suffix.lower() not in {".png", ".svg", ".pdf"}:
        raise SpecError(f"{picture}: a picture's name must end in .png, .svg or .pdf")
    draw(cut).savefig(picture, dpi=150, bbox_inches="tight")
    print(f"wrote {picture}: {cut.quantity} at {cut.place}")
    return 0


def read_slice(
    path: Path, field: str | None, component: int | None, axis: str, index: int | None
) -> Slice:
    path.open("rb").close()  # for the system's own word on a file that cannot be opened
    try:
        with h5py.File(path, "r") as file:
            if "VTKHDF/PointData" not in file or "WholeExtent" not in file["VTKHDF"].attrs:
                raise SpecError("it is not VTKHDF image data with point arrays, as --output writes")
            return _slice_of(file["VTKHDF"], field, component, AXES.index(axis), index)
    except SpecError as error:
        raise SpecError(f"{path}: {error}") from None
    except (OSError, KeyError, RuntimeError, ValueError) as error:
        raise SpecError(f"{path}: it is truncated, damaged or not HDF5: {error}") from None


def _slice_of(
    image: h5py.Group, field: str | None, component: int | None, normal: int, index: int | None
) -> Slice:
    arrays = image["PointData"]
    field = next(iter(arrays), "") if field is None else field
    if field not in list(arrays):
        raise SpecError(f"there is no field '{field}', only {', '.join(arrays) or 'none'}")
    first, last = np.reshape(image.attrs["WholeExtent"], (3, 2)).T
    size = [int(n) for n in last - first + 1]
    index = size[normal] // 2 if index is None else index
    if not 0 <= index < size[normal]:
        raise SpecError(f"--index must be from 0 to {size[normal] - 1} along {AXES[normal]}")

    layer = _layer(arrays[field], size, normal, index)
    count = layer.shape[-1]
    if component is not None and not 0 <= component < count:
        raise SpecError(f"--component must be from 0 to {count - 1} for '{field}'")
    if component is None and count > 1:
        values, quantity = np.hypot.reduce(layer, axis=-1), f"|{field}|"
    else:
        values, quantity = layer[..., component or 0], field + f"[{component}]" * (count > 1)
    if field != MASK and MASK in arrays and arrays[MASK].dtype == np.uint8:
        values[_layer(arrays[MASK], size, normal, index)[..., 0] == 0] = np.nan

    spacing = image.attrs["Spacing"]
    low = image.attrs["Origin"] + (first - 0.5) * spacing
    high = low + size * spacing
    a, b = (other for other in range(3) if other != normal)
    place = f"{AXES[normal]} = {low[normal] + (index + 0.5) * spacing[normal]:g}"
    if "FieldData/step" in image:
        place += f", step {image['FieldData/step'][0]}"
    return Slice(values, (AXES[a], AXES[b]), (low[a], high[a], low[b], high[b]), quantity, place)


def _layer(array: h5py.Dataset, size: list[int], normal: int, index: int) -> NDArray[np.float64]:
    """Rows, columns and components. The file lacks the axes that have only one layer."""
    stored = [axis for axis in (2, 1, 0) if size[axis] > 1]
    values = array[tuple(index if axis == normal else slice(None) for axis in stored)]
    shape = [size[axis] for axis in (2, 1, 0) if axis != normal]
    return np.asarray(values, dtype=np.float64).reshape(*shape, -1)


def draw(cut: Slice) -> Figure:
    """Values of both signs get colours that are white at 0. Cells without a value are grey."""
    finite = cut.values[np.isfinite(cut.values)]
    low, high = (finite.min(), finite.max()) if finite.size else (0, 1)
    signed = low < 0 < high
    if signed:
        low, high = min(low, -high), max(high, -low)
    colours = colormaps["coolwarm" if signed else "viridis"].with_extremes(bad="grey")

    figure = Figure(figsize=(8, 6), layout="compressed")
    plot = figure.subplots()
    image = plot.imshow(cut.values, colours, vmin=low, vmax=high, origin="lower", extent=cut.extent)
    plot.set(xlabel=cut.axes[0], ylabel=cut.axes[1])
    plot.set_title(f"{cut.quantity} at {cut.place}", parse_math=False)
    figure.colorbar(image)
    return figure
