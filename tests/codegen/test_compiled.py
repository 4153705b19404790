"""Generated kernels, compiled and run on each back end, against NumPy."""

import subprocess
import sys

import awkward
import numpy as np
import pytest
from compiled import CASES
from formulas import (
    GHOST,
    PARAMETERS,
    PAYLOADS,
    REDUCTIONS,
    SEED,
    STEP,
    Arrays,
    Case,
    assert_close,
    coupling_case,
    random_case,
)
from spec_files import ROOT

SIZE = (37, 6, 5)


def as_text(arrays):
    def numbers(array):
        array = np.ascontiguousarray(array).ravel()
        return (array.view(float) if np.iscomplexobj(array) else array.astype(float)).tolist()

    return "".join(f"{name}\n{' '.join(map(repr, numbers(a)))}\n" for name, a in arrays.items())


@pytest.fixture
def run_kernel(run_example, tmp_path):
    """Returns the kernel's fields, shaped as they were given, and "(sums)"."""

    def run(name, backend, arrays, program="run_kernel"):
        (tmp_path / "arrays").write_text(as_text(arrays), encoding="utf-8")
        result = run_example(program, name, backend, "arrays")
        assert result.returncode == 0, result.stderr
        lines = result.stdout.splitlines()
        found = {}
        for key, line in zip(lines[::2], lines[1::2], strict=True):
            values = np.array([float.fromhex(word) for word in line.split()])
            given = np.asarray(arrays.get(key, values))
            found[key] = values.view(complex if np.iscomplexobj(given) else float)
            found[key] = found[key].reshape(given.shape)
        return found

    return run


def inputs(world):
    world.direction = 0
    return {
        **world.fields,
        "p": PARAMETERS["p"],
        **{f"g[{k}]": value for k, value in enumerate(PARAMETERS["g"])},
        "seed": SEED,
        "(step)": STEP,
        "(size)": world.size,
        "(domain)": world.domain,
        "(payloads)": [world.payload(k) for k in range(PAYLOADS)],
    }


def entries(world):
    """The cells, inside cells on a link, at which `world.direction` has an entry."""
    if world.case.kind == "sweep":
        return world.interior
    if world.case.kind == "list":
        return world.interior & ~world.domain
    if world.case.kind != "cell":
        return world.domain & ~world.in_domain(world.c)
    # These are listed as deep into a wall as there are ghost layers.
    behind = (world.in_domain(-depth * world.c) for depth in range(GHOST))
    return np.any(list(behind), axis=0) & ~world.in_domain(world.c)


def expected_results(world):
    """Each target gets the mean over the entries that write it, or the sum of those that add."""
    case, sums = world.case, {}
    totals = {name: np.zeros(field.shape, complex) for name, field in world.fields.items()}
    counts = {name: np.zeros(field.shape) for name, field in world.fields.items()}
    for world.direction in range(1, len(case.stencil)) if case.stencil else [0]:
        for result in case.formula(world, world.direction).items():
            (key, value), listed = world.stored(*result), entries(world)
            if isinstance(key, int):
                sums.setdefault(key, []).extend(np.broadcast_to(value, listed.shape)[listed])
                continue
            name, offset, component = key
            if name == "j" and case.kind == "sweep":
                listed = listed | world.seen_at(listed, case.stored_faces[component])
            value = np.where(listed, value, 0)
            back = [-step for step in offset]
            totals[name][component] += world.seen_at(value, back)
            counts[name][component] += world.seen_at(listed, back)
    results = {
        name: before + totals[name]
        if name in case.added
        else np.where(counts[name], totals[name] / np.maximum(counts[name], 1), before)
        for name, before in world.fields.items()
    }
    results |= {"(sums)": np.array([REDUCTIONS[k](sums[k]) for k in sorted(sums)])} if sums else {}
    return results, {name for name, count in counts.items() if count.any()}


def label(case):
    return f"{case.name}-{case.kind}-{case.stencil or f'{case.dimensions}D'}-{case.precision}"


@pytest.mark.parametrize("case", CASES, ids=label)
def test_a_random_spec_agrees_with_numpy(case, backend, run_kernel):
    assert_agrees_with_numpy(case, backend, run_kernel)


PROJECT = """
cmake_minimum_required(VERSION 4.4)
project(many CXX)
add_subdirectory([[{root}]] limen)
limen_add_kernels(kernels SPEC spec.py)
add_executable(run_many [[{root}/tests/codegen/run_kernel.cpp]])
target_include_directories(run_many PRIVATE .)
target_link_libraries(run_many PRIVATE kernels)
"""
SPEC = """
import sys
sys.path.append({folder!r})
from formulas import coupling_case, random_case
NAMESPACE = "compiled"
KERNELS = [make(seed).kernel for make in (random_case, coupling_case) for seed in {seeds}]
"""


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    """One folder for all batches of kernels, so that the runtime is built once."""
    folder = tmp_path_factory.mktemp("many")
    (folder / "CMakeLists.txt").write_text(PROJECT.format(root=ROOT.as_posix()), encoding="utf-8")
    return folder


@pytest.mark.long
@pytest.mark.parametrize("first", range(0, 500, 5))
def test_a_thousand_compiled_specs_agree_with_numpy(first, project, run_kernel):
    seeds = range(first, first + 5)
    cases = [make(seed) for make in (random_case, coupling_case) for seed in seeds]
    includes = "".join(f'#include "{case.name}.hpp"\n' for case in cases)
    kernels = f"std::tuple<{', '.join(case.name + 'Kernel' for case in cases)}>"
    files = {
        "spec.py": SPEC.format(folder=str(ROOT / "tests" / "codegen"), seeds=seeds),
        "kernel_list.hpp": f"{includes}namespace compiled {{ using Kernels = {kernels}; }}\n",
    }
    for name, text in files.items():
        (project / name).write_text(text, encoding="utf-8")
    options = ["-DCMAKE_BUILD_TYPE=Release", "-DLIMEN_GPU=OFF", f"-DLIMEN_PYTHON={sys.executable}"]
    for command in (
        ["-B", "build", "-G", "Ninja", *options],
        ["--build", "build", "-t", "run_many"],
    ):
        subprocess.run(["cmake", *command], cwd=project, check=True)
    for case in cases:
        assert_agrees_with_numpy(case, "cpu", run_kernel, project / "build" / "run_many")


def assert_agrees_with_numpy(case, backend, run_kernel, *program):
    world = Arrays(case, SIZE)
    found = run_kernel(case.name, backend, inputs(world), *program)
    expected, written = expected_results(world)
    assert written | (expected.keys() & {"(sums)"}) <= found.keys()
    for name, values in found.items():
        for component, exact in zip(values, expected[name], strict=True):
            assert_close(component, exact, case.precision)


@pytest.mark.usefixtures("gpu")
@pytest.mark.parametrize("case", [case for case in CASES if not case.transcendental], ids=label)
def test_cpu_and_gpu_agree_to_the_bit(case, run_kernel):
    arrays = inputs(Arrays(case, SIZE))
    cpu, gpu = (run_kernel(case.name, backend, arrays) for backend in ("cpu", "gpu"))
    assert [name for name in cpu if cpu[name].tobytes() != gpu[name].tobytes()] == []


@pytest.fixture
def plane():
    """A 2D grid, with one constant array."""
    world = Arrays(Case("plane", None, 2), SIZE)
    world.ones = np.ones(world.interior.shape)
    return world


def test_names_that_cpp_or_the_generator_uses_stay_apart(plane, backend, run_kernel):
    fields = {name: (k + 2) * plane.ones for k, name in enumerate(awkward.FIELD_NAMES)}
    parameters = {name: k / 2 for k, name in enumerate(awkward.PARAMETER_NAMES)}
    arrays = {**fields, **parameters, "u": 3 * plane.ones, "(size)": plane.size}
    expected = (
        sum((k + 1) * (k + 2) for k in range(len(fields)))
        + sum(k / 2 * (3 + k) for k in range(len(parameters)))
        + 3 * len(awkward.LET_NAMES)
    )
    assert set(run_kernel("Sweep", backend, arrays)["u"][plane.interior]) == {expected}


def test_such_names_stay_apart_in_a_boundary(plane, backend, run_kernel):
    arrays = {"D": 2 * plane.ones, "inside": 5 * plane.ones, "(size)": plane.size}
    arrays |= {"(domain)": plane.interior, "(payloads)": [7 * plane.ones, plane.ones / 4]}
    found = run_kernel("class", backend, arrays)
    north = plane.seen_at(plane.interior, (0, -1)) & ~plane.interior
    np.testing.assert_array_equal(found["D"], np.where(north, 7 - 2 / 4 + 5, 2))
    assert found["(sums)"] == [2 * SIZE[0]]


def test_a_sum_of_2000_terms_has_them_all(plane, backend, run_kernel):
    rng = np.random.default_rng(0)
    left, right = (rng.integers(-9, 10, (count, *plane.ones.shape)) for count in (50, 40))
    terms = [a * b for a in left for b in right]
    expected = sum((index + 1) * term for index, term in enumerate(terms))
    arrays = {"u": plane.ones, "left": left, "right": right, "(size)": plane.size}
    found = run_kernel("LongSum", backend, arrays)
    assert len(terms) == 2000
    np.testing.assert_array_equal(found["u"][plane.interior], expected[plane.interior])


def test_integers_are_exact_and_divide_into_reals(plane, backend, run_kernel):
    x = plane.cells[0]
    n, u = np.where(x % 3, 2**24 + x % 2, 3), (x - 9) / 4
    arrays = {"n": n, "u": u, "period": 41, "(size)": plane.size}
    found = run_kernel("Integers", backend, arrays | {"whole": [x] * 4, "real": [x] * 3})
    expected = {
        "whole": np.array([n + 1, n == 2**24 + 1, x, np.floor(u)]),
        "real": np.array([n / 2, plane.ones / 3, 0 * x], np.float32),
    }
    for name, values in expected.items():
        np.testing.assert_array_equal(found[name][:, plane.interior], values[:, plane.interior])
