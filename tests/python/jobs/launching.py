"""Runs a program as a job."""

import os
import subprocess
import sys
from pathlib import Path

MPIEXEC = Path(os.environ["TRANSOM_BUILD"]) / "bin" / "mpiexec"
EXAMPLES = Path(__file__).parents[3] / "examples" / "python"


def run(program, ranks=2, **variables):
    """The program is a path, or a list of Python's arguments. No ranks means no launcher."""
    launcher = [MPIEXEC, "-n", str(ranks)] if ranks else []
    return subprocess.run(
        [*launcher, sys.executable, *(program if isinstance(program, list) else [program])],
        env={**os.environ, **variables},
        capture_output=True,
        text=True,
        timeout=120,
    )


def check_success(job, last_line):
    assert (job.returncode, job.stderr) == (0, "")
    assert job.stdout.splitlines()[-1] == last_line
