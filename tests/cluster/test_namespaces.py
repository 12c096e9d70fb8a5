"""Jobs across three network namespaces, and how they end when a rank or a link is lost."""

import os
import re
import shutil
import signal

import pytest
from cluster_jobs import BUILD, JOB, MPIEXEC, await_end, await_ranks, started

TIMEOUT = "3"
CONNECTED = BUILD / "tests/launcher_connected"
LOSS = re.compile(
    r"rank ([01] has lost rank 2 on host node3|2 has lost rank ([01]) on host node.):"
)


def under_own_launcher(cluster, task, afterwards=""):
    """Each rank moves to its host, and keeps its line to mpiexec."""
    script = f"{cluster.shell} node$((PMI_RANK + 1)) exec {JOB} {task}{afterwards}"
    command = (MPIEXEC, "--virtual-hosts", 3, "-n", 3, "bash", "-c", script)
    return started(*cluster.head, *command, UCX_NET_DEVICES="eth0", TRANSOM_NETWORK_TIMEOUT=TIMEOUT)


def handed_over(cluster, launcher, ranks, *program, hosts=("-hosts", "node1,node2,node3")):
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
    command = (MPIEXEC, *hosts, "-n", ranks, *program)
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


def on_host(cluster, host, arguments, **variables):
    command = f"exec {MPIEXEC} -n 2 {CONNECTED} {arguments}"
    return started(*cluster.head, cluster.shell, host, command, **variables)


def test_a_port_is_out_of_reach_unless_its_job_asks(cluster):
    with on_host(cluster, "node1", "accept") as server:
        port = server.stdout.readline().split()[1].decode()
        with on_host(cluster, "node2", "connect", PORT=port) as client:
            assert "TRANSOM_PORTS=network" in await_end(client)[1]


@pytest.mark.parametrize("ending", ["disconnect", "stay", "2:die receive"])
def test_jobs_on_two_hosts_connect(cluster, ending):
    steps = f"count {ending}"
    with on_host(cluster, "node1", f"accept {steps}", TRANSOM_PORTS="network") as server:
        port = server.stdout.readline().split()[1].decode()
        guess = re.sub("/.", "/x", port, count=1)
        with on_host(cluster, "node3", "connect", PORT=guess) as stranger:
            assert "has refused this name" in await_end(stranger)[1]
        with on_host(cluster, "node2", f"connect {steps}", PORT=port) as client:
            client_status = await_end(client)[0]
        status, output = await_end(server)
    if "die" in ending:
        assert status != 0 and "of a connected job on host node2" in output
    else:
        assert (client_status, status, output) == (0, 0, "4 ranks, 2 here\n")


@pytest.mark.parametrize("launcher", ["mpiexec.hydra", "prterun"])
class TestOtherLaunchers:
    def test_a_hostfile_binds_ranks(self, cluster, launcher, tmp_path):
        (tmp_path / "hostfile").write_text(
            "node1:2 binding=hwthread\nnode2 count=1 binding=hwthread"
        )
        show = ("sh", "-c", "echo $(hostname) $(nproc)")
        with handed_over(cluster, launcher, 3, *show, hosts=("-f", tmp_path / "hostfile")) as job:
            output = await_end(job)[1]
        assert (output.count("node1 1\n"), output.count("node2 1\n")) == (2, 1), output

    def test_children_start_on_other_hosts(self, cluster, launcher):
        steps = ("spawn", "on=node2,node3", "host", "count", "disconnect")
        with handed_over(cluster, launcher, 1, CONNECTED, *steps) as job:
            status, output = await_end(job)
        assert status == 0, output
        assert "3 ranks, 1 here\n" in output and "1 on node1" in output
        assert re.search("2 on node[23]", output), output

    def test_a_job_spans_three_hosts(self, cluster, launcher):
        with handed_over(cluster, launcher, 6, JOB, "finish") as job:
            ranks = await_ranks(job, 6)
            status, output = await_end(job)
        assert status == 0, output
        assert {rank.host for rank in ranks} == {"node1", "node2", "node3"}
        assert {rank.ranks_on_host for rank in ranks} == {2}

    def test_a_killed_rank_ends_the_job(self, cluster, launcher):
        with handed_over(cluster, launcher, 3, JOB, "talk") as job:
            os.kill(await_ranks(job, 3)[2].process, signal.SIGKILL)
            status, output = await_end(job)
        assert status != 0
        assert "node3" in output

    def test_a_cut_link_ends_the_job(self, cluster, launcher):
        if launcher == "prterun":
            # It waits for the lost host's daemon until TCP gives up, by default after 15 minutes.
            cluster.run(cluster.head, "echo 3 > /proc/sys/net/ipv4/tcp_retries2")
        with handed_over(cluster, launcher, 3, JOB, "talk") as job:
            await_ranks(job, 3)
            cluster.cut("node3")
            status, output = await_end(job)
        assert status != 0
        assert LOSS.search(output), output
