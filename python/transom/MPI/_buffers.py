"""Raw memory: ``buffer``, and the special addresses."""

import ctypes
import operator
from typing import Any, ClassVar, SupportsIndex, overload

from .. import _native
from .._native import buffer
from ..typing import Buffer
from ._extending import extends

__all__ = ["BOTTOM", "BUFFER_AUTOMATIC", "IN_PLACE", "memory"]
__all__ += ["BottomType", "BufferAutomaticType", "InPlaceType"]

memory = buffer


@extends(buffer)
class _Buffer(buffer):
    format: ClassVar[str] = "B"
    itemsize: ClassVar[int] = 1

    @staticmethod
    def allocate(nbytes: int, clear: bool = False) -> buffer:
        """Makes new memory, which is zero whatever ``clear`` is."""
        if nbytes < 0:
            raise ValueError(f"nbytes: {nbytes} is negative")
        return buffer(bytearray(nbytes))

    @staticmethod
    def frombuffer(obj: Buffer, readonly: bool = False) -> buffer:
        """Views the bytes of another object."""
        return buffer(obj).toreadonly() if readonly else buffer._of(buffer(obj), "obj", True)

    @staticmethod
    def fromaddress(address: int, nbytes: int, readonly: bool = False) -> buffer:
        """Views memory that the caller keeps valid."""
        if nbytes < 0 or (nbytes > 0 and address == 0):
            raise ValueError(f"there are no {nbytes} bytes at address {address:#x}")
        return buffer._over(operator.index(address), nbytes, None, readonly)

    @property
    def obj(self) -> Any:
        """The object that owns the bytes."""
        owner = self._owner if self.address else None
        return owner.obj if isinstance(owner, memoryview) else owner

    def cast(self, format: Any, shape: list[int] | tuple[int, ...] | None = None) -> memoryview:
        """Views the bytes as items of another type."""
        view: Any = memoryview(self)
        return memoryview(view.cast(format) if shape is None else view.cast(format, shape))

    def tobytes(self, order: str | None = None) -> bytes:
        """Copies the bytes."""
        return memoryview(self).tobytes()

    def toreadonly(self) -> buffer:
        """Makes a view that cannot be written."""
        return buffer._over(self.address, self.nbytes, self._owner, readonly=True)

    def __len__(self) -> int:
        return self.nbytes

    @overload
    def __getitem__(self, item: SupportsIndex, /) -> int: ...
    @overload
    def __getitem__(self, item: slice, /) -> buffer: ...
    def __getitem__(self, item: SupportsIndex | slice, /) -> int | buffer:
        if not isinstance(item, slice):
            return memoryview(self)[item]
        start, stop, step = item.indices(self.nbytes)
        if step != 1:
            raise IndexError("a buffer's slice cannot have a step")
        return buffer._over(self.address + start, max(stop - start, 0), self._owner, self.readonly)

    def __setitem__(self, item: SupportsIndex | slice, value: int | Buffer, /) -> None:
        if self.readonly:
            raise TypeError("the buffer is read-only")
        if not isinstance(item, slice):
            memoryview(self)[item] = operator.index(value)  # type: ignore[arg-type]
        elif isinstance(value, int):
            ctypes.memset(self[item].address, bytes([value])[0], len(self[item]))
        elif len(source := buffer(value)) == len(part := self[item]):
            ctypes.memmove(part.address, source.address, len(part))
        else:
            raise ValueError(f"cannot assign {len(source)} bytes to a slice of {len(part)}")


class _SpecialAddress(_native.Memory):
    _name: str
    _address: int

    def __init__(self) -> None:
        super().__init__(self._address)

    def __int__(self) -> int:
        return self._address

    def __bool__(self) -> bool:
        return self._address != 0

    def __eq__(self, other: object) -> bool:
        return isinstance(other, int | _SpecialAddress) and int(other) == self._address

    def __repr__(self) -> str:
        return self._name

    __hash__, __reduce__ = __int__, __repr__


class BottomType(_SpecialAddress):
    """The origin of absolute addresses."""

    _name, _address = "BOTTOM", 0
    __index__ = _SpecialAddress.__int__


class InPlaceType(_SpecialAddress):
    """Says that a collective's input is in its output buffer."""

    _name, _address = "IN_PLACE", 1


class BufferAutomaticType(_SpecialAddress):
    """Lets MPI find the memory for buffered sends."""

    _name, _address = "BUFFER_AUTOMATIC", 2


BOTTOM = BottomType()
IN_PLACE = InPlaceType()
BUFFER_AUTOMATIC = vars(_native)["BUFFER_AUTOMATIC"] = BufferAutomaticType()  # a default there
