"""Each misuse names its cause, and changes nothing."""

import contextlib

import pytest
from support import FIXED, flavors, following, freeing, ints, raises_class, rank, ranks

from transom import MPI

pytestmark = pytest.mark.promise

COUNT = 256
ONES = ints(1, 1, 1, 1)


@contextlib.contextmanager
def staying_untouched(w):
    w.win.Lock_all()
    yield w.win
    w.settle()
    assert not w.mine.any()
    w.win.Unlock_all()


def two_ints(stride):
    return freeing(MPI.INT.Create_vector(2, 1, stride).Commit())


@flavors(*FIXED)
def test_bounds_cover_types_and_overflow(open_window):
    with staying_untouched(open_window(COUNT)) as win:
        cause = f"bytes 0..1028 of a 1024-byte window on rank {following}"
        with two_ints(COUNT) as forwards, raises_class(MPI.ERR_RMA_RANGE, cause):
            win.Put(ONES[:2], following, (0, 1, forwards))
        with two_ints(-1) as backwards, raises_class(MPI.ERR_RMA_RANGE):
            win.Put(ONES[:2], following, (0, 1, backwards))
        for place in (COUNT - 3, -1, 1 << 62):
            for call in (win.Put, win.Accumulate):
                with raises_class(MPI.ERR_RMA_RANGE):
                    call(ONES, following, place)
        with pytest.raises(ValueError, match="origin holds 16 bytes"):
            win.Put([ONES, (1 << 62) + 1, MPI.INT], following)


def test_bad_types_and_operations(open_window):
    w, result = open_window(COUNT), ints(-1, -1)
    one, at = ONES[:1], w.at(following, 0)
    with (
        staying_untouched(w) as win,
        two_ints(2) as derived,
        freeing(MPI.INT.Create_contiguous(2)) as uncommitted,
        freeing(MPI.Datatype.Create_struct([1, 1], [0, 4], [MPI.INT, MPI.FLOAT]).Commit()) as mixed,
        freeing(MPI.Op.Create(lambda *_: pytest.fail("it ran"), True)) as own,
    ):
        spread, spread_result = [ONES, 1, derived], [ints(0, 0, 0), 1, derived]
        for error_class, call, *arguments in (
            (MPI.ERR_TYPE, win.Put, ONES[:2], following, (at, 1, uncommitted)),
            (MPI.ERR_BUFFER, win.Put, [MPI.BOTTOM, 1, MPI.INT], following, at),
            (MPI.ERR_TYPE, win.Accumulate, one, following, (at, 1, MPI.FLOAT)),
            (MPI.ERR_TYPE, win.Accumulate, [ONES, 1, mixed], following, at),
            (MPI.ERR_OP, win.Accumulate, one, following, at, own),
            (MPI.ERR_OP, win.Accumulate, one, following, at, MPI.NO_OP),
            (MPI.ERR_OP, win.Accumulate, one.view("f"), following, at, MPI.BOR),
            (MPI.ERR_TYPE, win.Fetch_and_op, spread, spread_result, following, at),
            (MPI.ERR_TYPE, win.Compare_and_swap, spread, spread, spread_result, following, at),
            (MPI.ERR_RANK, win.Put, one, 123456, at),
            (MPI.ERR_COUNT, win.Put, one, following, (at, -789)),
        ):
            with raises_class(error_class):
                call(*arguments)
        for call, *buffers in (
            (win.Put, ONES),
            (win.Get, result[:1]),
            (win.Get_accumulate, ONES[:2], result[:1]),
        ):
            with pytest.raises(MPI.Exception):
                call(*buffers, following, (at, 2, MPI.INT))
    assert list(result) == [-1, -1]


def out_of_turn(call, *arguments):
    with raises_class(MPI.ERR_RMA_SYNC):
        call(*arguments)


@flavors("allocate", "create", "dynamic")
def test_epochs_do_not_nest(open_window):
    w = open_window(COUNT)
    win, at = w.win, w.at(following, 0)
    with staying_untouched(w):
        out_of_turn(win.Lock_all)
        out_of_turn(win.Lock, following, MPI.LOCK_SHARED)
        out_of_turn(win.Unlock, following)
        out_of_turn(win.Start, MPI.GROUP_EMPTY)
        out_of_turn(win.Fence)
    win.Post(MPI.GROUP_EMPTY)
    out_of_turn(win.Post, MPI.GROUP_EMPTY)
    out_of_turn(win.Free)
    win.Wait()
    win.Fence()
    win.Get(ints(0), following, at)
    out_of_turn(win.Lock, following, MPI.LOCK_SHARED)
    out_of_turn(win.Free)
    with raises_class(MPI.ERR_ASSERT):
        win.Fence(1 << 20)
    win.Fence(MPI.MODE_NOSUCCEED)
    out_of_turn(win.Put, ONES, following, at)
    win.Lock(rank, MPI.LOCK_SHARED)
    if ranks > 1:
        out_of_turn(win.Put, ONES, following, at)
    win.Unlock(rank)
    with staying_untouched(w):
        pass


@flavors("allocate")
def test_null_and_freed_windows(open_window):
    w = open_window(1)
    freed = MPI.Win(w.win)
    w.close()
    for call in (MPI.WIN_NULL.Fence, lambda: freed.Put(ONES, following), freed.Free):
        with raises_class(MPI.ERR_WIN):
            call()
    assert MPI.WIN_NULL.name == "MPI_WIN_NULL"
