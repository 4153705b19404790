"""Times `limen voxelize` on meshes of a million triangles, and reads its peak memory."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

SECONDS, BYTES = 60, 4e9
CASES = {
    "sphere": ("sphere.stl", "stl"),
    "ascii": ("sphere.stl", "stl_ascii"),
    "obj": ("sphere.obj", "obj"),
    "spheres": ("spheres.ply", "ply"),
}


def write_mesh(path, file_type):
    """Returns the count of triangles and their volume."""
    import numpy as np
    import trimesh

    if path.stem == "sphere":
        mesh = trimesh.creation.icosphere(8)
    else:
        ball = trimesh.creation.icosphere(4, 0.45)
        mesh = trimesh.util.concatenate(
            [ball.copy().apply_translation(centre) for centre in np.ndindex(6, 6, 6)]
        )
    mesh.export(path, file_type)
    return len(mesh.faces), mesh.volume


def measure(case, cells, folder):
    name, file_type = CASES[case]
    # In a process of its own, or the command's peak would start at this one's.
    with ProcessPoolExecutor(1) as pool:
        triangles, volume = pool.submit(write_mesh, folder / name, file_type).result()
    command = [sys.executable, "-m", "limen", "voxelize", folder / name, "--cells", str(cells)]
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
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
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
