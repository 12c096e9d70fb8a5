"""Ends the job when this process fails, since the others may be waiting for it."""

import contextlib
import os
import signal
import sys
from types import TracebackType

from .. import _native

# A forked child has a copy of this module, but is no part of the job.
_process = os.getpid()


def is_running() -> bool:
    return os.getpid() == _process and _native.Is_initialized() and not _native.Is_finalized()


def flush_output() -> None:
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(OSError, ValueError, AttributeError):
            stream.flush()


def abort_on_uncaught_exception() -> None:
    report = sys.excepthook

    def hook(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        try:
            report(kind, error, trace)
        finally:
            is_interactive = sys.flags.inspect or hasattr(sys, "ps1")
            if is_running() and _native.COMM_WORLD.size > 1 and not is_interactive:
                flush_output()
                is_interrupt = issubclass(kind, KeyboardInterrupt)
                _native.COMM_WORLD.Abort(128 + signal.SIGINT if is_interrupt else 1)

    sys.excepthook = hook
