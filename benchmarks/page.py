"""Rewrites the results table of docs/performance.md from the JSON files of runs."""

import json
from pathlib import Path

import table

BEGIN, END = "<!-- results -->\n", "<!-- end of results -->\n"
COLUMNS = ("Case", "Row", "Ours", "Peer", "Unit", "Ratio", "Copy", "Sweep", "Target", "Verdict")


def merged(runs):
    """A later run's rows replace an earlier one's, and the failures of its cases' programs."""
    rows = {}
    for run in runs:
        cases = {row["case"] for row in run["rows"]}
        rows = {
            key: row
            for key, row in rows.items()
            if "device" in row or key[0] not in cases or "error" not in row
        }
        rows |= {(row["case"], row["name"]): row for row in run["rows"]}
    return list(rows.values())


def _cells(row):
    start = [row["case"], row["name"]]
    if "error" in row:
        return [*start, *[""] * (len(COLUMNS) - 3), "**failed**"]
    verdict = "met" if table.verdict(row) == "met" else "**missed**"
    if table.lags_best_schedule(row):
        verdict += ", `auto` lags"
    return [*start, *table.figures(row), verdict]


def markdown(runs, cases):
    """`cases` gives the order."""
    rows = sorted(merged(runs), key=lambda row: cases.index(row["case"]))
    devices = "; ".join(sorted({row["device"] for row in rows if "device" in row}))
    versions = "; ".join(sorted({run["peers"] for run in runs}))
    met = sum(table.verdict(row) == "met" for row in rows)
    lines = [COLUMNS, ["---", "---", "--:", "--:", "---", *["--:"] * 3, "---", "---"]]
    lines += map(_cells, rows)
    text = (
        f"Hardware: {devices}. Peers: {versions}. {met} of {len(rows)} rows meet their targets.\n\n"
    )
    return text + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def publish(files: list[Path], page: Path, cases):
    runs = [json.loads(file.read_text()) for file in files]
    for file, run in zip(files, runs, strict=True):
        if any(row["verdict"] == "agree" for row in run["rows"]):
            raise ValueError(f"{file} is from a dry run, whose times mean nothing")
    before, _, rest = page.read_text().partition(BEGIN)
    _, found, after = rest.partition(END)
    if not found:
        raise ValueError(f"{page} lacks the lines {BEGIN.strip()} and {END.strip()}")
    page.write_text(f"{before}{BEGIN}\n{markdown(runs, cases)}\n{END}{after}")
