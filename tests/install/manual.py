"""The code blocks of the manual's pages."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def words(heading):
    return re.findall(r"\w+", heading.lower())


def blocks(page, language=None, section=None):
    """(language, text) in order, or the texts in one language. Any heading ends a section."""
    pattern = r"^#+ ([^\n]*)$|^```(\w*)\n(.*?)^```"
    found, heading = [], None
    for title, kind, text in re.findall(pattern, (ROOT / page).read_text("utf-8"), re.M | re.S):
        if title:
            heading = title
        elif section is None or words(section) == words(heading):
            found.append((kind, text))
    found = found if language is None else [text for kind, text in found if kind == language]
    assert found, f"{page} has no {language} block in {section}"
    return found


def write_fragments(harness, folder, edit=str):
    """Writes each PAGE/SECTION.inc that a C++ file includes: that section's last C++ block.

    The blocks' own includes go to includes.inc.
    """
    includes = []
    for page, name in re.findall(r'#include "(\w+)/([\w-]+)\.inc"', harness.read_text("utf-8")):
        path = "README.md" if page == "README" else f"docs/{page}.md"
        text = edit(blocks(path, "cpp", name)[-1])
        includes += re.findall(r"^#include .*\n", text, re.M)
        (folder / page).mkdir(exist_ok=True)
        body = re.sub(r"^#include .*\n", "", text, flags=re.M)
        (folder / page / f"{name}.inc").write_text(body, "utf-8")
    (folder / "includes.inc").write_text("".join(includes), "utf-8")
