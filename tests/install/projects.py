"""A user's folder and shell, which know nothing of limen's checkout."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from manual import ROOT

BUILD = Path(os.environ.get("LIMEN_BUILD_DIR", ROOT / "build")).resolve()
CORES = str(len(os.sched_getaffinity(0)))
GIT = "git -c user.name=User -c user.email=user@example.org -c commit.gpgsign=false"


class Shell:
    def __init__(self, folder, **variables):
        self.folder = folder
        tools = folder / ".tools"
        tools.mkdir(parents=True)
        self.variables = {
            **{name: value for name, value in os.environ.items() if not name.startswith("PYTHON")},
            "PATH": os.pathsep.join(
                [str(tools), str(Path(sys.executable).parent), os.environ["PATH"]]
            ),
            # These only save time.
            "CMAKE_BUILD_TYPE": "Unoptimised",
            "CMAKE_BUILD_PARALLEL_LEVEL": CORES,
            "PIP_COMPILE": "no",
            **variables,
        }

    def run(self, script, succeeds=True):
        """Returns all that the script printed."""
        result = subprocess.run(
            ["bash", "-ec", script],
            cwd=self.folder,
            env=self.variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )
        assert (result.returncode == 0) == succeeds, f"$ {script}\n{result.stdout}"
        return result.stdout

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")

    def offer_limen(self):
        """The command, for a shell that has codegen/ on its PYTHONPATH."""
        python = shlex.quote(sys.executable)
        self.write(".tools/limen", f'#!/bin/sh\nexec {python} -m limen "$@"\n')
        (self.folder / ".tools/limen").chmod(0o755)

    def edit(self, name, old, new):
        text = (self.folder / name).read_text("utf-8")
        assert old in text
        self.write(name, text.replace(old, new))


def snapshot(folder):
    """When each file of a source tree was last written."""
    files = (path for path in folder.rglob("*") if path.is_file())
    return {
        path: path.stat().st_mtime_ns
        for path in files
        if not {"build", ".git"} & set(path.relative_to(folder).parts)
    }


def commit_a_copy_of_limen(folder):
    """A repository of the files as they are now, committed or not."""
    for name in ("cmake", "codegen", "generated", "include", "src", "templates"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("CMakeLists.txt", "LICENSE", "README.md", "pyproject.toml"):
        shutil.copy(ROOT / name, folder)
    script = f"git init -q -b main && git add -A && {GIT} commit -qm limen"
    subprocess.run(script, shell=True, cwd=folder, check=True)
    return folder
