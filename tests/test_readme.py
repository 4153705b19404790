"""The README shows what the generator makes."""

import re
import subprocess
import sys
import textwrap
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def test_the_readme_spec_gives_the_code_beside_it(tmp_path):
    readme = (ROOT / "README.md").read_text("utf-8")
    spec, code = (re.search(rf"```{kind}\n(.*?)```", readme, re.S)[1] for kind in ("python", "cpp"))
    (tmp_path / "spec.py").write_text(spec, "utf-8")
    command = [
        sys.executable,
        "-m",
        "limen",
        "generate",
        tmp_path / "spec.py",
        "-o",
        tmp_path / "out",
    ]
    subprocess.run(command, cwd=ROOT / "codegen", check=True)
    assert textwrap.indent(code, "  ") in (tmp_path / "out/DirichletWall.hpp").read_text("utf-8")


def test_links_between_pages_lead_somewhere():
    pages = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    links = {
        page.parent / target
        for page in pages
        for target in re.findall(
            r"\]\(([\w./-]+\.\w+|LICENSE)(?:#[\w-]+)?\)", page.read_text("utf-8")
        )
    }
    assert [link for link in links if not link.exists()] == []
    assert set(pages[1:]) <= {link.resolve() for link in links}
