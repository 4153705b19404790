"""Lattice Boltzmann models and boundaries, written in the ordinary spec language."""

from limen.lbm.collisions import KBC, MRT, SRT, TRT, CentralMoments, Cumulant, Regularised
from limen.lbm.links import link_rule
from limen.lbm.model import Model
from limen.lbm.openings import far_field, fixed_pressure, outflow, zou_he
from limen.lbm.sweeps import initialise, read_out, read_stress, stream_collide
from limen.lbm.walls import curved_wall, free_slip, moving_wall, no_slip, one_cell_wall

__all__ = [
    "KBC",
    "MRT",
    "SRT",
    "TRT",
    "CentralMoments",
    "Cumulant",
    "Model",
    "Regularised",
    "curved_wall",
    "far_field",
    "fixed_pressure",
    "free_slip",
    "initialise",
    "link_rule",
    "moving_wall",
    "no_slip",
    "one_cell_wall",
    "outflow",
    "read_out",
    "read_stress",
    "stream_collide",
    "zou_he",
]
