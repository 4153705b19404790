"""Rewrites the tables and the chart of docs/performance.md from the JSON files of runs."""

import json
from pathlib import Path

import chart
import table

WORST_SHOWN = 12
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


def _table(columns, lines, numbers):
    """`numbers` names the columns that are set to the right."""
    rule = ["--:" if column in numbers.split() else "---" for column in columns]
    return "".join(f"| {' | '.join(line)} |\n" for line in [columns, rule, *lines])


def _results(runs, rows):
    devices = sorted({row["device"] for row in rows if "device" in row})
    hosts = sorted({run["host"] for run in runs if "host" in run})
    versions = "; ".join(sorted({run["peers"] for run in runs}))
    rows = [row for row in rows if row["case"] not in ("overlap", *table.SURVEYS)]
    met = sum(table.verdict(row) == "met" for row in rows)
    return (
        f"Hardware: {'; '.join(devices + hosts)}. Peers: {versions}. "
        f"{met} of {len(rows)} rows meet their targets.\n\n"
    ) + _table(COLUMNS, map(_cells, rows), "Ours Peer Ratio Copy Sweep")


def _overlap(rows):
    def cells(row):
        if "error" in row:
            return [row["name"], "", "", "", "**failed**"]
        ours, single, _, ratio, *_ = table.figures(row)
        return [row["name"], ours, single, ratio, row["note"]]

    lines = [cells(row) for row in rows if row["case"] == "overlap"]
    return _table(("Row", "MLUPS", "Alone", "Ratio", "The exchange"), lines, "MLUPS Alone Ratio")


def _survey(rows):
    def cells(row):
        if "error" in row:
            return [row["name"], "", "", "", "", "**failed**"]
        ours, _, unit, *_ = table.figures(row)
        notes = table.schedules(row) + ["**missed**"] * (table.verdict(row) != "met")
        distance = table.shown_distance(row)
        return [row["name"], ours, unit, distance, table.yardstick(row), ", ".join(notes)]

    def laid_out(part):
        columns = ("Row", "Ours", "Unit", "Distance", "From", "Notes")
        return _table(columns, map(cells, part), "Ours Distance")

    rows = table.ranked(rows)
    first = [row for row in rows if row in rows[:WORST_SHOWN] or table.verdict(row) != "met"]
    rest = [row for row in rows if row not in first]
    return (
        f"{laid_out(first)}\n<details><summary>The other {len(rest)} rows</summary>\n\n"
        f"{laid_out(rest)}\n</details>\n"
    )


def _with_section(text, name, content):
    begin, end = f"<!-- {name} -->\n", f"<!-- end of {name} -->\n"
    before, _, rest = text.partition(begin)
    _, found, after = rest.partition(end)
    if not found:
        raise ValueError(f"the page lacks the lines {begin.strip()} and {end.strip()}")
    return f"{before}{begin}\n{content}\n{end}{after}"


def publish(files: list[Path], page: Path, cases):
    """`cases` gives the order."""
    runs = [json.loads(file.read_text()) for file in files]
    for file, run in zip(files, runs, strict=True):
        if any(row["verdict"] == "agree" for row in run["rows"]):
            raise ValueError(f"{file} is from a dry run, whose times mean nothing")
    rows = sorted(merged(runs), key=lambda row: cases.index(row["case"]))
    text = _with_section(page.read_text(), "results", _results(runs, rows))
    text = _with_section(text, "overlap", _overlap(rows))
    text = _with_section(text, "survey", _survey(rows))
    chart.draw(rows, page.with_suffix(".svg"))
    page.write_text(text)
