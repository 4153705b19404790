"""The generator's modules import in one direction, which is that of its stages."""

import ast
from pathlib import Path

import pytest

PACKAGE = Path(__file__).resolve().parents[2] / "codegen/limen"

LANGUAGE = """
    errors limits stencil symbols field noise expressions operators sympy_rules kernel schemes
    __init__
"""
STAGES = "identifiers load solve trace check simplify print facts render driver"
COMMANDS = "folder show cmake_dir init plot voxelize cli __main__"
# They know the language alone. test_layers.py sees to it that no stage knows them.
CLIENTS = "lbm library"
ORDER = f"{LANGUAGE} {CLIENTS} {STAGES} {COMMANDS}".split()


def run_time_imports(node):
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        assert node.level == 0, "imports are absolute"
        yield from (f"{node.module}.{alias.name}" for alias in node.names)
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from run_time_imports(child)


def test_each_module_has_a_place():
    modules = {path.relative_to(PACKAGE).parts[0] for path in PACKAGE.rglob("*.py")}
    assert {name.removesuffix(".py") for name in modules} == set(ORDER)


@pytest.mark.parametrize("module", ORDER)
def test_a_module_imports_only_those_before_it(module):
    names = {
        name.split(".")[1]
        for path in (*PACKAGE.glob(f"{module}.py"), *PACKAGE.glob(f"{module}/*.py"))
        for name in run_time_imports(ast.parse(path.read_text("utf-8")))
        if name.startswith("limen.")
    }
    imported = {name if name in ORDER else "__init__" for name in names}
    assert imported <= set(ORDER[: ORDER.index(module) + 1])
