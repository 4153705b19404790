"""The arguments and the report of `limen voxelize`."""

import argparse
import json
import sys
from pathlib import Path

from limen.errors import SpecError
from limen.voxelize import images, voxel_file
from limen.voxelize.mesh_files import READERS
from limen.voxelize.meshes import from_meshes
from limen.voxelize.voxels import LONGEST_SIDE, Voxels


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", nargs="+", type=Path, metavar="INPUT", help="STL, OBJ or PLY; or .npy or TIFF")
    add("--cells", type=int, metavar="N", help="along the longest side; images may keep their own")
    add("-o", "--output", required=True, type=Path, metavar="FILE", help="the HDF5 file to write")
    add("--merge", action="store_true", help="make one body of each input")
    add("--threshold", type=float, metavar="VALUE", help="an image is solid from this value up")
    add("--json", action="store_true", help="print one JSON object")


def run(options: argparse.Namespace) -> int:
    for path in options.inputs:
        if not path.is_file():
            raise SpecError(f"{path}: {'not a' if path.exists() else 'no such'} file")
    voxel_file.check_target(options.output, options.inputs)
    try:
        voxels = _voxelize(options)
        counts = voxels.cells_of_bodies()
        if not any(counts):
            raise SpecError("no cell is solid: the input is empty, or needs more --cells")
        voxel_file.write(options.output, voxels)
    except MemoryError:
        raise SpecError("out of memory; try fewer --cells") from None
    _report(voxels, counts, options)
    return 0


def _voxelize(options: argparse.Namespace) -> Voxels:
    if options.cells is not None and not 1 <= options.cells <= LONGEST_SIDE:
        raise SpecError(f"--cells must be from 1 to {LONGEST_SIDE}, not {options.cells}")
    known = [*READERS, *images.SUFFIXES]
    for path in options.inputs:
        if path.suffix.lower() not in known:
            raise SpecError(f"{path}: the name must end in one of {', '.join(known)}")
    is_mesh = [path.suffix.lower() in READERS for path in options.inputs]
    if not any(is_mesh):
        return images.from_images(
            options.inputs, options.cells, merge=options.merge, threshold=options.threshold
        )
    if not all(is_mesh):
        raise SpecError("meshes and images cannot be mixed, as they share no coordinates")
    if options.cells is None:
        raise SpecError("meshes need --cells")
    if options.threshold is not None:
        raise SpecError("--threshold is for images")
    return from_meshes(options.inputs, options.cells, merge=options.merge)


def _report(voxels: Voxels, counts: list[int], options: argparse.Namespace) -> None:
    shape = voxels.flags.shape[::-1]
    bodies = dict(zip(voxels.names, counts, strict=True))
    if lost := [name for name, count in bodies.items() if not count]:
        reason = "too small for this grid, or hidden by another body"
        print(f"limen: warning: no cell for {', '.join(lost)}: {reason}", file=sys.stderr)
    if options.json:
        report = {
            "shape": shape,
            "solid_cells": sum(counts),
            "thickened_cells": voxels.thickened_cells,
            "spacing": voxels.spacing,
            "origin": voxels.origin,
            "silhouette": voxels.silhouette,
            "bodies": [{"name": name, "cells": count} for name, count in bodies.items()],
        }
        print(json.dumps(report))
        return
    size = " x ".join(map(str, shape))
    print(f"wrote {options.output}: {size} cells of size {voxels.spacing:g}, {sum(counts)} solid")
    for name, count in bodies.items():
        print(f"  {name}: {count} cells")
    if voxels.thickened_cells:
        print(f"{voxels.thickened_cells} of them close parts that are thinner than a cell")
