"""Prints each application's peak memory under mpiexec --check, in a short and in a long run.

python3 benchmarks/scale/checker_memory.py build/bin/mpiexec build/benchmarks/c_transom
"""

import os
import subprocess
import sys

APPLICATIONS = ("halo", "hash_table", "matrix_multiply", "random_access")
SECONDS = (0.5, 5)


def peak_mebibytes(mpiexec: str, program: str, application: str, seconds: float) -> float:
    """Of the largest process of the job."""
    job = subprocess.Popen(
        [mpiexec, "--check", "-n", "2", program, f"{application},warm_up=0"],
        env=os.environ | {"BENCHMARK_SECONDS": str(seconds)},
        stdout=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(job.pid, 0)
    if status != 0:
        sys.exit(f"{application} failed")
    return usage.ru_maxrss / 1024


def main() -> None:
    mpiexec, program = sys.argv[1:]
    print(f"| Application | MiB after {SECONDS[0]} s | MiB after {SECONDS[1]} s |\n|---|---|---|")
    for application in APPLICATIONS:
        short, long = (peak_mebibytes(mpiexec, program, application, time) for time in SECONDS)
        print(f"| {application} | {short:.1f} | {long:.1f} |", flush=True)


if __name__ == "__main__":
    main()
