"""No call waits while it holds the GIL: here, only another thread can end each wait."""

import sys
import threading
import time

import pytest
from support import comm, flavors, following, group_of, ints, previous

TRANSFERS = {
    "Put": lambda win, at: win.Put(ints(1), following, at),
    "Rput": lambda win, at: win.Rput(ints(1), following, at).Wait(),
    "Accumulate": lambda win, at: win.Accumulate(ints(1), following, at),
    "Get_accumulate": lambda win, at: win.Get_accumulate(ints(1), ints(0), following, at),
    "Fetch_and_op": lambda win, at: win.Fetch_and_op(ints(1), ints(0), following, at),
    "Compare_and_swap": lambda win, at: win.Compare_and_swap(
        ints(1), ints(0), ints(0), following, at
    ),
}


def later(action):
    thread = threading.Thread(target=lambda: (time.sleep(0.05), action()))
    thread.start()
    return thread


@flavors("create", "dynamic")
@pytest.mark.parametrize("transfer", TRANSFERS)
def test_a_transfer_that_waits_for_a_post(open_window, transfer):
    w = open_window(1)
    with group_of(previous) as origin, group_of(following) as target:
        thread = later(lambda: (w.win.Post(origin), w.win.Wait()))
        w.win.Start(target)
        TRANSFERS[transfer](w.win, w.at(following, 0))
        w.win.Complete()
        thread.join()
    assert w.mine[0] == 1


@flavors("allocate", "create")
def test_transfers_that_wait_for_a_lock(open_window):
    w = open_window(50_000)
    w.win.Lock(comm.rank)
    comm.Barrier()
    thread = later(lambda: w.win.Unlock(comm.rank))
    w.win.Lock(following)
    for first in range(0, 50_000, 1000):  # more than may be in flight behind a queued lock
        w.win.Put(ints(*[1] * 1000), following, first)
    w.win.Unlock(following)
    thread.join()
    comm.Barrier()
    assert w.mine.sum() == 50_000


@pytest.mark.promise
@pytest.mark.one_host
@flavors("allocate")
def test_the_mapped_path_keeps_the_gil(open_window):
    win, data = open_window(1).win, ints(1)
    win.Lock_all()
    win.Put(data, following)
    win.Flush(following)
    go, ran = threading.Event(), []
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        thread = threading.Thread(target=lambda: ran.append(go.wait()))
        thread.start()
        go.set()
        for _ in range(100_000):
            win.Put(data, following)
        assert not ran
    finally:
        sys.setswitchinterval(interval)
    thread.join()
    win.Unlock_all()
