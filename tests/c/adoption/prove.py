"""Runs the random tests of adoption under each allocator: prove.py BUILD MINUTES.

With no minutes, each runs once. Otherwise the seeds go on for that long.
"""

import ctypes.util
import itertools
import os
import subprocess
import sys
import time
from pathlib import Path

SKIPPED = 77
# Each is told to give freed pages back to the system at once.
ALLOCATORS = {
    None: {},
    "jemalloc": {"MALLOC_CONF": "dirty_decay_ms:0,muzzy_decay_ms:0"},
    "tcmalloc_minimal": {"TCMALLOC_AGGRESSIVE_DECOMMIT": "t"},
    "mimalloc": {"MIMALLOC_DECOMMIT_DELAY": "0", "MIMALLOC_PAGE_RESET": "1"},
}


def run_scenarios(build, words, allocator=None, **options):
    environment = {**os.environ, **ALLOCATORS[allocator], "RUN_AS": "user"}
    settings = ["TRANSOM_ADOPTION=always"]
    if allocator:
        library = ctypes.util.find_library(allocator)
        if library is None:
            sys.exit(f"lib{allocator} is not installed")
        settings.append(f"LD_PRELOAD={library}")
    program = ["env", *settings, build / "tests/c_adoption", *words]
    command = [build / "bin/mpiexec", "--timeout", "120", "-n", "2", *program]
    return subprocess.run(command, env=environment, check=False, **options)


def main():
    build, minutes = Path(sys.argv[1]), float(sys.argv[2])
    end = time.monotonic() + 60 * minutes
    for seed in itertools.count(1):
        for allocator in ALLOCATORS:
            words = ["random_memory_calls", "random_allocator_calls", f"--seed={seed}"]
            words.append(f"--steps={2000 if minutes else 400}")
            result = run_scenarios(build, words, allocator, stdout=subprocess.PIPE, text=True)
            if result.returncode == SKIPPED:
                print(result.stdout, end="")
                sys.exit(SKIPPED)
            if result.returncode != 0:
                sys.exit(f"Failed with {allocator or 'glibc'}: {' '.join(words)}")
        if time.monotonic() >= end:
            print(f"{seed} seed(s) passed with each of {len(ALLOCATORS)} allocators")
            return


if __name__ == "__main__":
    main()
