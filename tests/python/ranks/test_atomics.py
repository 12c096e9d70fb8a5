"""The accumulate family: results, atomicity and order."""

import numpy as np
from support import comm, following, ints, rank, ranks

from transom import MPI


def test_accumulate_operations(open_window):
    cases = [
        *((MPI.SUM, 22), (MPI.PROD, 120), (MPI.MAX, 12), (MPI.MIN, 10), (MPI.REPLACE, 10)),
        *((MPI.LAND, 1), (MPI.LOR, 1), (MPI.LXOR, 0), (MPI.BAND, 8), (MPI.BOR, 14), (MPI.BXOR, 6)),
    ]
    w = open_window(len(cases))
    w.mine[:] = 12
    w.win.Fence()
    for i, (op, _) in enumerate(cases):
        w.win.Accumulate(ints(10), following, w.at(following, i), op=op)
    w.win.Fence()
    assert list(w.mine) == [result for _, result in cases]


def test_get_accumulate_chain(open_window):
    w = open_window(2, "d")
    place, seen = w.at(following, 0), np.ones((3, 2))
    w.win.Lock(following, MPI.LOCK_SHARED)
    w.win.Get_accumulate(np.array([1.5, -2]), seen[0], following, place, MPI.REPLACE)
    w.win.Get_accumulate(np.array([4.0, 8]), seen[1], following, place, MPI.PROD)
    w.win.Get_accumulate(None, seen[2], following, place, MPI.NO_OP)
    w.win.Unlock(following)
    assert seen.tolist() == [[0, 0], [1.5, -2], [6, -16]]


def test_fetch_and_op_tickets(open_window):
    draws = 50
    w = open_window(1, "q")
    tickets = np.zeros((draws, 1), "q")
    w.win.Lock_all()
    for ticket in tickets:
        w.win.Fetch_and_op(np.ones(1, "q"), ticket, 0, w.at(0, 0))
        w.win.Flush(0)
    w.win.Unlock_all()
    assert sorted(comm.allreduce(list(tickets.flat))) == list(range(draws * ranks))


def test_compare_and_swap_election(open_window):
    slots, me = 20, rank + 1
    w = open_window(slots)
    seen, winners = np.zeros((slots, 1), "i"), np.zeros(slots, "i")
    w.win.Lock_all()
    for i in range(slots):
        w.win.Compare_and_swap(ints(me), ints(0), seen[i], 0, w.at(0, i))
    w.settle()
    w.win.Get(winners, 0, w.at(0, 0))
    w.win.Unlock_all()
    assert all(1 <= winner <= ranks for winner in winners)
    assert list(seen.flat) == [0 if winner == me else winner for winner in winners]


def test_accumulate_ordering(open_window):
    count = 20000
    w = open_window(count)
    last, seen = w.at(following, count - 1), np.zeros((5, 1), "i")
    w.win.Lock(following, MPI.LOCK_SHARED)
    for result in seen:
        w.win.Accumulate(np.full(count, 7, "i"), following, w.at(following, 0), MPI.REPLACE)
        w.win.Accumulate(ints(3), following, last, MPI.PROD)
        w.win.Fetch_and_op(ints(3), result, following, last)
    w.win.Unlock(following)
    comm.Barrier()
    assert list(seen.flat) == [21] * 5
    assert w.mine[-1] == 24


def test_minloc_maxloc(open_window):
    w = open_window(4)
    w.win.Fence()
    w.win.Accumulate([ints(5 + rank // 2, rank), MPI.TWOINT], 0, w.at(0, 0), MPI.MAXLOC)
    w.win.Accumulate([ints(-5 - rank // 2, rank), MPI.TWOINT], 0, w.at(0, 2), MPI.MINLOC)
    w.win.Fence()
    top = (ranks - 1) // 2
    assert list(w.mine) == ([5 + top, 2 * top, -5 - top, 2 * top] if rank == 0 else [0] * 4)
