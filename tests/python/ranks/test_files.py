"""MPI.File."""

import shutil
import tempfile
import weakref
from pathlib import Path

import numpy as np
import pytest
from support import comm, freeing, ints, raises_class, rank, ranks

from transom import MPI

WRITING = MPI.MODE_RDWR | MPI.MODE_CREATE


@pytest.fixture
def path():
    folder = comm.bcast(tempfile.mkdtemp() if rank == 0 else None)
    yield Path(folder) / "data"
    comm.Barrier()
    if rank == 0:
        shutil.rmtree(folder)


@pytest.fixture
def file(path):
    with freeing(MPI.File.Open(comm, path, WRITING)) as opened:
        yield opened


def stored(file, path, dtype="i"):
    file.Sync()
    comm.Barrier()
    return list(np.fromfile(path, dtype))


def test_a_view_interleaves_the_ranks(file, path):
    with freeing(MPI.INT.Create_resized(0, 4 * ranks).Commit()) as spread:
        file.Set_view(4 * rank, MPI.INT, spread)
    status, seen = MPI.Status(), ints(0, 0, 0)
    file.Write_all(np.arange(rank, 3 * ranks, ranks, "i"), status)
    assert (status.Get_count(MPI.INT), file.Get_position()) == (3, 3)
    assert stored(file, path) == list(range(3 * ranks))
    file.Iread_at(0, seen).Wait()
    assert list(seen) == list(range(rank, 3 * ranks, ranks))
    assert (file.size, file.amode, file.group_size) == (12 * ranks, WRITING, ranks)


def test_the_file_type_defaults_to_the_element_type(file):
    file.Set_view(8, MPI.DOUBLE)
    displacement, element, layout, representation = file.Get_view()
    assert (displacement, element.size, layout.extent, representation) == (8, 8, 8, "native")
    element.free()
    layout.free()


def test_a_split_collective_keeps_its_buffer(file, path):
    data = ints(rank)
    alive = weakref.ref(data)
    file.Write_ordered_begin(data)
    del data
    assert alive() is not None
    file.Write_ordered_end(alive())
    assert alive() is None
    assert stored(file, path) == list(range(ranks))


def test_a_read_past_the_buffer_is_refused(file):
    with pytest.raises(ValueError, match="buf holds 4 bytes"):
        file.Read([ints(0), 2, MPI.INT])


@pytest.mark.promise
def test_a_missing_file_is_named(path):
    with raises_class(MPI.ERR_NO_SUCH_FILE, str(path)):
        MPI.File.Open(comm, path)


@pytest.mark.promise
def test_a_representation_of_the_program(file, path):
    def read(user, datatype, count, stored, position):
        np.frombuffer(user, "i")[position : position + count] = np.frombuffer(stored, "d")

    def write(user, datatype, count, stored, position):
        np.frombuffer(stored, "d")[:] = np.frombuffer(user, "i")[position : position + count]

    MPI.Register_datarep("doubles", read, write, lambda datatype: 8)
    file.Set_view(16 * rank, MPI.INT, datarep="doubles")
    file.Write(ints(rank, -rank))
    assert stored(file, path, "d") == [sign * each for each in range(ranks) for sign in (1, -1)]
    file.Read_at(0, seen := ints(7, 7))
    assert list(seen) == [rank, -rank]
