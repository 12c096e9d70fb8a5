"""One rank puts to a place while the other gets from it."""

import numpy as np

from transom import MPI

value = np.ones(1, np.int64)
win = MPI.Win.Allocate(8, 8, comm=MPI.COMM_WORLD)
win.Fence()
if MPI.COMM_WORLD.rank == 0:
    win.Put(value, 1)  # first
else:
    win.Get(value, 1)  # second
win.Fence()
win.Free()
