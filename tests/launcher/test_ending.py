"""How a job ends, and what is left of it."""

import os
import signal

import pytest
from jobs import PATIENCE, PROBE, eventually, is_gone, mpiexec, read_lines, started

# Prints the supervisor, the rank, a child, and a child that has left the session.
FAMILY = ("-n", 2, "sh", "-c", "sleep 60 & a=$!; setsid sleep 60 & echo $PPID $$ $a $!; wait")


@pytest.mark.parametrize(
    ("step", "status", "message"),
    [
        ("exit=3", 3, "exited with status 3 without calling MPI_Finalize"),
        ("exit=0", 1, "exited with status 0 without calling MPI_Finalize"),
        ("raise=9", 137, "was killed by signal 9 (SIGKILL, Killed)"),
        ("abort=5", 5, "aborted the job with status 5"),
        ("abort=0", 0, "aborted the job with status 0"),
        ("abort=256", 1, "aborted the job with status 1"),
    ],
)
def test_a_failing_rank_ends_the_job(step, status, message):
    result = mpiexec("-n", 3, PROBE, "print=before", "fence", f"1:{step}", "pause")
    assert (result.returncode, result.stdout) == (status, "before\n" * 3)
    assert result.stderr == f"mpiexec: rank 1 ({PROBE}) {message}\n"


def test_a_failure_after_finalize_lets_the_others_finish():
    steps = ("fence", "finalize", "1:exit=4", "system=sleep 0.2", "print=result")
    result = mpiexec("-n", 2, PROBE, *steps)
    assert (result.returncode, result.stdout) == (4, "result\n")


@pytest.mark.parametrize("delays", [(0, 0.2), (0.2, 0)])
def test_a_rank_that_never_initializes(delays):
    waiter = (PROBE, f"system=sleep {delays[0]}", "fence")
    result = mpiexec(*waiter, ":", "sleep", delays[1])
    assert result.returncode == 1
    assert "rank 1 (sleep) exited without calling MPI_Init" in result.stderr


def test_the_verdict_follows_the_ranks_own_words():
    result = mpiexec("sh", "-c", "printf sorry >&2; exit 2", ":", "sleep", 60)
    assert result.stderr == "sorry\nmpiexec: rank 0 (sh) exited with status 2\n"


def test_noise_on_the_connection_ends_the_job():
    result = mpiexec("bash", "-c", "echo noise >&$PMI_FD; sleep 60")
    assert result.returncode == 1 and "'noise' has no command" in result.stderr


@pytest.mark.parametrize(
    ("victim", "number", "status"),
    [
        ("rank", signal.SIGKILL, 137),
        ("mpiexec", signal.SIGTERM, 143),
        ("mpiexec", signal.SIGHUP, 129),
        ("mpiexec", signal.SIGKILL, -9),
        ("supervisor", signal.SIGKILL, 137),
        ("group", signal.SIGINT, 130),
        ("group", signal.SIGKILL, -9),
    ],
)
def test_nothing_outlives_a_job(victim, number, status):
    with started(*FAMILY, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL)) as job:
        family = [int(word) for line in read_lines(job.stdout, 2) for word in line.split()]
        assert not any(map(is_gone, family))
        targets = {"supervisor": family[0], "rank": family[1], "mpiexec": job.pid}
        os.kill(targets.get(victim, -job.pid), number)
        assert job.wait(PATIENCE) == status
        if status > 0:
            assert all(map(is_gone, family))
        eventually(lambda: all(map(is_gone, family)))


def test_a_job_that_succeeds_leaves_nothing_either():
    result = mpiexec("sh", "-c", "setsid sleep 60 & echo $!")
    assert result.returncode == 0 and is_gone(int(result.stdout))


def test_ranks_hear_signals_and_cannot_outstay_them():
    rank = "trap 'echo user' USR2; trap 'echo term' TERM; echo ready\n"
    rank += "while :; do sleep 60 & wait; done"
    with started("sh", "-c", rank) as job:
        assert read_lines(job.stdout, 1) == ["ready"]
        job.send_signal(signal.SIGUSR2)
        assert read_lines(job.stdout, 1) == ["user"]
        job.terminate()
        assert job.communicate(timeout=PATIENCE)[0] == b"term\n"
        assert job.returncode == 143


def test_timeouts():
    result = mpiexec("sleep", 60, variables={"MPIEXEC_TIMEOUT": "0.1"})
    assert result.returncode == 124 and "timeout after 0.1 s" in result.stderr
    unlimited = mpiexec("--timeout", 0, "sleep", 0.2, variables={"MPIEXEC_TIMEOUT": "0.1"})
    assert unlimited.returncode == 0
    assert "MPIEXEC_TIMEOUT" in mpiexec("true", variables={"MPIEXEC_TIMEOUT": "soon"}).stderr
