"""Judges the benchmarks' rows (see common/report.hpp) and lays them out as text."""

SCHEDULES = ("lists", "fused", "tiled")
LEAST_OF_BEST_SCHEDULE = 0.9

_LAYOUT = "{:7}{:44}{:>11}{:>11} {:6}{:>7}{:>6}{:>7}  {:16}{:7}{}"
HEADER = _LAYOUT.format(
    "case", "", "ours", "peer", "unit", "ratio", "copy", "sweep", "target", "", ""
).rstrip()


def times_better(row, reference):
    return row["ours"] / reference if row["unit"] == "MLUPS" else reference / row["ours"]


def verdict(row):
    if "error" in row:
        return "FAILED"
    best = max(row.get(schedule, 0) for schedule in SCHEDULES)
    met = (
        (not row.get("target_ratio") or times_better(row, row["peer"]) >= row["target_ratio"])
        and (not row.get("target_figure") or times_better(row, row["target_figure"]) >= 1)
        and row.get("share", 0) >= row.get("target_share", 0)
        and row["ours"] >= LEAST_OF_BEST_SCHEDULE * best
    )
    return "met" if met else "MISSED"


def line(row):
    if "error" in row:
        return f"{row['case']:7}{row['name']:44}FAILED: {row['error']}"
    targets = [
        _shown(row.get("target_ratio"), "{:.3g}x"),
        _figure(row.get("target_figure")),
        _shown(row.get("target_share"), "{:.0%}"),
    ]
    notes = [f"{name} {_figure(row[name])}" for name in SCHEDULES if name in row]
    notes += [row.get("note"), _shown(row.get("count"), "{:,.0f} entries")]
    return _LAYOUT.format(
        row["case"],
        row["name"],
        _figure(row["ours"]),
        _figure(row["peer"]),
        row["unit"],
        _shown(row["peer"] and times_better(row, row["peer"]), "{:.2f}"),
        _shown(row.get("share"), "{:.0%}"),
        _shown(row.get("bare"), "{:.2f}"),
        ", ".join(filter(None, targets)),
        row["verdict"],
        "; ".join(filter(None, notes)),
    ).rstrip()


def _shown(value, layout):
    return layout.format(value) if value else ""


def _figure(value):
    return _shown(value, "{:,.0f}" if value and value >= 1000 else "{:.4g}")
