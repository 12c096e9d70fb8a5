"""Collectives on Python objects, built on those for buffers."""

from array import array
from collections.abc import Callable, Iterable
from itertools import accumulate
from typing import Any

from .._native import BYTE, ROOT, Comm, Intercomm, Topocomm
from ._extending import extends


def _sizes(count: int) -> "array[int]":
    return array("q", bytes(8 * count))


def _dump_each(comm: Comm, objects: Iterable[Any] | None, count: int) -> list[Any]:
    pickles = [comm._codec.dumps(obj) for obj in ([None] * count if objects is None else objects)]
    if len(pickles) != count:
        raise ValueError(f"sendobj: expected {count} items, not {len(pickles)}")
    return [b"".join(pickles), array("q", map(len, pickles)), BYTE]


def _receive_each(comm: Comm, sizes: "array[int]", receive: Callable[[Any], None]) -> list[Any]:
    data = bytearray(sum(sizes))
    receive([data, sizes, BYTE])
    ends = zip(accumulate(sizes), sizes, strict=True)
    return [comm._codec.loads(memoryview(data)[end - size : end]) for end, size in ends]


def _peer_count(comm: Comm) -> int:
    return Intercomm(comm).remote_size if comm.is_inter else comm.size


def _roles(comm: Comm, root: int) -> tuple[bool, bool]:
    """Whether this process is the root, and whether it has an item of its own."""
    return (root == ROOT, root >= 0) if comm.is_inter else (root == comm.rank, True)


def _gather_from_each(comm: Comm, obj: Any, count: int, fixed: Any, varying: Any) -> list[Any]:
    data, sizes = comm._codec.dumps(obj), _sizes(count)
    fixed(array("q", [len(data)]), sizes)
    return _receive_each(comm, sizes, lambda spec: varying(data, spec))


def _exchange(comm: Comm, objects: Any, degrees: Any, fixed: Any, varying: Any) -> list[Any]:
    sent, sizes = _dump_each(comm, objects, degrees[1]), _sizes(degrees[0])
    fixed([sent[1], 1], [sizes, 1])
    return _receive_each(comm, sizes, lambda spec: varying(sent, spec))


@extends(Comm)
class _Comm(Comm):
    def bcast(self, obj: Any, root: int = 0) -> Any:
        """Gives every process a copy of the root's object."""
        is_root, has_item = _roles(self, root)
        data = self._codec.dumps(obj) if is_root else b""
        self.Bcast(size := array("q", [len(data)]), root)
        self.Bcast(data := data if is_root else bytearray(size[0]), root)
        return self._codec.loads(data) if has_item else None

    def gather(self, sendobj: Any, root: int = 0) -> list[Any] | None:
        """Gives the root a list of every process's object."""
        is_root, has_item = _roles(self, root)
        data = self._codec.dumps(sendobj) if has_item else b""
        sizes = _sizes(_peer_count(self) if is_root else 0)
        self.Gather(array("q", [len(data)]), sizes, root)
        objects = _receive_each(self, sizes, lambda spec: self.Gatherv(data, spec, root))
        return objects if is_root else None

    def scatter(self, sendobj: Iterable[Any] | None, root: int = 0) -> Any:
        """Gives each process its item of the root's sequence."""
        sent = _dump_each(self, sendobj, _peer_count(self)) if _roles(self, root)[0] else None
        self.Scatter(sent and sent[1], size := _sizes(1), root)
        self.Scatterv(sent, mine := bytearray(size[0]), root)
        return self._codec.loads(mine)

    def allgather(self, sendobj: Any) -> list[Any]:
        """Gives every process a list of every process's object."""
        return _gather_from_each(self, sendobj, _peer_count(self), self.Allgather, self.Allgatherv)

    def alltoall(self, sendobj: Iterable[Any] | None) -> list[Any]:
        """Gives each process its item of every process's sequence."""
        return _exchange(self, sendobj, [_peer_count(self)] * 2, self.Alltoall, self.Alltoallv)


@extends(Topocomm)
class _Topocomm(Topocomm):
    def neighbor_allgather(self, sendobj: Any) -> list[Any]:
        """Sends one object to all neighbours, and gives a list of theirs."""
        calls = self.Neighbor_allgather, self.Neighbor_allgatherv
        return _gather_from_each(self, sendobj, self.indegree, *calls)

    def neighbor_alltoall(self, sendobj: Iterable[Any] | None) -> list[Any]:
        """Sends each neighbour its item, and gives a list of theirs."""
        calls = self.Neighbor_alltoall, self.Neighbor_alltoallv
        return _exchange(self, sendobj, self.degrees, *calls)
