"""Python objects cached on communicators, datatypes and windows."""

import ctypes
import itertools
from collections.abc import Callable
from typing import Any

from .. import _native
from .._native import Comm, Datatype, Win, unpin
from ._extending import extends

# MPI gives the address of a predefined attribute's value, which but for these is an int.
_PREDEFINED = range(_native.TAG_UB, _native.WIN_MODEL + 1)
_OTHER_TYPES = {_native.WIN_SIZE: ctypes.c_ssize_t, _native.WIN_BASE: None}


class _Key:
    """The state of a key. MPI calls the methods that end in ``_fn``."""

    def __init__(self, copy: Any, delete: Any, holds_integers: bool) -> None:
        self.copy, self.delete, self.holds_integers = copy, delete, holds_integers
        self.values: dict[int, Any] = {}
        self.tokens = itertools.count(1)
        self.users = 1  # the program until it frees the key, and each attribute
        # A delete function that has failed on a value is not asked again, so objects can be freed.
        self.asked: set[tuple[int, int]] = set()

    def store(self, value: Any) -> int:
        stored = int(value) if self.holds_integers else next(self.tokens)
        self.users += 1
        if not self.holds_integers:
            self.values[stored] = value
        return stored

    def leave(self, stored: int | None = None) -> None:
        self.values.pop(stored or 0, None)
        self.users -= 1
        if self.users == 0:
            unpin(self)

    def copy_attr_fn(self, owner: Comm, keyval: int, stored: int, result: int) -> bool:
        value = self.values.get(stored, stored)
        value = self.copy(owner, keyval, value) if callable(self.copy) else value
        if is_copied := bool(self.copy) and value is not NotImplemented:
            ctypes.c_size_t.from_address(result).value = self.store(value)
        return is_copied

    def delete_attr_fn(self, owner: Comm, keyval: int, stored: int) -> None:
        if self.delete and (owner.handle, stored) not in self.asked:
            self.asked.add((owner.handle, stored))
            self.delete(owner, keyval, self.values.get(stored, stored))
        self.asked.discard((owner.handle, stored))
        _until_finalize.pop((owner.handle, keyval), None)
        self.leave(stored)


_keys: dict[tuple[type, int], _Key] = {}

# The attributes that MPI_Finalize would delete, oldest first, by handle and key.
_until_finalize: dict[tuple[int, int], tuple[_Key, int]] = {}


def delete_lasting_attributes(comm: Comm) -> None:
    """Does it ahead of MPI_Finalize, while their delete functions can still run."""
    for (handle, keyval), (key, stored) in reversed(list(_until_finalize.items())):
        if handle == comm.handle and (Comm, keyval) in _keys:
            comm.Delete_attr(keyval)
        elif handle == comm.handle:
            key.delete_attr_fn(comm, keyval, stored)


@extends(Comm, Datatype, Win)
class _HasAttributes(Comm):
    @classmethod
    def Create_keyval(
        cls,
        copy_fn: Callable[[Any, int, Any], Any] | bool | None = None,
        delete_fn: Callable[[Any, int, Any], None] | None = None,
        nopython: bool = False,
    ) -> int:
        """Makes a key. Its values are any objects, or with ``nopython`` integers that C can read.

        Both functions get the object, the key and the value. ``copy_fn`` returns the duplicate's
        value or ``NotImplemented``; ``True`` in its place shares the value.
        """
        key = _Key(copy_fn, delete_fn, nopython)
        keyval = cls._create_keyval(key)
        _keys[cls._family, keyval] = key
        return keyval

    @classmethod
    def Free_keyval(cls, keyval: int) -> int:
        """Frees a key, and returns ``KEYVAL_INVALID``."""
        key = _keys.pop((cls._family, keyval), None)
        result = cls._free_keyval(keyval)
        if key:
            key.leave()
        return result

    def Get_attr(self, keyval: int) -> Any:
        """Gives the value, or None if there is none."""
        stored = self._get_attr(keyval)
        if stored and (key := _keys.get((self._family, keyval))):
            return key.values.get(stored, stored)
        pointee: Any = _OTHER_TYPES.get(keyval, ctypes.c_int) if keyval in _PREDEFINED else None
        return pointee.from_address(stored).value if pointee and stored else stored

    def Set_attr(self, keyval: int, attrval: Any) -> None:
        """Stores a value."""
        if (key := _keys.get((self._family, keyval))) is None:
            return self._set_attr(keyval, attrval)
        stored = key.store(attrval)
        try:
            self._set_attr(keyval, stored)
        except BaseException:
            key.leave(stored)
            raise
        if self._is_predefined():
            _until_finalize[self.handle, keyval] = key, stored
