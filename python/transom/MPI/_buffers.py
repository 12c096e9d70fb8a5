"""Raw memory: the methods of ``buffer``."""

import ctypes
import operator
from typing import Any, ClassVar, SupportsIndex, overload

from .._native import buffer
from ..typing import Buffer
from ._extending import extends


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
        else:
            memoryview(self[item])[:] = memoryview(buffer(value))  # which compares the lengths
