"""What a project is told about compilers that cannot build limen."""

import shlex

from manual import ROOT
from projects import Shell


def configure(shell, before="", succeeds=True):
    shell.write(
        "CMakeLists.txt",
        f"cmake_minimum_required(VERSION 4.4)\nproject(solver CXX)\n{before}\n"
        "add_subdirectory(${limen} limen)\n",
    )
    options = f"-Dlimen={shlex.quote(str(ROOT))} -DLIMEN_IO=OFF -DLIMEN_MPI=OFF -DLIMEN_BLAS=OFF"
    return " ".join(shell.run(f"cmake -B build {options}", succeeds).split())


def test_an_old_gcc_is_refused_by_its_version(tmp_path):
    old = "set(CMAKE_CXX_COMPILER_ID GNU)\nset(CMAKE_CXX_COMPILER_VERSION 15.2.0)"
    printed = configure(Shell(tmp_path), old, succeeds=False)
    assert "needs GCC 16" in printed
    assert "is 15.2.0" in printed


def test_an_nvcc_that_refuses_the_host_compiler_is_not_passed_over_in_silence(tmp_path):
    shell = Shell(tmp_path, CUDACXX=str(tmp_path / ".tools/nvcc"))
    shell.write(".tools/nvcc", "#!/bin/sh\necho unsupported GNU version; exit 1\n")
    (tmp_path / ".tools/nvcc").chmod(0o755)
    printed = configure(shell)
    assert "for the CPU only" in printed
    assert "CUDAHOSTCXX" in printed
