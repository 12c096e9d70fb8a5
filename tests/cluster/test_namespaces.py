"""Jobs across three network namespaces, and how they end when a rank or a link is lost."""

import os
import re
import shutil
import signal

import pytest
from cluster_jobs import JOB, MPIEXEC, await_end, await_ranks, started

TIMEOUT = "3"
LOSS = re.compile(
    r"rank ([01] has lost rank 2 on host node3|2 has lost rank ([01]) on host node.):"
)


def under_own_launcher(cluster, task, afterwards=""):
    """Each rank moves to its host, and keeps its line to mpiexec."""
    script = f"{cluster.shell} node$((PMI_RANK + 1)) exec {JOB} {task}{afterwards}"
    command = (MPIEXEC, "--virtual-hosts", 3, "-n", 3, "bash", "-c", script)
    return started(*cluster.head, *command, UCX_NET_DEVICES="eth0", TRANSOM_NETWORK_TIMEOUT=TIMEOUT)


def handed_over(cluster, launcher, ranks, task):
    path = shutil.which(launcher) or pytest.skip(f"{launcher} is not on PATH")
    # The launcher that mpiexec finds first is to be this one.
    others = {"mpiexec.hydra"} - {launcher}
    folders = [os.path.dirname(path)] + [
        folder
        for folder in os.environ["PATH"].split(":")
        if not any(shutil.which(other, path=folder) for other in others)
    ]
    if any(shutil.which(other, path=folders[0]) for other in others):
        pytest.skip(f"mpiexec would prefer Hydra to {launcher}")
    command = (MPIEXEC, "-hosts", "node1,node2,node3", "-n", ranks, JOB, task)
    return started(
        *cluster.head,
        *command,
        PATH=":".join(folders),
        HYDRA_LAUNCHER="rsh",
        HYDRA_LAUNCHER_EXEC=str(cluster.shell),
        PRTE_MCA_plm_ssh_agent=str(cluster.shell),
        TRANSOM_NETWORK_TIMEOUT=TIMEOUT,
    )


def test_a_job_spans_three_hosts(cluster):
    with under_own_launcher(cluster, "finish") as job:
        assert [rank.host for rank in await_ranks(job, 3)] == ["node1", "node2", "node3"]
        assert await_end(job) == (0, "")


@pytest.mark.parametrize("task", ["talk", "idle"])
def test_a_cut_link_ends_the_job(cluster, task):
    with under_own_launcher(cluster, task) as job:
        await_ranks(job, 3)
        cluster.cut("node3")
        status, output = await_end(job)
    assert status != 0
    assert LOSS.search(output), output
    assert f"no answer within {TIMEOUT} seconds" in output


def test_a_death_that_the_launcher_misses_ends_the_job(cluster):
    with under_own_launcher(cluster, "idle", "; [ $? = 137 ] && sleep 100") as job:
        os.kill(await_ranks(job, 3)[2].process, signal.SIGKILL)
        status, output = await_end(job)
    assert status != 0
    assert "has lost rank 2 on host node3" in output


@pytest.mark.parametrize("launcher", ["mpiexec.hydra", "prterun"])
class TestOtherLaunchers:
    def test_a_job_spans_three_hosts(self, cluster, launcher):
        with handed_over(cluster, launcher, 6, "finish") as job:
            ranks = await_ranks(job, 6)
            status, output = await_end(job)
        assert status == 0, output
        assert {rank.host for rank in ranks} == {"node1", "node2", "node3"}
        assert {rank.ranks_on_host for rank in ranks} == {2}

    def test_a_killed_rank_ends_the_job(self, cluster, launcher):
        with handed_over(cluster, launcher, 3, "talk") as job:
            os.kill(await_ranks(job, 3)[2].process, signal.SIGKILL)
            status, output = await_end(job)
        assert status != 0
        assert "node3" in output

    def test_a_cut_link_ends_the_job(self, cluster, launcher):
        if launcher == "prterun":
            # It waits for the lost host's daemon until TCP gives up, by default after 15 minutes.
            cluster.run(cluster.head, "echo 3 > /proc/sys/net/ipv4/tcp_retries2")
        with handed_over(cluster, launcher, 3, "talk") as job:
            await_ranks(job, 3)
            cluster.cut("node3")
            status, output = await_end(job)
        assert status != 0
        assert LOSS.search(output), output
