"""The sessions model."""

from .. import _native
from ._errhandler import HasErrhandler
from ._handle import public
from ._send_buffer import HasSendBuffer

__all__ = ["Session"]


@public
class Session(_native.SessionBase, HasErrhandler, HasSendBuffer):
    """A use of MPI that needs no ``COMM_WORLD``."""

    __slots__ = ()

    def Finalize(self) -> None:
        """Ends the session."""
        self._free_after_sends(self._finalize)

    def free(self) -> None:
        """Ends the session, unless it is null."""
        if self:
            self.Finalize()
