"""Times the command line and the compilers, in a process each, side by side.

A time is the processor time of one run, with that of its children.
"""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

LIMEN = (sys.executable, "-m", "limen")
COMMITTED = Path(__file__).resolve().parent.parent / "generated"
# No command can be quicker.
START = (sys.executable, "-c", "import sympy, jinja2")


def _seconds(command):
    with tempfile.TemporaryDirectory() as folder:
        child = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise RuntimeError(f"{shlex.join(command)} failed")
    return usage.ru_utime + usage.ru_stime


def _in_f32_alone(command, source: Path, folder: Path):
    """The same on what `precisions=["f32"]` would have generated."""
    statements = source.read_text().split(";")
    (folder / source.name).write_text(";".join(s for s in statements if "double" not in s))
    return tuple(str(folder / source.name) if word == str(source) else word for word in command)


def _compilations(build: Path):
    """By the source's name: the build's own command, with its output in the current folder."""
    found = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = Path(entry["file"])
        if source.parent != COMMITTED and not source.name.startswith("Peer"):
            continue
        words = shlex.split(entry["command"])
        words[words.index("-o") + 1] = "kernel.o"
        if "--options-file" in words:
            at = words.index("--options-file") + 1
            words[at] = str(Path(entry["directory"], words[at]))
        found[source.name] = tuple(words)
    return found


def _pairs(build: Path, folder: Path):
    """Yields a name, our command, those of the yardstick, and what they stand for."""
    for name, *words in (
        ("init", "project"),
        ("list", "limen.library"),
        ("show", "limen.library"),
        ("generate", "limen.library", "-o", "kernels"),
        ("check", "limen.library", "-o", str(COMMITTED)),
    ):
        title = f"limen {name}" + (", all shipped kernels" if name != "init" else "")
        yield title, (*LIMEN, name, *words), [START], "importing SymPy"
    commands = _compilations(build)
    for kernel in ("TrtD3Q19", "NoSlipD3Q19"):
        for device, suffix in (("CPU", ".cpp"), ("GPU", ".cu")):
            peer = "Peer" + kernel.replace("NoSlipD3Q19", "TrtD3Q19NoSlip")
            if peer + suffix not in commands:
                continue
            title, ours = f"{device}, compiling {kernel} in f32", commands[kernel + suffix]
            theirs = [
                (*commands[peer + p + suffix], "-DFIRST_VARIANT_ONLY") for p in ("", "Double")
            ]
            alone = _in_f32_alone(ours, COMMITTED / (kernel + suffix), folder)
            yield title, alone, theirs[:1], "the peer's"
            yield f"{title} and f64", ours, theirs, "the peer's two"


def rows(build: Path, part: str):
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        pairs = [pair for pair in _pairs(build, Path(folder)) if part in pair[0]]
        commands = {command for _, ours, others, _ in pairs for command in (ours, *others)}
        runs = {command: pool.submit(_seconds, command) for command in commands}
    for name, ours, others, against in pairs:
        row = {"case": "commands", "name": name, "unit": "s", "against": against}
        try:
            peer = sum(runs[other].result() for other in others)
            yield row | {"ours": runs[ours].result(), "peer": peer}
        except (OSError, RuntimeError) as error:
            yield row | {"error": str(error)}
