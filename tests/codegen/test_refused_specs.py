"""A bad spec exits 2 with one message that names its file, its line and the cause."""

import pytest
from spec_files import boundary_text, sweep_text, write_spec

from limen.cli import main

# The decorator is on line 4 and the `return` on line 6.
KERNEL, RETURN = 4, 6

SWEEPS = [
    ("{u: u[-1, 0, 0]}", KERNEL, "write u.next instead"),
    ("{u: 1, v[0]: u[1, 0, 0]}", KERNEL, "it writes u and reads u[1, 0, 0]"),
    ("{u.next: v[0], v[0]: u, v[1]: v[(1, 0, 0), 0]}", KERNEL, "it writes v and reads"),
    ("{u: let('a', u[1, 0])}", KERNEL, "it writes u and reads u[1, 0]"),
    ("{u.next: __import__('sympy').Symbol('alhpa')}", KERNEL, "'alhpa' is no field"),
    ("{u.next: __import__('sympy').Symbol('alpha') - alpha}", KERNEL, "'alpha' is no field"),
    ("{u.next: __import__('sympy').Function('g')(u)}", KERNEL, "'g' is not defined"),
    ("{u.next: __import__('sympy').gamma(u)}", KERNEL, "gamma is not supported"),
    ("{u.next: alhpa}", RETURN, "NameError"),
    ("{u.next: u - Field('u')}", RETURN, "two different things have one name"),
    ("{u.next: alpha / Parameter('alpha')}", RETURN, "two different things have one name"),
    ("{u.next: u * Parameter('u')}", RETURN, "two different things have one name"),
    ("{u.next: x - Parameter('x')}", RETURN, "the name of a coordinate"),
    ("{v: alpha}", KERNEL, "takes 3 components here, but is given a scalar"),
    ("{v: [1, 2]}", KERNEL, "takes 3 components here, but is given 2"),
    ("{v: Piecewise((v, u > 0), (-v, True))}", KERNEL, "apply them to each component"),
    ("{u: tanh(v)}", KERNEL, "apply them to each component"),
    ("{v: v**2}", RETURN, "apply them to each component"),
    ("{u: Piecewise((1, Eq(v, [0, 0, 0])), (0, True))}", RETURN, "write Matrix("),
    ("{u: v}", KERNEL, "takes a scalar here, but is given 3"),
    ("{u: D2Q9.directions[1].dot(Parameter('force', 3))}", RETURN, "does not fit 2D"),
    ("{u: v[3]}", RETURN, "components 0 to 2"),
    ("{u: v[-1]}", RETURN, "components 0 to 2"),
    ("{u.next: u[1]}", RETURN, "scalar field"),
    ("{u.next: u[0.5, 0]}", RETURN, "two or three integers"),
    ("{u.next: u[10**6, 0]}", RETURN, "reaches more than"),
    ("{u.next: u[1, 0] + u[1, 0, 0]}", KERNEL, "is 2D, but u[1, 0, 0] is 3D"),
    ("{u.next: u[1, 0] + laplacian(u)}", KERNEL, "dimensions=2"),
    ("{u.next: f[0] + z}", KERNEL, "z is 3D"),
    ("{u.next: laplacian(u, order=3)}", RETURN, "order is an even number"),
    ("{u.next: 1, u.next: 2}", RETURN, "u.next is assigned twice"),
    ("{v[0]: 1, v[0]: 2}", RETURN, "v[0] is assigned twice"),
    ("{u.next: 1, u.next[0, 0, 0]: 2}", KERNEL, "assigned twice"),
    ("{v: [1, 2, 3], v[1]: 2}", KERNEL, "v[1] is assigned twice"),
    ("{u.next[1, 0]: u}", KERNEL, "only its own cell"),
    ("{u.next: 1, v[0]: u.next}", KERNEL, "written, but not read"),
    ("{alpha: u}", KERNEL, "only fields and sums"),
    ("{u: value}", KERNEL, "belongs in a boundary"),
    ("{Sum('total'): 1}", KERNEL, "neither reads nor writes"),
    ("{u: Maximum('top')}", KERNEL, "maximum 'top' can be added to, but not read"),
    ("{Minimum('low'): w}", KERNEL, "its value is complex"),
    ("{u: __import__('sympy').Symbol('t')}", KERNEL, "import step from limen"),
    ("{u: Random('seed')}", KERNEL, "not Random('seed')"),
    ("{u: Random('seed').normal(-1)}", RETURN, "count from 0 to 131071"),
    ("{u: Random('seed').uniform(2**17)}", RETURN, "count from 0 to 131071"),
    ("{u: Random('s').normal() + Random('s').normal()}", RETURN, "have one name"),
    ("{u.next: shift(Random('s').normal(), (1, 0)) + u[1, 0, 0]}", KERNEL, "is 2D, but"),
    ("{n: Random('seed').uniform()}", KERNEL, "use floor"),
    ("{add_to(u[1, 0]): 1}", KERNEL, "add what the neighbours send"),
    ("{add_to(u): u[1, 0]}", KERNEL, "it writes u and reads u[1, 0]"),
    ("{add_to(u.next): 1}", KERNEL, "current values"),
    ("{add_to(alpha): u}", KERNEL, "current values"),
    ("{u: 1, add_to(u): 1}", KERNEL, "both assigned and added to"),
    ("{u: u.outflow}", RETURN, "u has no faces"),
    ("{j.face((1, 1, 0)): u}", RETURN, "has none towards (1, 1, 0)"),
    ("{j.face(1): u}", RETURN, "named by an offset"),
    ("{j.face(c): u for c in D3Q7.directions[1:]}", KERNEL, "assigned twice"),
    ("{j[0]: u[1, 0]}", KERNEL, "'j' on D3Q7 is 3D, but"),
    ("{j[0]: j.outflow}", KERNEL, "it writes j and reads"),
    ("None", KERNEL, "assigns nothing"),
    ("u + 1", KERNEL, "returns {target: value}"),
    ("{u: 'u + 1'}", KERNEL, "a number or an expression"),
    ("{u: 1 if u > 0 else 0}", RETURN, "use Piecewise"),
    ("{u: __import__('math').sqrt(u)}", RETURN, "import the function from limen"),
    ("{u: Piecewise((1, n == 1), (0, True))}", RETURN, "write Eq(n, 1)"),
    ("{u: Piecewise((1, x == 0), (0, True))}", RETURN, "write Eq(x, 0)"),
    ("{u: 1 if 0 != x % 2 else 0}", RETURN, "write Eq(Mod(x, 2), 0) or Ne"),
    ("{u: Piecewise((1, x == alpha - 1), (0, True))}", RETURN, "write Eq(x, alpha - 1)"),
    ("{u: Piecewise((1, u == alpha), (0, True))}", RETURN, "write Eq(u, alpha)"),
    ("{u: Piecewise((1, n[1, 0] != n), (0, True))}", RETURN, "write Eq(n[1, 0], n)"),
    ("{u: Piecewise((1, w == 1j), (0, True))}", RETURN, "write Eq(w, 1j)"),
    ("{u: Piecewise((1, x in (0, 63)), (0, True))}", RETURN, "write Eq(x, 0)"),
    ("{u: Piecewise((1, x in {0, 63}), (0, True))}", RETURN, "write Eq(x, 0)"),
    ("{u: 1 if x + y in {0, 9} else 0}", RETURN, "write Eq(x + y, 0)"),
    ("{u: 1 if let('p', x % 2) else 0}", RETURN, "use Piecewise and Ne(p, 0)"),
    ("{u: 1 if n not in {2, 5} else 0}", RETURN, "write Eq(n, 2)"),
    ("{u: Piecewise((1, (u > 0) == (x > 0)), (0, True))}", RETURN, "do not test a cell's value"),
    ("{u: 1 if (x + y) % 2 else 0}", RETURN, "use Piecewise and Ne(Mod(x + y, 2), 0)"),
    ("{u: 0 if n else u}", RETURN, "use Piecewise and Ne(n, 0)"),
    ("{u: Piecewise((1, 0 < u < 1), (0, True))}", RETURN, "use Piecewise, And"),
    ("{u.next: __import__('sympy').diff(u * x, x)}", RETURN, "use derivative"),
    ("{u.next: u.diff(x, 2)}", RETURN, "use derivative"),
    ("{u: let('a', x**2).diff(x)}", RETURN, "cannot look into a let"),
    ("{v.next: v.diff(x)}", RETURN, "use derivative"),
    ("{u: v.jacobian([x, y, z]).trace()}", RETURN, "use derivative"),
    ("{u.next: __import__('sympy').Derivative(u, x).doit()}", RETURN, "use derivative"),
    ("{v: let('a', u * v).diff(u)}", RETURN, "cannot look into a let"),
    ("{u.next: let('a', u**2).subs(u, u[1, 0])}", RETURN, "subs cannot look into a let"),
    ("{u: __import__('numpy').sqrt(u)}", RETURN, "import the function from limen"),
    ("setattr(u, 'next', u + 1)", RETURN, "return {u.next: value}"),
    ("{u: Piecewise((1, u > 0))}", KERNEL, "a last case"),
    ("{u: w}", KERNEL, "its value is complex"),
    ("{w: sqrt(w)}", KERNEL, "takes real values"),
    ("{n: n / 2}", KERNEL, "use floor"),
    ("{n: 2**31}", KERNEL, "32-bit integers"),
    ("{u: u / 0}", KERNEL, "divides by zero"),
    ("{u: 1 / (let('a', 2 * u) - let('a', 2 * u))}", KERNEL, "divides by zero"),
    ("{u: float('nan')}", KERNEL, "not a finite number"),
    ("{u: 1e39 * u}", KERNEL, "too large for f32"),
    ("{u: u + 1e-300}", KERNEL, "too small for f32"),
    ("{u: __import__('functools').reduce(lambda e, _: sin(e), range(150), u)}", KERNEL, "nested"),
    ("{u: __import__('sys').exit(0)}", RETURN, "SystemExit"),
]

OUT = "u[link.outside]"
BOUNDARIES = [
    ("Eq(u, value)", "no solution"),
    (f"Eq({OUT} + 1, {OUT})", "no solution"),
    (f"Eq(alpha * ({OUT} + 1) - alpha * {OUT}, value)", "no solution"),
    (f"Eq(exp({OUT}), 0)", "no solution"),
    (f"Eq({OUT}, {OUT})", "several solutions"),
    (f"Eq({OUT}**2, value)", "several solutions"),
    (f"Eq(sin({OUT}), value)", "several solutions"),
    (f"Eq({OUT}, v[link.outside, 0])", "several solutions"),
    (f"[Eq({OUT} + v[link.outside, 0], k * value) for k in (1, 2)]", "no solution"),
    ("Eq(link.derivative(u), Max(link.mean(u), 0))", "cannot solve"),
    ("Eq(link.derivative(u), let('a', Min(link.mean(u), 1)))", "cannot solve"),
    ("Eq(link.mean(v), value)", "components"),
    (OUT, "or Eq(left, right)"),
    ("{u[link.behind]: value}", "only link.outside or link.inside"),
    ("{u: value}", "would race"),
    ("{u.next[link.outside]: value}", "only a sweep"),
    ("{v[link.outside, link.direction % 3]: value}", "the same components"),
    ("{j[0]: value}", "only its own face"),
    ("{j.face(link.c): j.outflow}", "another link may write"),
    (f"{{j.face(link.c): 0, {OUT}: u}}", "make that two boundaries"),
    (f"{{add_to(v): [1, 2, 3], {OUT}: u}}", "make that two boundaries"),
    (f"{{add_to(n): 1, add_to({OUT}): 1}}", "both link.inside and link.outside"),
    ("{add_to(u): u[link.behind]}", "to which other links add"),
    ("{add_to(u): 1} if link.direction > 1 else {u: 0}", "to which other links add"),
    (f"{{{OUT}: Piecewise((u, link.in_domain(link.behind)), (0, True))}}", "link.in_domain"),
    ("{u: u[link.behind]} if link.direction == 1 else None", "another link may write"),
    ("{f[link.outside, 0]: 0}", "is 2D, but D3Q7 is 3D"),
]

CELL_LISTS = [
    ("{u: u[1, 0]}", "write another field instead"),
    ("{u[1, 0]: value}", "a cell list writes only its own cell"),
    ("{u.next: value}", "only a sweep can write u.next"),
    ("{j[0]: value}", "a face has two cells"),
]

MODULES = [
    ("Field('a', 2, faces=D3Q7)\n", "one component for each face"),
    ("Field('a', faces=3)\n", "takes a stencil as its faces"),
    ("cell_list(print, threads=100)\n", "multiple of 32"),
    ("def broken(:\n", "SyntaxError"),
    ("import no_such_module\n", "no_such_module"),
    ("u[0, 0] = 1\n", "return {u[...]: value}"),
    ("Field('')\n", "printable text"),
    ("Field('a\\nb')\n", "printable text"),
    ("Field('a' * 49)\n", "longer than 48"),
    ("Field('a', 0)\n", "components"),
    ("Field('a', dtype=str)\n", "float, int or complex"),
    ("Field('a', 3, lattice=D2Q9)\n", "9 real components"),
    ("Parameter('a', above=2, below=0)\n", "no value"),
    ("boundary(lambda link: {})\n", "needs a stencil"),
    ("sweep(lambda: {})\n", "name="),
    ("sweep(print, threads=100)\n", "multiple of 32"),
    ("sweep(print, precisions=['f8'])\n", "precisions"),
    ("K = [sweep(lambda: {u: k}, name=f'K{k}') for k in (1, 2)]\n", "K1: it reads the variable"),
    ("for k in 1, 2: vars()[f'K{k}'] = sweep(lambda: {u: k}, name=f'K{k}')\n", "'k', which"),
    ("K = sweep(lambda: {v: [u for _ in v]}, name='K'); u = Field('T')\n", "'u', which changes"),
    ("g = let('g', -x); K = sweep(lambda: {u: g}, name='K'); g = let('g', -y)\n", "'g', which"),
    ("NAMESPACE = 'my::class'\n", "NAMESPACE"),
    ("NAMESPACE = 'a { int b; }'\n", "NAMESPACE"),
    ("NAMESPACE = 'my::limen'\n", "NAMESPACE"),
    ("K = [sweep(print, name=name) for name in ('Heat', 'heat')]\n", "collide"),
    ("K = [sweep(print, name=name) for name in ('A', 'AKernel')]\n", "collide"),
]

KERNELS = """\
from limen.library.diffusion import dirichlet, heat
Step, Wall = heat(3, u), dirichlet(D3Q7, u)
Flat, Edge = sweep(lambda: {u.next: u[1, 0]}, name="Flat"), dirichlet(D2Q5, u, "Edge")
Scale = sweep(lambda: {u: 2 * u}, name="Scale", precisions=["f32"])
Exact = dirichlet(D3Q7, u, "Exact", precisions=["f64"])
"""
SCHEMES = [
    ("Step, Wall", "takes a name"),
    ("'S'", "takes a name"),
    ("'S', Wall, Step", "Dirichlet is a boundary"),
    ("'S', Step, Wall, Scale", "Scale is a second sweep"),
    ("'S', Step, dirichlet", "dirichlet is no kernel"),
    ("'S', Step, [Wall]", "a list is no kernel"),
    ("'S', Step, Edge", "Edge is 2D, but Heat is 3D"),
    ("'S', Flat, Wall", "Dirichlet is 3D, but Flat is 2D"),
    ("'S', Scale, Wall, Edge", "Edge is 2D, but Dirichlet is 3D"),
    ("'S', Scale, Exact", "share no precision: Scale has f32; Exact has f64"),
    ("'S', Scale, Wall, precisions=['f64']", "not all its kernels have f64"),
    ("'S', Step, cell_list(lambda: {u: 0}, name='Drain')", "run it between steps"),
    ("'S', Step, boundary(D3Q7, name='Feed')(lambda _: {add_to(u): 1})", "set a flux on faces"),
    ("'heat', Step, Wall", "collide"),
    ("'HeatKernel', Step, Wall", "collide"),
]

CASES = [
    *((sweep_text(result), line, cause) for result, line, cause in SWEEPS),
    *((boundary_text(result), KERNEL, cause) for result, cause in BOUNDARIES),
    *((sweep_text(r).replace("@sweep", "@cell_list"), KERNEL, cause) for r, cause in CELL_LISTS),
    *((text, 4, cause) for text, cause in MODULES),
    ("from limen import lbm\nM = lbm.Model(D2Q9, force=[1, 0, 0])\n", 5, "has 3 component"),
    ("from limen import lbm\nM = lbm.Model(D3Q19, force=u)\n", 5, "has 1 component"),
    ("def g(): return k\nk = 1; K = sweep(lambda: {u: g()}, name='K'); k = 2", 5, "'k', which"),
    (
        "from limen import lbm; M = lbm.Model(D2Q9)\n"
        "K = [lbm.moving_wall(M, f'K{k}', velocity=lambda _: [k, 0]) for k in (1, 2)]\n",
        5,
        "'k', which changes",
    ),
    ("from limen.library import heat\nK = heat(2, n)\n", 5, "use floor"),
    *((f"{KERNELS}S = scheme({arguments})\n", 9, cause) for arguments, cause in SCHEMES),
    ("K = sweep(lambda: {u: Max(u, 1) + Field('u')}, name='K')\n", 4, "spec.py:2"),
]


@pytest.mark.parametrize(
    ("text", "line", "cause"), CASES, ids=[c[0].splitlines()[-1] for c in CASES]
)
def test_a_bad_spec_is_refused_at_its_line(text, line, cause, tmp_path, capsys):
    spec = write_spec(tmp_path / "spec.py", text)
    assert main(["generate", str(spec), "-o", str(tmp_path / "out")]) == 2
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert err.startswith(f"limen: error: {spec}:{line}: ")
    assert cause in err
    assert list(tmp_path.iterdir()) == [spec]


@pytest.mark.parametrize(
    ("step", "count", "cause"),
    [("sin(e) + cos(e)", 22, "over 1,000,000 terms"), ("let('e', e + 1)", 26_000, "split")],
)
def test_a_spec_past_a_size_limit_is_refused(step, count, cause, tmp_path, capsys):
    text = f"""
        @sweep
        def Large():
            e = u
            for _ in range({count}):
                e = {step}
            return {{u.next: e}}
        """
    assert main(["show", str(write_spec(tmp_path / "spec.py", text))]) == 2
    assert cause in capsys.readouterr().err
