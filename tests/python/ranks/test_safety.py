"""What the binding keeps alive, and what it refuses."""

import array
import gc
import threading
import weakref

import numpy as np
import pytest
from support import FIXED, SHARED, comm, flavors, following, freeing, group_of, ints, previous, rank

from transom import MPI

BIG = 300_000


def watched(count=BIG):
    data = np.full(count, rank + 1, "i")
    return data, weakref.ref(data)


@flavors("create")
@pytest.mark.parametrize("end", ["Flush", "Flush_local", "Flush_all", "Flush_local_all", "Unlock"])
def test_a_temporary_lives_until_its_flush(open_window, end):
    w = open_window(BIG)
    data, alive = watched()
    w.win.Lock(following, MPI.LOCK_SHARED)
    w.win.Put(data, following)
    del data
    assert alive() is not None
    alias = MPI.Win.fromhandle(w.win.handle)
    getattr(alias, end)(*([] if end.endswith("all") else [following]))
    assert alive() is None
    if end != "Unlock":
        w.win.Unlock(following)
    comm.Barrier()
    assert np.all(w.mine == previous + 1)


@flavors("create")
def test_a_flush_of_another_rank_keeps_the_temporary(open_window):
    w = open_window(1)
    data, alive = watched(1)
    w.win.Lock_all()
    w.win.Put(data, following)
    del data
    w.win.Flush(MPI.PROC_NULL if following == rank else rank)
    assert alive() is not None
    w.win.Unlock_all()
    assert alive() is None


@flavors("create")
def test_active_epochs_release_temporaries(open_window):
    w = open_window(1)
    with group_of(previous) as origin, group_of(following) as target:
        w.win.Post(origin)
        for begin, end in (
            (lambda: w.win.Start(target), w.win.Complete),
            (w.win.Fence, w.win.Fence),
        ):
            begin()
            data, alive = watched(1)
            w.win.Accumulate(data, following)
            del data
            assert alive() is not None
            end()
            assert alive() is None
            if end == w.win.Complete:
                w.win.Wait()
    assert w.mine[0] == 2 * (previous + 1)


@pytest.mark.parametrize("give_up", [MPI.Request.Free, lambda request: None])
def test_a_dropped_request_keeps_its_buffer(give_up):
    data, alive = watched()
    give_up(comm.Issend(data, following))
    del data
    gc.collect()
    assert alive() is not None
    comm.Barrier()
    received = np.zeros(BIG, "i")
    comm.Recv(received, previous)
    assert np.all(received == previous + 1)
    for _ in range(100_000):
        if alive() is None:
            break
        comm.Isend(ints(1), MPI.PROC_NULL)
    assert alive() is None


@pytest.mark.parametrize("alias", [MPI.Request, lambda sent: MPI.Request.fromint(sent.toint())])
def test_an_alias_of_a_request_lets_its_buffer_go(alias):
    data, alive = watched()
    other = alias(comm.Issend(data, following))
    handle = other.handle
    del data, other
    assert alive() is not None
    comm.Recv(np.zeros(BIG, "i"), previous)
    MPI.Request.fromhandle(handle).Wait()
    assert alive() is None


def test_a_pending_buffer_cannot_be_resized():
    data = bytearray(4)
    request = comm.Irecv(data, previous)
    with pytest.raises(BufferError):
        data.extend(bytes(1000))
    comm.Send(b"abcd", following)
    request.Wait()
    data.extend(b"e")
    assert data == b"abcde"


@pytest.mark.promise
@flavors(*FIXED)
def test_a_view_outlives_its_window(open_window):
    w = open_window(BIG)
    view = np.frombuffer(w.win, "i")
    view[:] = 5
    w.close()
    w.memory = w.mine = None
    gc.collect()
    open_window(BIG).mine[:] = 6
    assert np.all(view == 5)


@pytest.mark.promise
@flavors("allocate", SHARED)
@pytest.mark.one_host
def test_a_view_of_another_rank_outlives_the_window(open_window):
    w = open_window(BIG)
    view = np.frombuffer(w.win.Shared_query(following)[0], "i")
    w.close()
    w.memory = w.mine = None
    gc.collect()
    comm.Barrier()
    assert len(view) == BIG
    assert not view.any()


def test_a_window_keeps_its_memory_until_it_is_freed():
    data, alive = watched()
    win = MPI.Win.Create(data, comm=comm)
    del data
    assert alive() is not None
    win.Free()
    assert alive() is None


def test_free_mem_empties_the_buffer_but_not_its_views():
    memory = MPI.Alloc_mem(4 * BIG)
    view = np.ndarray(BIG, "i", memory)
    view[:] = 3
    MPI.Free_mem(memory)
    assert len(memory) == 0
    assert view.sum() == 3 * BIG
    with pytest.raises(ValueError, match="freed before"):
        MPI.Free_mem(view)


def readonly(data):
    data.flags.writeable = False
    return data


@pytest.mark.parametrize(
    ("result", "error", "text"),
    [
        ([ints(0), 2, MPI.INT], ValueError, "holds 4 bytes, but .* spans bytes 0 to 8"),
        ([ints(0, 0), (2, 1), MPI.INT], ValueError, "holds 8 bytes, .* bytes 4 to 12"),
        ([ints(0), 2**62, MPI.INT], ValueError, "bytes 0 to 4611686018427387904"),
        ([None, 1, MPI.INT], ValueError, "holds 0 bytes"),
        ([bytearray(6), MPI.INT], ValueError, "6 bytes are not a multiple"),
        (readonly(ints(0)), BufferError, "read-only"),
        (b"abcd", BufferError, "read-only"),
        ([np.zeros(1), MPI.INT], ValueError, "dtype is f8, which MPI_INT does not describe"),
        (np.zeros(1, ">i4"), TypeError, "implies no MPI datatype"),
        (np.zeros(1, object), TypeError, "Python objects"),
        (ints(0, 0, 0)[::2], ValueError, "not contiguous"),
        (5, TypeError, "not int"),
        ([ints(0)], ValueError, "2 to 4 items"),
    ],
)
@flavors("create")
def test_a_bad_buffer_is_named(open_window, result, error, text):
    win = open_window(4).win
    with pytest.raises(error, match=f"^result.*{text}"):
        win.Get_accumulate(ints(1), result, following)


def test_a_derived_type_past_the_buffer_is_refused():
    backwards = MPI.INT.Create_hvector(2, 1, -4).Commit()
    with freeing(backwards), pytest.raises(ValueError, match="buf holds .* bytes -4 to 4"):
        comm.Send([ints(1, 2), 1, backwards], rank)
    with pytest.raises(ValueError, match="recvbuf holds 4 .* bytes 4 to 8"):
        MPI.COMM_SELF.Allgatherv(ints(1), [ints(0), [1], [1], MPI.INT])
    with pytest.raises(ValueError, match="recvbuf holds 4 .* bytes 2 to 6"):
        MPI.COMM_SELF.Alltoallw([ints(1), [MPI.INT]], [ints(0), [1], [2], [MPI.INT]])


def test_bad_arguments_are_named():
    with pytest.raises(TypeError, match="needs the argument 'dest'"):
        comm.Send(b"")
    with pytest.raises(TypeError, match="unexpected keyword argument 'target'"):
        comm.Send(b"", target=0)
    with pytest.raises(TypeError, match="multiple values for argument 'buf'"):
        comm.Send(b"", 0, buf=b"")
    with pytest.raises(TypeError, match="^tag: "):
        comm.Send(b"", 0, 1.5)
    with pytest.raises(OverflowError, match="^dest: 4294967296 does not fit"):
        comm.Send(b"", 2**32)
    with pytest.raises(TypeError, match="^op: expected MPI.Op, not str"):
        comm.Allreduce(ints(1), ints(0), "sum")


class OnlyDLPack:
    def __init__(self, data):
        self.__dlpack__ = data.__dlpack__


@pytest.mark.parametrize(
    "wrap", [OnlyDLPack, memoryview, np.asfortranarray, lambda a: a.view(np.recarray)]
)
def test_every_kind_of_buffer_gives_its_type(wrap):
    total = np.zeros(2)
    comm.Allreduce(array.array("d", [1.5, 2]), wrap(total))
    assert list(total) == [1.5 * comm.size, 2 * comm.size]


def test_a_blocked_call_lets_other_threads_run():
    received = []
    thread = threading.Thread(target=lambda: received.append(comm.recv(source=previous, tag=9)))
    thread.start()
    comm.Barrier()
    comm.send(rank, following, 9)
    thread.join()
    assert received == [previous]
