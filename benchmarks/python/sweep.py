"""Any ``rma`` row of the C benchmark, from Python: ``sweep.py PACKAGE WORD...``, on two ranks."""

import importlib
import math
import os
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import repeat
from typing import Any

import numpy as np

MPI: Any = importlib.import_module(f"{sys.argv[1]}.MPI")
SECONDS = float(os.environ.get("BENCHMARK_SECONDS", "0.05"))
ORIGIN, TARGET = 0, 1
MARGIN = 32768
ELEMENTS = {
    "double": (np.float64, MPI.DOUBLE),
    "float": (np.float32, MPI.FLOAT),
    "int64": (np.int64, MPI.LONG),
    "int": (np.int32, MPI.INT),
    "short": (np.uint16, MPI.UNSIGNED_SHORT),
    "char": (np.uint8, MPI.UNSIGNED_CHAR),
}
DEFAULTS = {"type": "double", "op": "sum", "sync": "flush", "batch": "1", "block": "1"}
comm = MPI.COMM_WORLD


def number(text: str) -> int:
    return int(text.rstrip("KM")) << {"K": 10, "M": 20}.get(text[-1], 0)


def scramble(values: Any) -> Any:
    for _ in range(2):
        values = (values ^ values >> np.uint64(31)) * np.uint64(0x9E3779B97F4A7C15)
    return values ^ values >> np.uint64(29)


class Layout:
    """Where the elements of one transfer lie, and the datatype that says so."""

    def __init__(self, row: dict[str, str], shape: str | None) -> None:
        self.dtype, element = ELEMENTS[row["type"]]
        self.is_derived = shape is not None
        size = element.Get_size()
        elements = number(row.get("count", "") or str(number(row.get("bytes", str(size))) // size))
        index = np.arange(elements)
        self.places, self.count, self.datatype = index, 1, element
        if shape == "vector":
            block, stride = int(row["block"]), int(row["stride"])
            self.places = index // block * stride + index % block
            self.datatype = element.Create_vector(elements // block, block, stride).Commit()
        elif shape == "patch":
            side = math.isqrt(elements)
            self.places = index // side * 4 * side + index % side
            self.datatype = element.Create_subarray([side, 4 * side], [side] * 2, [0, 0]).Commit()
        elif shape == "scattered":
            gaps = 2 + (scramble(index.astype(np.uint64)) % np.uint64(13)).astype(int)
            self.places = np.cumsum(gaps) - gaps[0]
            self.datatype = element.Create_indexed_block(1, self.places.tolist()).Commit()
        else:
            self.count = elements
        self.bytes = self.count * self.datatype.extent
        self.extent = self.bytes // size

    def spread(self, values: Any) -> Any:
        """A row for each transfer of a batch, with zeros in the gaps."""
        result = np.zeros((len(values), self.extent), self.dtype)
        result[:, self.places] = values.astype(self.dtype)
        return result

    def message(self, array: Any) -> Any:
        return [array, 1, self.datatype] if self.is_derived else array


def open_window(flavour: str, size: int) -> tuple[Any, Any, int]:
    """Gives also this rank's bytes, and the displacement of the target's first."""
    if flavour in ("allocate", "shared"):
        allocate = MPI.Win.Allocate if flavour == "allocate" else MPI.Win.Allocate_shared
        win = allocate(size, 1, comm=comm)
        return win, np.frombuffer(win.tomemory(), np.uint8)[:size], 0
    memory = np.empty(size, np.uint8)
    if flavour == "create":
        return MPI.Win.Create(memory, 1, comm=comm), memory, 0
    win = MPI.Win.Create_dynamic(comm=comm)
    win.Attach(memory)
    return win, memory, comm.bcast(MPI.Get_address(memory), TARGET)


def transfer(win: Any, row: dict[str, str], data: Any, result: Any, target: Any) -> Any:
    """One transfer, ready to be called."""
    call, op = row["call"], getattr(MPI, row["op"].upper())
    arguments = {
        "put": (data, TARGET, target),
        "get": (result, TARGET, target),
        "accumulate": (data, TARGET, target, op),
        "get_accumulate": (data, result, TARGET, target, op),
        "fetch_and_op": (data, result, TARGET, target[0], op),
        "compare_and_swap": (data, data, result, TARGET, target[0]),
    }[call.removeprefix("r")]
    return partial(getattr(win, call.capitalize()), *arguments)


def steps_of(win: Any, row: dict[str, str], transfers: list[Any]) -> list[Callable[[], object]]:
    """What this rank calls in one iteration."""
    sync = row["sync"]
    other = comm.Get_group().Incl([1 - comm.rank])
    if comm.rank == TARGET:
        return {"fence": [win.Fence], "post_start": [partial(win.Post, other), win.Wait]}.get(
            sync, []
        )
    if row["call"].startswith("r"):
        transfers = [lambda start=start: start().Wait() for start in transfers]
    unlock = partial(win.Unlock, TARGET)
    return {
        "flush": [*transfers, partial(win.Flush, TARGET)],
        "flush_local": [*transfers, partial(win.Flush_local, TARGET)],
        "flush_all": [*transfers, win.Flush_all],
        "none": transfers,
        "lock": [partial(win.Lock, TARGET), *transfers, unlock],
        "shared_lock": [partial(win.Lock, TARGET, MPI.LOCK_SHARED), *transfers, unlock],
        "lock_all": [win.Lock_all, *transfers, win.Unlock_all],
        "fence": [*transfers, win.Fence],
        "post_start": [partial(win.Start, other), *transfers, win.Complete],
    }[sync]


def measure(steps: list[Callable[[], object]], finish: Callable[[], object]) -> tuple[float, int]:
    """Gives an iteration's seconds in the median batch after the warm-up, and how many ran."""
    iterations, total, spent = 1, 0, 0.0
    samples: list[float] = []
    while spent < 2 * SECONDS or not samples:
        comm.Barrier()
        start = time.perf_counter()
        for _ in repeat(None, iterations if steps else 0):
            for step in steps:
                step()
        finish()
        elapsed = comm.allreduce(time.perf_counter() - start, MPI.MAX)
        total += iterations
        if spent >= SECONDS:
            samples.append(elapsed / iterations)
        else:
            iterations = 1 + int(iterations * min(8, SECONDS / 8 / elapsed))
        spent += elapsed
    return statistics.median(samples), total


def time_in_epoch(win: Any, row: dict[str, str], transfers: list[Any]) -> tuple[float, int]:
    steps, sync = steps_of(win, row, transfers), row["sync"]
    if comm.rank == ORIGIN and (sync.startswith("flush") or sync == "none"):
        win.Lock_all()
        measured = measure(steps, partial(win.Flush, TARGET))
        win.Unlock_all()
        return measured
    if sync == "fence":
        win.Fence()
    measured = measure(steps, lambda: None)
    if sync == "fence":
        win.Fence(MPI.MODE_NOSUCCEED)
    return measured


def run(word: str) -> float:
    row = DEFAULTS | dict(part.partition("=")[::2] for part in word.split(","))
    call, batch = row["call"].removeprefix("r"), int(row["batch"])
    target = Layout(row, row.get("layout"))
    origin = target if row.get("origin") == "same" else Layout(row, None)
    is_constant = call in ("get", "compare_and_swap") or row["op"] == "no_op"
    # A float's sum stays exact only in steps of one.
    period = 1 if row["type"] == "float" and not is_constant else 127
    operands = (1 + np.arange(batch * len(target.places)) % period).reshape(batch, -1)

    def values_after(iterations: int) -> Any:
        if is_constant or call == "put":
            return operands
        return operands * {"sum": iterations, "bxor": iterations % 2}.get(row["op"], 1)

    win, memory, start = open_window(row["window"], batch * target.bytes + 2 * MARGIN)
    held = memory[MARGIN:-MARGIN].view(target.dtype).reshape(batch, -1)
    win.Lock(comm.rank)
    held[:] = target.spread(operands * is_constant)
    win.Unlock(comm.rank)
    comm.Barrier()

    data, result = origin.spread(operands), origin.spread(0 * operands)
    transfers = [
        transfer(
            win,
            row,
            origin.message(data[slot]),
            origin.message(result[slot]),
            (start + MARGIN + slot * target.bytes, target.count, target.datatype),
        )
        for slot in range(batch)
    ]
    seconds, total = time_in_epoch(win, row, transfers)

    comm.Barrier()
    win.Lock(comm.rank)
    if comm.rank == TARGET:
        np.testing.assert_array_equal(held, target.spread(values_after(total)))
    elif call not in ("put", "accumulate"):
        np.testing.assert_array_equal(result, origin.spread(values_after(total - 1)))
    win.Unlock(comm.rank)
    if row["window"] == "dynamic":
        win.Detach(memory)
    win.Free()
    return seconds / batch


for word in sys.argv[2:]:
    nanoseconds = 1e9 * run(word)
    comm.Barrier()
    if comm.rank == ORIGIN:
        print(f"result {word} {nanoseconds:.2f}", flush=True)
