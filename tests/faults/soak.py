"""soak.py MINUTES: random one-sided programs against their model, in changing circumstances."""

import contextlib
import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

BUILD = Path(os.environ.get("TRANSOM_BUILD", Path(__file__).parents[2] / "build")).resolve()
LONGEST_JOB_SECONDS = 300


def descendants(process):
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        for child in Path(f"/proc/{process}/task/{process}/children").read_text().split():
            yield int(child)
            yield from descendants(child)


def pause_a_rank(job, chance):
    for rank in chance.sample(ranks := list(descendants(job.pid)), min(1, len(ranks))):
        with contextlib.suppress(ProcessLookupError):
            # A descriptor, so that a number which has been used again gets no signal.
            handle = os.pidfd_open(rank)
            try:
                signal.pidfd_send_signal(handle, signal.SIGSTOP)
                time.sleep(chance.uniform(0, 0.05))
                signal.pidfd_send_signal(handle, signal.SIGCONT)
            finally:
                os.close(handle)


def run_one(seed):
    chance = random.Random(seed)
    ranks = chance.choice([2, 2, 3, 4, 5, 8, 13, 32])
    flavor = chance.choice(
        ["allocate", "shared", "heap", "alloc_mem", "static", "stack", "dynamic"]
    )
    command = [
        *(BUILD / "bin/mpiexec", "--timeout", LONGEST_JOB_SECONDS, "-n", ranks),
        *("--virtual-hosts", chance.choice([1, 1, 2, min(ranks, 3)])),
        *("-x", f"TRANSOM_ADOPTION={chance.choice(['auto', 'off', 'always'])}"),
        *("-x", f"TRANSOM_SPIN_MICROSECONDS={chance.choice([0, 50, 2000])}"),
        BUILD / "tests/c_one_sided",
        "threads.c" if seed % 5 == 0 and ranks <= 5 and flavor != "shared" else "random_programs",
        *(f"--flavor={flavor}", f"--seed={seed}", f"--steps={2000 // ranks}"),
    ]
    command = list(map(str, command))
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL) as job:
        while job.poll() is None:
            time.sleep(chance.uniform(0, 0.2))
            pause_a_rank(job, chance)
    if job.returncode != 0:
        print("FAILED:", *command, flush=True)
    return job.returncode == 0


def main():
    deadline = time.monotonic() + 60 * float(sys.argv[1])
    results = []
    while time.monotonic() < deadline:
        results.append(run_one(len(results) + 1))
    print(f"{sum(results)} passed, {results.count(False)} failed")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
