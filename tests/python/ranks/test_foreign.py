"""Other packages' objects: communicators, DLPack arrays and 16-bit floats."""

import sys
from types import SimpleNamespace

import ml_dtypes
import numpy as np
import pytest
from support import comm, following, freeing, previous, rank, ranks

from transom import MPI, Window

HALVES = [np.float16, pytest.param(ml_dtypes.bfloat16, marks=pytest.mark.promise)]


class TheirComm:
    def __init__(self, ours):
        self.handle = ours.handle


def test_a_window_takes_mpi4py_s_communicator_only_from_this_library(monkeypatch):
    theirs = SimpleNamespace(
        Intracomm=TheirComm, COMM_WORLD=TheirComm(comm), Get_library_version=MPI.Get_library_version
    )
    monkeypatch.setitem(sys.modules, "mpi4py.MPI", theirs)
    with freeing(comm.Split(0, -rank)) as backwards, Window(1, comm=TheirComm(backwards)) as window:
        assert window.rank == ranks - 1 - rank
    theirs.Get_library_version = lambda: "Other MPI 1.0"
    with pytest.raises(ValueError, match="another MPI library .Other MPI 1.0"):
        Window(1, comm=TheirComm(comm))


class Tensor:
    def __init__(self, array):
        self.__dlpack__ = array.__dlpack__


class OldTensor:
    def __init__(self, array):
        self.__dlpack__ = lambda: array.__dlpack__()


@pytest.mark.parametrize("wrap", [Tensor, OldTensor])
def test_a_window_over_a_dlpack_array(wrap):
    array = np.zeros((2, 3), np.int16)
    with Window.over(wrap(array)) as window, window.fence():
        window[following][1, :] = rank + 1
    assert array.tolist() == [[0] * 3, [previous + 1] * 3]


def test_a_dlpack_array_that_cannot_be_a_window():
    with pytest.raises(ValueError, match="C order"):
        Window.over(Tensor(np.zeros((2, 3), order="F")))
    with pytest.raises(ValueError, match="writable"):
        Window.over(Tensor(np.frombuffer(bytes(8))))
    with pytest.raises(TypeError, match="not list"):
        Window.over([1])


@pytest.mark.parametrize("dtype", HALVES)
def test_halves_reduce(dtype):
    mine, result = np.array([rank + 0.5, -rank], dtype), np.zeros(2, dtype)
    comm.Allreduce(mine, result)
    assert result.tolist() == [ranks * ranks / 2, -ranks * (ranks - 1) / 2]
    comm.Allreduce(mine, result, MPI.MIN)
    assert result.tolist() == [0.5, 1 - ranks]


@pytest.mark.parametrize("dtype", HALVES)
def test_halves_accumulate(dtype):
    with Window(3, dtype) as window:
        window[0].add_at([0, 1, 0], 0.25)
        before = comm.allgather(window[0].fetch_add(2, 1.5))
        assert sorted(before) == [1.5 * turn for turn in range(ranks)]
        assert window[0][:].tolist() == [0.5 * ranks, 0.25 * ranks, 1.5 * ranks]


@pytest.mark.promise
def test_one_half_is_not_taken_for_the_other():
    with pytest.raises(ValueError, match="MPIX_BFLOAT16 does not describe"):
        comm.Send([np.zeros(1, np.float16), MPI.BFLOAT16_T], rank)


def test_another_package_s_dtype_is_not_known_by_its_code():
    with pytest.raises((TypeError, ValueError), match="^buf: "):
        comm.Send(np.zeros(1, ml_dtypes.float8_e4m3b11fnuz), rank)
