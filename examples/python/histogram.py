"""A histogram whose bins are spread over the ranks.

mpiexec -n 4 python histogram.py
"""

import numpy as np

from transom import MPI, Window

BINS_PER_RANK = 1000
SAMPLES_PER_RANK = 200_000

comm = MPI.COMM_WORLD
bins = BINS_PER_RANK * comm.size
samples = np.random.default_rng(comm.rank).beta(2, 5, SAMPLES_PER_RANK)
owners, places = np.divmod((samples * bins).astype(np.int64), BINS_PER_RANK)

with Window(BINS_PER_RANK, np.int64) as counts:
    with counts.fence():
        for rank in range(comm.size):
            counts[rank].add_at(places[owners == rank], 1)

    if comm.rank == 0:
        whole = np.concatenate([counts[rank][:] for rank in range(comm.size)])
        tenths = whole.reshape(10, -1).sum(axis=1)
        for i, count in enumerate(tenths):
            print(f"{i / 10:.1f} {'#' * (50 * count // tenths.max())}")
        print(f"{whole.sum()} samples in {bins} bins")
        if whole.sum() != SAMPLES_PER_RANK * comm.size:
            raise RuntimeError("some samples were lost")
