"""Ends the job when this process fails, since the others may be waiting for it."""

import contextlib
import os
import signal
import sys
from collections.abc import Iterator
from types import TracebackType

from .. import _native
from .._options import rc

# A forked child has a copy of this module, but is no part of the job.
_process = os.getpid()


def is_running() -> bool:
    return os.getpid() == _process and _native.Is_initialized() and not _native.Is_finalized()


def _has_peers() -> bool:
    return is_running() and _native.COMM_WORLD.Get_size() > 1


def _flush_output() -> None:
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
            if _has_peers() and not is_interactive:
                _flush_output()
                is_interrupt = issubclass(kind, KeyboardInterrupt)
                _native.COMM_WORLD.Abort(128 + signal.SIGINT if is_interrupt else 1)

    sys.excepthook = hook


@contextlib.contextmanager
def limited_wait_after_failure() -> Iterator[None]:
    """For the wait in ``MPI_Finalize``, when the process may be exiting with a failure.

    Aborting at once would lose the output of ranks that are about to exit too.
    """
    _flush_output()  # another rank's failure may end this one while it waits
    status = _native.exit_status()
    if status == 0 or not _has_peers():
        yield
        return
    message = (
        f"Transom: rank {_native.COMM_WORLD.Get_rank()}: it exits with status {status}, and the "
        f"other ranks have not ended within {rc.exit_timeout:g} s (transom.rc.exit_timeout)\n"
    )
    _native.set_deadline(rc.exit_timeout, status, message)
    try:
        yield
    finally:
        _native.cancel_deadline()
