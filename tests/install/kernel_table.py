"""The table of docs/kernels.md, from the headers in generated/. Run this to update the page."""

import re

from manual import ROOT

PAGE = ROOT / "docs/kernels.md"
HEAD = "| Kernel | Is | Arguments | Payload | Sums | Does |\n|---|---|---|---|---|---|\n"


def members(header, struct):
    """The names in a struct, with the lengths of arrays."""
    body = re.search(rf"struct {struct} {{\n(.*?)}};\n\n", header + "\n", re.S)
    found = re.findall(r"^ +(.+) (\w+);$", body[1].partition("\n  };")[0], re.M) if body else []
    lengths = (re.search(r"(\d+)>$", kind) for kind, _ in found)
    names = (name + (f"[{n[1]}]" if n else "") for (_, name), n in zip(found, lengths, strict=True))
    return ", ".join(f"`{name}`" for name in names)


def row(path):
    header = path.read_text("utf-8")
    summary = " ".join(re.search(r"(?:^/// .*\n)+", header, re.M)[0].replace("///", "").split())
    if stencil := re.search(r"\.stencil = limen::(\w+)", header):
        kind = f"{stencil[1]} boundary"
    elif dimensions := re.search(r"\.dimensions = ([23])", header):
        kind = f"{dimensions[1]}D sweep"
    else:
        kind = "scheme" if "limen::Scheme<" in header else "sweep"
    cells = [members(header, struct) for struct in ("Arguments", "Payload", "Sums")]
    return "| " + " | ".join([f"`{path.stem}`", kind, *cells, summary.replace("|", r"\|")]) + " |\n"


def current_page():
    rows = map(row, sorted((ROOT / "generated").glob("*.hpp")))
    return PAGE.read_text("utf-8").partition("| Kernel |")[0] + HEAD + "".join(rows)


if __name__ == "__main__":
    PAGE.write_text(current_page(), "utf-8")
