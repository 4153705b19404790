"""Draws our speed over the peers', with the same bytes for the same rows."""

from pathlib import Path

import table

# P14's peer is limen itself, and P16 would stretch the axis.
TITLES = {
    "P1": "Dirichlet list",
    "P2": "Dirichlet, 512 blocks",
    "P3": "Heat sweep",
    "P4": "Lattice Boltzmann sweeps",
    "P5": "No-slip lists",
    "P6": "Fused step, spheres",
    "P7": "Cavity, D3Q19",
    "P8": "Cavity, f16 against f32",
    "P9": "Cavity, D3Q27 cumulant",
    "P10": "Heat in a box",
    "P11": "Channel with an obstacle",
    "P12": "Small cavities",
    "P13": "On the CPU",
    "P15": "Generation",
    "sizes": "Odd, long and flat grids",
    "coupled": "Fluxes, reactions, tracers",
}
STYLE = {"svg.hashsalt": "limen", "svg.fonttype": "none", "font.family": "sans-serif"}
STYLE |= {"font.sans-serif": ["DejaVu Sans"], "font.size": 9}
TICKS = (1, 2, 5, 10, 20, 50, 100, 200)


def draw(rows, path: Path):
    import matplotlib.style  # takes a second, which only publishing should pay
    from matplotlib.figure import Figure

    rows = [row for row in rows if row["case"] in TITLES and row.get("peer")]
    cases = list(dict.fromkeys(row["case"] for row in rows))
    with matplotlib.style.context(["default", STYLE]):
        figure = Figure(figsize=(7.5, 4.6))
        axes = figure.add_axes((0.34, 0.11, 0.64, 0.87), xscale="log")
        axes.axvline(1, color="0.2", linewidth=1)
        ratios = [table.times_better(row, row["peer"]) for row in rows]
        axes.plot(ratios, [cases.index(row["case"]) for row in rows], "o", alpha=0.7)
        axes.set_yticks(range(len(cases)), [f"{TITLES[case]} ({case})" for case in cases])
        axes.set_xticks(TICKS, [f"{tick}\N{MULTIPLICATION SIGN}" for tick in TICKS])
        axes.set_xlabel("limen's speed over the peer's; a dot for each row of the table")
        axes.minorticks_off()
        axes.invert_yaxis()
        axes.grid(color="0.9")
        figure.savefig(path, metadata={"Date": None, "Creator": None})
