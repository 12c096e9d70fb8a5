"""The profiler sees the other languages, whether they link the library or load it later."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

SOURCE = Path(__file__).parents[2]
BUILD = Path(os.environ.get("TRANSOM_BUILD", SOURCE / "build"))
JAR = BUILD / "share" / "java" / "mpi.jar"
FORTRAN_EXAMPLE = BUILD / "tests" / "fortran_example"

# For each language, what shows that it was built, and the command that runs its example.
EXAMPLES = {
    "fortran": (FORTRAN_EXAMPLE, [FORTRAN_EXAMPLE]),
    "java": (JAR, ["java", "-cp", JAR, SOURCE / "examples" / "java" / "Histogram.java"]),
    "python": (
        BUILD / "python" / "transom",
        [sys.executable, SOURCE / "examples/python/histogram.py"],
    ),
}


@pytest.mark.parametrize("language", EXAMPLES)
def test_an_example_is_seen(language, tmp_path):
    product, command = EXAMPLES[language]
    if not product.exists():
        pytest.skip(f"{product} was not built")
    trace = tmp_path / "trace.json"
    subprocess.run(
        [BUILD / "bin" / "mpiexec", "--trace", trace, "-n", "2", *command],
        env=os.environ | {"PYTHONPATH": str(BUILD / "python")},
        timeout=120,
        check=True,
    )
    events = json.loads(trace.read_text())["traceEvents"]
    transfers = [e for e in events if "window" in e["args"] and e["args"].get("bytes", 0) > 0]
    assert {event["pid"] for event in transfers} == {0, 1}
