"""The runtime's layers only look down, and only the lowest names a GPU vendor."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
LAYERS = ["device", "grid", "domain", "execute", "advance"]
VENDOR_NAME = re.compile(r"\b(?:cuda|cublas|hip)(?:[A-Z_]|blas)\w*|\b__(?:CUDA|HIP|NVCC)\w*|<hip/")


def sources(*folders):
    paths = [path for folder in folders for path in sorted((ROOT / folder).rglob("*"))]
    found = [path for path in paths if path.suffix in {".hpp", ".cpp", ".cu", ".j2", ".py"}]
    assert found, f"no sources in {folders}"
    return found


def matches(pattern, paths):
    return {
        (str(path.relative_to(ROOT)), match)
        for path in paths
        for match in re.findall(pattern, path.read_text("utf-8"))
    }


@pytest.mark.parametrize("layer", sorted(path.name for path in (ROOT / "include/limen").iterdir()))
def test_a_layer_includes_only_itself_and_those_below(layer):
    allowed = LAYERS[: LAYERS.index(layer) + 1] if layer in LAYERS else [*LAYERS, layer]
    files = sources(f"include/limen/{layer}", f"src/{layer}")
    included = matches(r'#include [<"](?:limen/|(?:\.\./)+)(\w+)/', files)
    assert included
    assert {(path, other) for path, other in included if other not in allowed} == set()


def test_only_the_device_layer_names_a_vendor():
    files = sources("include", "src", "codegen", "templates", "generated", "examples")
    in_device = [path for path in files if "device" in path.relative_to(ROOT).parts]
    assert matches(VENDOR_NAME, in_device)
    assert matches(VENDOR_NAME, set(files) - set(in_device)) == set()


def test_the_generators_core_imports_none_of_its_clients():
    package = ROOT / "codegen/limen"
    core = [*package.glob("*.py"), *package.glob("check/*.py"), *package.glob("simplify/*.py")]
    imported = matches(r"(?m)^\s*(?:from|import) limen(?:\.| import )(\w+)", core)
    assert imported
    assert {(path, name) for path, name in imported if name in {"lbm", "library"}} == set()
