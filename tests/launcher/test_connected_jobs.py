"""How spawned and connected jobs start and end, with mpiexec and without a launcher."""

import os
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from jobs import (
    BUILD,
    MPIEXEC,
    PATIENCE,
    eventually,
    is_gone,
    lines,
    mpiexec,
    read_lines,
    read_some,
    run,
)

PROGRAM = BUILD / "tests/launcher_connected"
LOSS = "a connected job has ended without calling MPI_Comm_disconnect or MPI_Finalize"
either_start = pytest.mark.parametrize("start", [(), (MPIEXEC, "-n", 2)], ids=["alone", "mpiexec"])


@contextmanager
def running(*command, **variables):
    pipes = dict.fromkeys(("stdout", "stderr"), subprocess.PIPE)
    words = [str(word) for word in command]
    with subprocess.Popen(words, bufsize=0, env={**os.environ, **variables}, **pipes) as job:
        try:
            yield job
        finally:
            job.kill()


@either_start
@pytest.mark.parametrize("waiting", ["receive", "pause"])
def test_a_childs_death_ends_its_parent(start, waiting):
    result = run(*start, PROGRAM, "spawn", "barrier", "2:die", waiting)
    assert result.returncode == (137 if start else 58)
    assert f"in spawned job 2, rank 1 ({PROGRAM}) was killed by signal 9" in result.stderr
    assert LOSS in result.stderr


@either_start
def test_a_parent_outlives_a_child_that_has_disconnected(start):
    result = run(
        *start, PROGRAM, "spawn", "disconnect", "2:nap", "2:abort", "nap", "nap", "1:print"
    )
    assert (result.returncode, result.stdout) == (7 if start else 0, "side 1\n")
    assert "in spawned job 2, rank 1" in result.stderr and LOSS not in result.stderr


@either_start
@pytest.mark.parametrize("parting", ["disconnect", "stay"])
def test_the_job_lasts_as_long_as_its_children(start, parting, tmp_path):
    with (tmp_path / "output").open("w") as output:
        steps = (parting, "2:nap", "2:print")
        result = run(*start, PROGRAM, "spawn", *steps, capture_output=False, stdout=output)
    assert (result.returncode, (tmp_path / "output").read_text()) == (0, "side 2\n")


@either_start
def test_nothing_outlives_a_killed_job(start):
    with running(*start, PROGRAM, "spawn", "disconnect", "identify", "pause") as job:
        processes = read_lines(job.stdout, 4 if start else 3)
        supervisors = [Path(f"/proc/{each}/stat").read_text().split()[3] for each in processes]
        job.kill()
        for process in {*processes, *supervisors} - {str(os.getpid())}:
            eventually(lambda process=process: is_gone(process))


def test_a_wait_for_a_child_that_has_finalized_ends_the_job():
    result = mpiexec(PROGRAM, "spawn", "1:receive")
    assert result.returncode == 16
    assert "rank 0 of another job has called MPI_Finalize" in result.stderr


def test_labels_and_reports_name_the_job():
    assert lines("-l", PROGRAM, "spawn", "2:print", "1:print") == ["[0] side 1", "[2,1] side 2"]
    with running(MPIEXEC, PROGRAM, "spawn", "1:print", "receive") as job:
        read_lines(job.stdout, 1)

        def is_reported():
            job.send_signal(signal.SIGUSR1)
            return "'MPI_COMM_PARENT'" in read_some(job.stderr).partition("in spawned job 2:\n")[2]

        eventually(is_reported)


def test_the_cause_of_a_failed_start_reaches_the_parent(tmp_path):
    script = tmp_path / "script"
    script.write_text("#!/no/such/interpreter\n")
    script.chmod(0o755)
    result = run(script, "spawn", executable=PROGRAM)
    assert result.returncode == 53
    assert "MPI_ERR_SPAWN: cannot find the interpreter of" in result.stderr


@pytest.mark.parametrize("ending", ["disconnect", "2:die"])
def test_jobs_of_two_launchers_connect_through_a_directory(ending, tmp_path):
    names = {"TRANSOM_NAME_DIRECTORY": str(tmp_path)}
    steps = ("count", ending, "nap")
    with running(MPIEXEC, "-n", 2, PROGRAM, "accept", *steps, **names) as server:
        read_lines(server.stdout, 1)
        assert "is not published" in run(PROGRAM, "connect").stderr
        assert "is published already" in run(PROGRAM, "accept", variables=names).stderr
        client = mpiexec("-n", 3, PROGRAM, "connect", *steps, variables=names)
        output, errors = server.communicate(timeout=PATIENCE)
    if ending == "disconnect":
        assert (client.returncode, server.returncode, output) == (0, 0, b"5 ranks, 5 here\n")
        assert not list(tmp_path.iterdir())
    else:
        assert (client.returncode, server.returncode) == (137, 58)
        assert LOSS in errors.decode()
    assert "is not published" in run(PROGRAM, "connect", variables=names).stderr


def test_a_port_stays_off_the_network_and_admits_only_its_user():
    with running(PROGRAM, "accept", "count") as server:
        process, port = read_lines(server.stdout, 1)[0].split()
        folder = Path(f"/proc/{process}")
        sockets = {str(link.readlink()) for link in (folder / "fd").iterdir()}
        local = (folder / "net/unix").read_text().splitlines()[1:]
        sockets -= {f"socket:[{row.split()[6]}]" for row in local}
        assert not [name for name in sockets if name.startswith("socket:")]
        if os.geteuid() == 0 and run("test", "-x", PROGRAM, user=65534).returncode == 0:
            stranger = run(PROGRAM, "connect", variables={"PORT": port}, user=65534)
            assert "the port belongs to another user" in stranger.stderr
        assert run(PROGRAM, "connect", "count", variables={"PORT": port}).returncode == 0
        assert server.communicate(timeout=PATIENCE)[0] == b"2 ranks, 2 here\n"


def test_a_ports_name_holds_whole_addresses_in_255_bytes():
    isolated = ("unshare", "--map-root-user", "--net", "sh", "-ec")
    link = "ip link add near up type veth peer name far"
    if run(*isolated, link).returncode != 0:
        pytest.skip("needs a network namespace with a veth pair")
    addresses = [f"fd00:1111:2222:3333:4444:5555:6666:{1000 + number}" for number in range(12)]
    steps = [link, *(f"ip address add {address} dev near" for address in addresses)]
    script = "; ".join([*steps, f"exec {PROGRAM} accept"])
    with running(*isolated, script, TRANSOM_PORTS="network") as server:
        name = read_lines(server.stdout, 1)[0].split()[1]
    named = name.rsplit("/", 1)[1].split(",")
    assert len(name) <= 255
    assert len(named) == 4 and set(named) < set(addresses)
