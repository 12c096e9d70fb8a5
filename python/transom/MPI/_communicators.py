"""Communicators, and the lower-case methods that send Python objects."""

import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from .. import _native
from .._native import ANY_SOURCE, ANY_TAG, PROC_NULL
from .._options import rc
from ..typing import Buffer
from . import _object_collectives as collectives
from . import _object_reductions as reductions
from . import _op as _op  # defines SUM
from ._attributes import HasAttributes
from ._buffers import buffer
from ._errhandler import HasErrhandler
from ._handle import public
from ._info import Info
from ._message import Message
from ._object_reductions import Operator
from ._pickling import load_message, pickle
from ._requests import Outcome, Request
from ._send_buffer import HasSendBuffer
from ._status import Status

if TYPE_CHECKING:
    from typing_extensions import Self

__all__ = ["Comm", "Intercomm"]


def _dump(obj: Any, dest: int) -> bytes:
    return b"" if dest == PROC_NULL else pickle.dumps(obj)


@public
class Comm(_native.CommBase, HasAttributes, HasErrhandler, HasSendBuffer):
    """A group of processes, and a context for their messages."""

    __slots__ = ()
    _key_space = "comm"

    def __new__(cls, comm: "Comm | None" = None) -> "Self":
        result = super().__new__(cls, comm)
        if result and not result._fits_class():
            raise TypeError(f"comm: it is not of the kind {cls.__name__}")
        return result

    def _fits_class(self) -> bool:
        return True

    @classmethod
    def fromhandle(cls, handle: int) -> "Self":
        """Wraps a C handle in the class that fits it. The new object does not own it."""
        from . import _intracomm, _topologies

        comm = cls._wrap(handle)
        if cls.__module__ != Comm.__module__ or not comm or _native.Is_finalized():
            return comm
        if comm._is_predefined():
            fitting: Any = _intracomm.Intracomm
        else:
            fitting = Intercomm if comm.Is_inter() else _topologies.CLASSES[comm.Get_topology()]
        result: Self = fitting(comm)
        return result

    def Dup(self, info: Info | None = None) -> "Self":
        """Makes a communicator of the same processes, with its own context."""
        return self.Clone() if info is None else self.Dup_with_info(info)

    def Idup(self, info: Info | None = None) -> tuple["Self", Request]:
        """Starts to duplicate the communicator."""
        return self._idup() if info is None else self.Idup_with_info(info)

    def Free(self) -> None:
        """Frees the communicator."""
        self._free_after_sends(self._free)

    def Disconnect(self) -> None:
        """Waits for the communicator's operations, and frees it."""
        self._free_after_sends(self._disconnect)

    def Is_intra(self) -> bool:
        """Tells whether it has one group, not two."""
        return not self.Is_inter()

    @property
    def is_intra(self) -> bool:
        """Whether it has one group, not two."""
        return self.Is_intra()

    @property
    def is_topo(self) -> bool:
        """Whether it has a topology."""
        return self.Get_topology() != _native.UNDEFINED

    def send(self, obj: Any, dest: int, tag: int = 0) -> None:
        """Sends an object."""
        self.Send(_dump(obj, dest), dest, tag)

    def bsend(self, obj: Any, dest: int, tag: int = 0) -> None:
        """Sends an object through the attached buffer."""
        self.Bsend(_dump(obj, dest), dest, tag)

    def ssend(self, obj: Any, dest: int, tag: int = 0) -> None:
        """Sends an object, and waits until its receive has started."""
        self.Ssend(_dump(obj, dest), dest, tag)

    def isend(self, obj: Any, dest: int, tag: int = 0) -> Request:
        """Starts a ``send``."""
        return self.Isend(_dump(obj, dest), dest, tag)

    def ibsend(self, obj: Any, dest: int, tag: int = 0) -> Request:
        """Starts a ``bsend``."""
        return self.Ibsend(_dump(obj, dest), dest, tag)

    def issend(self, obj: Any, dest: int, tag: int = 0) -> Request:
        """Starts an ``ssend``."""
        return self.Issend(_dump(obj, dest), dest, tag)

    def recv(
        self,
        buf: Buffer | int | None = None,
        source: int = ANY_SOURCE,
        tag: int = ANY_TAG,
        status: Status | None = None,
    ) -> Any:
        """Receives an object of any size."""
        if buf is not None:
            warnings.warn("recv needs no buffer, and ignores it", UserWarning, stacklevel=2)
        status = status or Status()
        message = self.Mprobe(source, tag, status)
        data = bytearray(status.Get_count())
        message.Recv(data, status)
        return load_message(data)

    def irecv(
        self, buf: Buffer | int | None = None, source: int = ANY_SOURCE, tag: int = ANY_TAG
    ) -> Request:
        """Starts to receive an object whose pickle fits in ``buf``, a buffer or a size."""
        if buf is None:
            buf = 0 if source == PROC_NULL else rc.irecv_bufsz
        data = buffer.allocate(buf) if isinstance(buf, int) else buffer.frombuffer(buf)
        request = self.Irecv(data, source, tag)
        request._kept = Outcome(data)
        return request

    def sendrecv(
        self,
        sendobj: Any,
        dest: int,
        sendtag: int = 0,
        recvbuf: Buffer | None = None,
        source: int = ANY_SOURCE,
        recvtag: int = ANY_TAG,
        status: Status | None = None,
    ) -> Any:
        """Sends one object and receives another."""
        request = self.isend(sendobj, dest, sendtag)
        obj = self.recv(recvbuf, source, recvtag, status)
        request.Wait()
        return obj

    def mprobe(
        self, source: int = ANY_SOURCE, tag: int = ANY_TAG, status: Status | None = None
    ) -> Message:
        """Waits for a pickled message, and claims it."""
        return Message.probe(self, source, tag, status)

    def improbe(
        self, source: int = ANY_SOURCE, tag: int = ANY_TAG, status: Status | None = None
    ) -> Message | None:
        """Claims a pickled message, if one has arrived."""
        return Message.iprobe(self, source, tag, status)

    probe = _native.CommBase.Probe
    iprobe = _native.CommBase.Iprobe
    barrier = _native.CommBase.Barrier

    def bcast(self, obj: Any, root: int = 0) -> Any:
        """Gives every process a copy of the root's object."""
        return collectives.broadcast(self, obj, root)

    def gather(self, sendobj: Any, root: int = 0) -> list[Any] | None:
        """Gives the root a list of every process's object."""
        return collectives.gather(self, sendobj, root)

    def scatter(self, sendobj: Iterable[Any] | None, root: int = 0) -> Any:
        """Gives each process its item of the root's sequence."""
        return collectives.scatter(self, sendobj, root)

    def allgather(self, sendobj: Any) -> list[Any]:
        """Gives every process a list of every process's object."""
        return collectives.allgather(self, sendobj)

    def alltoall(self, sendobj: Iterable[Any] | None) -> list[Any]:
        """Gives each process its item of every process's sequence."""
        return collectives.alltoall(self, sendobj)

    def reduce(self, sendobj: Any, op: Operator = _native.SUM, root: int = 0) -> Any:
        """Gives the root all the objects, combined in rank order."""
        return reductions.reduce(self, sendobj, op, root)

    def allreduce(self, sendobj: Any, op: Operator = _native.SUM) -> Any:
        """Gives every process all the objects, combined in rank order."""
        return reductions.allreduce(self, sendobj, op)


@public
class Intercomm(Comm, _native.IntercommBase):
    """A communicator between two groups."""

    __slots__ = ()

    def _fits_class(self) -> bool:
        return self.Is_inter()
