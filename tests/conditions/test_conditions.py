"""An ordinary user's own memory takes the mapped route, with no setting, in real conditions."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ.get("TRANSOM_BUILD", HERE.parents[1] / "build")).resolve()
MPIEXEC = [BUILD / "bin/mpiexec", "--timeout", "100"]
PAIR = BUILD / "tests/conditions_pair"
SKIPPED = 77
# The one right that is kept lets a job read root's folders.
AS_USER = [
    *("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"),
    "--securebits=+no_setuid_fixup",
    *(f"--{kind}-caps=+dac_read_search" for kind in ("inh", "ambient")),
]


def as_user(*command, **variables):
    if os.geteuid() == 0:
        if subprocess.run([*AS_USER, "true"], capture_output=True, check=False).returncode != 0:
            command = (*AS_USER[:4], *command)  # A container has taken that right from root.
        else:
            command = (*AS_USER, *command)
    plain = {name: value for name, value in os.environ.items() if not name.startswith("TRANSOM_")}
    environment = {**plain, "HOME": tempfile.gettempdir(), **variables}
    options = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True, "timeout": 120}
    return subprocess.run([str(word) for word in command], env=environment, check=False, **options)


def route_of(*command, **variables):
    result = as_user(*command, **variables)
    if result.returncode == SKIPPED:
        pytest.skip("the compiler has no OpenMP")
    assert result.returncode == 0, result.stderr
    return result.stdout


def require_library(name):
    report = as_user(BUILD / "bin/transom-info").stdout
    if name.lower() not in re.search("Optional libraries(.*)", report)[1].lower():
        pytest.skip(f"this build has no {name}")


@pytest.fixture(scope="module", autouse=True)
def _machine_allows_adoption():
    """That file has no scenario which runs unless it is named, so the program only probes."""
    result = as_user(*MPIEXEC, "-n", 1, BUILD / "tests/c_adoption", "containers.c")
    if result.returncode == SKIPPED:
        pytest.skip(result.stdout.strip())


@pytest.mark.parametrize("company", ["alone", "timer", "openmp"])
def test_threads(company):
    assert route_of(*MPIEXEC, "-n", 2, PAIR, company).startswith("mapped: ")


def test_a_second_host():
    require_library("UCX")
    assert route_of(*MPIEXEC, "--virtual-hosts", 2, "-n", 3, PAIR).startswith("mixed: ")


def test_prterun():
    require_library("PMIx")
    prterun = shutil.which("prterun") or pytest.skip("prterun is not on PATH")
    command = (prterun, "--map-by", ":OVERSUBSCRIBE", "-n", 2, PAIR)
    assert route_of(*command).startswith("mapped: ")


def test_orterun():
    """Open MPI 4's launcher speaks only PMIx too. scripts/test unpacks it."""
    require_library("PMIx")
    root = BUILD / "pmix_launcher/usr"
    if not root.exists():
        pytest.skip(f"{root} does not exist")
    libraries = next(root.glob("lib/*/libopen-rte.so.*")).parent
    variables = {"OPAL_DESTDIR": str(root.parent), "LD_LIBRARY_PATH": str(libraries)}
    command = (root / "bin/orterun", "--oversubscribe", "--mca", "plm", "isolated", "-n", 2, PAIR)
    assert route_of(*command, **variables).startswith("mapped: ")


def test_python_with_a_thread_and_a_pool():
    record = BUILD / "python/interpreter.txt"
    if not record.exists():
        pytest.skip("this build has no Python package")
    python, path = record.read_text().strip(), str(BUILD / "python")
    if as_user(python, "-c", "import numpy").returncode != 0:
        pytest.skip(f"{python} lacks NumPy")
    command = (*MPIEXEC, "-n", 2, python, "-B", HERE / "pair.py")
    assert route_of(*command, PYTHONPATH=path).startswith("mapped: ")


def test_a_jvm():
    if not (BUILD / "share/java/mpi.jar").exists():
        pytest.skip("this build has no Java")
    classes = BUILD / "tests/conditions/classes"
    subprocess.run([BUILD / "bin/mpijavac", "-d", classes, HERE / "Pair.java"], check=True)
    assert route_of(*MPIEXEC, "-n", 2, "java", "-cp", classes, "Pair").startswith("mapped: ")
