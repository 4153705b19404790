"""Judges the benchmarks' rows (see common/report.hpp) and lays them out as text."""

import math

SCHEDULES = ("lists", "fused", "tiled")
LEAST_OF_BEST_SCHEDULE = 0.9
SURVEYS = ("survey", "commands")

_LAYOUT = "{:9}{:54}{:>11}{:>11} {:6}{:>7}{:>6}{:>7}  {:16}{:7}{}"
HEADER = _LAYOUT.format(
    "case", "", "ours", "peer", "unit", "ratio", "copy", "sweep", "target", "", ""
).rstrip()


def times_better(row, reference):
    return row["ours"] / reference if row["unit"] == "MLUPS" else reference / row["ours"]


def distance(row):
    """How many times as slow, or as large, as the peer, another yardstick, or else a copy."""
    return 1 / (times_better(row, row["peer"]) if row["peer"] else row["share"])


def yardstick(row):
    return row.get("against") or ("peer" if row["peer"] else "copy")


def ranked(rows):
    """Those of the surveys: failures first, then from the worst distance down."""
    rows = [row for row in rows if row["case"] in SURVEYS]
    return sorted(rows, key=lambda row: math.inf if "error" in row else distance(row), reverse=True)


def lags_best_schedule(row):
    best = max(row.get(schedule, 0) for schedule in SCHEDULES)
    return row["ours"] < LEAST_OF_BEST_SCHEDULE * best


def verdict(row):
    if "error" in row:
        return "FAILED"
    met = (
        (not row.get("target_ratio") or times_better(row, row["peer"]) >= row["target_ratio"])
        and (not row.get("target_figure") or times_better(row, row["target_figure"]) >= 1)
        and row.get("share", 0) >= row.get("target_share", 0)
        and not lags_best_schedule(row)
    )
    return "met" if met else "MISSED"


def figures(row):
    """Ours, the peer's, the unit, the ratio, the copy's share, the ratio to a sweep, the target."""
    targets = [
        _shown(row.get("target_ratio"), "{:.3g}x"),
        _figure(row.get("target_figure")),
        _shown(row.get("target_share"), "{:.0%}"),
    ]
    return [
        _figure(row["ours"]),
        _figure(row["peer"]),
        row["unit"],
        _ratio(row["peer"] and times_better(row, row["peer"])),
        _shown(row.get("share"), "{:.0%}"),
        _shown(row.get("bare"), "{:.2f}"),
        ", ".join(filter(None, targets)),
    ]


def schedules(row):
    return [f"{name} {_figure(row[name])}" for name in SCHEDULES if name in row]


def shown_distance(row):
    return f"{distance(row):,.{2 if distance(row) < 10 else 0}f}"


def line(row):
    if "error" in row:
        return f"{row['case']:9}{row['name']:54}FAILED: {row['error']}"
    notes = [f"{shown_distance(row)} x {yardstick(row)}"] if row["case"] in SURVEYS else []
    notes += [*schedules(row), row.get("note"), _shown(row.get("count"), "{:,.0f} entries")]
    note = "; ".join(filter(None, notes))
    return _LAYOUT.format(row["case"], row["name"], *figures(row), row["verdict"], note).rstrip()


def _shown(value, layout):
    return layout.format(value) if value else ""


def _ratio(value):
    """Three decimals near 1, where they decide a verdict."""
    return _shown(value, "{:.3f}" if value < 1.5 else "{:.2f}" if value < 100 else "{:,.0f}")


def _figure(value):
    return _shown(value, "{:,.0f}" if value and value >= 1000 else "{:.4g}")
