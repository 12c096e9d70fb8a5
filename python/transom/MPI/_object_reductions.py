"""Reductions of Python objects. They keep rank order, so the operator need not commute."""

import functools
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from .. import _native
from ._exception import Exception
from ._pickling import pickle

if TYPE_CHECKING:
    from ._communicators import Comm

Operator = Callable[[Any, Any], Any]

_keyvals: list[int] = []
_keyval_lock = threading.Lock()


def _private(comm: "Comm") -> "Comm":
    """A duplicate, on which no receive of the program's can take a message."""
    with _keyval_lock:
        if not _keyvals:
            _keyvals.append(comm.Create_keyval(delete_fn=lambda _comm, _key, copy: copy.Free()))
    private: Comm | None = comm.Get_attr(_keyvals[0])
    if private is None:
        # Unlike Dup, this runs none of the program's attribute callbacks.
        private = comm.Split(0, comm.Get_rank())
        comm.Set_attr(_keyvals[0], private)
    return private


def _copy(obj: Any) -> Any:
    """An operator may change its operands."""
    return pickle.loads(pickle.dumps(obj))


def _reduce_to_first(comm: "Comm", obj: Any, op: Operator) -> Any:
    rank, size, private = comm.Get_rank(), comm.Get_size(), _private(comm)
    result = _copy(obj) if rank % 2 == 0 else obj
    distance = 1
    while distance < size:
        if rank & distance:
            private.send(result, rank - distance)
            return None
        if rank + distance < size:
            result = op(result, private.recv(source=rank + distance))
        distance *= 2
    return result


def _fold(objects: list[Any] | None, op: Operator) -> Any:
    return None if objects is None else functools.reduce(op, objects)


def reduce(comm: "Comm", obj: Any, op: Operator, root: int) -> Any:
    if comm.Is_inter():
        return _fold(comm.gather(obj, root), op)
    rank, size = comm.Get_rank(), comm.Get_size()
    if not 0 <= root < size:
        comm.Call_errhandler(_native.ERR_ROOT)
        raise Exception(_native.ERR_ROOT, f"root {root} is not one of the {size} ranks")
    result = _reduce_to_first(comm, obj, op)
    if root != 0 and rank == 0:
        _private(comm).send(result, root)
    elif root != 0 and rank == root:
        result = _private(comm).recv(source=0)
    return result if rank == root else None


def allreduce(comm: "Comm", obj: Any, op: Operator) -> Any:
    if comm.Is_inter():
        return _fold(comm.allgather(obj), op)
    return comm.bcast(_reduce_to_first(comm, obj, op))


def _shift(comm: "Comm", obj: Any, distance: int) -> Any:
    rank, size = comm.Get_rank(), comm.Get_size()
    dest = rank + distance if rank + distance < size else _native.PROC_NULL
    source = rank - distance if rank >= distance else _native.PROC_NULL
    return _private(comm).sendrecv(obj, dest, source=source)


def scan(comm: "Comm", obj: Any, op: Operator) -> Any:
    result = _copy(obj)
    distance = 1
    while distance < comm.Get_size():
        earlier = _shift(comm, result, distance)
        if comm.Get_rank() >= distance:
            result = op(earlier, result)
        distance *= 2
    return result


def exscan(comm: "Comm", obj: Any, op: Operator) -> Any:
    return _shift(comm, scan(comm, obj, op), 1)
