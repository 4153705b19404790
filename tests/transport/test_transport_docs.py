"""The specs of docs/transport.md generate."""

import re
from pathlib import Path

from limen.cli import main

PAGE = Path(__file__).resolve().parents[2] / "docs/transport.md"


def test_the_page_s_specs_generate(tmp_path):
    blocks = re.findall(r"^```python\n(.*?)^```", PAGE.read_text("utf-8"), re.DOTALL | re.MULTILINE)
    (tmp_path / "spec.py").write_text("\n".join(blocks), encoding="utf-8")
    assert main(["generate", str(tmp_path / "spec.py"), "-o", str(tmp_path)]) == 0
    classes = "Continuity Convection FixedFlux Flux Held Insulated React ReactOnCells Step Wall"
    assert sorted(path.stem for path in tmp_path.glob("*.hpp")) == classes.split()
