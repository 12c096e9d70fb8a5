"""Error handlers."""

import ctypes
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from .. import _native
from .._options import rc
from ._callbacks import address_of
from ._exception import abort_on_error
from ._handle import Handle, public

if TYPE_CHECKING:
    from typing_extensions import Self

__all__ = ["Errhandler"]

_Function = ctypes.CFUNCTYPE(None, ctypes.POINTER(ctypes.c_size_t), ctypes.POINTER(ctypes.c_int))

# MPI never says when it is done with a handler, so each function's entry point stays for good.
_entry_points: dict[tuple[type, int], object] = {}


@public
class Errhandler(_native.ErrhandlerBase, Handle):
    """What happens when a call fails."""

    __slots__ = ()


class HasErrhandler(Handle):
    __slots__ = ()

    _create_errhandler: Callable[..., Errhandler]
    Set_errhandler: Callable[..., None]

    @classmethod
    def Create_errhandler(cls, errhandler_fn: Callable[["Self", int], None]) -> Errhandler:
        """Makes a handler that calls ``errhandler_fn(object, code)`` before the call raises."""

        def handle_error(handle: Any, code: Any) -> None:
            abort_on_error(lambda: errhandler_fn(cls.fromhandle(handle[0]), code[0]))

        entry_point = _entry_points.setdefault((cls, id(errhandler_fn)), _Function(handle_error))
        return cls._create_errhandler(address_of(entry_point))

    def _set_default_errhandler(self) -> None:
        handlers = {
            "exception": _native.ERRORS_RETURN,
            "abort": _native.ERRORS_ABORT,
            "fatal": _native.ERRORS_ARE_FATAL,
            "default": None,
        }
        if rc.errors not in handlers:
            raise ValueError(f"transom.rc.errors is {rc.errors!r}, not one of {list(handlers)}")
        if handler := handlers[rc.errors]:
            self.Set_errhandler(handler)
