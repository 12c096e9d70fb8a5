"""Error handlers."""

import ctypes
from collections.abc import Callable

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

# MPI never says when it is done with a handler, so each function's entry point stays for good.
_entry_points: dict[tuple[type, object], EntryPoint] = {}
_native.pin(_entry_points)


@extends(Comm, File, Session, Win)
class _HasErrhandler(Comm):
    @classmethod
    def Create_errhandler(cls, errhandler_fn: Callable[[Self, int], None]) -> Errhandler:
        """Makes a handler that calls ``errhandler_fn(object, code)`` before the call raises."""
        made = EntryPoint(
            lambda handle, code: errhandler_fn(cls.fromhandle(handle[0]), code[0]),
            *(ctypes.c_size_t, ctypes.c_int),
        )
        return cls._create_errhandler(
            _entry_points.setdefault((cls, id(errhandler_fn)), made).address
        )

    def _set_default_errhandler(self) -> None:
        if rc.errors not in _HANDLERS:
            raise ValueError(f"transom.rc.errors is {rc.errors!r}, not one of {list(_HANDLERS)}")
        if handler := _HANDLERS[rc.errors]:
            self.Set_errhandler(handler)
