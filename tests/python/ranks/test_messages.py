"""The rest of mpi4py's interface: one test for each way that arguments are treated."""

import operator
import pickle

import numpy as np
import pytest
from support import comm, following, freeing, ints, previous, raises_class, rank, ranks

from transom import MPI

everyone = list(range(ranks))


def start_and_wait(request):
    request.Start()
    request.Wait()
    request.Free()


@pytest.fixture(params=["blocking", "nonblocking", "persistent"])
def call(request):
    """Runs a collective in each of its forms."""

    def run(on, name, *arguments, **keywords):
        if request.param == "blocking":
            getattr(on, name)(*arguments, **keywords)
        elif request.param == "nonblocking":
            getattr(on, f"I{name.lower()}")(*arguments, **keywords).Wait()
        else:
            start_and_wait(getattr(on, f"{name}_init")(*arguments, **keywords))

    return run


def test_rooted_collectives(call):
    root, data = ranks - 1, np.zeros(ranks, "i")
    call(comm, "Gather", ints(rank + 1), data if rank == root else None, root=root)
    call(comm, "Bcast", data, root)
    assert list(data - 1) == everyone
    mine = np.zeros(rank, "i")
    call(comm, "Scatterv", [np.repeat(data, everyone), everyone], mine, root)
    assert list(mine) == [rank + 1] * rank
    call(comm, "Reduce", MPI.IN_PLACE if rank == root else data, data, MPI.SUM, root)
    assert data[0] == (ranks if rank == root else 1)


def test_exchanges(call):
    sent, received = np.arange(ranks, dtype="i") + 10 * rank, np.zeros(ranks, "i")
    expected = [10 * i + rank for i in everyone]
    call(comm, "Alltoall", sent, received)
    assert list(received) == expected
    blocks = ([1] * ranks, [4 * i for i in everyone])
    backwards = (blocks[0], blocks[1][::-1])
    call(
        comm,
        "Alltoallw",
        [sent, blocks, [MPI.INT] * ranks],
        [received, backwards, [MPI.INT] * ranks],
    )
    assert list(received) == expected[::-1]
    one = ints(0)
    call(comm, "Reduce_scatter", sent, one)
    assert one[0] == sum(expected)
    call(comm, "Reduce_scatter_block", MPI.IN_PLACE, sent, MPI.MAX)
    assert sent[0] == expected[-1]


def test_neighbours(call):
    with freeing(comm.Create_dist_graph_adjacent([previous], [following], [3], [3])) as ring:
        assert ring.Get_dist_neighbors() == ([previous], [following], ([3], [3]))
        received = ints(0, 0)
        call(ring, "Neighbor_alltoallv", ints(rank, 7), received)
        assert list(received) == [previous, 7]
        assert ring.neighbor_alltoall([{"from": rank}]) == [{"from": previous}]


def test_a_python_operator_outlives_its_handle():
    def append_digit(left, right, datatype):
        assert datatype == MPI.INT
        right.cast("i")[0] += 10 * left.cast("i")[0] * (10 ** (len(str(right.cast("i")[0])) - 1))

    op, result = MPI.Op.Create(append_digit), ints(0)
    request = comm.Iallreduce(ints(rank + 1), result, op)
    op.Free()
    request.Wait()
    assert str(result[0]) == "".join(str(i + 1) for i in everyone)


def test_objects_move_along_edges_that_go_one_way():
    sources, destinations = ([], list(range(1, comm.size))) if comm.rank == 0 else ([0], [])
    with freeing(comm.Create_dist_graph_adjacent(sources, destinations)) as star:
        assert star.degrees == (len(sources), len(destinations))
        assert star.neighbor_allgather("all") == ["all"] * len(sources)
        assert star.neighbor_alltoall(destinations) == [comm.rank] * len(sources)
        with pytest.raises(ValueError, match=f"expected {len(destinations)} items"):
            star.neighbor_alltoall([*destinations, "spare"])


def test_special_addresses_are_integers_that_pickle_by_name():
    for address, name in enumerate(["BOTTOM", "IN_PLACE", "BUFFER_AUTOMATIC"]):
        special = getattr(MPI, name)
        assert special == type(special)() == address
        assert (repr(special), len(memoryview(special))) == (name, 0)
        assert MPI.pickle.loads(MPI.pickle.dumps(special)) is special
    with pytest.raises(TypeError, match="expected a buffer"):
        comm.Send(0, MPI.PROC_NULL)


def test_object_collectives():
    root = ranks - 1
    assert comm.bcast({"a": rank}, root) == {"a": root}
    assert comm.gather("x" * rank, root) == (["x" * i for i in everyone] if rank == root else None)
    assert comm.scatter(everyone if rank == root else None, root) == rank
    assert comm.alltoall([(rank, i) for i in everyone]) == [(i, rank) for i in everyone]
    assert comm.reduce([rank], root=root) == (everyone if rank == root else None)
    mine = [rank]
    assert comm.allreduce(mine, operator.iadd) == everyone
    assert mine == [rank]
    assert comm.allreduce((-rank, rank), MPI.MINLOC) == (-root, root)
    assert comm.scan([rank]) == everyone[: rank + 1]
    assert comm.exscan([rank]) == (everyone[:rank] or None)


def test_object_messages():
    big, status = list(range(50_000)), MPI.Status()
    sending = comm.isend(big, following, tag=4)
    assert comm.recv(status=status) == big
    assert (status.source, status.tag) == (previous, 4)
    comm.Barrier()
    requests, statuses = [sending, comm.irecv(source=previous), comm.isend(rank, following)], []
    assert MPI.Request.waitall(requests, statuses) == [None, previous, None]
    assert statuses[1].source == previous
    assert not any(requests)


def test_statuses_say_which_request_failed():
    requests = [comm.Irecv(ints(0), previous), comm.Isend(ints(1, 2), following)]
    statuses = []
    with raises_class(MPI.ERR_IN_STATUS):
        MPI.Request.Waitall(requests, statuses)
    assert MPI.Get_error_class(statuses[0].error) == MPI.ERR_TRUNCATE
    MPI.Request.Waitall(requests)


def test_buffered_and_partitioned_sends():
    room = bytearray(1000)
    MPI.Attach_buffer(room)
    comm.bsend("hello", following)
    assert comm.recv(source=previous) == "hello"
    assert MPI.Detach_buffer() is room
    received = np.zeros(6, "i")
    send = comm.Psend_init(np.arange(6, dtype="i") + rank, 3, following)
    requests = [send, comm.Precv_init(received, 2, previous, 0)]
    MPI.Prequest.Startall(requests)
    send.Pready_list([2, 0, 1])
    MPI.Request.Waitall(requests)
    assert list(received - previous) == list(range(6))
    for request in requests:
        request.Free()


def test_a_generalised_request():
    request, status = MPI.Grequest.Start(lambda s, tag: s.Set_tag(tag), args=(5,)), MPI.Status()
    assert request.test() == (False, None)
    request.complete("result")
    assert (request.wait(status), status.tag) == ("result", 5)


def test_communicators_get_their_classes():
    with freeing(comm.Create_cart([ranks], [True])) as grid, freeing(grid.Dup()) as copy:
        assert type(copy) is type(MPI.Comm.fromint(grid.toint())) is MPI.Cartcomm
        assert (copy.topo, copy.Shift(0, 1)) == (([ranks], [1], [rank]), (previous, following))
    half = comm.Split(min(rank, 1))
    with freeing(half), freeing(half.Create_intercomm(0, comm, 1 - min(rank, 1))) as bridge:
        assert bridge.allgather(rank) == (everyone[1:] if rank == 0 else [0])
        with pytest.raises(TypeError):
            MPI.Intracomm(bridge)


def test_a_datatype_survives_pickling():
    inner = MPI.DOUBLE.Create_subarray([4, 5], [2, 3], [1, 1])
    with freeing(inner), freeing(MPI.Datatype.Create_struct([2, 1], [0, 8], [MPI.INT, inner])) as t:
        copy = pickle.loads(pickle.dumps(t))
        assert (copy.size, copy.Get_true_extent()) == (56, t.Get_true_extent())
        assert inner.decode()[2] == dict(
            sizes=[4, 5], subsizes=[2, 3], starts=[1, 1], order=MPI.ORDER_C
        )
        copy.Free()
    assert pickle.loads(pickle.dumps(MPI.INT)) is MPI.INT


def test_a_session_gives_a_communicator():
    with freeing(MPI.Session.Init()) as session:
        group = session.Create_group("mpi://WORLD")
        with freeing(group), freeing(MPI.Intracomm.Create_from_group(group)) as own:
            assert own.allreduce(1) == ranks


def test_an_array_without_axes_is_one_count_for_all_blocks():
    spaced = np.full(3 * ranks, -1, "i")
    comm.Allgatherv(ints(rank, rank), [spaced, np.array(2), np.array(3), MPI.INT])
    assert spaced.reshape(ranks, 3).tolist() == [[r, r, -1] for r in everyone]
    with pytest.raises(TypeError, match="recvbuf"):
        comm.Allgatherv(ints(rank, rank), [spaced, np.array(2.0)])
