"""The specs and commands that the documentation shows do what it says."""

import doctest
import re
import shlex

import pytest
from spec_files import ROOT

from limen.cli import main


def blocks(page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize(
    ("page", "classes"),
    [
        (
            "spec-language.md",
            "BounceBack Box Burn Continuity Diffuse Flux PulsedUptake WallValue Wave",
        ),
        ("lbm.md", "Cavity Lid Read Slipping Start Step Wall"),
    ],
)
def test_a_pages_specs_generate(page, classes, tmp_path):
    spec = tmp_path / "spec.py"
    spec.write_text("\n".join(blocks(page, "python")), encoding="utf-8")
    assert main(["generate", str(spec), "-o", str(tmp_path)]) == 0
    assert sorted(path.stem for path in tmp_path.glob("*.hpp")) == classes.split()


def test_the_commands_print_what_the_page_shows(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "spec.py").write_text(blocks("spec-language.md", "python")[0], encoding="utf-8")
    (session,) = blocks("command-line.md", "console")
    for step in session.split("$ limen ")[1:]:
        command, _, shown = step.partition("\n")
        assert main(shlex.split(command)) == 0
        printed = capsys.readouterr().out
        assert doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS), printed
