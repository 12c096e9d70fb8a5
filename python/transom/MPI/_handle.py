"""What all objects with a handle share."""

from typing import Any

from .. import _native
from .._native import Comm, File, Handle, Info, Is_finalized, Message, Session, wrap
from ..typing import Self
from ._extending import extends

# The standard ABI keeps handles below this for predefined objects.
_FIRST_USER_HANDLE = 4096
_FREE_METHODS: dict[type, str] = {File: "Close", Session: "Finalize"}

CONSTANTS: dict[str, Any] = {n: v for n, v in vars(_native).items() if isinstance(v, Handle)}


@extends(Handle)
class _Handle(Handle):
    @classmethod
    def fromhandle(cls, handle: int) -> Self:
        """Wraps a C handle, which the new object does not own, in the class that fits it."""
        made: Self = wrap(cls, handle)
        is_ours = cls.__module__ == Comm.__module__ and made._kind() is not cls._family
        return wrap(made._kind(), handle) if is_ours else made

    def free(self) -> None:
        """Frees the object, unless it is a constant or a message, or MPI has ended."""
        if Is_finalized() and self._family not in (Info, Session):
            return
        if getattr(self, "is_predefined", False) or self._is_predefined():
            _native.make_null(self)
        elif self._family is not Message:
            getattr(self, _FREE_METHODS.get(self._family, "Free"))()

    def _kind(self) -> type:
        """The most special of MPI's classes that the object is known to fit."""
        return _own_class(self)

    def _require_kind_of(self, source: Handle) -> None:
        if source._kind() is not self._family and not issubclass(source._kind(), _own_class(self)):
            raise TypeError(f"{type(self).__name__}() cannot take a {source._kind().__name__}")

    def _is_predefined(self) -> bool:
        return self.handle < _FIRST_USER_HANDLE

    def _predefined_name(self) -> str | None:
        names = [name for name, constant in CONSTANTS.items() if constant == self]
        return next((name for name in names if CONSTANTS[name] is self), next(iter(names), None))

    def __reduce__(self) -> str | tuple[Any, ...]:
        name = self._predefined_name()
        if name is None:
            raise ValueError(f"cannot pickle a {type(self).__name__}, unless it is predefined")
        return name if self._is_constant else (type(self), (CONSTANTS[name],))


def _own_class(handle: Handle) -> type:
    return next(cls for cls in type(handle).__mro__ if cls.__module__ == Comm.__module__)
