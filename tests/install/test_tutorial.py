"""From a wheel to a linked solver, as the manual says, with CUDA if it is installed."""

import doctest
import shlex
import shutil

import pytest
from manual import ROOT, take, take_all
from projects import Shell

from limen import __version__

INSTALL = take("install/with-pip.sh")
TUTORIAL = take_all(lambda block: block.page == "tutorial")
FIND = take("install/in-a-cmake-project.cmake")


@pytest.fixture(scope="module")
def shell(tmp_path_factory):
    shell = Shell(tmp_path_factory.mktemp("wheel") / "my prójects")
    shell.run(INSTALL.replace("/path/to/limen", shlex.quote(str(ROOT))))
    shell.variables["PATH"] = f"{shell.folder / 'env/bin'}:{shell.variables['PATH']}"
    return shell


def test_the_tutorial_prints_what_it_shows(shell):
    for *_, language, text in TUTORIAL:
        if language != "console":
            shell.write({"python": "plate/spec.py", "cpp": "plate/main.cpp"}[language], text)
            continue
        for step in text.split("$ ")[1:]:
            command, _, shown = step.partition("\n")
            printed = shell.run(command)
            assert doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS), printed

    cache = (shell.folder / "plate/build/CMakeCache.txt").read_text("utf-8")
    assert f"limen_SOURCE_DIR:STATIC={shell.folder}/env/" in cache
    assert f"LIMEN_PYTHON:FILEPATH={shell.folder}/env/" in cache
    if shutil.which("nvcc"):
        assert "LIMEN_GPU_API:INTERNAL=CUDA" in cache


def test_cmake_finds_the_active_environment_and_checks_the_version(shell):
    shell.write(
        "other/CMakeLists.txt",
        "cmake_minimum_required(VERSION 4.4)\nproject(other CXX)\n"
        "find_package(limen 0.99 QUIET)\nmessage(STATUS newer:${limen_FOUND})\n"
        f"{FIND}message(STATUS found:${{limen_VERSION}})\n"
        "find_package(limen REQUIRED COMPONENTS mpi)\n",
    )
    options = "-DLIMEN_GPU=OFF -DLIMEN_MPI=OFF -DLIMEN_IO=OFF -DLIMEN_OPENMP=OFF"
    printed = shell.run(f"cmake -S other -B other/build {options}", succeeds=False)
    assert "newer:0\n" in printed
    assert f"found:{__version__}\n" in printed
    assert "no component 'mpi'" in printed


def test_a_command_whose_extra_is_missing_names_it(shell):
    printed = shell.run("limen plot flow.vtkhdf", succeeds=False)
    assert printed.startswith("limen: error:")
    assert "[plot]" in printed
