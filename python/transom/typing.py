"""The types of buffer arguments, for annotations."""

from collections.abc import Iterable, Sequence
from typing import Any, Protocol, SupportsIndex, TypeAlias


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
