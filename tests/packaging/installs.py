"""Uses an installed Transom as a project outside the checkout would."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TRANSOM_BUILD", ROOT / "build")).resolve()
PROJECTS = Path(__file__).resolve().parent / "projects"
ANSWER = "Transom: rank 0 got 2\n"
PATH = f"{Path(sys.executable).parent}:{os.environ['PATH']}"


def run(*command, cwd=None, status=0, **variables):
    result = subprocess.run(
        [str(word) for word in command],
        cwd=cwd,
        env={**os.environ, "PATH": PATH, **{name: str(v) for name, v in variables.items()}},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=500,
    )
    assert result.returncode == status, result.stdout
    return result.stdout


def needs(*tools):
    missing = [tool for tool in tools if not shutil.which(tool, path=PATH)]
    return pytest.mark.skipif(bool(missing), reason=f"needs {', '.join(missing)}")


@dataclass
class Install:
    prefix: Path

    @property
    def has_fortran(self):
        return (self.prefix / "bin/mpifort").exists()

    def run(self, *command, **options):
        """With this install first on PATH."""
        return run(*command, PATH=f"{self.prefix}/bin:{PATH}", **options)

    def check(self, program):
        assert self.run("mpiexec", "-n", 3, program) == ANSWER

    def compile_and_check(self, folder, compiler="mpicc", source="ring.c"):
        self.run(compiler, PROJECTS / source, "-o", "ring", cwd=folder)
        self.check(folder / "ring")
