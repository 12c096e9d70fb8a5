"""What all objects with a handle share."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from .. import _native

if TYPE_CHECKING:
    from typing_extensions import Self

_Class = TypeVar("_Class", bound=type)

# The standard ABI keeps handles below this for predefined objects.
_FIRST_USER_HANDLE = 4096


def public(cls: _Class) -> _Class:
    """Makes this the class of the objects that MPI returns, and of its predefined ones."""
    cls.__module__ = "transom.MPI"
    _native.publish_class(cls)
    return cls


def _copy(cls: Callable[[Any], Any], original: object) -> Any:
    return cls(original)


class Handle(_native.Handle):
    __slots__ = ()

    _toint: Callable[..., int]
    _fromint: Callable[..., Any]

    def tohandle(self) -> int:
        """Gives the C handle."""
        return self.handle

    @classmethod
    def fromhandle(cls, handle: int) -> "Self":
        """Wraps a C handle, which the new object does not own."""
        return cls._wrap(handle)

    def toint(self) -> int:
        """Gives the handle as a C ``int``."""
        self.tohandle()  # marks the handle as known elsewhere
        return self._toint()

    @classmethod
    def fromint(cls, arg: int, /) -> "Self":
        """Wraps the handle for which ``toint`` gave this integer."""
        return cls.fromhandle(cls._fromint(arg).handle)

    def py2f(self) -> int:
        """Gives the Fortran handle."""
        return self.toint()

    @classmethod
    def f2py(cls, arg: int) -> "Self":
        """Wraps a Fortran handle."""
        return cls.fromint(arg)

    def free(self) -> None:
        """Frees the object, unless it is null or predefined or MPI has ended."""
        if self and not self._is_predefined() and not _native.Is_finalized():
            self._free_handle()

    def _free_handle(self) -> None:
        getattr(self, "Free")()  # noqa: B009 (a message has none)

    def _is_predefined(self) -> bool:
        return self.handle < _FIRST_USER_HANDLE

    def _predefined_name(self) -> str | None:
        return next(
            (
                name
                for name, value in vars(_native).items()
                if isinstance(value, Handle) and value == self and value._is_constant
                if value is self or not self._is_constant
            ),
            None,
        )

    def __reduce__(self) -> str | tuple[Any, ...]:
        name = self._predefined_name()
        if name is None:
            raise ValueError(f"cannot pickle a {type(self).__name__}, unless it is predefined")
        return name if self._is_constant else (_copy, (type(self), getattr(_native, name)))
