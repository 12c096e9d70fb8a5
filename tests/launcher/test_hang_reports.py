"""What mpiexec says that each rank waits for."""

import re
from signal import SIGSTOP, SIGUSR1

import pytest
from jobs import HANGS, PROBE, await_report, mpiexec, read_lines, started


def test_every_state_of_a_rank():
    notes = ("0:note=a\n\x1b", "1:note=a\n\x1b", "2:note=b", "3:note=over", "3:note=")
    steps = (*notes, "print=ready", f"2:raise={SIGSTOP:d}", "4:fence", "5:finalize", "pause")
    expected = [
        r"ranks 0-1: a\x0a\x1b",
        "rank 2: b (stopped by a signal)",
        "rank 3: not waiting in MPI",
        "rank 4: MPI_Init, until every rank has called it",
        "rank 5: not waiting in MPI: has called MPI_Finalize",
        "rank 6: not waiting in MPI: has not called MPI_Init",
    ]
    with started("-n", 6, PROBE, *steps, ":", "sleep", 60) as job:
        read_lines(job.stdout, 6)
        await_report(job, SIGUSR1, lambda report: report == expected)
        assert job.poll() is None


def test_a_timeout_reports_too():
    result = mpiexec("--timeout", 0.1, "-n", 2, "sleep", 60)
    assert result.stderr.splitlines()[1:] == [
        "  ranks 0-1: not waiting in MPI: has not called MPI_Init"
    ]


MISTAKES = {
    "kept_lock": [
        "rank 0: MPI_Win_lock on window 'grid', target 1, held exclusively by rank 1",
        "ranks 1-2: not waiting in MPI",
    ],
    "missing_fence": ["ranks 0-1: MPI_Win_fence on window 'grid'.*", "rank 2: not waiting in MPI"],
    "start_without_post": [
        "rank 0: MPI_(Win_start|Put|Win_complete) on window 'grid'.*",
        "ranks 1-2: not waiting in MPI",
    ],
    "unmatched_receive": ["rank 0: MPI_Recv.* 1.*tag 42.*", "ranks 1-2: not waiting in MPI"],
}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_explains_itself(mistake):
    expected = "\n".join(f"{line}(, at .*hangs.* in main)?" for line in MISTAKES[mistake])
    with started("-n", 3, HANGS, mistake) as job:
        read_lines(job.stdout, 3)
        await_report(job, SIGUSR1, lambda report: re.fullmatch(expected, "\n".join(report)))
