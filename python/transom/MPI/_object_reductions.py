"""Reductions of Python objects. They keep rank order, so the operator need not commute."""

import functools
import threading
from typing import Any

from .._native import ERR_ROOT, PROC_NULL, SUM, Comm, Intracomm
from ..typing import Operator
from ._exception import Exception
from ._extending import extends

_keyvals: list[int] = []
_keyval_lock = threading.Lock()


def _private(comm: Comm) -> Comm:
    """A duplicate, on which no receive of the program's can take a message."""
    with _keyval_lock:
        if not _keyvals:
            _keyvals.append(comm.Create_keyval(delete_fn=lambda _comm, _key, copy: copy.Free()))
    private: Comm | None = comm.Get_attr(_keyvals[0])
    if private is None:
        # Unlike Dup, this runs none of the program's attribute callbacks.
        comm.Set_attr(_keyvals[0], private := comm.Split(0, comm.rank))
    return private


def _copy(obj: Any) -> Any:
    """An operator may change its operands."""
    return Comm._codec.loads(Comm._codec.dumps(obj))


def _reduce_to_first(comm: Comm, obj: Any, op: Operator) -> Any:
    rank, size, private = comm.rank, comm.size, _private(comm)
    result = _copy(obj) if rank % 2 == 0 else obj
    for distance in (1 << bit for bit in range((size - 1).bit_length())):
        if rank & distance:
            private.send(result, rank - distance)
            return None
        if rank + distance < size:
            result = op(result, private.recv(source=rank + distance))
    return result


def _shift(comm: Comm, obj: Any, distance: int) -> Any:
    dest = comm.rank + distance if comm.rank + distance < comm.size else PROC_NULL
    source = comm.rank - distance if comm.rank >= distance else PROC_NULL
    return _private(comm).sendrecv(obj, dest, source=source)


@extends(Comm)
class _Comm(Comm):
    def reduce(self, sendobj: Any, op: Operator = SUM, root: int = 0) -> Any:
        """Gives the root all the objects, combined in rank order."""
        if self.is_inter:
            objects = self.gather(sendobj, root)
            return None if objects is None else functools.reduce(op, objects)
        if not 0 <= root < self.size:
            self.Call_errhandler(ERR_ROOT)
            raise Exception(ERR_ROOT, f"root {root} is not one of the {self.size} ranks")
        result = _reduce_to_first(self, sendobj, op)
        if root != 0 and self.rank == 0:
            _private(self).send(result, root)
            return None
        return _private(self).recv(source=0) if root != 0 and self.rank == root else result

    def allreduce(self, sendobj: Any, op: Operator = SUM) -> Any:
        """Gives every process all the objects, combined in rank order."""
        if self.is_inter:
            return functools.reduce(op, self.allgather(sendobj))
        return self.bcast(_reduce_to_first(self, sendobj, op))


@extends(Intracomm)
class _Intracomm(Intracomm):
    def scan(self, sendobj: Any, op: Operator = SUM) -> Any:
        """Combines the objects of this rank and all before it."""
        result = _copy(sendobj)
        for distance in (1 << bit for bit in range((self.size - 1).bit_length())):
            earlier = _shift(self, result, distance)
            if self.rank >= distance:
                result = op(earlier, result)
        return result

    def exscan(self, sendobj: Any, op: Operator = SUM) -> Any:
        """Combines the objects of the ranks before this one. Rank 0 gets None."""
        return _shift(self, self.scan(sendobj, op), 1)
