"""The types of arguments, for annotations."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any, Protocol, SupportsIndex, TypeAlias, TypeVar

if TYPE_CHECKING:
    from typing_extensions import Self as Self
else:
    Self = TypeVar("Self")  # Python 3.10 lacks it


class SupportsBuffer(Protocol):
    def __buffer__(self, flags: int, /) -> memoryview: ...


class SupportsDLPack(Protocol):
    def __dlpack__(self) -> Any: ...


Buffer: TypeAlias = SupportsBuffer | SupportsDLPack

BufSpec: TypeAlias = Buffer | Sequence[Any] | None
"""A buffer, or a list of a buffer with its counts, displacements or datatypes."""

TargetSpec: TypeAlias = SupportsIndex | Sequence[Any] | None
"""A displacement, or ``(displacement, count, datatype)``."""

Integers: TypeAlias = Iterable[SupportsIndex]
Text: TypeAlias = str | bytes | PathLike[Any]
InfoItems: TypeAlias = Mapping[str, str] | Iterable[tuple[str, str]]
Operator: TypeAlias = Callable[[Any, Any], Any]
