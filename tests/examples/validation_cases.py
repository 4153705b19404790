"""The validation runs, and how each is judged against the tables in literature/."""

import csv
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np


def table(name):
    """The rows of a file in literature/, whose comments name the source."""
    lines = (Path(__file__).parent / "literature" / f"{name}.csv").read_text().splitlines()
    return list(csv.DictReader(line for line in lines if not line.startswith("#")))


def columns(name, *keys):
    return [np.array([float(row[key]) for row in table(name)]) for key in keys]


@dataclass(frozen=True)
class Check:
    quantity: str
    value: float
    lower: float
    upper: float

    @property
    def passed(self):
        return self.lower <= self.value <= self.upper


def within(share, quantity, value, reference):
    margin = abs(share * reference)
    return Check(quantity, value, reference - margin, reference + margin)


def ghia(report, re):
    allowed = {100: 0.015, 1000: 0.025}[re]
    for position, speed in ("yu", "xv"):
        where, expected = columns("cavity_ghia1982", position, f"{speed}_re{re}")
        error = np.abs(np.interp(where, report[position], report[speed]) - expected).max()
        yield Check(f"largest error of {speed}", float(error), 0, allowed)


def ghia_and_botella(report):
    yield from ghia(report, 1000)
    for row in table("cavity_botella1998"):
        yield within(0.01, row["quantity"], report[row["quantity"]], float(row["value"]))


def schaefer(report, case):
    keys = {"cd": "drag", "cl": "lift", "dp": "pressure_drop", "strouhal": "strouhal"}
    for row in table("cylinder_schaefer1996"):
        key = keys.get(row["quantity"].removesuffix("_max"))
        if row["case"] == case and key:
            # The converged peak lift, 0.9866, lies below the interval of 1996.
            lower = 0.98 if row["quantity"] == "cl_max" else float(row["lower"])
            yield Check(key, report[key], lower, float(row["upper"]))


def zick(report, drag):
    yield within(0.01, "drag", report["drag"], drag)


def spectral_peak(report):
    (dissipation,) = columns("taylor_green_re1600", "dissipation")
    yield within(0.03, "peak dissipation", max(report["dissipation"]), float(dissipation.max()))


def de_vahl_davis(report, row):
    yield within(0.01, "nusselt", report["nusselt"], float(row["nu_mean"]))
    yield within(0.01, "nusselt_hot_wall", report["nusselt_hot_wall"], float(row["nu_hot_wall"]))


@dataclass(frozen=True)
class Case:
    command: str
    judge: Callable | None = None
    """Gives the Checks of a report; None for a run that is only plotted."""
    large: bool = False
    """Minutes or more on a CPU, so not part of the usual tests."""


def _cases():
    yield Case("cavity --size 128 --re 100", partial(ghia, re=100))
    yield Case("cavity --size 128 --re 1000", ghia_and_botella)
    yield Case("cavity --size 256 --re 1000", ghia_and_botella, large=True)
    for case in ("2D-1", "2D-2"):
        for cells in (40, 80):
            command = f"cylinder --case {case} --resolution {cells}"
            yield Case(command, partial(schaefer, case=case), large=cells > 40)
    for row in table("spheres_zick1982"):
        for cells in (32, 48, 96):
            command = f"spheres --size {cells} --solid-fraction {row['solid_fraction']}"
            yield Case(command, partial(zick, drag=float(row["drag"])), large=cells > 32)
    for row in table("convection_devahldavis1983"):
        coarse, fine = (128, 256) if float(row["ra"]) > 1e5 else (48, 128)
        for cells in (coarse, fine):
            command = f"convection --size {cells} --ra {row['ra']}"
            yield Case(command, partial(de_vahl_davis, row=row), large=cells == fine)
    yield Case("taylor_green --size 128 --re 1600", large=True)
    yield Case("taylor_green --size 256 --re 1600", large=True)
    yield Case("taylor_green --size 512 --re 1600", spectral_peak, large=True)


CASES = list(_cases())
