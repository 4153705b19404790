"""The manual's code blocks. Run with a folder, this writes the C++ ones there, to be included."""

import re
import sys
import textwrap
from collections import Counter
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


class Block(NamedTuple):
    page: str
    name: str  # its heading's words, and a number from the second in its language on
    language: str
    text: str

    def __repr__(self):
        return f"{self.page}/{self.name}.{self.language}"


def blocks_of(page, text):
    fenced = r"^ *(?P<fence>```+|~~~+)(?P<language>[^\n]*)\n(?P<code>.*?)^ *(?P=fence)"
    heading, counts = "", Counter()
    for part in re.finditer(rf"^#+ (?P<title>[^\n]*)|{fenced}", text, re.M | re.S):
        if part["title"]:
            heading = "-".join(re.findall(r"\w+", part["title"].lower()))
            continue
        language = part["language"].strip()
        counts[heading, language] += 1
        number = counts[heading, language]
        name = heading if number == 1 else f"{heading}-{number}"
        yield Block(page, name, language, textwrap.dedent(part["code"]))


BLOCKS = [block for page in PAGES for block in blocks_of(page.stem, page.read_text("utf-8"))]

# Test modules take their blocks as they are imported, and test_manual.py looks for any left over.
TAKEN = set()


def take(name):
    """The text of one block, named like `install/in-ci.sh`."""
    (block,) = take_all(lambda block: repr(block) == name)
    return block.text


def take_all(wanted):
    found = [block for block in BLOCKS if wanted(block)]
    assert found, "the manual has no such block"
    TAKEN.update(found)
    return found


def write_cpp(folder):
    """Leaves a file alone if its text is the same, so that an edit to prose compiles nothing."""
    for block in BLOCKS:
        path = folder / repr(block)
        if block.language == "cpp" and (not path.exists() or path.read_text("utf-8") != block.text):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(block.text, "utf-8")


if __name__ == "__main__":
    write_cpp(Path(sys.argv[1]))
