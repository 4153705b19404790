"""The manual agrees with the product, and each of its code blocks is in a test."""

import doctest
import importlib
import re
import shlex
import textwrap
from pathlib import Path

import kernel_table
import pytest
from manual import BLOCKS, PAGES, ROOT, TAKEN, blocks_of, take, take_all

from limen.cli import main

HERE = Path(__file__).parent

SPECS = take_all(lambda block: block.language == "python")
CLASSES = {
    "README": "DirichletWall",
    "advance": "Cavity Lid Read Slipping Step Wall",
    "coming-from": "Inlet Smooth",
    "lbm": "Cavity Lid Read Slipping Step Wall",
    "spec-language": "BounceBack Box Burn Continuity Diffuse Flux PulsedUptake WallValue Wave",
    "transport": "Continuity Convection FixedFlux Flux Held Insulated React ReactOnCells Step Wall",
    "tutorial": "Cooled Held Insulated",
}
GOES_ON_FROM = {"advance": "lbm"}
GENERATED = take("README/a-spec-and-its-code.cpp")
SESSION = take("command-line/the-command-line.console")


def generate(spec, folder):
    """Each header by its name, without the line that names the spec."""
    folder.mkdir(exist_ok=True)
    (folder / "spec.py").write_text(spec, "utf-8")
    assert main(["generate", str(folder / "spec.py"), "-o", str(folder)]) == 0
    return {path.stem: path.read_text("utf-8").partition("\n")[2] for path in folder.glob("*.hpp")}


def test_every_block_is_in_a_test():
    for module in HERE.glob("test_*.py"):
        importlib.import_module(module.stem)
    sources = "".join(path.read_text("utf-8") for path in HERE.glob("*_test.c*"))
    for cases in re.findall(r'^#define CASES "(.+)"', sources, re.M):
        sources += (HERE / cases).read_text("utf-8")
    included = set(re.findall(r'^#include "manual/(.+)"', sources, re.M))
    code = {repr(block) for block in BLOCKS if block.language != "text"}
    assert code == included | set(map(repr, TAKEN)), "see 'The manual' in docs/contributing.md"


def test_a_block_is_found_however_it_is_fenced():
    page = "# A b\n```sh\n# no heading\n```\n- item\n  ```sh\n  x\n  ```\n~~~\ny\n~~~\n"
    assert [(repr(block), block.text) for block in blocks_of("page", page)] == [
        ("page/a-b.sh", "# no heading\n"),
        ("page/a-b-2.sh", "x\n"),
        ("page/a-b.", "y\n"),
    ]


@pytest.mark.parametrize("page", sorted({block.page for block in SPECS}))
def test_a_pages_specs_generate(page, tmp_path):
    pages = GOES_ON_FROM.get(page), page
    spec = "\n".join(block.text for name in pages for block in SPECS if block.page == name)
    assert sorted(generate(spec, tmp_path)) == CLASSES[page].split()


def test_the_readmes_spec_gives_the_code_beside_it(tmp_path):
    """So does the shipped kernel, which test_manual runs in its place."""
    ours = generate(take("README/a-spec-and-its-code.python"), tmp_path)["DirichletWall"]
    for header in ours, (ROOT / "generated/DirichletWall.hpp").read_text("utf-8"):
        assert textwrap.indent(GENERATED, "  ") in header


def test_the_cavity_of_the_manual_is_that_of_the_example(tmp_path):
    """test_manual links the example's kernels."""
    example = (ROOT / "examples/cavity/spec.py").read_text("utf-8")
    shown = take("lbm/lattice-boltzmann.python")
    assert generate(shown, tmp_path / "shown") == generate(example, tmp_path / "example")


def test_the_cpp_of_the_domain_runs_on_three_ranks(run_example, backend):
    only = f"--gtest_filter=ManualOn{backend.title()}.Couette*"
    result = run_example("test_manual", only, "--gtest_color=no", ranks=3)
    assert result.returncode == 0, result.stdout + result.stderr
    assert result.stdout.count("[  PASSED  ] 1 test") == 3


def test_the_commands_print_what_the_page_shows(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "spec.py").write_text(take("spec-language/the-spec-language.python"), "utf-8")
    for step in SESSION.split("$ limen ")[1:]:
        command, _, shown = step.partition("\n")
        assert main(shlex.split(command)) == 0
        printed = capsys.readouterr().out
        assert doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS), printed


def test_the_table_of_kernels_is_current():
    page = kernel_table.PAGE.read_text("utf-8")
    assert page == kernel_table.current_page(), "run tests/install/kernel_table.py"


def test_each_command_is_on_the_page_of_the_command_line(capsys):
    with pytest.raises(SystemExit):
        main(["--help"])
    commands = set(re.findall(r"^    ([\w-]+)", capsys.readouterr().out, re.M))
    page = (ROOT / "docs/command-line.md").read_text("utf-8")
    assert commands == set(re.findall(r"^\| `limen ([\w-]+)", page, re.M))


def links(page):
    """(file, heading) of each link within the repository."""
    prose = re.sub(r"```.*?```|`[^`]*`", "code", page.read_text("utf-8"), flags=re.S)
    for target, heading in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", prose):
        yield (page.parent / target).resolve() if target else page, heading


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_a_page_is_in_the_readme_and_its_links_lead_somewhere(page):
    assert page == PAGES[0] or page in dict(links(PAGES[0]))
    for target, heading in links(page):
        assert target.exists()
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert heading in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]
