"""Options and fixtures for all Python tests: long runs, back ends and the built examples."""

import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
PROGRAMS = Path(os.environ.get("LIMEN_BUILD_DIR", ROOT / "build")).resolve() / "bin"


def pytest_addoption(parser):
    parser.addoption("--long", action="store_true", help="also run the long validation cases")


def pytest_configure(config):
    config.addinivalue_line("markers", "long: a validation run that only --long selects")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--long"):
        long = [item for item in items if item.get_closest_marker("long")]
        config.hook.pytest_deselected(items=long)
        items[:] = [item for item in items if item not in long]


def run_program(name, arguments, folder):
    program = PROGRAMS / name
    if not program.exists():
        pytest.fail(f"{program} is not built: run `scripts/test build`, or set LIMEN_BUILD_DIR")
    command = [program, *map(str, arguments)]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


@pytest.fixture
def run_example(tmp_path):
    """Runs an example in the test's own folder and returns the completed process."""
    return lambda name, *arguments: run_program(name, arguments, tmp_path)


@pytest.fixture
def example_json(run_example):
    """Runs an example that must succeed and returns its JSON object."""

    def run(name, *arguments):
        result = run_example(name, *arguments, "--json")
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
