"""Collectives on Python objects, built on those for buffers."""

from array import array
from collections.abc import Callable, Iterable
from itertools import accumulate
from typing import TYPE_CHECKING, Any

from .. import _native
from ._pickling import load_message, pickle

if TYPE_CHECKING:
    from ._communicators import Comm


def _sizes(count: int) -> "array[int]":
    return array("q", bytes(8 * count))


def _dump_each(objects: Iterable[Any] | None, count: int) -> tuple[bytes, "array[int]"]:
    pickles = [pickle.dumps(obj) for obj in ([None] * count if objects is None else objects)]
    if len(pickles) != count:
        raise ValueError(f"sendobj: expected {count} items, not {len(pickles)}")
    return b"".join(pickles), array("q", map(len, pickles))


def _receive_each(sizes: "array[int]", receive: Callable[[list[Any]], None]) -> list[Any]:
    data = bytearray(sum(sizes))
    receive([data, sizes, _native.BYTE])
    ends = zip(accumulate(sizes), sizes, strict=True)
    return [load_message(memoryview(data)[end - size : end]) for end, size in ends]


def _peer_count(comm: "Comm") -> int:
    return _native.IntercommBase(comm).Get_remote_size() if comm.Is_inter() else comm.Get_size()


def _roles(comm: "Comm", root: int) -> tuple[bool, bool]:
    """Whether this process is the root, and whether it has an item of its own."""
    if comm.Is_inter():
        return root == _native.ROOT, root >= 0
    return root == comm.Get_rank(), True


def broadcast(comm: "Comm", obj: Any, root: int) -> Any:
    is_root, has_item = _roles(comm, root)
    data: bytes | bytearray = pickle.dumps(obj) if is_root else b""
    size = array("q", [len(data)])
    comm.Bcast(size, root)
    if not is_root:
        data = bytearray(size[0])
    comm.Bcast(data, root)
    return load_message(data) if has_item else None


def gather(comm: "Comm", obj: Any, root: int) -> list[Any] | None:
    is_root, has_item = _roles(comm, root)
    data = pickle.dumps(obj) if has_item else b""
    sizes = _sizes(_peer_count(comm) if is_root else 0)
    comm.Gather(array("q", [len(data)]), sizes, root)
    objects = _receive_each(sizes, lambda spec: comm.Gatherv(data, spec, root))
    return objects if is_root else None


def scatter(comm: "Comm", objects: Iterable[Any] | None, root: int) -> Any:
    is_root, _ = _roles(comm, root)
    data, sizes = _dump_each(objects, _peer_count(comm)) if is_root else (b"", _sizes(0))
    size = _sizes(1)
    comm.Scatter(sizes, size, root)
    mine = bytearray(size[0])
    comm.Scatterv([data, sizes, _native.BYTE], mine, root)
    return load_message(mine)


def _gather_from_each(obj: Any, count: int, fixed: Any, varying: Any) -> list[Any]:
    data, sizes = pickle.dumps(obj), _sizes(count)
    fixed(array("q", [len(data)]), sizes)
    return _receive_each(sizes, lambda spec: varying(data, spec))


def _exchange(objects: Any, degrees: tuple[int, int], fixed: Any, varying: Any) -> list[Any]:
    data, sent = _dump_each(objects, degrees[1])
    received = _sizes(degrees[0])
    fixed([sent, 1], [received, 1])
    return _receive_each(received, lambda spec: varying([data, sent, _native.BYTE], spec))


def allgather(comm: "Comm", obj: Any) -> list[Any]:
    return _gather_from_each(obj, _peer_count(comm), comm.Allgather, comm.Allgatherv)


def alltoall(comm: "Comm", objects: Iterable[Any] | None) -> list[Any]:
    count = _peer_count(comm)
    return _exchange(objects, (count, count), comm.Alltoall, comm.Alltoallv)


def neighbor_allgather(comm: _native.TopocommBase, obj: Any, indegree: int) -> list[Any]:
    return _gather_from_each(obj, indegree, comm.Neighbor_allgather, comm.Neighbor_allgatherv)


def neighbor_alltoall(
    comm: _native.TopocommBase, objects: Any, degrees: tuple[int, int]
) -> list[Any]:
    return _exchange(objects, degrees, comm.Neighbor_alltoall, comm.Neighbor_alltoallv)
