"""The code blocks of the manual's pages."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def blocks(page, language=None, section=None):
    """(language, text) in order, or the texts in one language. Any heading ends a section."""
    pattern = r"^#+ ([^\n]*)$|^```(\w*)\n(.*?)^```"
    found, heading = [], None
    for title, kind, text in re.findall(pattern, (ROOT / page).read_text("utf-8"), re.M | re.S):
        if title:
            heading = title
        elif section in (None, heading):
            found.append((kind, text))
    found = found if language is None else [text for kind, text in found if kind == language]
    assert found, f"{page} has no {language} block in {section}"
    return found
