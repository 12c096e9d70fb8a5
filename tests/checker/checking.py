"""Builds programs with and without --check, and runs them under the checker."""

import os
import re
import subprocess
from pathlib import Path

HERE = Path(__file__).parent
BUILD = Path(os.environ.get("TRANSOM_BUILD", HERE.parents[1] / "build"))


def build(wrapper, source, program, *options):
    command = [BUILD / "bin" / wrapper, "-g", *options, source, "-o", program]
    subprocess.run(command, cwd=HERE, check=True)
    return program


def check(ranks, *command, options=(), **variables):
    words = [BUILD / "bin" / "mpiexec", "--check", *options, "-n", str(ranks), *command]
    return subprocess.run(
        words, env=os.environ | variables, capture_output=True, text=True, timeout=120, check=False
    )


def reports(result):
    return re.findall(r"^Transom check: .*\n(?:  .*\n)*", result.stderr, re.MULTILINE)


def assert_clean(result):
    assert (result.returncode, result.stderr) == (0, "")


def marked_lines(source, mark):
    """The places of the lines whose comment starts with the mark."""
    lines = (HERE / source).read_text().splitlines()
    found = (at for at, line in enumerate(lines, 1) if re.search(rf"(/\*|//|!|#) {mark}\b", line))
    return [f"{source}:{number} " for number in found]
