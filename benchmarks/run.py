"""Builds and runs the benchmarks, and prints ours beside the peers'. See docs/performance.md."""

import argparse
import functools
import itertools
import json
import os
import platform
import re
import shutil
import subprocess
import sys
from pathlib import Path

import command_times
import host_times
import page
import peers
import table

ROOT = Path(__file__).resolve().parent.parent

# The programs that hold each case's rows.
CASES = {
    **dict.fromkeys(["P1", "P2"], ("lists",)),
    **dict.fromkeys(["P3", "P4"], ("sweeps",)),
    "P5": ("lists",),
    **dict.fromkeys(["P6", "P7", "P8", "P9", "P10", "P11", "P12"], ("advance",)),
    "P13": ("sweeps", "advance"),
    "P14": ("domain",),
    "P15": (),
    "P16": ("lists",),
    "overlap": ("domain",),
    "coupled": ("transport",),
    "sizes": ("advance",),
    "memory": ("lists",),
    "device": ("device",),
    "survey": ("survey", "advance", "io"),
    "commands": (),
}
WITHOUT_GPU = ["P13", "P15", "P16", "survey", "commands"]
DRY_SHRINK = 8


def parse_options():
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    add = parser.add_argument
    add("cases", nargs="*", metavar="CASE[:ROW]", help=f"{' '.join(CASES)}; ROW is part of a name")
    add("--build", type=Path, default=ROOT / "build/bench", metavar="DIR", help="the build tree")
    add("--peers", type=Path, metavar="DIR", help="keeps the peers' sources (default: in the tree)")
    add("--output", type=Path, metavar="FILE", help="the rows as JSON (default: in the tree)")
    add("--dry", action="store_true", help="only check the results, on small grids on the CPU")
    add("--publish", nargs="+", type=Path, metavar="FILE", help="only write these rows to the docs")
    options = parser.parse_args()
    options.gpu = not options.dry and bool(shutil.which("nvidia-smi") or Path("/dev/kfd").exists())
    everything = options.gpu or options.dry
    options.cases = [case.partition(":")[::2] for case in options.cases] or [
        (case, "") for case in CASES if everything or case in WITHOUT_GPU
    ]
    for case, _ in options.cases:
        if case not in CASES:
            parser.error(f"no case '{case}'; there are {', '.join(CASES)}")
        if not everything and case not in WITHOUT_GPU:
            parser.error(f"{case} needs a GPU; --dry checks it on the CPU")
    if options.dry:
        options.cases = [
            c for c in options.cases if c[0] not in ("P15", "memory", "device", "commands")
        ]
    options.peers = (options.peers or options.build / "generated").resolve()
    options.output = options.output or options.build / "results.json"
    return options


def build(options, programs):
    """A program that does not compile is left out, so that it fails only its own cases."""
    peers.generate_all(options.peers, programs)
    settings = {
        "CMAKE_BUILD_TYPE": "Release",
        "LIMEN_PYTHON": sys.executable,
        "LIMEN_GPU": "AUTO" if options.gpu else "OFF",
        "LIMEN_BUILD_TESTS": "OFF",
        "LIMEN_BUILD_EXAMPLES": "OFF",
        "LIMEN_BENCHMARK_PEERS": options.peers,
        "LIMEN_BENCHMARK_SHRINK": DRY_SHRINK if options.dry else 1,
    }
    configure = ["cmake", "-S", ROOT, "-B", options.build, "-G", "Ninja", "--log-level=WARNING"]
    configure += [f"-D{name}={value}" for name, value in settings.items()]
    if subprocess.run(configure, stdout=sys.stderr).returncode != 0:
        sys.exit(2)
    targets = [f"bench_{program}" for program in sorted(programs)]
    for target in targets:
        (options.build / "bin" / target).unlink(missing_ok=True)  # never time a stale program
    command = ["cmake", "--build", options.build, "--target", *targets, "--", "-k0", "--quiet"]
    subprocess.run(command, stdout=sys.stderr)


def program_rows(program: Path, case, part):
    """A process for each case, as a fault on the GPU spoils all later calls of its process."""
    failure = {"case": case, "name": program.name}
    if not program.exists():
        yield failure | {"error": "was not built"}
        return
    environment = {"OMP_PROC_BIND": "true"} | os.environ
    with subprocess.Popen([program, case, part], stdout=subprocess.PIPE, env=environment) as run:
        yield from (json.loads(line) for line in run.stdout if line.endswith(b"\n"))
    if run.returncode not in (0, 1):
        yield failure | {"error": f"ended with status {run.returncode}"}


def with_figures(row, measure):
    try:
        return row if "error" in row else row | measure(row)
    except Exception as error:  # Whatever the peer raises fails this row alone.
        return row | {"error": f"{type(error).__name__}: {error}"}


_peer_list = functools.cache(host_times.peer_list)


def peer_list_figures(row):
    seconds, count = _peer_list(tuple(map(int, row["name"].split()[-1].split("x"))))
    if count != row["count"]:
        raise ValueError(f"we list {row['count']} links, and the peer {count}")
    return {"peer": seconds * 1e6}


def case_rows(options, case, part):
    if case == "P15":
        for peer in host_times.GENERATED:
            row = {"case": case, "name": f"generating {peer.name}", "target_ratio": 2}
            if part in row["name"]:
                yield with_figures(row, lambda _, peer=peer: host_times.generation_row(peer))
    if case == "commands":
        yield from command_times.rows(options.build, part)
    for program in CASES[case]:
        for row in program_rows(options.build / f"bin/bench_{program}", case, part):
            yield with_figures(row, peer_list_figures) if case == "P16" else row


def processor():
    found = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return found[1] if found else platform.machine()


def main():
    """Returns 0 if every row met its target, else 1."""
    options = parse_options()
    if options.publish:
        try:
            page.publish(options.publish, ROOT / "docs/performance.md", list(CASES))
        except (OSError, ValueError) as error:
            print(f"scripts/bench: {error}", file=sys.stderr)
            return 2
        return 0
    programs = {program for case, _ in options.cases for program in CASES[case]}
    if any(case == "commands" for case, _ in options.cases):
        programs.add("lists")  # whose build has the commands for both sides' kernels
    if programs:
        build(options, programs)
    options.output.parent.mkdir(parents=True, exist_ok=True)
    results = {"peers": peers.versions(), "host": processor(), "rows": []}
    print(table.HEADER)
    for case, part in options.cases:
        found = case_rows(options, case, part)
        first = next(found, {"case": case, "name": part, "error": "no such row"})
        for row in itertools.chain([first], found):
            checked = options.dry and "error" not in row
            row["verdict"] = "agree" if checked else table.verdict(row)
            results["rows"].append(row)
            print(table.line(row), flush=True)
            options.output.write_text(json.dumps(results, indent=1) + "\n")
    if not options.dry and (ranked := table.ranked(results["rows"])):
        print("\nBy distance:", *map(table.line, ranked), sep="\n")
    devices = sorted({row["device"] for row in results["rows"] if "device" in row})
    print("; ".join([*devices, results["host"], results["peers"]]))
    return int(any(row["verdict"].isupper() for row in results["rows"]))


if __name__ == "__main__":
    sys.exit(main())
