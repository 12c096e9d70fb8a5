"""Transfers that also count themselves at their target."""

import numpy as np
import pytest
from support import comm, following, ints, previous, raises_class, rank, ranks

from transom import MPI

pytestmark = pytest.mark.promise


def open_notified(open_window, count, counters):
    w = open_window(count)
    w.win.Set_num_notify(counters)
    w.win.Lock_all()
    return w


def test_put_notify(open_window):
    w = open_notified(open_window, 1, 2)
    w.win.Put_notify(ints(7 + rank), following, w.at(following, 0), notification_idx=1)
    assert w.win.Wait_notify_value(1, 1) == 1
    assert w.mine[0] == 7 + previous
    assert [w.win.Get_notify_value(i) for i in range(2)] == [0, 1]
    assert [w.win.Reset_notify_value(1) for _ in range(2)] == [1, 0]
    w.win.Unlock_all()


@pytest.mark.parametrize("prefix", ["", "R"])
def test_notified_forms(open_window, prefix):
    w = open_notified(open_window, 1, 4)
    seen = np.zeros((2, 1), "i")
    steps = [("put", ints(5)), ("accumulate", ints(2)), ("get", seen[0])]
    for index, (name, *buffers) in enumerate([*steps, ("get_accumulate", ints(3), seen[1])]):
        transfer = getattr(w.win, f"{prefix}{name}_notify".capitalize())
        request = transfer(*buffers, following, w.at(following, 0), notification_idx=index)
        if prefix:
            request.Wait()
        w.win.Flush(following)
    assert [w.win.Wait_notify_value(index, 1) for index in range(4)] == [1] * 4
    assert (*seen.flat, w.mine[0]) == (7, 7, 10)
    w.win.Unlock_all()


def test_notified_visibility(open_window):
    rounds, length = 200, 300
    w = open_notified(open_window, rounds * length, 1)
    for step in range(rounds):
        w.win.Put_notify(np.full(length, step + 1, "i"), following, w.at(following, step * length))
        count = w.win.Get_notify_value(0)
        assert np.array_equal(w.mine[: count * length : length], np.arange(count) + 1)
        assert count == 0 or w.mine[count * length - 1] == count
    w.win.Wait_notify_value(0, rounds)
    assert np.array_equal(w.mine, np.repeat(np.arange(rounds) + 1, length))
    w.win.Unlock_all()


def test_notified_counters(open_window):
    w = open_window(1)
    w.win.Set_num_notify(rank + 1)
    assert [w.win.Get_num_notify(i) for i in range(ranks)] == list(range(1, ranks + 1))
    w.win.Lock_all()
    w.win.Accumulate_notify(ints(1), 0, w.at(0, 0))
    w.win.Unlock_all()
    comm.Barrier()
    assert w.win.Get_notify_value(0) == w.mine[0] == (ranks if rank == 0 else 0)
    w.win.Set_num_notify(1)
    assert w.win.Get_notify_value(0) == 0


def test_notified_errors(open_window):
    w = open_window(1)
    w.win.Set_num_notify(1)
    with raises_class(MPI.ERR_RMA_SYNC):
        w.win.Put_notify(ints(1), following, w.at(following, 0))
    w.win.Lock_all()
    with raises_class(MPI.ERR_ARG):
        w.win.Put_notify(ints(1), following, w.at(following, 0), 1)
    w.win.Unlock_all()
    comm.Barrier()
    assert w.win.Get_notify_value(0) == w.mine[0] == 0
