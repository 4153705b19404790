"""The manual's shell commands for a checkout: each is run, or else its arguments are checked."""

import json
import os
import re
import shlex
import sys

import pytest
from manual import ROOT, take_all
from projects import BUILD, Shell

# The others make projects of their own.
SCRIPTS = take_all(
    lambda block: (
        block.language == "sh" and block.page != "install" and repr(block) != "README/limen.sh"
    )
)

# The page's own tunnel is minutes of work for a CPU.
SHORTER = {"build/bin/wind_tunnel": "--margin 1 --steps 2"}


class Checkout(Shell):
    """An empty folder, but for the programs of this build."""

    def __init__(self, folder):
        super().__init__(folder, PYTHONPATH=str(ROOT / "codegen"))
        self.offer_limen()
        (folder / "build").symlink_to(BUILD)
        (folder / "examples").symlink_to(ROOT / "examples")

    def python_in_root(self, *arguments):
        command = shlex.join([sys.executable, *map(str, arguments)])
        return self.run(f"cd {shlex.quote(str(ROOT))} && {command}")

    def parse(self, script, parser, arguments):
        """Has a Python script read its arguments, and do no more."""
        folder, _, module = script.removesuffix(".py").rpartition("/")
        code = f"import sys; sys.path[0] = {folder!r}; import {module}; {module}.{parser}()"
        self.python_in_root("-c", code, *arguments)


def folder_of_preset(name):
    presets = json.loads((ROOT / "CMakePresets.json").read_text("utf-8"))["configurePresets"]
    (preset,) = (preset for preset in presets if preset["name"] == name)
    return preset["binaryDir"].removeprefix("${sourceDir}/")


def is_program(name):
    return os.access(BUILD / "bin" / name, os.X_OK)


@pytest.mark.parametrize("block", SCRIPTS, ids=repr)
def test_the_commands_work(block, tmp_path, run_example):
    checkout = Checkout(tmp_path)
    tree = "build"
    for line in block.text.splitlines():
        words = shlex.split(line, comments=True)
        if words[0].startswith("scripts/"):
            assert os.access(ROOT / words[0], os.X_OK)
        match words:
            case ["mpirun", "-n", ranks, program, *arguments] if program.startswith("build/bin/"):
                result = run_example(program.removeprefix("build/bin/"), *arguments, ranks=ranks)
                assert result.returncode == 0, result.stderr
            case [program, *_] if program in ("limen", "python") or "build/bin/" in program:
                checkout.run(f"{shlex.join(words)} {SHORTER.get(program, '')}")

            # These would install, build everything, time something or run these tests again.
            case ["pip", "install", package]:
                extra = re.fullmatch(r"\.\[(\w+)\]", package)[1]
                assert f"\n{extra} = [" in (ROOT / "pyproject.toml").read_text("utf-8")
            case ["scripts/bench", *arguments]:
                checkout.parse("benchmarks/run.py", "parse_options", [*arguments, "--dry"])
            case ["scripts/validate", *arguments]:
                checkout.parse("tests/examples/validate.py", "parse_arguments", arguments)
            case ["scripts/demo"] | ["scripts/test"]:
                pass
            case [".", ".venv/bin/activate"]:
                assert "python3 -m venv .venv" in (ROOT / "scripts/setup.sh").read_text("utf-8")
            case ["cmake", "--preset", name]:
                tree = folder_of_preset(name)
            case ["cmake", "--build", folder, "--target", *targets] if folder == tree:
                assert all(map(is_program, targets))
            case [program] if program.startswith(f"{tree}/bin/"):
                assert is_program(program.removeprefix(f"{tree}/bin/"))
            case [variable, "pytest", *arguments] if variable == f"LIMEN_BUILD_DIR={tree}":
                checkout.python_in_root("-m", "pytest", "--collect-only", *arguments)
            case _:
                pytest.fail(f"nothing runs or checks: {line}")
