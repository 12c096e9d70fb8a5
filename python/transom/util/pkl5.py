"""Communicators whose lower-case methods keep large buffers, such as arrays, out of the pickle.

An object is still one message: a table of lengths, the pickle, and the buffers. A send gathers
these from where they lie, and the received arrays are views of the message.
"""

from array import array
from typing import Any, NoReturn

from .. import MPI
from ..MPI import Message, Pickle, Request
from ..MPI._callbacks import on_collection
from ..MPI._pickling import Codec
from ..typing import BufSpec

__all__ = ["Comm", "Intercomm", "Intracomm", "Message", "Pickle", "Request", "pickle"]

pickle = Pickle()

_ALIGNMENT = 64
_WORD = array("q").itemsize


def _pieces(obj: Any) -> list[MPI.buffer]:
    data, buffers = pickle.dumps_oob(obj)
    table = array("q", [1 + len(buffers), len(data), *map(len, buffers)])
    parts = [MPI.buffer(table), MPI.buffer(data), *buffers]
    padding = MPI.buffer(bytes(_ALIGNMENT))
    return [
        piece for part in parts for piece in (part, padding[: -len(part) % _ALIGNMENT]) if piece
    ]


class _Gathered:
    """Pieces of memory as one datatype, which lives as long as a send uses them."""

    def __init__(self, pieces: list[MPI.buffer]) -> None:
        self.pieces = pieces
        self.start = min(piece.address for piece in pieces)
        self.end = max(piece.address + len(piece) for piece in pieces)
        offsets = [piece.address - self.start for piece in pieces]
        self.datatype = MPI.BYTE.Create_hindexed(map(len, pieces), offsets).Commit()
        on_collection(self, self.datatype.free)


class _OutOfBand(Codec):
    def dumps(self, obj: Any) -> bytearray:
        return bytearray().join(_pieces(obj))

    def outgoing(self, obj: Any) -> BufSpec:
        pieces = _pieces(obj)
        if sum(map(len, pieces)) < pickle.THRESHOLD:
            return bytearray().join(pieces)
        whole = _Gathered(pieces)
        return [MPI.buffer._over(whole.start, whole.end - whole.start, whole), 1, whole.datatype]

    def loads(self, data: Any) -> Any:
        if len(data) == 0:
            return None
        view = memoryview(data)
        end = _WORD * (1 + view[:_WORD].cast("q")[0])
        parts = []
        for length in view[_WORD:end].cast("q"):
            start = end + -end % _ALIGNMENT
            end = start + length
            parts.append(view[start:end])
        return pickle.loads_oob(parts[0], parts[1:])


class Comm(MPI.Comm):
    """``Comm(comm)`` is the same communicator. Both ends of a message must use this class."""

    _codec = _OutOfBand()

    def irecv(self, *args: Any, **kwargs: Any) -> NoReturn:
        """Is refused, since the size is unknown."""
        raise RuntimeError("irecv needs the size in advance: use mprobe(...).irecv()")


class Intracomm(Comm, MPI.Intracomm):
    """A communicator of one group."""


class Intercomm(Comm, MPI.Intercomm):
    """A communicator between two groups."""
