"""What pystencils and lbmpy make for the kernels of transport/kernels.py, under the same names.

Each builder takes the options of `create_kernel`. Fields have the names of ours.
"""

from functools import partial

import lbmpy
import numpy as np
import pystencils as ps
import sympy
from lbmpy import boundaries
from lbmpy.boundaries.boundaryhandling import create_lattice_boltzmann_boundary_kernel
from pystencils.fd import VOF, FVM1stOrder
from pystencils.rng import PhiloxFourFloats, random_symbol
from pystencils.stencil import direction_string_to_offset

PARAMETER = sympy.Symbol("parameter")
# The links' areas by their squared length.
AREAS = {3: {1: 1}, 13: {1: 4 / 9, 2: 1 / 9, 3: 1 / 36}}


def field(name, components=0, dimensions=3, **options):
    """Of any size, and with a unit x stride that the compiler knows."""
    shape = f"({components})" if components else ""
    made = ps.fields(f"{name}{shape}: float32[{dimensions}D]", layout="fzyx", **options)
    made.strides = (1, *made.strides[1:])
    return made


def faces(count):
    return field("j", count, field_type=ps.FieldType.STAGGERED_FLUX)


def index_field(*members):
    record = np.dtype([(name, np.int32) for name in members], align=True)
    links = ps.Field.create_generic("links", 1, record, field_type=ps.FieldType.INDEXED)
    links.strides = (1, *links.strides[1:])
    return links


def sweep(assignments, options):
    return ps.create_kernel(assignments, config=ps.CreateKernelConfig(ghost_layers=1, **options))


def face_sweep(stores, options):
    """The CPU's kernels only check the interior, and pystencils cannot cut VOF's loops."""
    if options["target"] == ps.Target.CPU:
        return sweep(stores, options)
    return ps.create_staggered_kernel(stores, **options)


def diffusion(count, noisy, options):
    """Written out, as FVM1stOrder has other weights, and reads more cells for a diagonal link."""
    rho, phi, j = field("rho"), field("phi"), faces(count)
    draws, stores = [], []
    uniform = random_symbol(draws, dim=3, rng_node=PhiloxFourFloats)
    for name in j.staggered_stencil:
        c = tuple(map(int, direction_string_to_offset(name)))
        conductance, both = PARAMETER * AREAS[count][np.dot(c, c)], rho.center + rho[c]
        fall = phi.center - phi[c]
        amount = conductance * ((1 + fall**2 / 12) * (rho.center - rho[c]) + both * fall / 2)
        if noisy:
            spread = sympy.sqrt(12 * conductance * sympy.Max(both, 0))
            amount += spread * (next(uniform) - 0.5)
        stores.append(ps.Assignment(j.staggered_access(name), amount))
    # A staggered kernel would draw anew for each face. A plain one leaves out the last faces.
    return sweep(draws + stores, options) if noisy else face_sweep(stores, options)


def advection(count, options):
    rho, u, j = field("rho"), field("u", 3), faces(count)
    amounts = VOF(j, u, rho)
    if count == 3:  # upwind differences, without the factors that belong to the diagonals
        amounts = [a.subs(dict.fromkeys(a.rhs.atoms(sympy.Abs), 0)) for a in amounts]
    stores = [ps.Assignment(a.lhs, a.lhs + a.rhs) for a in amounts]
    return face_sweep(stores, options)


def continuity(count, options):
    return sweep(FVM1stOrder(field("rho")).discrete_continuity(faces(count)), options)


def fixed_flux(options):
    from pystencils.astnodes import Block, Conditional, SympyAssignment

    j, links, cases = faces(13), index_field("x", "y", "z", "dir"), []
    for direction, c in list(enumerate(lbmpy.LBStencil(lbmpy.Stencil.D3Q27)))[1:]:
        sign, face = j.staggered_access(ps.stencil.offset_to_direction_string(c)).as_coeff_Mul()
        store = SympyAssignment(face, sign * AREAS[13][np.dot(c, c)] * PARAMETER)
        cases.append(Conditional(sympy.Eq(links[0]("dir"), direction), Block([store])))
    return ps.create_kernel(cases, config=ps.CreateKernelConfig(index_fields=[links], **options))


def reaction(listed, options):
    a, b, c = (field(name).center for name in "abc")
    speed = sympy.Symbol("speed")
    stores = [ps.Assignment(s, s + n * speed) for s, n in ((a, -2), (b, -1), (c, 1))]
    rule = [ps.Assignment(speed, PARAMETER * a**2 * b), *stores]
    if not listed:
        return sweep(rule, options)
    cells = index_field("x", "y", "z")
    # pystencils drops an index field that no assignment reads.
    rule = [ps.Assignment(sympy.Symbol("unused"), cells[0]("x")), *rule]
    return ps.create_kernel(rule, config=ps.CreateKernelConfig(index_fields=[cells], **options))


def _update_rule(config, name):
    size = config.stencil.Q
    optimisation = lbmpy.LBMOptimisation(
        symbolic_field=field(name, size),
        symbolic_temporary_field=field(f"{name}Next", size),
        cse_global=True,
    )
    return lbmpy.create_lb_update_rule(lbm_config=config, lbm_optimisation=optimisation)


def _tracer_rates(cs2):
    """The even and the odd one, for the diffusivity `parameter` and a magic number of 1/4."""
    odd = 1 / (PARAMETER / cs2 + sympy.Rational(1, 2))
    return [2 - odd, odd]


def _tracer():
    cs2 = sympy.Rational(1, 4)
    return lbmpy.LBMConfig(
        stencil=lbmpy.LBStencil(lbmpy.Stencil.D3Q7),
        method=lbmpy.Method.TRT,
        relaxation_rates=_tracer_rates(cs2),
        velocity_input=field("u", 3),
        equilibrium_order=1,
        c_s_sq=cs2,
        compressible=True,
        zero_centered=False,
    )


def flat_tracer(options):
    """lbmpy has no D2Q5, so this is for pystencils."""
    g, after, u = field("g", 5, 2), field("gNext", 5, 2), field("u", 2, 2)
    directions = [(0, 0), (0, 1), (0, -1), (-1, 0), (1, 0)]
    pulled = [g[-x, -y](q) for q, (x, y) in enumerate(directions)]
    value, even, odd = sympy.symbols("value even odd")
    named = zip(
        (value, even, odd), (sum(pulled), *_tracer_rates(sympy.Rational(1, 3))), strict=True
    )
    stores = [ps.Assignment(after(0), pulled[0] + even * (value / 3 - pulled[0]))]
    for q, back in ((1, 2), (2, 1), (3, 4), (4, 3)):
        carried = value * np.dot(directions[q], u.center_vector[:])
        gaps = value / 3 - pulled[q] - pulled[back], carried - pulled[q] + pulled[back]
        stores.append(ps.Assignment(after(q), pulled[q] + (even * gaps[0] + odd * gaps[1]) / 2))
    return sweep(ps.AssignmentCollection(stores, [ps.Assignment(*pair) for pair in named]), options)


def tracer_wall(rule, options):
    method = lbmpy.create_lb_method(_tracer())
    links = index_field("x", "y", "z", "dir")
    return create_lattice_boltzmann_boundary_kernel(field("g", 7), links, method, rule, **options)


def buoyant_flow(options):
    """Writes the velocity for the tracer's sweep, which follows it."""
    g, stencil = field("g", 7), lbmpy.LBStencil(lbmpy.Stencil.D3Q7)
    heat = sum(g[tuple(-step for step in c)](q) for q, c in enumerate(stencil))
    config = lbmpy.LBMConfig(
        stencil=lbmpy.LBStencil(lbmpy.Stencil.D3Q19),
        method=lbmpy.Method.TRT,
        relaxation_rate=1.6,
        continuous_equilibrium=False,
        force=(0, 0, heat / 1000),
        force_model=lbmpy.ForceModel.GUO,
        output={"velocity": field("u", 3)},
    )
    return sweep(_update_rule(config, "f"), options)


def fluctuating_flow(options):
    config = lbmpy.LBMConfig(
        stencil=lbmpy.LBStencil(lbmpy.Stencil.D3Q19),
        method=lbmpy.Method.MRT,
        relaxation_rates=[1.6, 1.2, 1.1, 1.3],
        continuous_equilibrium=False,
        compressible=True,
        fluctuating={"temperature": PARAMETER},
    )
    return sweep(_update_rule(config, "f"), options)


SWEEPS = {
    **{f"Diffuse{n}": partial(diffusion, n, False) for n in AREAS},
    **{f"DiffuseNoisily{n}": partial(diffusion, n, True) for n in AREAS},
    **{f"Advect{n}": partial(advection, n) for n in AREAS},
    **{f"Continuity{n}": partial(continuity, n) for n in AREAS},
    "React": partial(reaction, False),
    "TracerD3Q7": lambda options: sweep(_update_rule(_tracer(), "g"), options),
    "TracerD2Q5": flat_tracer,
    "BuoyantD3Q19": buoyant_flow,
    "FluctuatingD3Q19": fluctuating_flow,
}
LISTS = {
    "FixedFlux13": fixed_flux,
    "ReactOnCells": partial(reaction, True),
    "FixedValueD3Q7": partial(
        tracer_wall, boundaries.DiffusionDirichlet(PARAMETER, None, None, "float32")
    ),
    "NoFluxD3Q7": partial(tracer_wall, boundaries.NoSlip()),
}
