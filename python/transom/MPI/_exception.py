"""MPI's errors as exceptions."""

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
        """Gives the code."""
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
        """Gives the explanation."""
        return self._text or _native.Get_error_string(int(self))

    Get_error_code = __int__
    Get_error_string = __str__

    def Get_error_class(self) -> int:
        """Gives the class, such as ``ERR_RMA_RANGE``."""
        return _native.Get_error_class(int(self))

    @property
    def error_code(self) -> int:
        """The code."""
        return int(self)

    @property
    def error_class(self) -> int:
        """The class."""
        return self.Get_error_class()

    @property
    def error_string(self) -> str:
        """The explanation."""
        return str(self)


_native.set_exception_class(Exception)
