"""Hints, as a mapping of strings."""

from collections.abc import Iterator, Sequence
from typing import Any

from .._native import Handle, Info
from ..typing import InfoItems, Self
from ._extending import extends


@extends(Info)
class _Info(Info):
    @classmethod
    def Create(cls, items: Info | InfoItems | None = None) -> Self:
        """Makes an info object that holds the items."""
        info = cls._create()
        try:
            info.update(items or ())
        except BaseException:
            info.Free()
            raise
        return info

    @classmethod
    def Create_env(cls, args: Sequence[str] | None = None) -> Self:
        """Describes how the process was started. ``args`` gives the command line."""
        info = cls._create_env()
        if args:
            info["command"] = args[0]
        if args and args[1:]:
            info["argv"] = " ".join(args[1:])
        return info

    def __len__(self) -> int:
        return self.Get_nkeys() if self else 0

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys())

    def __contains__(self, key: str) -> bool:
        return self.get(key) is not None

    def __getitem__(self, key: str) -> str:
        if (value := self.get(key)) is None:
            raise KeyError(key)
        return value

    def __setitem__(self, key: str, value: str) -> None:
        self.update({key: value})

    def __delitem__(self, key: str) -> None:
        self.pop(key)

    def get(self, key: str, default: str | None = None) -> str | None:
        value = self.Get(key) if self else None
        return default if value is None else value

    def keys(self) -> list[str]:
        return [self.Get_nthkey(n) for n in range(len(self))]

    def values(self) -> list[str]:
        return [self[key] for key in self]

    def items(self) -> list[tuple[str, str]]:
        return [(key, self[key]) for key in self]

    def update(self, items: Info | InfoItems = (), **kwds: str) -> None:
        if not self:
            raise KeyError("INFO_NULL cannot hold keys")
        for key, value in dict(items, **kwds).items():
            self.Set(key, value)

    def pop(self, key: str, *default: Any) -> Any:
        if key not in self:
            return dict[str, str]().pop(key, *default)
        value = self[key]
        self.Delete(key)
        return value

    def popitem(self) -> tuple[str, str]:
        key, _ = dict.fromkeys(self).popitem()
        return key, self.pop(key)

    def copy(self) -> Self:
        return self.Dup() if self else type(self)()

    def clear(self) -> None:
        for key in self:
            self.Delete(key)

    def __reduce__(self) -> str | tuple[Any, ...]:
        return Handle.__reduce__(self) if self._is_predefined() else (self.Create, (self.items(),))
