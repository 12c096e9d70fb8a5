"""Messages that a probe has claimed."""

from typing import TYPE_CHECKING, Any

from .. import _native
from ._buffers import buffer
from ._handle import Handle, public
from ._pickling import load_message
from ._requests import Outcome, Request
from ._status import Status

if TYPE_CHECKING:
    from typing_extensions import Self

    from ._communicators import Comm

__all__ = ["Message"]


@public
class Message(_native.MessageBase, Handle):
    """A matched message, which only this object can receive."""

    __slots__ = ()

    @classmethod
    def probe(
        cls,
        comm: "Comm",
        source: int = _native.ANY_SOURCE,
        tag: int = _native.ANY_TAG,
        status: Status | None = None,
    ) -> "Self":
        """Waits for a pickled message."""
        status = status or Status()
        return cls.Probe(comm, source, tag, status)._with_room(status)

    @classmethod
    def iprobe(
        cls,
        comm: "Comm",
        source: int = _native.ANY_SOURCE,
        tag: int = _native.ANY_TAG,
        status: Status | None = None,
    ) -> "Self | None":
        """Claims a pickled message, if one has arrived."""
        status = status or Status()
        message = cls.Iprobe(comm, source, tag, status)
        return None if message is None else message._with_room(status)

    def _with_room(self, status: Status) -> "Self":
        self._kept = bytearray(status.Get_count())
        return self

    def recv(self, status: Status | None = None) -> Any:
        """Receives the object."""
        data = self._kept or bytearray()
        self.Recv(data, status)
        return load_message(data)

    def irecv(self) -> Request:
        """Starts to receive the object."""
        data = buffer(self._kept or bytearray())
        request = self.Irecv(data)
        request._kept = Outcome(data)
        return request

    def free(self) -> None:
        """Does nothing: only receiving a message disposes of it."""
