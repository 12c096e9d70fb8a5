"""Python functions as C function pointers, for callbacks without a state, and as finalizers."""

import ctypes
import os
import weakref
from collections.abc import Callable
from typing import Any

from .._native import COMM_WORLD, SUCCESS, call_back


class EntryPoint:
    """Of a callback whose arguments are all pointers. An exception in it ends the job."""

    def __init__(self, function: Callable[..., object], *pointees: Any) -> None:
        def run(*arguments: Any) -> None:
            if call_back(lambda: function(*arguments)) != SUCCESS:
                COMM_WORLD.Abort(1)

        types = [ctypes.POINTER(pointee) if pointee else ctypes.c_size_t for pointee in pointees]
        self._code = ctypes.CFUNCTYPE(None, *types)(run)
        self.address = ctypes.cast(self._code, ctypes.c_void_p).value or 0


def on_collection(owner: object, action: Callable[[], object]) -> None:
    """Runs it when the owner is gone, but not at exit or in a forked child, which shares memory."""
    process = os.getpid()
    weakref.finalize(owner, lambda: os.getpid() == process and action()).atexit = False
