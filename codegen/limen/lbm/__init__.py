"""Lattice Boltzmann models and boundaries, written in the ordinary spec language."""

from limen.lbm.collisions import KBC, MRT, SRT, TRT, CentralMoments, Cumulant, Regularised
from limen.lbm.links import link_rule
from limen.lbm.model import Model
from limen.lbm.openings import far_field, fixed_pressure, outflow, zou_he
from limen.lbm.sweeps import initialise, read_out, read_stress, stream_collide
from limen.lbm.tracer import (
    Tracer,
    advect_diffuse,
    buoyancy,
    fixed_value,
    initialise_tracer,
    no_flux,
    read_tracer,
)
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
    "Tracer",
    "advect_diffuse",
    "buoyancy",
    "curved_wall",
    "far_field",
    "fixed_pressure",
    "fixed_value",
    "free_slip",
    "initialise",
    "initialise_tracer",
    "link_rule",
    "moving_wall",
    "no_flux",
    "no_slip",
    "one_cell_wall",
    "outflow",
    "read_out",
    "read_stress",
    "read_tracer",
    "stream_collide",
    "zou_he",
]
