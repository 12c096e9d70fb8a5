"""One-sided calls from several threads of a rank at once."""

import numpy as np
from support import comm, following, group_of, ints, previous, rank, ranks, run_threads

from transom import MPI

CROWD, ROUNDS = 24, 20


def test_threads_fetch_and_flush(open_window):
    w = open_window(4096)

    def count(thread):
        tickets = [w.add(thread % ranks, 1, 2048) for _ in range(ROUNDS)]
        assert tickets == sorted(set(tickets))

    w.win.Lock_all()
    run_threads(CROWD, count)
    w.settle()
    assert w.mine[2048] == len(range(rank, CROWD, ranks)) * ROUNDS * ranks
    w.win.Unlock_all()


def test_threads_lock_different_targets(open_window):
    w = open_window(1)

    def increment(target):
        value = ints(0)
        for _ in range(ROUNDS):
            w.win.Lock(target)
            w.win.Get(value, target, w.at(target, 0))
            w.win.Flush(target)
            w.win.Put(value + 1, target, w.at(target, 0))
            w.win.Unlock(target)

    run_threads(ranks, increment)
    comm.Barrier()
    assert w.mine[0] == ROUNDS * ranks


def test_a_wait_blocks_only_its_thread(open_window):
    windows = open_window(1), open_window(1)

    def expose(w):
        with group_of(previous) as origin:
            for turn in range(1, ROUNDS):
                w.win.Post(origin)
                w.win.Wait()
                assert w.mine[0] == turn

    def access():
        with group_of(following) as target:
            for turn in range(1, ROUNDS):
                for w in windows[:: 1 if turn % 2 else -1]:
                    w.win.Start(target)
                    w.win.Put(ints(turn), following, w.at(following, 0))
                    w.win.Complete()

    run_threads(3, lambda thread: expose(windows[thread]) if thread < 2 else access())


def test_threads_create_windows():
    comms = [comm.Dup() for _ in range(3)]

    def create_use_and_free(thread):
        for turn in range(6):
            if turn % 2:
                win = MPI.Win.Allocate(12_000, 4, comm=comms[thread])
            else:
                win = MPI.Win.Create(np.zeros(3000, "i"), 4, comm=comms[thread])
            win.Fence()
            win.Put(ints(100 * thread + turn), following, 1500)
            win.Fence()
            assert np.frombuffer(win, "i")[1500] == 100 * thread + turn
            win.Free()

    run_threads(len(comms), create_use_and_free)
    for each in comms:
        each.Free()
