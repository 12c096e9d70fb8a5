"""Rank 0 uses rank 1's array, beside a timer thread and an idle pool. Rank 1 prints its route."""

import multiprocessing
import threading
import time

import numpy as np

from transom import MPI


def tick():
    while True:
        time.sleep(0.001)


def info_value(win, key):
    info = win.Get_info()
    value = info.Get(key)
    info.Free()
    return value


comm = MPI.COMM_WORLD
with multiprocessing.get_context("fork").Pool(2) as pool:
    threading.Thread(target=tick, daemon=True).start()
    array, one, updates = np.zeros(2048, np.int64), np.ones(1, np.int64), 0
    win = MPI.Win.Create(array, 8, comm=comm)
    while updates < 20_000 and comm.bcast(info_value(win, "transom_route"), 1) == "messaged":
        if comm.rank == 0:
            for _ in range(100):
                win.Lock(1)
                win.Accumulate(one, 1, 1000)
                win.Unlock(1)
        updates += 100
        comm.Barrier()
    assert pool.map(abs, [-1, -2]) == [1, 2]
    if comm.rank == 1:
        assert array[1000] == updates
        print(info_value(win, "transom_route") + ":", info_value(win, "transom_route_reason"))
    win.Free()
