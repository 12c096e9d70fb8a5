"""Memory for buffered sends, which must live until it is detached."""

from collections.abc import Callable

from .. import _native
from ..typing import Buffer
from ._buffers import BUFFER_AUTOMATIC, buffer
from ._handle import Handle

__all__ = ["Attach_buffer", "Detach_buffer"]

# By the handle of the communicator or session, or None for the process.
_attached: dict[int | None, tuple[Buffer, buffer]] = {}
_native.keep_for_good(_attached)


def _attach(owner: int | None, attach: Callable[[Buffer], None], buf: Buffer | None) -> None:
    buf = BUFFER_AUTOMATIC if buf is None else buf
    view = buffer.frombuffer(buf)
    attach(view)
    _attached[owner] = buf, view


def _detach(owner: int | None, detach: Callable[[], tuple[int, int]]) -> Buffer | None:
    address, size = detach()
    if owner in _attached:
        return _attached.pop(owner)[0]
    if address == int(BUFFER_AUTOMATIC):
        return BUFFER_AUTOMATIC
    return buffer.fromaddress(address, size) if address else None


def Attach_buffer(buf: Buffer | None) -> None:
    """Gives MPI memory for buffered sends. None is ``BUFFER_AUTOMATIC``."""
    _attach(None, _native._buffer_attach, buf)


def Detach_buffer() -> Buffer | None:
    """Waits for the buffered sends, and returns their buffer."""
    return _detach(None, _native._buffer_detach)


class HasSendBuffer(Handle):
    __slots__ = ()

    _attach_buffer: Callable[..., None]
    _detach_buffer: Callable[..., tuple[int, int]]

    def Attach_buffer(self, buf: Buffer | None) -> None:
        """Gives MPI memory for this object's buffered sends. None is ``BUFFER_AUTOMATIC``."""
        _attach(self.handle, self._attach_buffer, buf)

    def Detach_buffer(self) -> Buffer | None:
        """Waits for this object's buffered sends, and returns their buffer."""
        return _detach(self.handle, self._detach_buffer)

    def _free_after_sends(self, free: Callable[[], None]) -> None:
        if self.handle in _attached and not self._is_predefined():
            self.Detach_buffer()
        free()
