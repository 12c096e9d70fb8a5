"""Counts primes in tasks of uneven cost. Each rank draws its next task from a shared counter.

mpiexec -n 4 python work_queue.py
"""

import math

import numpy as np

from transom import MPI, Window

TASKS = 100
NUMBERS_PER_TASK = 1000
KNOWN_COUNT = 9592


def count_primes(task: int) -> int:
    numbers = range(max(task * NUMBERS_PER_TASK, 2), (task + 1) * NUMBERS_PER_TASK)
    return sum(all(n % d for d in range(2, math.isqrt(n) + 1)) for n in numbers)


comm = MPI.COMM_WORLD
is_owner = comm.rank == 0

# Rank 0 holds the counter and the results, and still works like the others: nobody waits for it.
with Window(1, np.int64) as counter, Window(TASKS if is_owner else 0, np.int64) as results:
    done = 0
    with counter.lock_all(), results.lock_all():
        while (task := counter[0].fetch_add(0, 1)) < TASKS:
            results[0][task] = count_primes(task)
            done += 1

    shares = comm.gather(done)
    if is_owner:
        print(f"tasks for each rank: {shares}")
        print(f"{results[0][:].sum()} primes below {TASKS * NUMBERS_PER_TASK}")
        if results[0][:].sum() != KNOWN_COUNT:
            raise RuntimeError(f"there should be {KNOWN_COUNT}")
