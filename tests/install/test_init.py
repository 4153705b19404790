"""`limen init` loses nothing, and writes paths as text."""

import subprocess

import pytest

from limen import init
from limen.cli import main


@pytest.mark.parametrize("name", ["CMakeLists.txt", "main.cpp", "spec.py"])
def test_it_writes_nothing_beside_a_file_that_it_would_replace(name, tmp_path, capsys):
    (tmp_path / name).write_text("mine")
    assert main(["init", str(tmp_path)]) == 2
    assert f"{name} exists already" in capsys.readouterr().err
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "mine")]


def test_a_file_is_no_folder(tmp_path, capsys):
    (tmp_path / "app").touch()
    assert main(["init", str(tmp_path / "app")]) == 2
    assert "is not a folder" in capsys.readouterr().err


def test_cmake_expands_nothing_in_limens_path(tmp_path, monkeypatch):
    odd = tmp_path / 'a "b" ${c} $ENV{HOME} \\n ) # é'
    monkeypatch.setattr(init, "CMAKE_DIR", odd)
    assert main(["init", str(tmp_path / "new/app")]) == 0
    lines = (tmp_path / "new/app/CMakeLists.txt").read_text("utf-8").splitlines()
    (argument,) = (line.partition("HINTS ")[2] for line in lines if "HINTS " in line)
    (tmp_path / "echo.cmake").write_text(f"message({argument}\n", "utf-8")
    echo = subprocess.run(["cmake", "-P", tmp_path / "echo.cmake"], capture_output=True, text=True)
    assert echo.stderr == f"{odd}\n"
