"""What `limen generate`, `check`, `show` and `list` do to files, and what they say."""

import json
import os
from pathlib import Path

import pytest
import sympy
from spec_files import contents, run_python, sweep_text, write_spec

from limen.cli import main

TWO = sweep_text("{u.next: alpha * u}", "A") + sweep_text("{u.next: u + 1}", "B")


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


SPEC, OUT = Path("spec.py"), Path("out")


def limen(command, *specs):
    return main([command, *map(str, specs or [SPEC]), "-o", str(OUT)])


@pytest.fixture
def generated():
    write_spec(SPEC, TWO)
    assert limen("generate") == 0
    return contents(OUT)


def test_each_kernel_gets_three_files_and_nothing_else_is_written(generated):
    assert sorted(generated) == ["A.cpp", "A.cu", "A.hpp", "B.cpp", "B.cu", "B.hpp"]
    assert sorted(Path().iterdir()) == [OUT, SPEC]
    assert limen("check") == 0


def test_only_files_whose_text_changed_are_replaced(generated):
    for path in OUT.iterdir():
        os.utime(path, (0, 0))
    with (OUT / "B.hpp").open("rb") as reader:
        write_spec(SPEC, TWO.replace("u + 1", "u + 2"))
        assert limen("generate") == 0
        assert reader.read() == generated["B.hpp"], "a reader must never see half a file"
    assert [path.name for path in OUT.iterdir() if path.stat().st_mtime] == ["B.hpp"]


def test_check_reports_changed_missing_and_orphaned_files_and_writes_nothing(generated, capsys):
    write_spec(SPEC, TWO.replace("alpha *", "3 *").replace("def B", "def C"))
    assert limen("check") == 1
    lines = capsys.readouterr().out.splitlines()
    assert {"changed: out/A.hpp", "missing: out/C.cu", "orphaned: out/B.cpp"} <= set(lines)
    assert any(line.startswith("+") and "Real(3)" in line for line in lines)
    assert contents(OUT) == generated


def test_check_does_not_create_the_folder():
    write_spec(SPEC, TWO)
    assert limen("check") == 1
    assert not OUT.exists()


def test_a_checkout_with_crlf_is_current(generated):
    for name, text in generated.items():
        (OUT / name).write_bytes(text.replace(b"\n", b"\r\n"))
    assert limen("check") == 0


@pytest.mark.usefixtures("generated")
def test_orphans_go_but_other_files_stay():
    (OUT / "mine.hpp").write_bytes(b"// Mine, in Latin-1: \xe9\n")
    assert limen("generate", write_spec(Path("other.py"), sweep_text("{u: 0}", "C"))) == 0
    write_spec(SPEC, sweep_text("{u: 0}", "A"))
    assert limen("generate") == 0
    assert {path.stem for path in OUT.iterdir()} == {"A", "C", "mine"}
    assert limen("check") == 0


@pytest.mark.parametrize("name", ["C.cu", "c.cu"])
def test_a_file_that_limen_did_not_write_is_never_overwritten(name, generated, capsys):
    (OUT / name).write_bytes(b"mine")
    write_spec(SPEC, sweep_text("{u: 0}", "C"))
    assert limen("generate") == 2
    assert f"{name} was not written by limen" in capsys.readouterr().err
    assert contents(OUT) == {**generated, name: b"mine"}


def test_another_specs_kernel_is_never_overwritten(generated, capsys):
    assert limen("generate", write_spec(Path("other.py"), sweep_text("{u: 0}", "A"))) == 2
    assert "belongs to the spec spec" in capsys.readouterr().err
    assert contents(OUT) == generated


@pytest.mark.usefixtures("generated")
def test_a_kernel_may_move_between_the_specs_of_one_run():
    write_spec(SPEC, sweep_text("{u: 0}", "B"))
    specs = SPEC, write_spec(Path("other.py"), sweep_text("{u: 0}", "A"))
    assert (limen("generate", *specs), limen("check", *specs)) == (0, 0)


def test_one_bad_kernel_keeps_the_good_ones_from_being_written(generated):
    write_spec(SPEC, sweep_text("{u: 7}", "A") + sweep_text("{u: u[1, 0]}", "B"))
    assert limen("generate") == 2
    assert contents(OUT) == generated


def test_a_full_disk_changes_nothing(generated, monkeypatch, capsys):
    def write_bytes(path, data, write=Path.write_bytes):
        if path.name == "B.hpp":
            raise OSError(28, "No space left on device")
        return write(path, data)

    write_spec(SPEC, sweep_text("{u: 7}", "A") + sweep_text("{u: 8}", "B"))
    monkeypatch.setattr(Path, "write_bytes", write_bytes)
    assert limen("generate") == 2
    assert "out: No space left" in capsys.readouterr().err
    assert contents(OUT) == generated


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("absent.py", "absent.py: no such file"),
        ("absent.module", "absent.module: no such module"),
        ("./", "is a folder"),
        ("empty.py", "has no kernel"),
        ("binary.py", "binary.py"),
    ],
)
def test_a_bad_argument_exits_2(spec, cause, capsys):
    Path("empty.py").touch()
    Path("binary.py").write_bytes(bytes(range(256)))
    assert limen("generate", spec) == 2
    assert cause in capsys.readouterr().err


def test_an_output_that_is_a_file_exits_2(capsys):
    OUT.touch()
    assert limen("generate", write_spec(SPEC, TWO)) == 2
    assert "not a folder" in capsys.readouterr().err


def test_a_spec_saved_on_windows_in_an_odd_folder_gives_the_same_bytes(generated):
    copy = Path("my répertoire") / SPEC
    copy.parent.mkdir()
    copy.write_bytes(b"\xef\xbb\xbf" + SPEC.read_bytes().replace(b"\n", b"\r\n"))
    assert limen("check", copy) == 0


def test_each_spec_imports_its_own_siblings():
    for folder, factor in (("a", 3), ("b", 5)):
        text = "from sibling import FACTOR\n" + sweep_text("{u: FACTOR * u}", folder.upper())
        write_spec(Path(folder, f"{folder}.py"), text)
        Path(folder, "sibling.py").write_text(f"FACTOR = {factor}")
    assert limen("generate", "a/a.py", "b/b.py") == 0
    assert "Real(3)" in (OUT / "A.hpp").read_text()
    assert "Real(5)" in (OUT / "B.hpp").read_text()
    assert not list(Path().rglob("__pycache__"))


def test_a_module_in_a_package_is_the_same_spec_by_path_and_by_name():
    write_spec(Path("solver/walls.py"), "from . import K\n" + sweep_text("{u: K}"))
    Path("solver/__init__.py").write_text("K = 2")
    assert limen("generate", "solver/walls.py") == 0
    assert limen("check", "solver.walls", "solver/walls.py") == 0


def test_a_spec_may_have_the_name_of_a_standard_module():
    assert limen("generate", write_spec(Path("random.py"), TWO)) == 0


def test_list_gives_names_and_inputs_whatever_the_spec_prints(capsys):
    Path("sibling.py").touch()
    write_spec(SPEC, "import sibling\nprint('hello')\n" + TWO + sweep_text("1 / 0", "ω"))
    assert main(["list", str(SPEC)]) == 0
    listing = json.loads(capsys.readouterr().out)
    assert listing["kernels"] == ["A", "B", "omega"]
    names = {Path(file).name for file in listing["inputs"]}
    assert {"spec.py", "sibling.py", "render.py", "kernel.hpp.j2"} <= names


def test_show_gives_the_solved_equation_the_operations_and_the_bytes(capsys):
    write_spec(SPEC, "from limen.library import DirichletWall, Heat")
    assert main(["show", str(SPEC)]) == 0
    text = capsys.readouterr().out
    # SymPy's versions order the terms differently.
    assert "u[outside] = -u[inside] + 2*value" in text or "= 2*value - u[inside]" in text
    assert "Operations per cell: 7 (5 add, 2 fma)." in text
    assert "Bytes per cell: 8 (f32), 16 (f64)." in text


def test_show_keeps_an_exponent_whole(capsys):
    write_spec(SPEC, "K = boundary(D2Q5, name='K')(lambda k: {u[k.outside]: exp(u - 100.0)})")
    assert main(["show", str(SPEC)]) == 0
    assert "exp(u[inside] - 100.0)" in capsys.readouterr().out


def test_show_describes_kernels_of_every_kind(capsys):
    assert main(["show", str(Path(__file__).with_name("compiled.py"))]) == 0
    assert "double += D[inside]" in capsys.readouterr().out


def test_a_scheme_brings_its_kernels_and_the_precisions_that_they_share(capsys):
    text = """
        from limen.library.diffusion import dirichlet, heat
        wall = dirichlet(D2Q5, u, precisions=["f16", "f64"])
        SCHEMES = {"box": scheme("Box", heat(2, u), wall, wall)}
        del wall
        """
    assert limen("generate", write_spec(SPEC, text)) == 0
    assert {path.stem for path in OUT.iterdir()} == {"Box", "Dirichlet", "Heat"}
    assert "<HeatKernel, DirichletKernel, DirichletKernel>" in (OUT / "Box.hpp").read_text()
    assert (OUT / "Box.cu").read_text().count("SchemeExecutor<BoxKernel, ") == 1
    capsys.readouterr()
    assert main(["list", str(SPEC)]) == 0
    assert json.loads(capsys.readouterr().out)["kernels"] == ["Box", "Dirichlet", "Heat"]
    assert main(["show", str(SPEC)]) == 0
    assert "Box: a scheme, f64" in capsys.readouterr().out


def test_a_kernels_variable_may_be_declared_later_or_again():
    text = "K = sweep(lambda: {u: beta}, name='K')\nu, beta = Field('u'), Parameter('beta')"
    assert limen("generate", write_spec(SPEC, text)) == 0


def test_a_function_that_kernels_call_may_count_its_calls():
    text = """
        calls = 0
        def named(value):
            global calls
            calls += 1
            return let(f"part{calls}", value)
        KERNELS = [sweep(lambda: {u: named(2 * u)}, name=name) for name in "AB"]
        """
    assert limen("generate", write_spec(SPEC, text)) == 0


def test_a_spec_may_search_its_own_tables_and_fill_a_global_once():
    text = """
        weights = None
        def build():
            global weights
            weights = {x: 1}
        def weight(k, axis):
            if weights is None:
                build()
            return weights[axis] if k in {0, 1} and axis in weights else 2
        KERNELS = [sweep(lambda: {u: weight(0, x) * u}, name=name) for name in "AB"]
        """
    assert limen("generate", write_spec(SPEC, text)) == 0


def test_two_specs_that_hold_one_kernel_are_named(capsys):
    specs = [write_spec(Path(f"{name}.py"), "from limen.library import Heat") for name in "ab"]
    assert limen("generate", *specs) == 2
    assert "the specs a and b both hold 'Heat'" in capsys.readouterr().err


def test_a_sympy_outside_site_packages_is_not_taken_for_the_users_code(monkeypatch):
    Path("modules").mkdir()
    Path("modules/sympy").symlink_to(Path(sympy.__file__).parent)
    monkeypatch.setenv("PYTHONPATH", str(Path("modules").absolute()))
    write_spec(SPEC, sweep_text("{u: Max(u, 1) if x == 0 else 0}"))
    result = run_python("-m", "limen", "show", SPEC, folder=".")
    assert result.stderr.startswith("limen: error: spec.py:6: Step: == and !=")


def test_a_terminal_that_knows_only_ascii_gets_a_message_and_no_traceback():
    write_spec(SPEC, sweep_text("{Field('ω'): v}"))
    result = run_python("-m", "limen", "show", SPEC, folder=".", PYTHONIOENCODING="ascii")
    assert result.returncode == 2
    assert result.stderr.count("\n") == 1
