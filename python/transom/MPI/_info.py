"""Hints, as a mapping of strings."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from .. import _native
from ._handle import Handle, public

if TYPE_CHECKING:
    from typing_extensions import Self

__all__ = ["Info"]

_Items: TypeAlias = Mapping[str, str] | Iterable[tuple[str, str]]


@public
class Info(_native.InfoBase, Handle):
    """Keys and values. ``INFO_NULL`` reads as empty."""

    __slots__ = ()

    @classmethod
    def Create(cls, items: "Info | _Items | None" = None) -> "Self":
        """Makes an info object that holds the items."""
        info = cls._create()
        try:
            info.update(items or ())
        except BaseException:
            info.Free()
            raise
        return info

    @classmethod
    def Create_env(cls, args: Sequence[str] | None = None) -> "Self":
        """Describes how the process was started. ``args`` gives the command line."""
        info = cls._create_env()
        if args:
            info["command"] = args[0]
            if len(args) > 1:
                info["argv"] = " ".join(args[1:])
        return info

    def __len__(self) -> int:
        return self.Get_nkeys() if self else 0

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys())

    def __contains__(self, key: str) -> bool:
        return self.get(key) is not None

    def __getitem__(self, key: str) -> str:
        value = self.get(key)
        if value is None:
            raise KeyError(key)
        return value

    def __setitem__(self, key: str, value: str) -> None:
        if not self:
            raise KeyError(key)
        self.Set(key, value)

    def __delitem__(self, key: str) -> None:
        if key not in self:
            raise KeyError(key)
        self.Delete(key)

    def get(self, key: str, default: str | None = None) -> str | None:
        value = self.Get(key) if self else None
        return default if value is None else value

    def keys(self) -> list[str]:
        return [self.Get_nthkey(n) for n in range(len(self))]

    def values(self) -> list[str]:
        return [self[key] for key in self]

    def items(self) -> list[tuple[str, str]]:
        return [(key, self[key]) for key in self]

    def update(self, items: "Info | _Items" = (), **kwds: str) -> None:
        if not self:
            raise KeyError("INFO_NULL cannot hold keys")
        for key, value in dict(items, **kwds).items():
            self.Set(key, value)

    def pop(self, key: str, *default: Any) -> Any:
        if default and key not in self:
            (result,) = default
            return result
        value = self[key]
        self.Delete(key)
        return value

    def popitem(self) -> tuple[str, str]:
        if len(self) == 0:
            raise KeyError("the info object is empty")
        key = self.Get_nthkey(len(self) - 1)
        return key, self.pop(key)

    def copy(self) -> "Self":
        return self.Dup() if self else type(self)()

    def clear(self) -> None:
        for key in self:
            self.Delete(key)

    def free(self) -> None:
        """Frees the object, unless it is null or predefined."""
        if not self._is_predefined():
            self.Free()

    def __reduce__(self) -> str | tuple[Any, ...]:
        return super().__reduce__() if self._is_predefined() else (self.Create, (self.items(),))
