"""Each kind of synchronisation, and changes from one kind to another."""

import time

import numpy as np
import pytest
from support import comm, following, freeing, group_of, ints, previous, rank, ranks

from transom import MPI


def test_post_start_ring(open_window):
    w = open_window(1)
    with group_of(previous) as origin, group_of(following) as target:
        for step in range(1, 7):
            w.mine[0] = -1
            w.win.Post(origin)
            w.win.Start(target)
            w.win.Put(ints(100 * step + rank), following, w.at(following, 0))
            w.win.Complete()
            while not (w.win.Wait() if step % 2 else w.win.Test()):
                pass
            assert w.mine[0] == 100 * step + previous


def test_post_start_empty_groups(open_window):
    w = open_window(1)
    w.win.Start(MPI.GROUP_EMPTY)
    w.win.Complete()
    with freeing(w.win.Get_group()) as everyone, group_of(0) as root:
        w.win.Post(everyone if rank == 0 else MPI.GROUP_EMPTY)
        w.win.Start(root)
    w.win.Accumulate(ints(1), 0, w.at(0, 0))
    w.win.Complete()
    w.win.Wait()
    assert w.mine[0] == (ranks if rank == 0 else 0)


def test_exclusive_lock_counter(open_window):
    w = open_window(1)
    value = ints(0)
    for _ in range(20):
        w.win.Lock(0)
        w.win.Get(value, 0, w.at(0, 0))
        w.win.Flush(0)
        w.win.Put(value + 1, 0, w.at(0, 0))
        w.win.Unlock(0)
    comm.Barrier()
    w.win.Lock(0, MPI.LOCK_SHARED, MPI.MODE_NOCHECK)
    w.win.Get(value, 0, w.at(0, 0))
    w.win.Unlock(0)
    assert value[0] == 20 * ranks


def test_lock_all_flushes(open_window):
    w = open_window(4)
    win, value = w.win, ints(0)
    flushes = [
        lambda: win.Flush_local(following),
        win.Flush_local_all,
        lambda: win.Flush(following),
        win.Flush_all,
    ]
    win.Lock_all()
    for i, flush in enumerate(flushes):
        value[0] = 10 * rank + i + 1
        win.Put(value, following, w.at(following, i))
        flush()
    comm.Barrier()
    win.Sync()
    assert np.array_equal(w.mine, 10 * previous + np.arange(1, 5))
    win.Get(value, following, w.at(following, 0))
    win.Flush_local(following)
    assert value[0] == 10 * rank + 1
    win.Unlock_all()


def test_lock_or_start_after_fence(open_window):
    w = open_window(1)

    def add_one():
        w.win.Accumulate(ints(1), following, w.at(following, 0))

    w.win.Fence()
    add_one()
    w.win.Fence()
    w.win.Lock(following, MPI.LOCK_SHARED)
    add_one()
    w.win.Unlock(following)
    comm.Barrier()
    w.win.Fence()
    with group_of(previous) as origin, group_of(following) as target:
        w.win.Post(origin)
        w.win.Start(target)
    add_one()
    w.win.Complete()
    w.win.Wait()
    assert w.mine[0] == 3


@pytest.mark.promise
def test_progress_without_target(open_window):
    w = open_window(2)
    if rank == 0:
        deadline = time.monotonic() + 60
        while w.mine[0] < ranks - 1:
            assert time.monotonic() < deadline
            time.sleep(0.001)
    else:
        value = ints(-1)
        w.win.Lock(0)
        w.win.Get(value, 0, w.at(0, 1))
        w.win.Flush(0)
        assert value[0] == 0
        w.win.Fetch_and_op(ints(1), value, 0, w.at(0, 0))
        w.win.Unlock(0)
