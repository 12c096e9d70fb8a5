"""Diffuses heat around a ring, and keeps its window in a file that any number of ranks can resume.

mpiexec -n 4 python checkpoint.py ring.bin 100     steps 0 to 100
mpiexec -n 3 python checkpoint.py ring.bin 250     steps 100 to 250
"""

import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from transom import MPI, Window

CELLS = 1000
HEADER_BYTES = 8  # the number of steps so far

comm = MPI.COMM_WORLD
first, end = (CELLS * rank // comm.size for rank in (comm.rank, comm.rank + 1))


def restore(path: Path, cells: NDArray[np.float64]) -> int:
    step = np.zeros(1, np.int64)
    file = MPI.File.Open(comm, path)
    file.Read_at_all(0, step)
    file.Read_at_all(HEADER_BYTES + first * cells.itemsize, cells)
    file.Close()
    return int(step[0])


def save(path: Path, cells: NDArray[np.float64], step: int) -> None:
    """The last checkpoint stays whole until the new one is."""
    partial = path.with_name(f"{path.name}.partial")
    file = MPI.File.Open(comm, partial, MPI.MODE_WRONLY | MPI.MODE_CREATE)
    if comm.rank == 0:
        file.Write_at(0, np.array(step, np.int64))
    file.Write_at_all(HEADER_BYTES + first * cells.itemsize, cells)
    file.Sync()
    file.Close()
    comm.Barrier()
    if comm.rank == 0:
        partial.replace(path)


if len(sys.argv) != 3:
    sys.exit(__doc__)
path, last_step = Path(sys.argv[1]), int(sys.argv[2])

# Each end of a rank's array holds a copy of its neighbour's nearest cell.
with Window(end - first + 2) as ring:
    cells = ring.local[1:-1]
    if comm.bcast(path.exists()):
        first_step = restore(path, cells)
    else:
        first_step, cells[:] = 0, np.arange(first, end) % 100
    for _ in range(first_step, last_step):
        with ring.fence():
            ring[(comm.rank - 1) % comm.size][-1] = cells[0]
            ring[(comm.rank + 1) % comm.size][0] = cells[-1]
        cells[:] = (ring.local[:-2] + 2 * cells + ring.local[2:]) / 4
    save(path, cells, max(first_step, last_step))
    hottest = comm.reduce(cells.max(), MPI.MAX)
    if comm.rank == 0:
        print(f"steps {first_step} to {last_step}: the hottest cell is at {hottest:.6f}")
