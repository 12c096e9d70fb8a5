"""Error handlers."""

import ctypes
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from .. import _native
from .._native import Comm, Errhandler, File, Session, Win
from .._options import rc
from ..typing import Self
from ._callbacks import EntryPoint
from ._extending import extends

_HANDLERS = {
    "exception": _native.ERRORS_RETURN,
    "abort": _native.ERRORS_ABORT,
    "fatal": _native.ERRORS_ARE_FATAL,
    "default": None,
}

# The handlers' ids and pinned entry points. Another MPI library has no ids, and there all stay.
_pinned: deque[tuple[int, EntryPoint]] = deque()


def _keep_while_alive(handler: Errhandler, entry_point: EntryPoint) -> None:
    """Each new handler looks at two older ones, so that those which have ended cannot pile up."""
    _native.pin(entry_point)
    with suppress(NotImplementedError, IndexError):
        _pinned.append((handler._get_id(), entry_point))
        for _ in range(2):
            number, older = _pinned.popleft()
            if Errhandler._is_alive(number):
                _pinned.append((number, older))
            else:
                _native.unpin(older)


@extends(Comm, File, Session, Win)
class _HasErrhandler(Comm):
    @classmethod
    def Create_errhandler(cls, errhandler_fn: Callable[[Self, int], None]) -> Errhandler:
        """Makes a handler that calls ``errhandler_fn(object, code)`` before the call raises."""
        made = EntryPoint(
            lambda handle, code: errhandler_fn(cls.fromhandle(handle[0]), code[0]),
            *(ctypes.c_size_t, ctypes.c_int),
        )
        _keep_while_alive(handler := cls._create_errhandler(made.address), made)
        return handler

    def _set_default_errhandler(self) -> None:
        if rc.errors not in _HANDLERS:
            raise ValueError(f"transom.rc.errors is {rc.errors!r}, not one of {list(_HANDLERS)}")
        if handler := _HANDLERS[rc.errors]:
            self.Set_errhandler(handler)
