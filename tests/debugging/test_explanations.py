"""Without --check, fatal errors, crashes and hangs name the line of the program."""

import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

BUILD = Path(os.environ.get("TRANSOM_BUILD", Path(__file__).parents[2] / "build"))
SOURCE = Path(__file__).with_name("mishaps.c")


def line_of(comment):
    lines = SOURCE.read_text().splitlines()
    (number,) = (at + 1 for at, line in enumerate(lines) if f"/* {comment} */" in line)
    return f"mishaps.c:{number}"


def compile_mishaps(folder, *options):
    program = folder / "mishaps"
    command = [BUILD / "bin" / "mpicc", *options, SOURCE.name, "-o", program]
    subprocess.run(command, cwd=SOURCE.parent, check=True)
    return program


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return compile_mishaps(tmp_path_factory.mktemp("debugging"), "-g")


def launch(*words):
    command = [BUILD / "bin" / "mpiexec", *words]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)


def test_a_fatal_error_names_the_window_and_the_line(program):
    result = launch("-n", "2", program, "bad_rank")
    assert f"\n  called on window 'grid' at {line_of('the bad put')} in main\n" in result.stderr


def test_without_debugging_information_it_names_the_function(tmp_path):
    result = launch("-n", "1", compile_mishaps(tmp_path), "bad_rank")
    assert re.search(r"'grid' at mishaps\+0x[0-9a-f]+ in main\n", result.stderr)


@pytest.mark.parametrize(
    ("mishap", "number", "comments"),
    [
        ("null_pointer", signal.SIGSEGV, ["the bad store", "the call that crashes"]),
        ("stack_overflow", signal.SIGSEGV, ["the endless recursion"]),
        ("double_free", signal.SIGABRT, ["the second free"]),
    ],
)
def test_a_crash_gives_a_backtrace(program, mishap, number, comments):
    result = launch("-n", "2", program, mishap)
    assert result.returncode == 128 + number
    assert f"Transom: rank 0 crashed with {number.name}:\n" in result.stderr
    assert re.search(".*\n.*".join(f" {line_of(c)} in " for c in comments), result.stderr)


@pytest.mark.skipif(not shutil.which("gdb"), reason="gdb is not installed")
def test_a_debugger_stops_at_a_fatal_error(program):
    gdb = ["gdb", "-q", "-nx", "-batch", "-ex", "run", "-ex", "backtrace", "--args"]
    result = launch("-n", "1", *gdb, program, "bad_rank", ":", "-n", "1", program, "bad_rank")
    if "ptrace" in result.stderr:
        pytest.skip("this system forbids ptrace")
    assert re.search(f"#\\d+ .* in main .* at {line_of('the bad put')}\n", result.stdout)


@pytest.mark.parametrize("hosts", ["1", "2"])
def test_a_hang_report_sees_a_rank_that_spins(program, hosts):
    result = launch("--timeout", "2", "--virtual-hosts", hosts, "-n", "2", program, "spin")
    if hosts == "2" and "UCX" in result.stderr:
        pytest.skip("the build cannot span hosts")
    assert re.search(
        f"rank 0: .*MPI_Win_flush.*, at {line_of('the spinning flush')}", result.stderr
    )
    assert re.search(f"rank 1: MPI_Barrier.*, at {line_of('the barrier')}", result.stderr)
