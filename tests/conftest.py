"""Options and fixtures for all Python tests: long runs, back ends and the built examples."""

import gc
import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
PROGRAMS = Path(os.environ.get("LIMEN_BUILD_DIR", ROOT / "build")).resolve() / "bin"
MPI_ON_ONE_MACHINE = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_oob_tcp_if_include": "lo",
}


def pytest_addoption(parser):
    parser.addoption("--long", action="store_true", help="also run the long validation cases")


def pytest_configure(config):
    gc.set_threshold(100_000)  # or a tenth of the time goes into searching SymPy's objects
    config.addinivalue_line("markers", "long: a validation run that only --long selects")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--long"):
        long = [item for item in items if item.get_closest_marker("long")]
        config.hook.pytest_deselected(items=long)
        items[:] = [item for item in items if item not in long]


def run_program(name, arguments, folder, ranks=None):
    """With `ranks`, under mpirun, which ends a job that hangs."""
    program = PROGRAMS / name
    if not program.exists():
        pytest.fail(f"{program} is not built: run `scripts/test build`, or set LIMEN_BUILD_DIR")
    command = [program, *map(str, arguments)]
    environment = os.environ | MPI_ON_ONE_MACHINE
    if ranks:
        command = ["mpirun", "--timeout", "120", "-n", str(ranks), *command]
        environment["OMP_NUM_THREADS"] = "1"
    return subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, check=False
    )


@pytest.fixture
def run_example(tmp_path):
    """Runs an example in the test's own folder and returns the completed process."""
    return lambda name, *arguments, ranks=None: run_program(name, arguments, tmp_path, ranks)


@pytest.fixture
def example_json(run_example):
    """Runs an example that must succeed and returns its JSON object."""

    def run(name, *arguments, ranks=None):
        result = run_example(name, *arguments, "--json", ranks=ranks)
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    return run


@pytest.fixture(scope="session")
def gpu(tmp_path_factory):
    """Skips the test if the examples find no GPU, or fails it if LIMEN_REQUIRE_GPU=1."""
    arguments = ["--case", "mode", "--size", 1, "--steps", 1, "--json"]
    result = run_program("heat", arguments, tmp_path_factory.mktemp("gpu"))
    assert result.returncode == 0, result.stderr
    if json.loads(result.stdout)["backend"] != "gpu":
        if os.environ.get("LIMEN_REQUIRE_GPU") == "1":
            pytest.fail("LIMEN_REQUIRE_GPU=1, but there is no GPU")
        pytest.skip("no GPU")


@pytest.fixture(params=["cpu", "gpu"])
def backend(request):
    """Each value of an example's --backend."""
    if request.param == "gpu":
        request.getfixturevalue("gpu")
    return request.param


@pytest.fixture
def read_image(tmp_path):
    """Reads a VTKHDF file with VTK. Gives the image, and its arrays by [z, y, x, component]."""
    # Here, as VTK is slow to load and few tests need it.
    from vtkmodules.util.numpy_support import vtk_to_numpy
    from vtkmodules.vtkIOHDF import vtkHDFReader

    def read(name):
        reader = vtkHDFReader()
        errors = []
        reader.AddObserver("ErrorEvent", lambda *event: errors.append(event))
        reader.SetFileName(str(tmp_path / name))
        reader.Update()
        assert not errors
        image = reader.GetOutput()
        points = image.GetPointData()
        arrays = map(points.GetArray, range(points.GetNumberOfArrays()))
        shape = *reversed(image.GetDimensions()), -1
        return image, {array.GetName(): vtk_to_numpy(array).reshape(shape) for array in arrays}

    return read
