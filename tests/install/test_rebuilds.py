"""Projects without CUDA, from a git URL: what they get of limen, and what edits rebuild."""

import json
import re
import shlex
import sys

import pytest
from manual import ROOT, take
from projects import Shell, commit_a_copy_of_limen, snapshot

from limen.cli import main

STEADY = "u at the centre: 10.0000 (on the CPU)\n"
QUICK_START = take("README/limen.sh")
FETCH = take("install/in-a-cmake-project-2.cmake")
LINK = take("install/in-a-cmake-project-3.cmake")
BUILD_ONCE = take("install/in-a-cmake-project.sh")
# Looking for these takes seconds each time that an edit has CMake configure again.
NO_COMPONENTS = "-DLIMEN_BLAS=OFF -DLIMEN_IO=OFF -DLIMEN_MPI=OFF"


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    return commit_a_copy_of_limen(tmp_path_factory.mktemp("repository"))


class Project(Shell):
    """The project of `limen init` in app/, on a machine where no CUDA compiler answers."""

    def __init__(self, folder, generator, runtime_of=None):
        """The runtime takes long to compile, and has the same sources and flags in each."""
        super().__init__(folder, CMAKE_GENERATOR=generator, CUDACXX="/no/nvcc")
        if runtime_of:
            self.variables |= {
                "CMAKE_CXX_COMPILER_LAUNCHER": str(ROOT / "tests/install/reuse_object.sh"),
                "RUNTIME_BUILD": str(runtime_of.folder / "app/build/_limen"),
            }

    def build(self):
        """Whether the generator ran, and the files that were compiled."""
        before = snapshot(self.folder / "app")
        printed = self.run("cmake --build app/build")
        assert snapshot(self.folder / "app") == before
        compiled = set(re.findall(r"Building CXX object .*/(\w+)\.cpp\.o", printed))
        return "Generating the kernels" in printed, compiled


@pytest.fixture(scope="module")
def with_pip(tmp_path_factory, repository):
    project = Project(tmp_path_factory.mktemp("pip"), "Unix Makefiles")
    printed = project.run(QUICK_START.replace("/path/to/limen", f"git+{repository.as_uri()}"))
    assert printed.endswith(STEADY)
    project.run(f"cmake app/build {NO_COMPONENTS}")
    (project.generator_file,) = project.folder.glob("env/lib/*/site-packages/limen/print.py")
    return project


@pytest.fixture(scope="module")
def with_fetch_content(tmp_path_factory, repository, with_pip):
    project = Project(tmp_path_factory.mktemp("fetch"), "Ninja", runtime_of=with_pip)
    assert main(["init", str(project.folder / "app")]) == 0
    project.write(
        "app/CMakeLists.txt",
        "cmake_minimum_required(VERSION 4.4)\nproject(solver CXX)\nenable_testing()\n"
        "add_executable(solver main.cpp)\n"
        "set_target_properties(solver PROPERTIES OUTPUT_NAME app)\n"
        + FETCH.replace("/path/to/limen", f'"{repository}"')
        + LINK,
    )
    project.run("cmake -S app -B app/build")
    project.build()
    project.generator_file = project.folder / "app/build/_deps/limen-src/codegen/limen/print.py"
    return project


@pytest.fixture(params=["with_pip", "with_fetch_content"])
def project(request):
    return request.getfixturevalue(request.param)


def test_a_build_does_just_what_an_edit_needs(project):
    assert project.run("app/build/app") == STEADY
    assert project.build() == (False, set())

    project.edit("app/spec.py", "of app.", "of the app.")
    assert project.build() == (True, set())
    project.generator_file.touch()
    assert project.build() == (True, set())

    project.write("app/extra.py", "from limen import Field\n\nFACTOR = 2\nv = Field('v')\n")
    added = "from extra import FACTOR, v\n@sweep\ndef Scale():\n    return {v: FACTOR * v}\n"
    project.edit("app/spec.py", "@sweep\n", f"{added}@sweep\n")
    assert project.build() == (True, {"Scale"})
    project.edit("app/extra.py", "= 2", "= 3")
    assert project.build() == (True, {"Scale"})

    project.edit("app/extra.py", "= 3", "= 3 +")
    assert "extra.py:3: " in project.run("cmake --build app/build", succeeds=False)

    project.edit("app/spec.py", added, "")
    (project.folder / "app/extra.py").unlink()
    assert project.build() == (True, set())
    assert not list(project.folder.glob("app/build/*.limen/generated/Scale.*"))
    assert project.build() == (False, set())
    assert project.run("app/build/app") == STEADY


def test_a_spec_may_be_renamed_and_read_a_table(with_pip):
    project = with_pip
    project.write("app/factor.txt", "2")
    project.write(
        "app/first.py",
        "from limen import Field, sweep\nv = Field('v')\n"
        "@sweep\ndef Scale():\n    return {v: int(open('factor.txt').read()) * v}\n",
    )
    line = "limen_add_kernels(more SPEC first.py DEPENDS factor.txt)\n"
    project.edit("app/CMakeLists.txt", "add_executable", f"{line}add_executable")
    assert project.build() == (True, {"Scale"})
    project.write("app/factor.txt", "3")
    assert project.build() == (True, {"Scale"})

    (project.folder / "app/first.py").rename(project.folder / "app/second.py")
    project.edit("app/CMakeLists.txt", "first.py", "second.py")
    assert project.build() == (True, {"Scale"})


def test_a_limen_that_is_built_once_serves_a_project(tmp_path, repository, with_pip):
    project = Project(tmp_path, "Ninja", runtime_of=with_pip)
    # test_package.py installs the components.
    commands = BUILD_ONCE.replace("/path/to/limen", f"{repository} {NO_COMPONENTS}")
    assert "not used" not in project.run(commands.replace("/opt/limen", "opt"))

    assert main(["init", str(tmp_path / "app")]) == 0
    project.run(f"cmake -S app -B app/build -DCMAKE_PREFIX_PATH={tmp_path}/opt")
    assert project.build() == (True, {"Diffuse", "WallValue", "main"})
    assert project.run("app/build/app") == STEADY


def test_a_parent_project_gets_no_flags_tests_or_options(tmp_path, repository):
    shell = Shell(tmp_path, CMAKE_BUILD_TYPE="", CMAKE_GENERATOR="Ninja")
    assert main(["init", str(tmp_path / "solver")]) == 0
    (tmp_path / "limen").symlink_to(repository)
    shell.write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 4.4)\nproject(parent CXX)\nenable_testing()\n"
        "set(CMAKE_CXX_SCAN_FOR_MODULES OFF)\n"  # whose flags would be CMake's own
        "add_compile_options(-ffast-math)\nset(CMAKE_UNITY_BUILD ON)\nadd_subdirectory(limen)\n"
        "add_subdirectory(solver)\n",
    )
    shell.write(
        "solver/CMakeLists.txt",
        "limen_add_kernels(kernels SPEC spec.py)\nadd_executable(app main.cpp)\n"
        "target_link_libraries(app PRIVATE kernels limen::Heat)\nadd_library(bare main.cpp)\n"
        "set_target_properties(app bare PROPERTIES UNITY_BUILD OFF)\n",
    )
    python = shlex.quote(sys.executable)
    shell.run(f"cmake -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DLIMEN_PYTHON={python}")

    commands = json.loads((tmp_path / "build/compile_commands.json").read_text("utf-8"))

    def flags(target, file):
        (command,) = (
            c["command"]
            for c in commands
            if re.search(rf"/{target}\.dir/\S*{file}\.o ", c["command"])
        )
        return [w for w in shlex.split(command) if w.startswith("-") and w not in ("-c", "-o")]

    assert flags("bare", "main.cpp") == ["-ffast-math"]
    usage = r"-ffast-math|-I.*|-DLIMEN_\w+=[01]|-std=gnu\+\+20|-D__HIP_PLATFORM_.*"
    assert {flag for flag in flags("app", "main.cpp") if not re.fullmatch(usage, flag)} == set()
    ours = flags("kernels", "Diffuse.cpp")
    assert {"-O3", "-ffp-contract=off"} <= set(ours)
    macros = shell.run(f"c++ {shlex.join(ours)} -xc++ -dM -E /dev/null")
    assert not re.search("__FAST_MATH__|__ASSOCIATIVE_MATH__|__FINITE_MATH_ONLY__ 1", macros)

    assert "Total Tests: 0" in shell.run("ctest --test-dir build -N")
    shell.run("cmake --install build --prefix installed")
    assert not (tmp_path / "installed").exists()
    cache = (tmp_path / "build/CMakeCache.txt").read_text("utf-8")
    assert "CMAKE_BUILD_TYPE:STRING=\n" in cache
    assert "OMPI_SKIP_MPICXX" not in cache
    assert not re.search(
        r"^(LIMEN_BUILD_|LIMEN_WERROR|BUILD_TESTING|CMAKE_\w+_LAUNCHER)", cache, re.M
    )
    built = shell.run("ninja -C build -t commands all")
    assert "Heat.cpp" in built
    assert not re.search(r"Robin|limen_(io|mpi|blas)", built)
