"""The times that only Python can take: generating a kernel, and the peer's list builder.

Each is the median processor time of three fresh processes, without their imports.
"""

import contextlib
import io
import multiprocessing
import os
import statistics
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import peers

SPEC = """from limen import {lattice}, lbm
model = lbm.Model({lattice}, lbm.{collision}, precisions=("f16", "f32", "f64"))
Step = lbm.stream_collide(model, "Step")
"""
GENERATED = {
    peers.Peer("Trt", "D3Q19"): "TRT(), compressible=False",
    peers.Peer("Cumulant", "D3Q27"): "Cumulant()",
}


def generation_row(peer):
    ours, theirs = (_median(job, peer)[0] for job in (_our_generation, _peer_generation))
    return {"unit": "s", "ours": ours, "peer": theirs}


def peer_list(size):
    """The seconds that lbmpy takes to list the D3Q19 links of a box, and their number."""
    return _median(_peer_list, size)


def _median(job, argument):
    peers.import_before_workers()
    context = multiprocessing.get_context("spawn")
    with contextlib.ExitStack() as stack:
        pools = [stack.enter_context(ProcessPoolExecutor(1, context)) for _ in range(3)]
        runs = [pool.submit(_from_cold, job, argument) for pool in pools]
        return statistics.median_low(run.result() for run in runs)


def _from_cold(job, argument):
    with tempfile.TemporaryDirectory() as folder:
        os.environ["PYSTENCILS_CACHE_DIR"] = folder
        work = job(argument, Path(folder))
        start = time.process_time()
        with contextlib.redirect_stdout(io.StringIO()):
            result = work()
        return time.process_time() - start, result


def _our_generation(peer, folder):
    import limen.lbm  # noqa: F401
    from limen.cli import main

    spec = folder / "step.py"
    spec.write_text(SPEC.format(lattice=peer.lattice, collision=GENERATED[peer]))

    def work():
        if main(["generate", str(spec), "-o", str(folder / "generated")]) != 0:
            raise RuntimeError("limen generate failed")

    return work


def _peer_generation(peer, _folder):
    import lbmpy  # noqa: F401

    return lambda: len(peers.kernel(peer, peers.options_for("CUDA", peer.number)).get_c_code())


def _peer_list(size, _folder):
    import lbmpy
    import numpy as np
    from pystencils.boundaries import createindexlist

    if not createindexlist.cython_funcs_available:
        raise RuntimeError("lbmpy's compiled list builder needs Cython")
    wall, fluid = 1, 2
    flags = np.full([n + 2 for n in size], wall, np.uint32, order="F")
    flags[1:-1, 1:-1, 1:-1] = fluid
    stencil = lbmpy.LBStencil(lbmpy.Stencil.D3Q19)
    return lambda: len(createindexlist.create_boundary_index_list(flags, stencil, wall, fluid))
