"""Runs one contestant's program, and reads its results as they come."""

import contextlib
import os
import select
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from driver.table import Contestant, Row

Outcome = float | str  # Nanoseconds, or why there are none.

# Root times what users get. The one right that is kept lets a job read root's folders.
AS_ORDINARY_USER = [
    *("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"),
    "--securebits=+no_setuid_fixup",
    *(f"--{kind}-caps=+dac_read_search" for kind in ("inh", "ambient")),
]


@dataclass(frozen=True)
class Pace:
    row_seconds: float
    timeout_seconds: float


def count_cores() -> int:
    """Those that this process may use. The hardware threads of a core count as one."""
    siblings = "/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list"
    return len({Path(siblings.format(cpu)).read_text() for cpu in os.sched_getaffinity(0)})


def start(
    contestant: Contestant, rows: Sequence[Row], between_hosts: bool, pace: Pace, errors: IO[str]
) -> subprocess.Popen[bytes]:
    mpi, first = contestant.mpi, rows[0]
    environment = {**os.environ, **mpi.environment, **contestant.environment}
    environment["PATH"] = f"{mpi.prefix / 'bin'}{os.pathsep}{environment['PATH']}"
    environment["BENCHMARK_SECONDS"] = str(pace.row_seconds)
    command = [str(mpi.prefix / "bin" / "mpiexec"), *mpi.options]
    if first.adoption_off:
        environment["TRANSOM_ADOPTION"] = "off"
    if between_hosts:
        environment.update(mpi.tcp_environment)
        command += mpi.tcp_options
    else:
        environment.update(mpi.one_host_environment)
    if first.unbound:
        environment.update(mpi.unbound_environment)
    elif first.ranks <= count_cores() and not first.whole_job:
        command += mpi.bound_options
    launcher = contestant.launchers.get(first.program, [*command, "-n", str(first.ranks)])
    command = [*launcher, *contestant.programs[first.program]]
    if os.geteuid() == 0:
        command = [*AS_ORDINARY_USER, *command]
        environment["HOME"] = tempfile.gettempdir()
    return subprocess.Popen(
        [*command, *(row.word for row in rows)],
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=errors,
        start_new_session=True,
    )


def stop(job: subprocess.Popen[bytes]) -> None:
    """Asks the launcher first, since only it knows ranks that have left its process group."""
    for request in (signal.SIGTERM, signal.SIGKILL):
        if job.poll() is None:
            os.killpg(job.pid, request)
            with contextlib.suppress(subprocess.TimeoutExpired):
                job.wait(3)


def results_of(job: subprocess.Popen[bytes], timeout: float, other: list[str]) -> Iterator[float]:
    """Yields each result until the job's output ends, and adds its other lines to `other`."""
    assert job.stdout is not None
    pending = b""
    deadline = time.monotonic() + timeout
    while select.select([job.stdout], [], [], max(0, deadline - time.monotonic()))[0]:
        data = os.read(job.stdout.fileno(), 1 << 16)
        if not data:
            return
        *lines, pending = (pending + data).split(b"\n")
        for line in (raw.decode(errors="replace") for raw in lines):
            if line.startswith("result "):
                deadline = time.monotonic() + timeout
                yield float(line.split()[-1])
            else:
                other.append(line)
        if time.monotonic() > deadline:
            break
    raise TimeoutError


def run_rows(
    contestant: Contestant, rows: Sequence[Row], between_hosts: bool, pace: Pace
) -> list[Outcome]:
    """An outcome for each row. After a row hangs or fails, a new job takes the rest."""
    outcomes: list[Outcome] = []
    while len(outcomes) < len(rows):
        other: list[str] = []
        started = time.perf_counter_ns()
        # Apart from the results, since a launcher may put a warning in the middle of a line.
        with (
            tempfile.TemporaryFile("w+", errors="replace") as errors,
            start(contestant, rows[len(outcomes) :], between_hosts, pace, errors) as job,
        ):
            try:
                for result in results_of(job, pace.timeout_seconds, other):
                    outcomes.append(result)  # noqa: PERF402 (a timeout must keep the earlier ones)
                job.wait(pace.timeout_seconds)
                reason = "failed"
            except (TimeoutError, subprocess.TimeoutExpired):
                reason = "timed out"
            finally:
                stop(job)
            errors.seek(0)
            other += errors.read().splitlines()
        if rows[0].whole_job:
            finished = outcomes and job.returncode == 0
            return [float(time.perf_counter_ns() - started) if finished else reason]
        if len(outcomes) < len(rows):
            label = rows[len(outcomes)].label
            print(f"{contestant.name} {reason}: {label}", *other[:8], sep="\n  ", file=sys.stderr)
            outcomes.append(reason)
    return outcomes
