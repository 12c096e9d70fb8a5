"""What a job takes from its process and its machine."""

import time
from pathlib import Path

from cluster_jobs import JOB, MPIEXEC, PATIENCE, await_end, await_ranks, started


def on_hosts(count, task):
    return started(MPIEXEC, "--virtual-hosts", count, "-n", 2, JOB, task)


def network_sockets(process):
    folder = Path(f"/proc/{process}")
    tables = [folder / "net" / name for name in ("tcp", "tcp6", "udp", "udp6")]
    rows = [row for table in tables if table.exists() for row in table.read_text().splitlines()[1:]]
    descriptors = {str(link.readlink()) for link in (folder / "fd").iterdir()}
    return descriptors & {f"socket:[{row.split()[9]}]" for row in rows}


def activity(ranks):
    """Changes whenever a thread of these ranks runs."""
    threads = [path for rank in ranks for path in Path(f"/proc/{rank.process}/task").iterdir()]
    switches = [
        line
        for thread in threads
        for line in (thread / "status").read_text().splitlines()
        if "ctxt_switches" in line
    ]
    return switches, [(thread / "stat").read_text().split()[13:15] for thread in threads]


def test_a_job_on_one_host_stays_off_the_network():
    with started(MPIEXEC, "-n", 2, JOB, "idle") as job:
        for rank in await_ranks(job, 2):
            libraries = Path(f"/proc/{rank.process}/maps").read_text()
            assert "libucp" not in libraries
            assert "libpmix" not in libraries
            assert not network_sockets(rank.process)
        assert not network_sockets(job.pid)


def test_idle_ranks_of_two_hosts_do_not_run():
    with on_hosts(2, "idle") as job:
        ranks = await_ranks(job, 2)
        assert "libucp" in Path(f"/proc/{ranks[0].process}/maps").read_text()
        assert network_sockets(ranks[0].process)
        deadline = time.monotonic() + PATIENCE
        before = None
        while (now := activity(ranks)) != before:
            assert time.monotonic() < deadline, "no second passed without a thread running"
            before = now
            time.sleep(1)


def test_ucx_replaces_no_signal_handler():
    with on_hosts(2, "handlers") as job:
        await_ranks(job, 2)
        assert await_end(job) == (0, "")


def test_a_flood_takes_bounded_memory():
    with on_hosts(2, "flood") as job:
        await_ranks(job, 2)
        assert await_end(job) == (0, "")
