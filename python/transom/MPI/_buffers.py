"""Raw memory: ``buffer``, and the special addresses."""

import ctypes
import operator
from typing import TYPE_CHECKING, Any, SupportsIndex, overload

from .. import _native
from ..typing import Buffer

if TYPE_CHECKING:
    from typing_extensions import Self

__all__ = [
    "BOTTOM",
    "BUFFER_AUTOMATIC",
    "IN_PLACE",
    "BottomType",
    "BufferAutomaticType",
    "InPlaceType",
    "buffer",
    "memory",
]


_NOTHING = _native.Memory(0, 0, False, None)


def _describe(obj: Buffer, name: str, writable: bool) -> tuple[int, int, bool, object]:
    if obj is None:
        raise TypeError(f"{name}: expected a buffer, not None")
    return _native.describe_buffer(obj, name, writable)


class buffer(_native.Memory):
    """A range of bytes. It keeps the object that owns them alive."""

    __slots__ = ("_freed",)
    __module__ = "transom.MPI"
    _freed: object

    format = "B"
    itemsize = 1

    def __new__(cls, buf: Buffer = _NOTHING, /) -> "Self":
        return super().__new__(cls, *_describe(buf, "buf", writable=False))

    @classmethod
    def _over(cls, address: int, nbytes: int, owner: object, readonly: bool = False) -> "Self":
        return _native.Memory.__new__(cls, address, nbytes, readonly, owner)

    @staticmethod
    def allocate(nbytes: int, clear: bool = False) -> "buffer":
        """Makes new memory, which is zero whatever ``clear`` is."""
        if nbytes < 0:
            raise ValueError(f"nbytes: {nbytes} is negative")
        return buffer(bytearray(nbytes))

    @staticmethod
    def frombuffer(obj: Buffer, readonly: bool = False) -> "buffer":
        """Views the bytes of another object."""
        address, nbytes, _, owner = _describe(obj, "obj", writable=not readonly)
        return buffer._over(address, nbytes, owner, readonly)

    @staticmethod
    def fromaddress(address: int, nbytes: int, readonly: bool = False) -> "buffer":
        """Views memory that the caller keeps valid."""
        if nbytes < 0 or (nbytes > 0 and address == 0):
            raise ValueError(f"there are no {nbytes} bytes at address {address:#x}")
        return buffer._over(operator.index(address), nbytes, None, readonly)

    @property
    def obj(self) -> Any:
        """The object that owns the bytes."""
        if self.address == 0:
            return None
        return self._owner.obj if isinstance(self._owner, memoryview) else self._owner

    def cast(self, format: Any, shape: list[int] | tuple[int, ...] | None = None) -> memoryview:
        """Views the bytes as items of another type."""
        view = memoryview(self)
        result: memoryview = view.cast(format) if shape is None else view.cast(format, shape)
        return result

    def tobytes(self, order: str | None = None) -> bytes:
        """Copies the bytes."""
        return memoryview(self).tobytes()

    def toreadonly(self) -> "buffer":
        """Makes a view that cannot be written."""
        return buffer._over(self.address, self.nbytes, self._owner, readonly=True)

    def __len__(self) -> int:
        return self.nbytes

    def _part(self, part: slice) -> "buffer":
        start, stop, step = part.indices(self.nbytes)
        if step != 1:
            raise IndexError("a buffer's slice cannot have a step")
        return buffer._over(self.address + start, max(stop - start, 0), self._owner, self.readonly)

    @overload
    def __getitem__(self, item: SupportsIndex, /) -> int: ...
    @overload
    def __getitem__(self, item: slice, /) -> "buffer": ...
    def __getitem__(self, item: SupportsIndex | slice, /) -> "int | buffer":
        return self._part(item) if isinstance(item, slice) else memoryview(self)[item]

    def __setitem__(self, item: SupportsIndex | slice, value: int | Buffer, /) -> None:
        if self.readonly:
            raise TypeError("the buffer is read-only")
        if not isinstance(item, slice):
            memoryview(self)[item] = operator.index(value)  # type: ignore[arg-type]
            return
        part = self._part(item)
        if isinstance(value, int):
            ctypes.memset(part.address, bytes([value])[0], part.nbytes)
        elif len(source := buffer(value)) == len(part):
            ctypes.memmove(part.address, source.address, part.nbytes)
        else:
            raise ValueError(f"cannot assign {len(source)} bytes to a slice of {len(part)}")


memory = buffer


class _SpecialAddress(_native.Memory):
    """The native code knows these by their owner, ``...``."""

    __slots__ = ()
    _name: str
    _address: int

    def __new__(cls) -> "Self":
        return super().__new__(cls, cls._address, 0, False, ...)

    def __int__(self) -> int:
        return self._address

    def __bool__(self) -> bool:
        return self._address != 0

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self)

    def __hash__(self) -> int:
        return self._address

    def __repr__(self) -> str:
        return self._name

    def __reduce__(self) -> str:
        return self._name


class BottomType(_SpecialAddress):
    """The origin of absolute addresses."""

    __slots__ = ()
    _name, _address = "BOTTOM", 0

    def __index__(self) -> int:
        return self._address


class InPlaceType(_SpecialAddress):
    """Says that a collective's input is in its output buffer."""

    __slots__ = ()
    _name, _address = "IN_PLACE", 1


class BufferAutomaticType(_SpecialAddress):
    """Lets MPI find the memory for buffered sends."""

    __slots__ = ()
    _name, _address = "BUFFER_AUTOMATIC", 2


BOTTOM = BottomType()
IN_PLACE = InPlaceType()
BUFFER_AUTOMATIC = BufferAutomaticType()
