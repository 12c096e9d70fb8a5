"""Runs job.c. TRANSOM_BUILD names the build tree."""

import os
import select
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

BUILD = Path(os.environ.get("TRANSOM_BUILD", Path(__file__).parents[2] / "build")).resolve()
MPIEXEC = BUILD / "bin/mpiexec"
JOB = BUILD / "tests/cluster_job"
# Far below the 100 seconds for which an idle job lasts if nothing ends it.
PATIENCE = 30


class Rank(NamedTuple):
    number: int
    host: str
    ranks_on_host: int
    process: int


@contextmanager
def started(*command, **variables):
    with subprocess.Popen(
        [str(word) for word in command],
        env={**os.environ, **variables},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        bufsize=0,
    ) as job:
        try:
            yield job
        finally:
            job.terminate()
            with suppress(subprocess.TimeoutExpired):
                job.wait(2)
            job.kill()


def await_ranks(job, count):
    """Returns once every rank has exchanged data with every other."""
    ranks = []
    while len(ranks) < count:
        assert select.select([job.stdout], [], [], PATIENCE)[0], "the job did not start"
        line = job.stdout.readline().decode()
        assert line, job.stderr.read().decode()
        assert len(line.split()) == len(Rank._fields), line
        number, host, ranks_on_host, process = line.split()
        ranks.append(Rank(int(number), host, int(ranks_on_host), int(process)))
    return sorted(ranks)


def await_end(job):
    """The exit status, and the rest of what the job prints."""
    job.wait(PATIENCE)
    # A daemon behind a cut link may keep the pipes open.
    pipes = select.select([job.stdout, job.stderr], [], [], 0)[0]
    return job.returncode, "".join(pipe.read(65536).decode() for pipe in pipes)
