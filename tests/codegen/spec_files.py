"""Writes specs to files, and runs the command on them."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

from limen.driver import derive, emit

ROOT = Path(__file__).resolve().parents[2]

HEAD = """\
from limen import *
u, v, n, w = Field("u"), Field("v", 3), Field("n", dtype=int), Field("w", dtype=complex)
f, j = Field("f", lattice=D2Q9), Field("j", faces=D3Q7); \
alpha, value = Parameter("alpha"), Payload("value")
"""


def write_spec(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(HEAD + textwrap.dedent(text), encoding="utf-8")
    return path


def sweep_text(result, name="Step"):
    return f"@sweep\ndef {name}():\n    return {result}\n"


def boundary_text(result, stencil="D3Q7"):
    return f"@boundary({stencil})\ndef Wall(link):\n    return {result}\n"


def run_python(*arguments, folder=ROOT, **environment):
    paths = [str(ROOT / "codegen"), *os.environ.get("PYTHONPATH", "").split(os.pathsep)]
    return subprocess.run(
        [sys.executable, *map(str, arguments)],
        cwd=folder,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, paths)), **environment},
        capture_output=True,
        text=True,
        check=False,
    )


def header(kernel):
    return emit(derive(kernel), "spec")[f"{kernel.name}.hpp"]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}
