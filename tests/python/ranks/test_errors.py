"""Misuse gives the right class, changes nothing, and leaves the window usable."""

import numpy as np
import pytest
from support import FIXED, flavors, following, ints, raises_class, ranks

from transom import MPI

pytestmark = pytest.mark.promise


def put(w, count, index):
    w.win.Put([ints(7, 8), count], following, w.at(following, index))


def check_untouched_and_usable(w):
    w.win.Fence()
    assert not w.mine.any()
    w.win.Fence()
    put(w, 1, 0)
    w.win.Fence()
    assert w.mine[0] == 7


def check_out_of_turn(*calls):
    for call, *arguments in calls:
        with raises_class(MPI.ERR_RMA_SYNC):
            call(*arguments)


def test_epoch_errors(open_window):
    w = open_window(1)
    win = w.win
    check_out_of_turn((put, w, 1, 0), (win.Unlock, following), (win.Unlock_all,))
    check_out_of_turn((win.Flush, following), (win.Complete,), (win.Wait,))
    win.Lock(following, MPI.LOCK_SHARED)
    check_out_of_turn((win.Lock, following, MPI.LOCK_SHARED), (win.Lock_all,), (win.Free,))
    win.Unlock(following)
    win.Start(MPI.GROUP_EMPTY)
    check_out_of_turn((win.Start, MPI.GROUP_EMPTY), (win.Lock, following), (put, w, 1, 0))
    win.Complete()
    check_untouched_and_usable(w)


def test_argument_errors(open_window):
    w = open_window(2)
    place, real = w.at(following, 0), np.ones(1)
    with raises_class(MPI.ERR_RANK):
        w.win.Put(ints(1), ranks)
    with raises_class(MPI.ERR_LOCKTYPE):
        w.win.Lock(following, -77)
    w.win.Lock_all()
    with pytest.raises(ValueError, match="origin: the count is -1"):
        put(w, -1, 0)
    with raises_class(MPI.ERR_COUNT):
        w.win.Put(ints(1), following, (place, -1))
    with raises_class(MPI.ERR_TYPE):
        w.win.Put(ints(1), following, (place, 1, MPI.DATATYPE_NULL))
    with raises_class(MPI.ERR_OP):
        w.win.Accumulate(ints(1), following, place, MPI.OP_NULL)
    with raises_class(MPI.ERR_TYPE):
        w.win.Compare_and_swap(real, real, real, following, place)
    w.win.Unlock_all()
    check_untouched_and_usable(w)


@flavors(*FIXED)
def test_range_errors(open_window):
    w = open_window(256)
    result = ints(-1)
    w.win.Lock_all()
    with raises_class(MPI.ERR_RMA_RANGE, "bytes 1020..1028 of a 1024-byte window"):
        put(w, 2, 255)
    with raises_class(MPI.ERR_RMA_RANGE):
        w.win.Get(result, following, 256)
    with raises_class(MPI.ERR_RMA_RANGE):
        w.win.Fetch_and_op(ints(1), result, following, 256)
    w.win.Unlock_all()
    assert result[0] == -1
    check_untouched_and_usable(w)


def test_error_handler(open_window):
    w = open_window(1)
    handled = []
    assert w.win.Get_errhandler() == MPI.ERRORS_RETURN
    handler = MPI.Win.Create_errhandler(
        lambda win, code: handled.append((win, MPI.Get_error_class(code)))
    )
    w.win.Set_errhandler(handler)
    handler.Free()
    with raises_class(MPI.ERR_RANK):
        w.win.Put(ints(1), ranks)
    w.win.Call_errhandler(MPI.ERR_OTHER)
    assert handled == [(w.win, MPI.ERR_RANK), (w.win, MPI.ERR_OTHER)]
    check_untouched_and_usable(w)
