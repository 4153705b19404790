"""What `cmake --install` makes of this build, and a project that commits its kernels."""

import shlex
import sys

import pytest
from manual import ROOT, take
from projects import BUILD, GIT, Shell, snapshot

SPEC = """from limen import Field, sweep
v = Field("v")
@sweep(precisions=["f32"])
def Shift():
    return {v: v + 2}
"""

MAIN = """#include <limen/grid/transfer.hpp>
#include <cstdio>
#include "Shift.hpp"
int main() {
  limen::Block<limen::Cpu> block({3, 3});
  auto v = block.add<float>("v");
  Shift<float, limen::Cpu>({.v = v}).run(block);
  std::printf("%g\\n", limen::download(block, v)({1, 1, 0}));
}
"""

HEAD = "cmake_minimum_required(VERSION 4.4)\nproject(solver CXX)\n"
COMMITTED = take("install/committing-the-generated-files.cmake")
CI_STEP = take("install/in-ci.sh")
HOOK = take("install/before-each-commit.sh")


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """It is moved after the installation, as packages are."""
    shell = Shell(tmp_path_factory.mktemp("package"))
    shell.run(f"cmake --install {shlex.quote(str(BUILD))} --prefix first && mv first 'opt limen'")
    return shell.folder / "opt limen"


def test_the_package_names_no_file_of_the_checkout(prefix):
    texts = [path.read_text("utf-8") for path in prefix.rglob("*.cmake")]
    assert texts
    assert not any(str(ROOT) in text or "-Werror" in text for text in texts)


def test_the_components_link(prefix, tmp_path):
    shell = Shell(tmp_path, CMAKE_PREFIX_PATH=str(prefix))
    shell.write(
        "CMakeLists.txt",
        HEAD + "find_package(limen 0.1 REQUIRED COMPONENTS blas io mpi)\n"
        "add_executable(app main.cpp)\n"
        "target_link_libraries(app\n"
        '  "$<LINK_LIBRARY:WHOLE_ARCHIVE,limen::blas,limen::io,limen::mpi>")\n',
    )
    shell.write(
        "main.cpp",
        "#include <limen/domain/mpi.hpp>\nint main() { return limen::Ranks{}.size() - 1; }\n",
    )
    shell.run("cmake -B build && cmake --build build && build/app")


def test_committed_kernels_build_without_python_and_are_kept_current(prefix, tmp_path):
    shell = Shell(tmp_path, CMAKE_PREFIX_PATH=str(prefix))
    shell.write("spec.py", SPEC)
    shell.write("main.cpp", MAIN)
    shell.write("generated/mine.hpp", "#error not a kernel\n")
    shell.write(
        "CMakeLists.txt",
        f"{HEAD}find_package(limen 0.1 REQUIRED)\n{COMMITTED}"
        "add_executable(app main.cpp)\ntarget_link_libraries(app PRIVATE my_kernels)\n",
    )
    with_python = f"cmake -B build -DLIMEN_PYTHON={shlex.quote(sys.executable)}"
    golden = "ctest --test-dir build --output-on-failure --no-tests=error"

    printed = shell.run(f"{with_python} && cmake --build build", succeeds=False)
    assert "my_kernels_regenerate" in printed
    shell.run(f"cmake --build build --target my_kernels_regenerate && {golden}")

    shell.edit("spec.py", "v + 2", "v + 3")
    before = snapshot(tmp_path)
    assert "changed: " in shell.run(golden, succeeds=False)
    shell.run("cmake -B build -DLIMEN_PYTHON= && cmake --build build")
    assert shell.run("build/app") == "2\n"
    assert "needs Python" in shell.run(golden, succeeds=False)
    assert snapshot(tmp_path) == before

    shell.run(f"{with_python} && cmake --build build --target my_kernels_regenerate && {golden}")


def test_the_ci_step_and_the_hook_stop_stale_files(tmp_path):
    shell = Shell(tmp_path, PYTHONPATH=str(ROOT / "codegen"))
    shell.offer_limen()
    shell.run("git init -q")
    shell.write(".git/hooks/pre-commit", HOOK)
    shell.run("chmod +x .git/hooks/pre-commit")
    shell.write("spec.py", SPEC)
    commit = f"{GIT} -c core.hooksPath=.git/hooks commit -qm kernels"

    assert "missing: " in shell.run(CI_STEP, succeeds=False)
    shell.run(f"limen generate spec.py -o generated\n{CI_STEP}")
    assert "missing: " in shell.run(f"git add spec.py && {commit}", succeeds=False)
    shell.run(f"git add generated && {commit}")
