"""What a completed operation reports."""

from array import array
from typing import Any

from .._native import F_STATUS_SIZE, Status
from ..typing import Self
from ._extending import extends


@extends(Status)
class _Status(Status):
    @classmethod
    def f2py(cls, arg: list[int]) -> Self:
        """Copies a Fortran status."""
        if len(arg) != F_STATUS_SIZE:
            raise ValueError(f"arg: expected {F_STATUS_SIZE} integers, not {len(arg)}")
        status = cls()
        status.tomemory()[:] = array("i", arg)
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
        is_status = isinstance(other, Status)
        return self.__getstate__() == other.__getstate__() if is_status else NotImplemented
