"""MPI's errors as exceptions, and exceptions as error codes."""

import sys
import traceback
from collections.abc import Callable
from functools import total_ordering
from typing import SupportsInt

from .. import _native

__all__ = ["Exception"]


@total_ordering
class Exception(RuntimeError):
    """An error that MPI returned. It compares equal to its code."""

    __module__ = "transom.MPI"

    def __init__(self, ierr: int = _native.SUCCESS, text: str | None = None, /) -> None:
        super().__init__(ierr if ierr >= _native.SUCCESS else _native.ERR_UNKNOWN)
        self._text = text

    def __int__(self) -> int:
        return int(self.args[0])

    def __bool__(self) -> bool:
        return int(self) != _native.SUCCESS

    def __hash__(self) -> int:
        return hash(int(self))

    def __eq__(self, other: object) -> bool:
        return int(self) == (int(other) if isinstance(other, Exception) else other)

    def __lt__(self, other: SupportsInt) -> bool:
        return int(self) < int(other)

    def __repr__(self) -> str:
        return f"MPI.Exception({int(self)})"

    def __str__(self) -> str:
        return self.Get_error_string()

    def Get_error_code(self) -> int:
        """Gives the code."""
        return int(self)

    def Get_error_class(self) -> int:
        """Gives the class, such as ``ERR_RMA_RANGE``."""
        return _native.Get_error_class(int(self))

    def Get_error_string(self) -> str:
        """Gives the explanation."""
        return self._text or _native.Get_error_string(int(self))

    @property
    def error_code(self) -> int:
        """The code."""
        return self.Get_error_code()

    @property
    def error_class(self) -> int:
        """The class."""
        return self.Get_error_class()

    @property
    def error_string(self) -> str:
        """The explanation."""
        return self.Get_error_string()


def as_error_code(action: Callable[[], object]) -> int:
    """Runs a callback for MPI, through which no exception can pass."""
    try:
        action()
    except BaseException as error:
        traceback.print_exc()
        sys.stderr.flush()
        return int(error) if isinstance(error, Exception) else _native.ERR_OTHER
    return _native.SUCCESS


def abort_on_error(action: Callable[[], object]) -> None:
    """Runs a callback that has no way to report a failure."""
    if as_error_code(action) != _native.SUCCESS:
        _native.COMM_WORLD.Abort(1)
