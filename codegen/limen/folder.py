"""Compares generated text with what a folder holds, and says what would have to change."""

import difflib
import re
from dataclasses import dataclass
from pathlib import Path

from limen.errors import SpecError
from limen.render import BANNER, SUFFIXES

_BANNER = re.compile("(.*)".join(map(re.escape, BANNER.split("{}"))))


@dataclass(frozen=True)
class Change:
    """`old` is None for a missing file, and `new` for an orphaned one."""

    path: Path
    old: str | None
    new: str | None

    @property
    def state(self) -> str:
        return "missing" if self.old is None else "orphaned" if self.new is None else "changed"

    def diff(self) -> str:
        old, new = ((text or "").splitlines() for text in (self.old, self.new))
        name = str(self.path)
        return "\n".join(difflib.unified_diff(old, new, name, f"{name} (generated)", lineterm=""))

    def obstacle(self, specs: set[str | None]) -> str | None:
        """Why a run over `specs` may not make this change, if it may not."""
        if self.old is None or author(self.old) in specs:
            return None
        if author(self.old) is None:
            return f"{self.path} was not written by limen; move it, or rename the kernel"
        return (
            f"{self.path} belongs to the spec {author(self.old)}; rename one of the two kernels, "
            "or delete the file if that spec is gone"
        )


def author(text: str) -> str | None:
    """The spec that a file's banner names."""
    match = _BANNER.fullmatch(text.partition("\n")[0])
    return match[1] if match else None


def changes(folder: Path, files: dict[str, str]) -> list[Change]:
    """Files of other specs, and files that limen did not write, count only if in the way."""
    if folder.exists() and not folder.is_dir():
        raise SpecError(f"{folder} is not a folder")
    specs = set(map(author, files.values()))
    wanted = {name.casefold() for name in files}
    present = {
        # Universal newlines and this encoding let a checkout with CRLF or a BOM count as current.
        path.name: path.read_text(encoding="utf-8-sig", errors="replace") if path.is_file() else ""
        for path in (sorted(folder.iterdir()) if folder.exists() else ())
        if path.suffix.lower() in SUFFIXES
    }
    orphans = [
        Change(folder / name, text, None)
        for name, text in present.items()
        if name not in files and (author(text) in specs or name.casefold() in wanted)
    ]
    return orphans + [
        Change(folder / name, present.get(name), text)
        for name, text in sorted(files.items())
        if present.get(name) != text
    ]
