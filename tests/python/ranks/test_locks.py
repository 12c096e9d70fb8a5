"""Locks exclude and share, and passive targets always progress."""

import contextlib
import os
import time

import numpy as np
import pytest
from support import comm, flavors, following, freeing, ints, raises_class, rank, ranks

from transom import MPI

EXCLUSIVE, ONE_SHARED, ALL_SHARED = range(3)


@contextlib.contextmanager
def locking(w, kind, target=0):
    if kind == ALL_SHARED:
        w.win.Lock_all()
        yield
        w.win.Unlock_all()
    else:
        w.win.Lock(target, MPI.LOCK_EXCLUSIVE if kind == EXCLUSIVE else MPI.LOCK_SHARED)
        yield
        w.win.Unlock(target)


def poll(is_done):
    deadline = time.monotonic() + 60
    while not is_done():
        assert time.monotonic() < deadline
        os.sched_yield()


def test_writers_exclude_all_holders(open_window):
    w = open_window(1)
    for turn in range(45):
        kind = (turn + rank) % 3
        weight = 1000 if kind == EXCLUSIVE else 1
        with locking(w, kind):
            assert w.add(0, weight) < (1 if kind == EXCLUSIVE else 1000)
            w.add(0, -weight)


@flavors("allocate", "create")
def test_long_transfers_stay_inside_their_lock(open_window):
    counts = [2048, 2049, 9000, 16384, 16385, 150_000]
    w = open_window(counts[-1])
    for turn in range(24):
        if (turn // 6 + rank) % 2:
            with locking(w, EXCLUSIVE):
                data = np.full(counts[-1], turn * ranks + rank, "i")
                w.win.Put(data, 0)
                w.win.Flush_local(0)
                data[:] = -1
        else:
            seen = np.full(counts[turn % 6], -1, "i")
            with locking(w, ONE_SHARED):
                w.win.Get(seen, 0)
            assert 0 <= seen.min() == seen.max()


def test_shared_locks_are_held_together(open_window):
    w = open_window(1)
    with locking(w, ALL_SHARED if rank % 2 else ONE_SHARED):
        w.add(0, 1)
        comm.Barrier()
        assert w.add(0, 0) == ranks


def test_locks_on_several_targets(open_window):
    w, turns = open_window(1), set()
    with contextlib.ExitStack() as held:
        for target in range(ranks):
            held.enter_context(locking(w, EXCLUSIVE, target))
            turns.add(w.add(target, 1))
    assert len(turns) == 1


@pytest.mark.promise
@flavors("allocate", "create")
def test_locks_in_one_order_do_not_deadlock(open_window):
    w = open_window(1)
    for turn in range(10):
        comm.Barrier()
        with contextlib.ExitStack() as held:
            for target in range(ranks):
                held.enter_context(locking(w, EXCLUSIVE, target))
            assert w.add(ranks - 1, 1) // ranks == turn


@pytest.mark.promise
@flavors("allocate")
def test_locks_on_two_windows_do_not_deadlock(open_window):
    outer, inner = open_window(1), open_window(1)
    for _ in range(10):
        comm.Barrier()
        with locking(outer, EXCLUSIVE), locking(inner, EXCLUSIVE, ranks - 1):
            assert outer.add(0, 1) == inner.add(ranks - 1, 1)


def test_own_lock_guards_stores(open_window):
    w, seen = open_window(2), ints(0, 0)
    for turn in range(1, 31):
        with locking(w, EXCLUSIVE, rank):
            w.mine[0] = turn
            os.sched_yield()
            w.mine[1] = turn
        with locking(w, ONE_SHARED, following):
            w.win.Get(seen, following, w.at(following, 0))
        assert seen[0] == seen[1]


@pytest.mark.promise
def test_no_locks_needs_nocheck(open_window):
    with freeing(MPI.Info.Create({"no_locks": "true"})) as info:
        w = open_window(1, info=info)
    with raises_class(MPI.ERR_RMA_SYNC, "no_locks"):
        w.win.Lock(following, MPI.LOCK_SHARED)
    with raises_class(MPI.ERR_RMA_SYNC):
        w.win.Lock_all()
    w.win.Lock(following, MPI.LOCK_SHARED, MPI.MODE_NOCHECK)
    assert [w.add(following, 5), w.add(following, 0)] == [0, 5]
    w.win.Unlock(following)


def test_progress_covers_all_windows(open_window):
    polled, other = open_window(1), open_window(1)
    with locking(polled, ALL_SHARED):
        with locking(other, EXCLUSIVE):
            other.add(0, 1)
        polled.add(0, 1)
        poll(lambda: rank != 0 or polled.add(0, 0) == ranks)
    assert rank != 0 or other.mine[0] == ranks


@pytest.mark.promise
def test_unflushed_put_arrives(open_window):
    w = open_window(1)
    with locking(w, ALL_SHARED):
        w.win.Put(ints(1), following, w.at(following, 0))
        w.win.Flush_local(following)
        poll(lambda: w.win.Sync() or w.mine[0] == 1)
