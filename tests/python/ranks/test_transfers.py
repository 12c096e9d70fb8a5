"""Puts and gets of contiguous data."""

import numpy as np
import pytest
from support import FIXED, comm, flavors, following, ints, previous, rank, ranks

from transom import MPI


def test_put_get_fence(open_window):
    w = open_window(ranks)
    fetched = np.zeros(ranks, "i")
    w.win.Fence(MPI.MODE_NOPRECEDE)
    for target in range(ranks):
        w.win.Put(ints(100 * rank + target + 1), target, w.at(target, rank))
    w.win.Fence(MPI.MODE_NOSTORE | MPI.MODE_NOPUT)
    assert list(w.mine) == [100 * i + rank + 1 for i in range(ranks)]
    w.win.Get(fetched, following, w.at(following, 0))
    w.win.Fence(MPI.MODE_NOSUCCEED)
    assert list(fetched) == [100 * i + following + 1 for i in range(ranks)]


def test_put_get_sizes(open_window):
    offset = 5
    w = open_window(1100016, "B")

    def pattern(size, seed):
        return (1 + (np.arange(size) + seed) % 251).astype("B")

    w.win.Lock_all()
    for size in (1, 3, 8, 17, 64, 1000, 4097, 70001, 1100003):
        sent, fetched = pattern(size, size + rank), np.zeros(size + 1, "B")
        w.win.Put(sent, following, w.at(following, offset))
        w.settle()
        assert np.array_equal(w.mine[offset : offset + size], pattern(size, size + previous))
        assert w.mine[offset - 1] == w.mine[offset + size] == 0
        w.win.Get([fetched, size], following, w.at(following, offset))
        w.settle()
        assert np.array_equal(fetched[:-1], sent)
        assert fetched[-1] == 0
    w.win.Unlock_all()


@flavors(*FIXED)
def test_displacement_units(open_window):
    w = open_window(4, unit=4 * (rank + 1))
    w.win.Fence()
    w.win.Put(ints(7 + rank), following, 3)
    w.win.Fence()
    assert list(w.mine) == [0] * 3 * (rank + 1) + [7 + previous] + [0] * rank


def test_tiny_window(open_window):
    w = open_window(1 if rank == 0 else 0)
    total = ints(0)
    w.win.Fence()
    w.win.Accumulate(ints(rank + 1), 0, w.at(0, 0))
    w.win.Fence()
    w.win.Get(total, 0, w.at(0, 0))
    w.win.Fence()
    assert total[0] == ranks * (ranks + 1) // 2


def test_zero_size_transfers(open_window):
    w = open_window(1)
    place = w.at(following, 0)
    nothing = [None, 0, MPI.INT]
    w.win.Lock_all()
    w.win.Put(nothing, following, (place, 0, MPI.DOUBLE))
    w.win.Get(np.empty(0), following, (place, 0, MPI.INT))
    w.win.Accumulate(nothing, following, (place, 0, MPI.DOUBLE))
    w.win.Get_accumulate(nothing, nothing, following, place)
    request = w.win.Rput(None, following, place)
    request.Wait()
    assert request == MPI.REQUEST_NULL
    w.settle()
    assert w.mine[0] == 0
    w.win.Unlock_all()


def test_proc_null_target(open_window):
    w = open_window(1)
    value, result, none = ints(5), ints(-1), MPI.PROC_NULL
    w.win.Lock(none)
    w.win.Put(value, none)
    w.win.Get(result, none)
    w.win.Accumulate(value, none)
    w.win.Fetch_and_op(value, result, none)
    w.win.Compare_and_swap(value, value, result, none)
    w.win.Rget(result, none).Wait()
    w.win.Flush(none)
    w.win.Unlock(none)
    comm.Barrier()
    assert (result[0], w.mine[0]) == (-1, 0)


def test_request_operations(open_window):
    count = 3000
    w = open_window(count)
    place, first = w.at(following, 0), np.arange(count, dtype="i") + rank
    data, result = first.copy(), np.zeros(count, "i")
    w.win.Lock(following, MPI.LOCK_SHARED)
    w.win.Rput(data, following, place).Wait()
    data[:] = 10
    w.win.Flush(following)
    request = w.win.Raccumulate(data, following, place)
    while not request.Test():
        pass
    data[:] = 200
    w.win.Rget_accumulate(data, result, following, place).Wait()
    assert np.array_equal(result, first + 10)
    w.win.Flush(following)
    MPI.Request.Waitall([w.win.Rget(result, following, place)])
    assert np.array_equal(result, first + 210)
    w.win.Unlock(following)


@pytest.mark.promise
def test_requests_in_fence(open_window):
    w = open_window(1)
    result = ints(0)
    w.win.Fence()
    requests = [w.win.Rput(ints(40 + rank), following, w.at(following, 0))]
    w.win.Fence()
    requests.append(w.win.Rget(result, following, w.at(following, 0)))
    w.win.Fence()
    MPI.Request.Waitall(requests)
    assert (result[0], w.mine[0]) == (40 + rank, 40 + previous)
