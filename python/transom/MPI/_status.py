"""What a completed operation reports."""

import ctypes
from typing import TYPE_CHECKING, Any

from .. import _native
from ._buffers import buffer
from ._handle import public

if TYPE_CHECKING:
    from typing_extensions import Self

__all__ = ["Status"]

STATUS_BYTES = _native.F_STATUS_SIZE * ctypes.sizeof(ctypes.c_int)


@public
class Status(_native.StatusBase):
    """The source, tag, error and length of a message."""

    __slots__ = ()

    @property
    def count(self) -> int:
        """The length in bytes."""
        return self.Get_count()

    @count.setter
    def count(self, value: int) -> None:
        self.Set_elements(_native.BYTE, value)

    def tomemory(self) -> memoryview:
        """Views the C structure as integers."""
        return buffer._over(_native.status_address(self), STATUS_BYTES, self).cast("i")

    def py2f(self) -> list[int]:
        """Gives the Fortran status, whose layout is the same."""
        return self.tomemory().tolist()

    @classmethod
    def f2py(cls, arg: list[int]) -> "Self":
        """Copies a Fortran status."""
        if len(arg) != _native.F_STATUS_SIZE:
            raise ValueError(f"arg: expected {_native.F_STATUS_SIZE} integers, not {len(arg)}")
        status = cls()
        fields = status.tomemory()
        for i, value in enumerate(arg):
            fields[i] = value
        return status

    def __getstate__(self) -> dict[str, int]:
        names = ("source", "tag", "error", "count", "cancelled")
        return {name: getattr(self, name) for name in names}

    def __setstate__(self, state: dict[str, int]) -> None:
        for name, value in state.items():
            setattr(self, name, value)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (), self.__getstate__()

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Status):
            return NotImplemented
        return self.__getstate__() == other.__getstate__()
