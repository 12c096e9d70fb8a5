"""Starting and ending MPI."""

import atexit
import ctypes
import itertools
import os
import re
import signal
import sys
import threading
from typing import Any

from .. import _native
from .._options import rc
from ._attributes import delete_lasting_attributes
from ._failures import abort_on_uncaught_exception, flush_output, is_running

__all__ = ["Finalize", "Init", "Init_thread", "get_vendor"]

_THREAD_LEVELS = {
    "single": _native.THREAD_SINGLE,
    "funneled": _native.THREAD_FUNNELED,
    "serialized": _native.THREAD_SERIALIZED,
    "multiple": _native.THREAD_MULTIPLE,
}


def _raise_errors() -> None:
    _native.COMM_SELF._set_default_errhandler()
    _native.COMM_WORLD._set_default_errhandler()


def _reread_environment() -> None:
    """MPI changes what would make a child take itself for this rank, but Python has a copy."""
    variables: Any = ctypes.POINTER(ctypes.c_char_p).in_dll(ctypes.CDLL(None), "environ")
    entries = (entry.partition(b"=") for entry in itertools.takewhile(bool, variables))
    current = {name: value for name, _, value in entries if name}
    for name in os.environb.keys() - current.keys():
        del os.environb[name]
    os.environb.update(current.items() - os.environb.items())


def Init_thread(required: int = _native.THREAD_MULTIPLE) -> int:
    """Starts MPI, and returns the level of thread support."""
    provided = _native._init_thread(required)
    _raise_errors()
    _reread_environment()
    return provided


def Init() -> None:
    """Starts MPI."""
    Init_thread(_native.THREAD_SINGLE)


def Finalize() -> None:
    """Ends MPI."""
    flush_output()  # another rank's failure may end this one while it waits
    _native.free_abandoned_requests()
    _native._finalize()


def get_vendor() -> tuple[str, tuple[int, int, int]]:
    """Gives the name and version of the MPI library."""
    text = _native.Get_library_version()
    name = next((n for n in ("Open MPI", "Intel") if text.startswith(n)), text.split()[0])
    version = re.search(r"(\d+)\.(\d+)(?:\.(\d+))?", text)
    major, minor, patch = map(int, version.groups("0")) if version else (0, 0, 0)
    return name.replace("Intel", "Intel MPI"), (major, minor, patch)


class _AfterExitHandlers:
    """``atexit`` drops its handlers' arguments once they have all run, whatever their order."""

    def __del__(self) -> None:
        if is_running():
            delete_lasting_attributes(_native.COMM_SELF)
            delete_lasting_attributes(_native.COMM_WORLD)


def start() -> None:
    if not getattr(sys, "_is_gil_enabled", lambda: True)():
        raise ImportError(
            "transom.MPI needs the GIL, which PYTHON_GIL=0 or -X gil=0 has turned off"
        )
    if rc.thread_level not in _THREAD_LEVELS:
        levels = list(_THREAD_LEVELS)
        raise ValueError(f"transom.rc.thread_level is {rc.thread_level!r}, not one of {levels}")
    starts_here = rc.initialize and not _native.Is_initialized()
    if starts_here:
        Init_thread(_THREAD_LEVELS[rc.thread_level] if rc.threads else _native.THREAD_SINGLE)
    elif is_running():
        _raise_errors()
    finalizes = bool(starts_here if rc.finalize is None else rc.finalize)
    _native.watch_exit(finalizes)
    if finalizes:
        atexit.register(id, _AfterExitHandlers())
    abort_on_uncaught_exception()
    is_main_thread = threading.current_thread() is threading.main_thread()
    if is_main_thread and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        _native.end_blocked_calls_on_interrupt()
