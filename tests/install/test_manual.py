"""The manual's tables and specs agree with the product. test_rebuilds.py runs its C++."""

import re
import subprocess

import kernel_table
import pytest
from manual import ROOT, blocks, write_fragments

from limen.cli import main


def test_the_table_of_kernels_is_current():
    page = kernel_table.PAGE.read_text("utf-8")
    assert page == kernel_table.current_page(), "run tests/install/kernel_table.py"


def test_each_command_is_on_the_page_of_the_command_line(capsys):
    with pytest.raises(SystemExit):
        main(["--help"])
    commands = set(re.findall(r"^    ([\w-]+)", capsys.readouterr().out, re.M))
    page = (ROOT / "docs/command-line.md").read_text("utf-8")
    assert commands == set(re.findall(r"^\| `limen ([\w-]+)", page, re.M))


def test_the_spec_for_users_of_pystencils_generates(tmp_path):
    (tmp_path / "spec.py").write_text(blocks("docs/coming-from.md", "python")[0], "utf-8")
    assert main(["generate", str(tmp_path / "spec.py"), "-o", str(tmp_path)]) == 0
    assert sorted(path.stem for path in tmp_path.glob("*.hpp")) == ["Inlet", "Smooth"]


def test_the_fragments_that_cannot_run_here_compile(tmp_path):
    harness = ROOT / "tests/install/manual_compiled.cpp"
    write_fragments(harness, tmp_path)
    (tmp_path / "spec.py").write_text(blocks("docs/lbm.md", "python")[0], "utf-8")
    assert main(["generate", str(tmp_path / "spec.py"), "-o", str(tmp_path)]) == 0
    folders = [f"-I{folder}" for folder in (tmp_path, ROOT / "include", ROOT / "generated")]
    options = "-std=c++20", "-fsyntax-only", "-DLIMEN_HAS_GPU=1"
    subprocess.run(["mpicxx", *options, *folders, harness], check=True)
