"""Runs clang-tidy on the hand-written sources of a build tree, joined as that tree joins them.

Usage: tidy.py TREE PATTERN [FLAG...]. PATTERN selects sources by their path in the checkout, and
each FLAG is added to the compiler's.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# The checks of such declarations take any file but the one that is compiled for a header.
NEEDS_OWN_RUN = re.compile(r"^ *(using \S+;|namespace \w+ =)|^using namespace", re.M)
# The compiler's own files, and its precompiled headers, which only it can read.
LEFT_OUT = re.compile(r' (-[oc]|-include|-Xclang -include\S* -Xclang) ("[^"]*"|\S+)')


def sources_of(file, tree):
    """The hand-written ones among a compiled file, or among those that it joins."""
    files = [file]
    if file.is_relative_to(tree):
        names = re.findall(r'^#include "(.+\.(?:cpp|cu))"', file.read_text("utf-8"), re.M)
        files = [(file.parent / name).resolve() for name in names]
    elsewhere = tree, ROOT / "generated"
    return [file for file in files if not any(map(file.is_relative_to, elsewhere))]


def files_to_check(sources, joined):
    """Writes `joined`, if some sources can share one reading of their headers."""
    together = [file for file in sources if not NEEDS_OWN_RUN.search(file.read_text("utf-8"))]
    if len(together) < 2:
        return sources
    lines = (f'#include "{file}"  // NOLINT(bugprone-suspicious-include)\n' for file in together)
    joined.write_text("".join(lines), "utf-8")
    return [joined, *(file for file in sources if file not in together)]


def commands(tree, pattern, flags):
    for entry in json.loads((tree / "compile_commands.json").read_text("utf-8")):
        file = Path(entry["file"]).resolve()
        sources = sources_of(file, tree) if file.exists() else []
        sources = [path for path in sources if re.search(pattern, str(path.relative_to(ROOT)))]
        _, *own_flags = shlex.split(LEFT_OUT.sub("", entry["command"]))
        for checked in files_to_check(sources, file.with_stem(f"{file.stem}_tidy")):
            yield ["clang-tidy", "--quiet", checked, "--", *own_flags, *flags]


def passes(command):
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout, result.stderr, sep="", flush=True)
    return result.returncode == 0


if __name__ == "__main__":
    tree, pattern, *flags = sys.argv[1:]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(passes, commands(Path(tree).resolve(), pattern, flags)))
    sys.exit(0 if results and all(results) else 1)
