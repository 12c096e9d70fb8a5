"""The ranks' places in a ring, and a window of each flavour."""

import contextlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from transom import MPI

comm = MPI.COMM_WORLD
rank, ranks = comm.rank, comm.size
following, previous = (rank + 1) % ranks, (rank - 1) % ranks

SHARED = pytest.param("shared", marks=pytest.mark.one_host)
FIXED = ["allocate", SHARED, "create", "alloc_mem"]
FLAVORS = [*FIXED, "dynamic"]


def flavors(*chosen):
    return pytest.mark.parametrize("open_window", chosen, indirect=True)


def ints(*values):
    return np.array(values, "i")


class RawWindow:
    """Every rank's memory is zero by the time any rank has one."""

    def __init__(self, flavor, count, dtype, unit=None, info=MPI.INFO_NULL):
        self.flavor = flavor
        self.unit = unit or np.dtype(dtype).itemsize
        nbytes = count * self.unit
        if flavor in ("allocate", "shared"):
            make = MPI.Win.Allocate if flavor == "allocate" else MPI.Win.Allocate_shared
            self.win = make(nbytes, self.unit, info, comm)
            self.memory = self.win.tomemory()
        else:
            is_ours = flavor == "alloc_mem"
            self.memory = MPI.Alloc_mem(nbytes) if is_ours else MPI.buffer.allocate(nbytes)
            if flavor == "dynamic":
                self.win = MPI.Win.Create_dynamic(info, comm)
                self.win.Attach(self.memory)
            else:
                self.win = MPI.Win.Create(self.memory, self.unit, info, comm)
        self.memory[:] = 0
        self.mine = np.frombuffer(self.memory, dtype)
        self.addresses = comm.allgather(self.memory.address)

    def at(self, target, index):
        return self.addresses[target] + index * self.unit if self.flavor == "dynamic" else index

    def add(self, target, amount, index=0):
        """Returns what the element held."""
        before = ints(0)
        self.win.Fetch_and_op(ints(amount), before, target, self.at(target, index))
        self.win.Flush(target)
        return before[0]

    def settle(self):
        """In a lock-all epoch, makes all ranks' operations and stores visible to all."""
        self.win.Flush_all()
        self.win.Sync()
        comm.Barrier()
        self.win.Sync()

    def close(self):
        if self.win:
            self.win.Free()
            if self.flavor == "alloc_mem":
                MPI.Free_mem(self.memory)


@contextlib.contextmanager
def freeing(handle):
    yield handle
    handle.free()


def run_threads(count, body):
    with ThreadPoolExecutor(count) as pool:
        list(pool.map(body, range(count)))


def group_of(member):
    with freeing(comm.Get_group()) as everyone:
        return freeing(everyone.Incl([member]))


@contextlib.contextmanager
def raises_class(error_class, text=None):
    with pytest.raises(MPI.Exception, match=text) as caught:
        yield
    assert caught.value.error_class == error_class, str(caught.value)
