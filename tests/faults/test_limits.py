"""At a limit of the system, a job works or says which limit it is."""

import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from jobs import BUILD, MPIEXEC, eventually, mpiexec, read_lines, run, started

VICTIM = BUILD / "tests/faults_victim"
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="it needs root")


def outcomes(result):
    assert result.returncode == 0, result.stderr
    return [line for line in result.stdout.splitlines() if not line.isdigit()]


def test_no_descriptors_are_needed_after_start_up():
    assert outcomes(mpiexec("-n", 3, VICTIM, "descriptors")) == ["worked"] * 3


@pytest.mark.parametrize(
    ("resource", "limit"), [("mappings", "vm.max_map_count"), ("addresses", "ulimit -v")]
)
def test_every_rank_hears_of_the_limit(resource, limit):
    if resource == "mappings" and int(Path("/proc/sys/vm/max_map_count").read_text()) > 2_000_000:
        pytest.skip("this system allows too many mappings to use up")
    refusals = outcomes(mpiexec("-n", 3, VICTIM, resource))
    assert len(refusals) >= 3
    assert all(line.startswith("refused") and limit in line for line in refusals), refusals


def with_files_up_to(mebibytes, *arguments):
    limited = f'ulimit -f {mebibytes * 1024}; exec "$0" -n 3 "$@"'
    return run("bash", "-c", limited, MPIEXEC, VICTIM, *arguments)


def test_a_job_works_within_a_limit_on_file_size():
    assert outcomes(with_files_up_to(64, "none")) == ["worked"] * 3
    assert outcomes(with_files_up_to(8, "alloc_mem")) == ["worked"] * 3
    assert with_files_up_to(8, "cycles", "1000").returncode == 0


def test_a_limit_on_file_size_may_come_after_start_up():
    result = mpiexec("-n", 2, VICTIM, "file_size", variables={"TRANSOM_ADOPTION": "always"})
    assert outcomes(result) == ["worked"] * 2


def test_a_window_past_the_limit_on_file_size_takes_private_memory():
    assert outcomes(with_files_up_to(32, "none")) == ["worked"] * 3


def test_a_limit_on_file_size_that_leaves_no_room_is_named():
    result = with_files_up_to(1, "none")
    assert result.returncode != 0
    assert "ulimit -f" in result.stderr


@pytest.mark.parametrize("descriptors", [4, 5])
def test_too_few_descriptors_to_start_are_named(descriptors):
    result = mpiexec("-n", 3, "bash", "-c", f'ulimit -n {descriptors}; exec "$0" none', VICTIM)
    assert result.returncode != 0
    assert "ulimit -n" in result.stderr.splitlines()[0]


def test_a_tiny_dev_shm_does_not_matter():
    isolate = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    shrink = "mount -t tmpfs -o size=1m none /dev/shm"
    if not shutil.which("unshare") or run(*isolate, shrink).returncode != 0:
        pytest.skip("mount namespaces are not allowed here")
    result = run(*isolate, f'{shrink} && exec "$0" -n 3 "$1" none', MPIEXEC, VICTIM)
    assert outcomes(result) == ["worked"] * 3


def test_windows_leave_nothing_behind():
    cycles = os.environ.get("WINDOW_CYCLES", "3000")
    result = mpiexec("-n", 2, VICTIM, "cycles", cycles, timeout=600)
    assert result.returncode == 0, result.stdout + result.stderr


def listening_socket_of(process):
    """The abstract name on which a process hands out its host's memory, once it does."""
    sockets = {
        os.readlink(entry)
        for entry in Path(f"/proc/{process}/fd").glob("[0-9]*")
        if entry.is_socket()
    }
    for line in Path("/proc/net/unix").read_bytes().splitlines()[1:]:
        fields = line.split(None, 7)
        if (
            len(fields) == 8
            and f"socket:[{int(fields[6])}]" in sockets
            and fields[7].startswith(b"@transom")
        ):
            return fields[7].replace(b"@", b"\0")
    return None


def gets_a_descriptor(name):
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as connection:
        connection.connect(name)
        connection.send(bytes(16))
        print("connected", flush=True)
        try:
            return bool(socket.recv_fds(connection, 1, 1)[1])
        except ConnectionResetError:
            return False


@pytest.mark.parametrize("user", [os.geteuid(), pytest.param(65534, marks=needs_root)])
def test_a_stranger_gets_no_memory(user, tmp_path):
    gate = tmp_path / "gate"
    late = f'while ! test -e "{gate}"; do sleep 0.02; done; exec "$0" none'
    with started("-n", 1, VICTIM, "none", ":", "-n", 1, "sh", "-c", late, VICTIM) as job:
        first = int(read_lines(job.stdout, 1)[0])
        eventually(lambda: listening_socket_of(first))
        name = listening_socket_of(first)
        ready, told = os.pipe()
        stranger = os.fork()
        if stranger == 0:
            status = 2
            try:
                os.setuid(user)
                sys.stdout = os.fdopen(told, "w")
                may_inspect = user == 65534 and os.access(f"/proc/{first}/fd", os.R_OK)
                status = int(gets_a_descriptor(name) or may_inspect)
            finally:
                os._exit(status)
        os.close(told)
        assert os.read(ready, 9) == b"connected"
        os.close(ready)
        gate.touch()
        assert os.waitpid(stranger, 0)[1] == 0
        assert job.wait(30) == 0


@pytest.mark.skipif(not shutil.which("valgrind"), reason="it needs valgrind")
def test_valgrind_reports_nothing():
    valgrind = [
        "valgrind",
        "-q",
        "--error-exitcode=9",
        "--leak-check=full",
        "--show-leak-kinds=definite",
        "--errors-for-leak-kinds=definite",
    ]
    result = mpiexec("-n", 2, *valgrind, VICTIM, "none", timeout=300)
    assert (outcomes(result), result.stderr) == (["worked"] * 2, "")


def test_address_sanitizer_reports_nothing(tmp_path):
    program = tmp_path / "victim"
    source = Path(__file__).with_name("victim.c")
    subprocess.run([BUILD / "bin/mpicc", "-fsanitize=address", source, "-o", program], check=True)
    result = mpiexec("-n", 2, program, "none", variables={"TRANSOM_ADOPTION": "always"})
    assert (outcomes(result), result.stderr) == (["worked"] * 2, "")
