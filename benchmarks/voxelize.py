"""Times `limen voxelize` on meshes of a million triangles and on images, with its peak memory."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import tifffile
import trimesh
from trimesh import creation

SECONDS, BYTES = 60, 4e9


def oblique(mesh):
    return mesh.apply_transform(trimesh.transformations.euler_matrix(0.6, 0.7, 0.4))


def balls(count, side, subdivisions, radius):
    ball = creation.icosphere(subdivisions, radius)
    centres = np.array(list(np.ndindex(side, side, side)))[:count, None]
    first = len(ball.vertices) * np.arange(count)[:, None, None]
    return trimesh.Trimesh(
        (ball.vertices + centres).reshape(-1, 3), (ball.faces + first).reshape(-1, 3)
    )


def wing(points):
    """A NACA 0012 profile. Each triangle runs the whole span, or from the nose across an end."""
    angle = np.linspace(0, 2 * np.pi, points, endpoint=False)
    x = (1 - np.cos(angle)) / 2
    half = 0.6 * (0.2969 * np.sqrt(x) + np.polyval([-0.1036, 0.2843, -0.3516, -0.126, 0], x))
    profile = 100 * np.column_stack([x, -np.sign(np.sin(angle)) * half])
    fan = [(0, i, i + 1) for i in range(1, points - 1)]
    return creation.extrude_triangulation(profile, fan, 200)


def ball_image(side):
    """Grey values with noise, as from a scanner: about 3,000 in a ball, and 1,000 around it."""
    z, y, x = (axis.astype(np.float32) - (side - 1) / 2 for axis in np.ogrid[:side, :side, :side])
    noise = np.random.default_rng(0).integers(900, 1100, (side,) * 3, dtype=np.uint16)
    return noise + np.uint16(2000) * (x * x + y * y + z * z < (side / 2) ** 2)


SHAPES = {
    "sphere": lambda: creation.icosphere(8),
    "spheres": lambda: balls(216, 6, 4, 0.45),
    "grains": lambda: balls(12_500, 24, 1, 0.3),
    "cylinder": lambda: creation.cylinder(50, 100, sections=250_000),
    "oblique_cylinder": lambda: oblique(creation.cylinder(50, 100, sections=250_000)),
    "cone": lambda: oblique(creation.cone(50, 100, sections=500_000)),
    "pipe": lambda: oblique(creation.annulus(9, 10, 500, sections=125_000)),
    "wing": lambda: oblique(wing(250_002)),
}
# The file's name, and what trimesh needs to write it.
FORMATS = {
    "stl": ("a.stl", {}),
    "ascii_stl": ("a.stl", {"file_type": "stl_ascii"}),
    "obj": ("a.obj", {"include_normals": True}),
    "ply": ("a.ply", {}),
    "ascii_ply": ("a.ply", {"encoding": "ascii"}),
}
IMAGES = ["npy", "tiff", "tiff_slices"]
CASES = [*SHAPES, *list(FORMATS)[1:], *IMAGES]


def write_input(case, cells, folder):
    """Returns the command's arguments, the count of triangles, and their volume."""
    if case not in IMAGES:
        mesh = SHAPES.get(case, SHAPES["sphere"])()
        name, options = FORMATS.get(case, FORMATS["stl"])
        mesh.export(folder / name, **options)
        merge = ["--merge"] if case == "grains" else []
        return [folder / name, *merge], len(mesh.faces), abs(mesh.volume)
    image = ball_image(cells)
    if case == "npy":
        np.save(folder / "a.npy", image)
    else:
        for index, part in enumerate([image] if case == "tiff" else image):
            tifffile.imwrite(folder / f"{index}.tif", part, compression="lzw")
    return [*folder.iterdir(), "--threshold", "2000"], 0, np.pi / 6 * cells**3


def measure(case, cells, folder):
    # In a process of its own, or the command's peak would start at this one's.
    with ProcessPoolExecutor(1) as pool:
        arguments, triangles, volume = pool.submit(write_input, case, cells, folder).result()
    command = [sys.executable, "-m", "limen", "voxelize", *arguments, "--cells", str(cells)]
    start = time.perf_counter()
    with subprocess.Popen(
        [*command, "-o", folder / "out.h5", "--json"], stdout=subprocess.PIPE
    ) as child:
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"limen voxelize failed on {case}")
    report = json.loads(output)
    return {
        "case": case,
        "triangles": triangles,
        "seconds": round(time.perf_counter() - start, 1),
        "cpu_seconds": round(usage.ru_utime + usage.ru_stime, 1),
        "peak_bytes": usage.ru_maxrss * 1024,
        "file_bytes": (folder / "out.h5").stat().st_size,
        "volume_error": report["solid_cells"] * report["spacing"] ** 3 / volume - 1,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=CASES)
    parser.add_argument("--cells", type=int, default=512)
    options = parser.parse_args()
    missed = []
    for case in options.cases:
        with tempfile.TemporaryDirectory() as folder:
            result = measure(case, options.cells, Path(folder))
        print(json.dumps(result), flush=True)
        if result["seconds"] >= SECONDS or result["peak_bytes"] >= BYTES:
            missed.append(case)
    if missed:
        sys.exit(f"over {SECONDS} s or {BYTES / 1e9:g} GB: {', '.join(missed)}")


if __name__ == "__main__":
    main()
