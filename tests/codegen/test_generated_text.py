"""The generator's output: current, stable, readable, and with a spec's text left as text."""

import re

import numpy as np
import pytest
from formulas import random_case
from hypothesis import given, settings
from hypothesis import strategies as st
from spec_files import ROOT, contents, header, run_python

from limen import D2Q9, D3Q7, Field, Parameter, Payload, Sum, boundary, lbm, let, sweep, x
from limen.cli import main
from limen.driver import derive, emit
from limen.identifiers import Scope, comment_lines, identifier

u, alpha = Field("u"), Parameter("alpha")
v, w = Field("v", 3), Field("w", 3)


def without_comments(text):
    return re.sub("//.*", "", text)


def test_the_committed_library_is_current():
    assert main(["check", "limen.library", "-o", str(ROOT / "generated")]) == 0


def test_the_bytes_depend_on_neither_hash_seed_locale_folder_nor_earlier_specs(tmp_path):
    outputs = []
    for seed, locale, order in (("1", "C", 1), ("2", "C.UTF-8", -1)):
        folder = tmp_path / seed
        folder.mkdir()
        (folder / "spec.py").write_text(
            f"import sys; sys.path.append({str(ROOT / 'tests/codegen')!r})\n"
            "from awkward import KERNELS as AWKWARD\n"
            "from formulas import any_case\n"
            f"KERNELS = [any_case(s).kernel for s in [*range(8), *range(10, 18)][::{order}]]\n"
        )
        command = "-m", "limen", "generate", "spec.py", "-o", "out"
        result = run_python(
            *command, folder=folder, PYTHONHASHSEED=seed, LC_ALL=locale, PYTHONUTF8="0"
        )
        assert result.returncode == 0, result.stderr
        outputs.append(contents(folder / "out"))
    assert outputs[0] == outputs[1]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (lambda: np.float64(2) * u + np.int64(3), lambda: 2 * u + 3),
        (lambda: (np.array([1.5, 2]) * u)[0], lambda: 1.5 * u),
        (lambda: v.cross(w)[2], lambda: v[0] * w[1] - v[1] * w[0]),
        (lambda: (u * x**3).diff(u).diff(x), lambda: 3 * x**2),
        (lambda: u if x + 1 == 1 + x and alpha in [x, 0, alpha] else 0, lambda: u),
        (lambda: (u or 0) + (alpha or 0) + (x * u or 0), lambda: u + alpha + x * u),
        (lambda: (let("a", u**2) * x).subs(x, alpha), lambda: let("a", u**2) * alpha),
    ],
)
def test_numpy_and_sympy_idioms_mean_what_they_say(written, meant):
    assert header(sweep(lambda: {u: written()}, name="K")) == header(
        sweep(lambda: {u: meant()}, name="K")
    )


def test_a_parameter_that_is_a_rate_or_a_viscosity_gets_their_bounds():
    model = lbm.Model(D2Q9, lbm.Cumulant(bulk=Parameter("b", above=1)), viscosity=Parameter("nu"))
    text = " ".join(header(lbm.stream_collide(model, "K")).split())
    assert '{.name = "b", .above = 1.0, .below = 2.0}, {.name = "nu", .above = 0.0}' in text


def test_a_square_keeps_the_numbers_that_the_spec_wrote():
    assert "x - Real(31.5)" in header(sweep(lambda: {u: (x - 31.5) ** 2}, name="K"))


def test_a_sympy_that_would_round_such_a_square_is_refused(monkeypatch):
    monkeypatch.setattr("sympy.__version__", "1.13.3")
    with pytest.raises(ValueError, match=r"SymPy 1\.14.*1\.13\.3"):
        header(sweep(lambda: {u: (x - 31.5) ** 2}, name="K"))


@pytest.fixture(scope="module")
def many_headers():
    committed = [path.read_text() for path in (ROOT / "generated").glob("*.hpp")]
    return committed + [header(random_case(seed).kernel) for seed in range(12)]


def test_lines_fit_100_columns(many_headers):
    lines = [line for text in many_headers for line in text.splitlines()]
    assert [line for line in lines if len(line) > 100 or line != line.rstrip()] == []


def test_arithmetic_holds_no_double(many_headers):
    for text in many_headers:
        arithmetic = re.sub(r"Real\([-+\de./ ]+\)", "", text.partition("struct Constants")[2])
        assert not re.search(r"double|\d\.|\de-", without_comments(arithmetic))


def test_sums_and_stores_have_a_function_each_with_only_what_it_needs():
    total = Sum("total")

    @sweep
    def Both():
        return {u: 2 * u, total: x * u}

    apply, measure = header(Both).split("static void ")[1:]
    assert "limen::store" in apply
    assert not re.search("limen::(add|coordinate)", apply)
    assert "limen::add" in measure
    assert "limen::store" not in measure
    assert "void apply" not in header(sweep(lambda: {total: u}, name="Mass"))


def test_every_load_comes_before_the_first_store(many_headers):
    for text in many_headers:
        for body in re.split("if constexpr|static void", text):
            assert "limen::load" not in body.partition("limen::store")[2]


def test_the_specs_names_docstring_and_options_are_kept():
    @sweep(threads=128, precisions=["f64"])
    def Decay():
        """Loses a share each step."""
        return {u.next: u - let("loss", -alpha * (u[1, 0] - u))}

    files = emit(derive(Decay), "spec", "my::solver")
    for part in ("/// Loses a share each step.", "const Real loss =", ".threads = 128"):
        assert part in files["Decay.hpp"]
    assert "namespace my::solver {" in files["Decay.hpp"]
    assert re.findall("Executor<(.*)>", files["Decay.cu"]) == [
        "my::solver::DecayKernel, double, limen::Gpu"
    ]


def test_directions_that_do_the_same_share_one_body():
    f = Field("f", lattice=D2Q9)
    bounce = boundary(D2Q9, name="K")(
        lambda k: {f[k.outside, k.opposite]: f[k.inside, k.direction]}
    )
    assert header(bounce).count("limen::store") == 1
    by_weight = boundary(D2Q9, name="K")(lambda link: {u[link.outside]: link.weight * u})
    assert header(by_weight).count("limen::store") == 2


@pytest.mark.parametrize(
    ("value", "kind"),
    [
        (lambda link: x + u[link.outside], "cell"),
        (lambda link: u, "mean"),
        (lambda link: link.midpoint[0], "mean"),
    ],
)
def test_a_boundary_lists_cells_only_if_the_direction_does_not_matter(value, kind):
    kernel = boundary(D3Q7, name="K")(lambda link: {u[link.outside]: value(link)})
    assert f"limen::Kind::{kind}," in header(kernel)


def test_limens_own_arguments_come_before_a_specs_whatever_its_name():
    for module in ("channel", "wake"):
        spec = {"__name__": module, "Parameter": Parameter}
        exec("force = Parameter('force', 2)", spec)
        text = header(lbm.stream_collide(lbm.Model(D2Q9, force=spec["force"]), "K"))
        assert "given.omega, given.force" in text


def test_payloads_are_numbered_in_the_order_of_their_members():
    speed, depth = Payload("speed", 2), Payload("depth")
    text = header(boundary(D3Q7, name="K")(lambda link: {u[link.outside]: depth * speed[1]}))
    assert "limen::Array<Real, 2> speed;\n    Real depth;" in text
    assert "speed_1 = limen::payload<1>" in text
    assert "depth = limen::payload<2>" in text


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        *(("ω", "omega"), ("Δλ", "Deltalambda"), ("é", "e"), ("wall speed", "wall_speed")),
        *(("double", "double_"), ("errno", "errno_"), ("M_PI", "M_PI_"), ("EDOM", "EDOM_")),
        *(("T", "T"), ("T_hot", "T_hot"), ("SIGMA", "SIGMA"), ("2u", "n2u"), ("__u__", "u_")),
    ],
)
def test_names_change_only_as_cpp_demands(name, expected):
    assert identifier(name) == expected


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.text(min_size=1) | st.sampled_from(["a", "a_", "a_2", "int", "á", "ω" * 48])))
def test_any_names_become_distinct_identifiers(names):
    claimed = Scope(["a"]).claim_all(names)
    assert len({"a", "int", *claimed}) == len(names) + 2
    assert all(re.fullmatch("[A-Za-z][A-Za-z0-9_]*", name) and "__" not in name for name in claimed)


@settings(derandomize=True, database=None, deadline=None)
@given(
    st.lists(st.text() | st.sampled_from(["\\", "??/", "\r", " ", "\u202e", "a" * 92])).map("".join)
)
def test_any_docstring_stays_inside_its_comment(text):
    for line in comment_lines(text):
        assert line.isprintable()
        assert len(line) <= 96
        assert not line.rstrip().endswith(("\\", "??/"))


@pytest.mark.parametrize(("module", "unwanted"), [("limen.cli", "limen.lbm"), ("limen", "jinja2")])
def test_the_core_imports_only_what_it_needs(module, unwanted):
    result = run_python("-c", f"import sys, {module}; print({unwanted!r} in sys.modules)")
    assert result.stdout == "False\n", result.stderr


def test_no_module_of_the_core_names_lbm():
    package = ROOT / "codegen/limen"
    core = [*package.glob("*.py"), *package.glob("simplify/*.py")]
    assert [path.name for path in core if "lbm" in path.read_text()] == []
