"""What a window tells about itself, and the memory of shared and dynamic windows."""

import numpy as np
from support import SHARED, comm, flavors, following, freeing, ints, previous, rank, ranks

from transom import MPI


def test_window_attributes(open_window):
    w = open_window(rank + 3, "d")
    fixed = (w.memory.address, 8 * (rank + 3), 8)
    assert w.win.attrs == ((0, 0, 1) if w.flavor == "dynamic" else fixed)
    name = "CREATE" if w.flavor == "alloc_mem" else w.flavor.upper()
    assert w.win.flavor == getattr(MPI, f"WIN_FLAVOR_{name}")
    assert w.win.model == MPI.WIN_UNIFIED


def test_window_name_and_group(open_window):
    win = open_window(1).win
    assert win.name == ""
    win.name = "halo cells"
    assert win.Get_name() == "halo cells"
    with freeing(win.group) as of_window, freeing(comm.group) as of_comm:
        assert of_window.Compare(of_comm) == MPI.IDENT
    assert (win.group_rank, win.group_size) == (rank, ranks)


def test_user_attributes(open_window):
    w = open_window(1)
    deleted, second = [], ["any object"]
    keyval = MPI.Win.Create_keyval(delete_fn=lambda win, key, value: deleted.append(value))
    w.win.Set_attr(keyval, "first")
    w.win.Set_attr(keyval, second)
    assert w.win.Get_attr(keyval) is second
    assert deleted == ["first"]
    w.win.Delete_attr(keyval)
    assert w.win.Get_attr(keyval) is None
    w.win.Set_attr(keyval, "third")
    assert MPI.Win.Free_keyval(keyval) == MPI.KEYVAL_INVALID
    w.close()
    assert deleted == ["first", second, "third"]


def test_window_info(open_window):
    with freeing(MPI.Info.Create({"accumulate_ops": "same_op", "unknown_key": "ignored"})) as info:
        win = open_window(1, info=info).win
        with freeing(win.info) as used:
            assert (used["accumulate_ops"], used["no_locks"]) == ("same_op", "false")
            assert "unknown_key" not in used
        info["accumulate_ordering"] = "none"
        win.info = info
    with freeing(win.info) as used:
        assert used["accumulate_ordering"] == "none"


@flavors(SHARED)
def test_shared_query(open_window):
    w = open_window(rank + 1)
    first, _ = w.win.Shared_query(MPI.PROC_NULL)
    theirs, unit = w.win.Shared_query(following)
    assert (len(theirs), unit) == (4 * (following + 1), 4)
    assert theirs.address - first.address == 2 * following * (following + 1)
    w.win.Lock_all(MPI.MODE_NOCHECK)
    theirs.cast("i")[following] = 50 + rank
    w.settle()
    assert w.mine[rank] == 50 + previous
    w.win.Unlock_all()


def test_dynamic_regions():
    regions = np.zeros((100, 30), "i")
    win = MPI.Win.Create_dynamic(comm=comm)
    for region in regions:
        win.Attach(region)
    theirs = comm.sendrecv(MPI.Get_address(regions), previous, source=following)
    for step in (1, 2):
        win.Fence()
        for i in range(0, len(regions), step):
            last = MPI.Aint_add(theirs, (i + 1) * regions[0].nbytes - 4)
            win.Accumulate(ints(rank + 1), following, last)
        win.Fence()
        for region in regions[2 - step :: 2]:
            win.Detach(region)
    win.Free()
    assert list(regions[:, -1]) == [2 * (previous + 1), previous + 1] * 50
