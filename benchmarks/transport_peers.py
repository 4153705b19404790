"""What pystencils and lbmpy make for the kernels of transport/kernels.py, under the same names.

Each builder takes the options of `create_kernel`. Fields have the names of ours.
"""

from functools import partial

import lbmpy
import numpy as np
import pystencils as ps
import sympy
from lbmpy import boundaries
from peers import boundary_kernel, index_field, move_index_type
from pystencils.fd import VOF, FVM1stOrder
from pystencils.stencil import direction_string_to_offset

PARAMETER = sympy.Symbol("parameter")
# The links' areas by their squared length.
AREAS = {3: {1: 1}, 13: {1: 4 / 9, 2: 1 / 9, 3: 1 / 36}}
# The directions of the faces that a cell of ours stores. A field with 3 has the first ones.
FACES = [
    tuple(map(int, direction_string_to_offset(name)))
    for name in "W S B SW NW BW TW BS TS BSW TSW BNW TNW".split()
]
STAGGERINGS = {3: ps.Staggering.D3Q7, 13: ps.Staggering.D3Q27}


def field(name, components=0, dimensions=3):
    """Of any size, and with a unit x stride that the compiler knows."""
    shape = f"({components})" if components else ""
    made = ps.fields(f"{name}{shape}: float32[{dimensions}D]", layout="fzyx")
    made.strides = (1, *made.strides[1:])
    return made


def opposite(c):
    return tuple(-step for step in c)


def outflow(j, c):
    """From a cell towards `c`: its own face, or the neighbour's, negated."""
    return j(FACES.index(c)) if c in FACES else -j[c](FACES.index(opposite(c)))


def shifted(expression, by):
    accesses = expression.atoms(ps.Field.Access)
    return expression.xreplace({access: access.get_shifted(*by) for access in accesses})


def records(*members):
    return index_field(np.dtype([(name, np.int32) for name in members], align=True))


def sweep(assignments, options):
    return ps.create_kernel(assignments, ghost_layers=1, **options)


def storing(place, value):
    """A block of a flow graph."""
    return ps.flow.EquationsBlock([ps.flow.Store(place, value)], [])


def face_sweep(stores, options):
    """Also covers the ghost cells that hold a face. The CPU's kernels only check the interior."""
    if options["target"].is_cpu():
        return sweep(stores, options)
    sizes = stores[0].lhs.field.spatial_shape

    def guarded(store):
        inside, c = [], FACES[store.lhs.index[0]]
        for at, size, step in zip(ps.DEFAULTS.spatial_counters, sizes, c, strict=True):
            inside += [sympy.Gt(at, 0)] if step <= 0 else []
            inside += [sympy.Lt(at, size - 1)] if step >= 0 else []
        body = ps.flow.tie(storing(store.lhs, store.rhs))
        return ps.flow.cases(lambda cases: cases.case(sympy.And(*inside), body), name="face")

    layers = [(int(max(steps) <= 0), 0) for steps in zip(*FACES[: len(stores)], strict=True)]
    return ps.create_kernel(ps.flow.tie(*map(guarded, stores)), ghost_layers=layers, **options)


def uniform_numbers(draws):
    """Adds a draw of four to `draws` whenever the last one is used up."""
    philox = ps.random.Philox("philox", "float32", ps.TypedSymbol("seed", ps.index_t))
    while True:
        numbers, draw = philox.get_random_vector(ps.TypedSymbol("time_step", ps.index_t))
        draws.append(draw)
        yield from (numbers[k] for k in range(philox.vector_size))


def diffusion(count, noisy, options):
    """Written out, as FVM1stOrder has other weights, and reads more cells for a diagonal link."""
    rho, phi, j = field("rho"), field("phi"), field("j", count)
    draws, stores = [], []
    uniform = uniform_numbers(draws)
    for k, c in enumerate(FACES[:count]):
        conductance, both = PARAMETER * AREAS[count][np.dot(c, c)], rho.center + rho[c]
        fall = phi.center - phi[c]
        amount = conductance * ((1 + fall**2 / 12) * (rho.center - rho[c]) + both * fall / 2)
        if noisy:
            spread = sympy.sqrt(12 * conductance * sympy.Max(both, 0))
            amount += spread * (next(uniform) - 0.5)
        stores.append(ps.Assignment(j(k), amount))
    # With noise, the last faces are left out.
    return sweep(draws + stores, options) if noisy else face_sweep(stores, options)


def advection(count, options):
    """VOF's amounts, moved from the faces that a StaggeredField stores to ours."""
    j, staggered = field("j", count), ps.StaggeredField("j", STAGGERINGS[count])
    amounts = {}
    for store in VOF(staggered, field("u", 3), field("rho")).assignments:
        c, amount = store.lhs.direction, store.rhs
        if count == 3:  # upwind differences, without the factors that belong to the diagonals
            amount = amount.subs(dict.fromkeys(amount.atoms(sympy.Abs), 0))
        amounts |= {c: amount, opposite(c): -shifted(amount, opposite(c))}
    stores = [ps.Assignment(j(k), j(k) + amounts[c]) for k, c in enumerate(FACES[:count])]
    return face_sweep(stores, options)


def continuity(count, options):
    j, staggered = field("j", count), ps.StaggeredField("j", STAGGERINGS[count])
    (store,) = FVM1stOrder(field("rho")).discrete_continuity(staggered).assignments
    faces = store.rhs.atoms(ps.StaggeredFieldAccess)
    ours = {face: shifted(outflow(j, face.direction), face.offsets) for face in faces}
    return sweep([ps.Assignment(store.lhs, store.rhs.xreplace(ours))], options)


def fixed_flux(options):
    j, links = field("j", 13), records("x", "y", "z", "dir")
    options = move_index_type(options, j)

    @ps.flow.cases
    def by_direction(cases):
        for direction, c in list(enumerate(lbmpy.LBStencil(lbmpy.Stencil.D3Q27)))[1:]:
            sign, face = outflow(j, c).as_coeff_Mul()
            store = storing(face, sign * AREAS[13][np.dot(c, c)] * PARAMETER)
            cases.case(sympy.Eq(links[0]("dir"), direction), ps.flow.tie(store))

    return ps.create_kernel(by_direction, index_field=links, index_dtype="int32", **options)


def mass(options):
    """In double precision, and not exact. A thread sums a column, and a warp adds its sum once."""
    gpu = options["gpu"].copy()
    gpu.indexing_scheme = "gridstrided_linear3d"
    gpu.assume_warp_aligned_block_size, gpu.warp_size = True, 32
    value = ps.tcast(field("rho").center, "float64")
    total = ps.AddReductionAssignment(ps.TypedSymbol("total", "float64"), value)
    return sweep([total], options | {"gpu": gpu})


def reaction(listed, options):
    fields = [field(name) for name in "abc"]
    if listed:
        options = move_index_type(options, *fields) | {"index_dtype": "int32"}
    a, b, c = (species.center for species in fields)
    speed = sympy.Symbol("speed")
    stores = [ps.Assignment(s, s + n * speed) for s, n in ((a, -2), (b, -1), (c, 1))]
    rule = [ps.Assignment(speed, PARAMETER * a**2 * b), *stores]
    if not listed:
        return sweep(rule, options)
    return ps.create_kernel(rule, index_field=records("x", "y", "z"), **options)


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
    return boundary_kernel(field("g", 7), lbmpy.create_lb_method(_tracer()), rule, options)


def buoyant_flow(options):
    """Writes the velocity for the tracer's sweep, which follows it."""
    g, stencil = field("g", 7), lbmpy.LBStencil(lbmpy.Stencil.D3Q7)
    heat = sum(g[opposite(c)](q) for q, c in enumerate(stencil))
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
    "Mass": mass,
}
LISTS = {
    "FixedFlux13": fixed_flux,
    "ReactOnCells": partial(reaction, True),
    "FixedValueD3Q7": partial(
        tracer_wall, boundaries.DiffusionDirichlet(PARAMETER, None, None, "float32")
    ),
    "NoFluxD3Q7": partial(tracer_wall, boundaries.NoSlip()),
}
