"""A wait for a rank that has called MPI_Finalize ends the job, and no other wait does."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from jobs import BUILD, mpiexec

PROGRAM = BUILD / "tests/launcher_departures"
CALLS = ["Barrier", "Bcast", "Send", "Recv", "Probe", "Wait", "Win_fence", "Win_complete"]


def run_each_call(hosts, *arguments):
    def run(call):
        return mpiexec("--virtual-hosts", hosts, "-n", 3, PROGRAM, f"MPI_{call}", *arguments)

    with ThreadPoolExecutor(len(CALLS)) as pool:
        results = dict(zip(CALLS, pool.map(run, CALLS), strict=True))
    if "built without UCX" in results["Barrier"].stderr:
        pytest.skip("jobs on several hosts need UCX")
    return results


@pytest.mark.parametrize("hosts", [1, 2, 3])
def test_a_wait_for_a_finalized_rank_ends_the_job(hosts):
    for call, result in run_each_call(hosts).items():
        assert (result.returncode, result.stdout) == (16, ""), call
        assert re.search(f"rank 2 has called MPI_Finalize: MPI_{call} ", result.stderr), call


@pytest.mark.parametrize("hosts", [1, 2, 3])
def test_a_late_rank_is_awaited(hosts):
    for call, result in run_each_call(hosts, "late").items():
        assert (result.returncode, result.stdout, result.stderr) == (0, "finished\n" * 3, ""), call
