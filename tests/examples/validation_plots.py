"""Draws the plots of docs/validation.md from the reports of scripts/validate."""

from matplotlib.figure import Figure
from validation_cases import columns, table

REFERENCE = {"color": "black", "linestyle": "none", "marker": "o", "markersize": 4, "zorder": 3}


def cavity(figure, runs):
    for axes, (position, speed), line in zip(
        figure.subplots(1, 2), ("yu", "xv"), "xy", strict=True
    ):
        for options, report in runs:
            label = f"Re {options['--re']}, {options['--size']}²"
            axes.plot(report[position], report[speed], label=label)
        for re in (100, 1000):
            points = columns("cavity_ghia1982", position, f"{speed}_re{re}")
            axes.plot(*points, **REFERENCE, label="Ghia et al." if re == 100 else None)
        extrema = [row for row in table("cavity_botella1998") if row["quantity"][0] == speed]
        points = ([float(row[key]) for row in extrema] for key in ("position", "value"))
        axes.plot(*points, "rx", zorder=4, label="Botella and Peyret")
        axes.set(xlabel=position, ylabel=f"{speed} on {line} = 1/2")


def cylinder(figure, runs):
    for axes, force in zip(figure.subplots(1, 2), ("drag", "lift"), strict=True):
        for options, report in runs:
            if options["--case"] == "2D-2":
                history = report["history"]
                axes.plot(history["t"], history[force], label=f"{options['--resolution']} cells")
        peak = f"c{force[0]}_max"
        (row,) = (row for row in table("cylinder_schaefer1996") if row["quantity"] == peak)
        label = "Schäfer and Turek's peak"
        axes.axhspan(float(row["lower"]), float(row["upper"]), color="0.8", label=label)
        axes.set(xlabel="t U / D", ylabel=f"{force} coefficient")


def spheres(figure, runs):
    axes = figure.subplots()
    for row in table("spheres_zick1982"):
        errors = sorted(
            (int(options["--size"]), 100 * (report["drag"] / float(row["drag"]) - 1))
            for options, report in runs
            if options["--solid-fraction"] == row["solid_fraction"]
        )
        if errors:
            label = f"solid fraction {row['solid_fraction']}"
            axes.plot(*zip(*errors, strict=True), "o-", label=label)
    axes.axhline(0, color="black", linewidth=0.8)
    axes.set(xlabel="cells along each side", ylabel="drag against Zick and Homsy, %", ylim=(-1, 1))


def taylor_green(figure, runs):
    axes = figure.subplots()
    for options, report in runs:
        axes.plot(report["t"], report["dissipation"], label=f"{options['--size']}³")
    axes.plot(*columns("taylor_green_re1600", "t", "dissipation"), **REFERENCE, label="spectral")
    axes.set(xlabel="t", ylabel="dissipation", xlim=(0, max(report["t"][-1] for _, report in runs)))


def draw(reports, folder):
    """Writes <example>.png for each example that has a report."""
    folder.mkdir(parents=True, exist_ok=True)
    for plot in (cavity, cylinder, spheres, taylor_green):
        runs = []
        for command, report in reports.items():
            name, *words = command.split()
            if name == plot.__name__:
                runs.append((dict(zip(words[::2], words[1::2], strict=True)), report))
        if runs:
            figure = Figure(figsize=(9, 3.4), dpi=90, layout="constrained")
            plot(figure, runs)
            entries = figure.axes[0].get_legend_handles_labels()
            figure.legend(*entries, loc="outside upper center", ncols=5, frameon=False)
            figure.savefig(folder / f"{plot.__name__}.png")
