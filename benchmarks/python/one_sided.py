"""Times one-sided calls from Python: ``one_sided.py PACKAGE WORD...``, on two ranks.

The package is ``transom`` or ``mpi4py``. The words are those of the C benchmark, and ``add_at``.
With ``--idle-helpers`` before them, each rank has a timer thread and an idle pool of processes.
"""

import importlib
import mmap
import multiprocessing
import os
import sys
import threading
import time
from collections.abc import Callable
from itertools import repeat
from typing import Any

import numpy as np

PACKAGE = sys.argv[1]
MPI: Any = importlib.import_module(f"{PACKAGE}.MPI")
SECONDS = float(os.environ.get("BENCHMARK_SECONDS", "0.1"))
comm = MPI.COMM_WORLD

# A loop of so many operations, and what the target must hold after a total of so many.
Case = tuple[Callable[[int], None], Callable[[int], Any]]


def put(win: Any, count: int) -> Case:
    data = np.arange(1, count + 1)

    def loop(times: int) -> None:
        for _ in repeat(None, times):
            win.Put(data, 1)
            win.Flush(1)

    return loop, lambda _: data


def explicit_put(win: Any, count: int) -> Case:
    data, long = np.arange(1, count + 1), MPI.INT64_T

    def loop(times: int) -> None:
        for _ in repeat(None, times):
            win.Put([data, count, long], 1, (0, count, long))
            win.Flush(1)

    return loop, lambda _: data


def locked_put(win: Any, count: int) -> Case:
    data = np.arange(1, count + 1)

    def loop(times: int) -> None:
        win.Unlock_all()
        for _ in repeat(None, times):
            win.Lock(1)
            win.Put(data, 1)
            win.Unlock(1)
        win.Lock_all()

    return loop, lambda _: data


def get(win: Any, count: int) -> Case:
    data = np.ones(count, np.int64)

    def loop(times: int) -> None:
        for _ in repeat(None, times):
            win.Get(data, 1)
            win.Flush(1)

    return loop, lambda _: data


def explicit_get(win: Any, count: int) -> Case:
    data, long = np.ones(count, np.int64), MPI.INT64_T

    def loop(times: int) -> None:
        for _ in repeat(None, times):
            win.Get([data, count, long], 1, (0, count, long))
            win.Flush(1)

    return loop, lambda _: data


def explicit_fetch_and_op(win: Any, _: int) -> Case:
    one, old, long = np.ones(1, np.int64), np.zeros(1, np.int64), MPI.INT64_T

    def loop(times: int) -> None:
        for _ in repeat(None, times):
            win.Fetch_and_op([one, long], [old, long], 1, 0, MPI.SUM)
            win.Flush(1)

    return loop, lambda total: total


def fetch_and_op(win: Any, _: int) -> Case:
    one, old = np.ones(1, np.int64), np.zeros(1, np.int64)

    def loop(times: int) -> None:
        for _ in repeat(None, times):
            win.Fetch_and_op(one, old, 1)
            win.Flush(1)

    return loop, lambda total: total


def random_indices(count: int) -> Any:
    return np.random.default_rng(1).integers(count, size=100_000)


def accumulate_each(win: Any, count: int) -> Case:
    indices = random_indices(count)
    values = np.arange(len(indices))

    def loop(times: int) -> None:
        for _ in repeat(None, times):
            for i, index in enumerate(indices.tolist()):
                win.Accumulate(values[i : i + 1], 1, index)
            win.Flush(1)

    return loop, lambda total: total * np.bincount(indices, values, count)


def add_at(window: Any, count: int) -> Case:
    indices = random_indices(count)
    values = np.arange(len(indices))

    def loop(times: int) -> None:
        for _ in repeat(None, times):
            window[1].add_at(indices, values)

    return loop, lambda total: total * np.bincount(indices, values, count)


CASES: dict[tuple[str, str | None], Callable[[Any, int], Case]] = {
    ("put", None): put,
    ("put", "explicit"): explicit_put,
    ("put", "lock"): locked_put,
    ("get", None): get,
    ("get", "explicit"): explicit_get,
    ("fetch_and_op", None): fetch_and_op,
    ("fetch_and_op", "explicit"): explicit_fetch_and_op,
    ("add_at", None): accumulate_each,
}


def measure(loop: Callable[[int], None]) -> tuple[float, int]:
    """Doubles the batch until it is long enough. Gives seconds for each, and the total run."""
    times, total = 1, 0
    while True:
        start = time.perf_counter()
        loop(times)
        elapsed = time.perf_counter() - start
        total += times
        if elapsed >= SECONDS and times > 1:
            return elapsed / times, total
        times *= 2


def check_and_time(win: Any, count: int, case: Case) -> float:
    seconds, total = measure(case[0])
    held = np.empty(count, np.int64)
    win.Get(held, 1)
    win.Flush(1)
    if not np.all(held == case[1](total)):
        raise RuntimeError("the target holds the wrong values")
    return seconds


def run(word: str) -> float:
    options = dict(part.partition("=")[::2] for part in word.split(","))
    size = options.get("bytes", "8")
    count = int(size.rstrip("KM")) * {"K": 1 << 10, "M": 1 << 20}.get(size[-1], 1) // 8
    seconds = 0.0
    if options["call"] == "add_at" and PACKAGE == "transom":
        with importlib.import_module(PACKAGE).Window(count, np.int64) as window:
            if comm.rank == 0:
                with window.lock_all():
                    seconds = check_and_time(window.win, count, add_at(window, count))
            comm.Barrier()
        return seconds
    make = CASES[options["call"], options.get("arguments") or options.get("sync")]
    if options.get("window") == "create":
        # The window begins amid an array, at a page's start, since only whole pages are adopted.
        array = np.empty(count + 8192, np.int64)
        win = MPI.Win.Create(array[-array.ctypes.data % mmap.PAGESIZE // 8 :], 8, comm=comm)
    else:
        win = MPI.Win.Allocate(8 * count, 8, comm=comm)
    win.tomemory()[:] = 0
    comm.Barrier()
    if comm.rank == 0:
        win.Lock_all()
        seconds = check_and_time(win, count, make(win, count))
        win.Unlock_all()
    comm.Barrier()
    win.Free()
    return seconds


def tick() -> None:
    while True:
        time.sleep(0.01)


def report(words: list[str]) -> None:
    for word in words:
        nanoseconds = 1e9 * run(word)
        if comm.rank == 0:
            print(f"result {word} {nanoseconds:.2f}", flush=True)


if sys.argv[2:3] == ["--idle-helpers"]:
    with multiprocessing.get_context("fork").Pool(2):
        threading.Thread(target=tick, daemon=True).start()
        report(sys.argv[3:])
else:
    report(sys.argv[2:])
