"""Operations through derived datatypes."""

import numpy as np
from support import following, freeing, previous, rank, ranks

from transom import MPI

SIDE = 40


def column_type():
    return freeing(MPI.DOUBLE.Create_vector(SIDE, 1, SIDE).Commit())


def with_column(index, values):
    grid = np.zeros((SIDE, SIDE))
    grid[:, index] = values
    return grid.reshape(-1)


def test_strided_transfers(open_window):
    w = open_window(SIDE * SIDE, "d")
    row, copy = np.arange(1.0, SIDE + 1), np.zeros(SIDE * SIDE)
    with column_type() as column:
        target = (w.at(following, SIDE - 1), 1, column)
        w.win.Fence()
        w.win.Put(100 * rank + row, following, target)
        w.win.Fence()
        w.win.Get([copy[2:], 1, column], following, target)
    w.win.Fence()
    assert np.array_equal(w.mine, with_column(-1, 100 * previous + row))
    assert np.array_equal(copy, with_column(2, 100 * rank + row))


def test_subarray_patch(open_window):
    w = open_window(SIDE * SIDE)
    patch, expected = np.arange(1, 36, dtype="i").reshape(5, 7), np.zeros((SIDE, SIDE))
    with freeing(MPI.INT.Create_subarray([SIDE, SIDE], patch.shape, [3, 11]).Commit()) as layout:
        w.win.Fence()
        w.win.Put(100 * rank + patch, following, (w.at(following, 0), 1, layout))
        w.win.Fence()
    expected[3:8, 11:18] = 100 * previous + patch
    assert np.array_equal(w.mine, expected.flat)


def test_request_put_with_gap(open_window):
    w = open_window(8)
    w.win.Lock_all()
    with freeing(MPI.INT.Create_indexed([2, 3], [0, 5]).Commit()) as blocks:
        w.win.Rput([np.arange(1, 9, dtype="i"), blocks], following, w.at(following, 0)).Wait()
    w.settle()
    assert list(w.mine) == [1, 2, 0, 0, 0, 6, 7, 8]
    w.win.Unlock_all()


def test_strided_accumulate(open_window):
    w = open_window(SIDE * SIDE, "d")
    row, sums = np.arange(SIDE) + 0.5, np.zeros(SIDE)
    with column_type() as column:
        w.win.Lock_all()
        for _ in range(10):
            w.win.Accumulate(row, 0, (w.at(0, 4), 1, column))
        w.settle()
        w.win.Get_accumulate(row, sums, 0, (w.at(0, 4), 1, column), MPI.NO_OP)
        w.win.Unlock_all()
    assert np.array_equal(sums, 10 * ranks * row)
    assert np.array_equal(w.mine, with_column(4, sums if rank == 0 else 0))
