"""`limen cmake-dir`: where the CMake package of this generator's runtime lies."""

import argparse
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries the C++ side within the package, and a checkout beside codegen/.
CMAKE_DIR = (_PACKAGE / "cpp" if (_PACKAGE / "cpp").is_dir() else _PACKAGE.parents[1]) / "cmake"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It takes none."""


def run(options: argparse.Namespace) -> int:
    print(CMAKE_DIR)
    return 0
