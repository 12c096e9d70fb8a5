"""Point-to-point messages of Python objects. The table of methods has the sends and probes."""

import warnings
from typing import Any, ClassVar

from .._native import ANY_SOURCE, ANY_TAG, PROC_NULL, Comm, Message, Request, Status, buffer
from .._options import rc
from ..typing import Buffer
from ._extending import extends
from ._pickling import Codec


def _giving_object(request: Request, data: buffer, codec: Codec) -> Request:
    request._kept = lambda status: None if status.cancelled else codec.loads(data[: status.count])
    return request


@extends(Comm)
class _Comm(Comm):
    _codec: ClassVar[Any] = Codec()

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
        data = bytearray(status.count)
        message.Recv(data, status)
        return self._codec.loads(data)

    def irecv(
        self, buf: Buffer | int | None = None, source: int = ANY_SOURCE, tag: int = ANY_TAG
    ) -> Request:
        """Starts to receive an object whose pickle fits in ``buf``, a buffer or a size."""
        if buf is None:
            buf = 0 if source == PROC_NULL else rc.irecv_bufsz
        data = buffer.allocate(buf) if isinstance(buf, int) else buffer(buf)
        return _giving_object(self.Irecv(data, source, tag), data, self._codec)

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


@extends(Message)
class _Message(Message):
    def _expect(self, comm: Comm, status: Status) -> None:
        self._kept = buffer.allocate(status.count), comm._codec

    def irecv(self) -> Request:
        """Starts to receive the object."""
        data, codec = self._kept or (buffer(), Comm._codec)
        return _giving_object(self.Irecv(data), data, codec)
