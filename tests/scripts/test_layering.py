"""The layering check sees what it is meant to."""

import subprocess
import sys
from pathlib import Path

import pytest

CHECK = Path(__file__).parents[2] / "scripts/check_layering.py"


@pytest.mark.parametrize(
    ("source", "include", "status"),
    [
        ("core/rma/a.cpp", '"base/b.hpp"', 0),
        ("core/base/a.cpp", '"rma/r.hpp"', 1),
        ("core/base/a.cpp", '"../rma/r.hpp"', 1),
        ("core/rma/a.cpp", "<mpi.h>", 1),
        ("core/rma/a.cpp", '"c/s.hpp"', 1),
        ("core/unknown/a.cpp", "<vector>", 1),
        ("bindings/c/a.cpp", '"rma/r.hpp"', 0),
        ("python/a.cpp", "<mpi.h>", 0),
        ("python/a.cpp", '"base/b.hpp"', 1),
        ("java/a.cpp", '"c/s.hpp"', 1),
    ],
)
def test_includes(tmp_path, source, include, status):
    for name in ("core/base/b.hpp", "core/rma/r.hpp", "bindings/c/s.hpp", source):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"#include {include}\n" if name == source else "")
    result = subprocess.run([sys.executable, CHECK, tmp_path], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (status, "")
    assert (source in result.stdout) == bool(status)
