"""One entry and its implementation, added to a copy of the project, reach all four languages."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
FILLED = "514 514 0"
REFUSAL = "buf holds 6 bytes, but the transfer spans bytes 0 to 8"


def run(*command, **settings):
    environment = os.environ | {name: str(value) for name, value in settings.items()}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.splitlines()


@pytest.fixture(scope="module")
def extended(source, build, tmp_path_factory):
    """The copy's build, unoptimised."""
    options = (
        (build / "tests" / "bindings" / "new_function" / "options.txt").read_text().splitlines()
    )
    copy = tmp_path_factory.mktemp("project")
    ignored = shutil.ignore_patterns(".*", "build*", "dist", "tests", "__pycache__")
    shutil.copytree(source, copy, ignore=ignored, symlinks=True, dirs_exist_ok=True)
    shutil.copy(HERE / "made_up.api", copy / "bindings" / "api")
    shutil.copy(HERE / "made_up.cpp", copy / "bindings" / "c")
    folder = copy / "build"
    run(
        "cmake",
        "-S",
        copy,
        "-B",
        folder,
        "-DCMAKE_BUILD_TYPE=None",
        "-DBUILD_TESTING=OFF",
        *options,
    )
    targets = ("transom_fortran", "mpi_jar", "transom_python")
    run("cmake", "--build", folder, "--parallel", str(os.cpu_count()), "--target", *targets)
    return folder


def test_c(extended, tmp_path):
    run(extended / "bin" / "mpicc", "-Werror", HERE / "caller.c", "-o", tmp_path / "caller")
    assert run(tmp_path / "caller") == [FILLED]


def test_fortran(extended, tmp_path):
    run(extended / "bin" / "mpifort", HERE / "caller.f90", "-o", tmp_path / "caller")
    assert run(tmp_path / "caller") == [FILLED, f"MPIX_Comm_fill: {REFUSAL}"]


def test_java(extended):
    filled, refusal = run("java", "-cp", extended / "share/java/mpi.jar", HERE / "Caller.java")
    assert filled == FILLED
    assert REFUSAL in refusal


def test_python(extended):
    filled, refusal = run(sys.executable, "-B", HERE / "caller.py", PYTHONPATH=extended / "python")
    assert filled == FILLED
    assert REFUSAL in refusal
