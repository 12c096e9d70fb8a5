"""transom.util"""

import time
import weakref

import numpy as np
import pytest
from support import comm, following, freeing, previous, rank, ranks

from transom import MPI, Window
from transom.util import dtlib, pkl5, sync

RECORD = np.dtype([("f0", "S1"), ("f1", "f8", (2, 3)), ("f2", "i2")], align=True)


@pytest.mark.parametrize("dtype", ["f2", "c16", "(3,)u2", "i1,f8", RECORD, (RECORD, (2, 2))])
def test_a_dtype_becomes_a_datatype_and_back(dtype):
    with freeing(dtlib.from_numpy_dtype(dtype)) as datatype:
        assert datatype.extent == np.dtype(dtype).itemsize
        assert dtlib.to_numpy_dtype(datatype) == np.dtype(dtype)


def test_records_travel_by_their_datatype():
    records = np.zeros(2, RECORD)
    records["f1"], records["f2"] = rank + 0.5, rank
    with freeing(dtlib.from_numpy_dtype(RECORD)) as datatype:
        comm.Sendrecv_replace([records, datatype], following, source=previous)
    assert np.all(records["f1"] == previous + 0.5)
    assert np.all(records["f2"] == previous)


@pytest.mark.parametrize("dtype", [object, ">i4", "i4,O"])
def test_a_dtype_without_a_datatype_is_refused(dtype):
    with pytest.raises(ValueError, match="^dtype: "):
        dtlib.from_numpy_dtype(dtype)


def parcel(owner):
    return {"small": np.full(3, owner), "large": np.full(100_001, owner, "f4"), "text": "a"}


def check_parcel(received, owner):
    assert received["text"] == "a"
    assert list(received["small"]) == [owner] * 3
    large = received["large"]
    assert (large.sum(), large.flags.aligned, large.flags.writeable) == (100_001 * owner, 1, 1)
    assert not large.flags.owndata


def test_large_arrays_travel_outside_the_pickle():
    big = pkl5.Intracomm(comm)
    sent = parcel(rank)
    alive = weakref.ref(sent["large"])
    request = big.issend(sent, following)
    del sent
    assert alive() is not None
    check_parcel(big.mprobe(previous).irecv().wait(), previous)
    request.wait()
    assert alive() is None
    check_parcel(big.bcast(parcel(rank)), 0)
    check_parcel(big.scatter(map(parcel, range(ranks))), rank)
    for owner, received in enumerate(big.allgather(parcel(rank))):
        check_parcel(received, owner)
    assert big.recv(source=MPI.PROC_NULL) is None


def test_a_counter_gives_each_value_once():
    with freeing(sync.Counter(5, 2, comm=comm)) as counter:
        with sync.Sequential(comm):
            assert next(counter) == 5 + 2 * rank
        comm.Barrier()
        drawn = comm.allreduce([counter.next(1) for _ in range(20)])
    assert sorted(drawn) == list(range(5 + 2 * ranks, 5 + 22 * ranks))
    with pytest.raises(RuntimeError, match="freed"):
        counter.next()


@pytest.mark.parametrize("kind", [sync.Mutex, sync.Condition, sync.Semaphore])
def test_a_lock_excludes(kind):
    with freeing(kind(comm=comm)) as lock, Window(1, int) as total:
        for _ in range(20):
            with lock:
                before = total[0][0]
                time.sleep(0)
                total[0][0] = before + 1
        comm.Barrier()
        assert total[0][0] == 20 * ranks
        comm.Barrier()
        taken = lock.acquire(blocking=False)
        assert comm.allreduce(int(taken)) == 1
        if taken:
            lock.release()


def test_freeing_a_condition_gives_up_its_mutex():
    with freeing(sync.Mutex(comm=comm)) as mutex:
        with freeing(sync.Condition(mutex)) as condition:
            condition.acquire()
        assert not mutex.locked()


def test_a_condition_passes_the_turn():
    with freeing(sync.Condition(comm=comm)) as changed, Window(1, int) as turn:
        with changed, changed:
            changed.wait_for(lambda: turn[0][0] == ranks - 1 - rank)
            turn[0].add_at(0, 1)
            changed.notify_all()
        comm.Barrier()
        assert turn[0][0] == ranks
