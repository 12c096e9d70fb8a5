"""Python objects cached on communicators, datatypes and windows."""

import ctypes
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from .. import _native
from ._callbacks import Tokens, address_of
from ._exception import as_error_code
from ._handle import Handle

_Callback = Callable[[Any, int, Any], Any]

# MPI gives the address of these attributes' values.
_PREDEFINED: dict[int, Any] = {
    _native.WIN_SIZE: ctypes.c_ssize_t,
    **dict.fromkeys(
        (
            *(_native.TAG_UB, _native.IO, _native.HOST, _native.WTIME_IS_GLOBAL),
            *(_native.APPNUM, _native.LASTUSEDCODE, _native.UNIVERSE_SIZE),
            *(_native.WIN_DISP_UNIT, _native.WIN_CREATE_FLAVOR, _native.WIN_MODEL),
        ),
        ctypes.c_int,
    ),
}


@dataclass
class _Key:
    owner: type[Handle]
    copy: _Callback | bool | None
    delete: _Callback | None
    holds_integers: bool
    token: int = 0
    users: int = 1
    """The program until it frees the key, and each attribute."""
    refused: set[int] = field(default_factory=set)
    """The values whose delete function failed. It is not asked twice, so objects can be freed."""

    def store(self, value: Any) -> int:
        stored = int(value) if self.holds_integers else _values.lend(value)
        self.users += 1
        return stored

    def load(self, stored: int) -> Any:
        return stored if self.holds_integers else _values[stored]

    def discard(self, stored: int) -> None:
        if not self.holds_integers:
            _values.take_back(stored)
        self.leave()

    def leave(self) -> None:
        self.users -= 1
        if self.users == 0:
            _states.take_back(self.token)


_values: Tokens[Any] = Tokens()
_states: Tokens[_Key] = Tokens()
_keys: dict[tuple[str, int], _Key] = {}

_WORD = ctypes.c_size_t
_INT = ctypes.c_int


def _copy(handle: int, keyval: int, state: int, stored: int, copy: Any, is_copied: Any) -> int:
    key = _states[state]
    is_copied[0] = False

    def run() -> None:
        value = key.load(stored)
        if callable(key.copy):
            value = key.copy(key.owner.fromhandle(handle), keyval, value)
        if key.copy and value is not NotImplemented:
            copy[0] = key.store(value)
            is_copied[0] = True

    return as_error_code(run)


def _delete(handle: int, keyval: int, stored: int, state: int) -> int:
    key = _states[state]

    def run() -> None:
        if key.delete and stored not in key.refused:
            key.delete(key.owner.fromhandle(handle), keyval, key.load(stored))

    code = as_error_code(run)
    if code == _native.SUCCESS:
        _until_finalize.pop((handle, keyval), None)
        key.refused.discard(stored)
        key.discard(stored)
    else:
        key.refused.add(stored)
    return code


_COPY = ctypes.CFUNCTYPE(
    _INT, _WORD, _INT, _WORD, _WORD, ctypes.POINTER(_WORD), ctypes.POINTER(_INT)
)(_copy)
_DELETE = ctypes.CFUNCTYPE(_INT, _WORD, _INT, _WORD, _WORD)(_delete)
_guarded_delete = _native.guard_delete_function(address_of(_DELETE))

# The attributes that MPI_Finalize would delete, oldest first, by handle and key.
_until_finalize: dict[tuple[int, int], tuple[int, int]] = {}


def delete_lasting_attributes(comm: "HasAttributes") -> None:
    """Does it ahead of MPI_Finalize, while their delete functions can still run."""
    for handle, keyval in reversed(list(_until_finalize)):
        if handle == comm.handle and (comm._key_space, keyval) in _keys:
            comm.Delete_attr(keyval)
        elif handle == comm.handle:
            _delete(handle, keyval, *_until_finalize[handle, keyval])


class HasAttributes(Handle):
    __slots__ = ()

    _key_space: str
    _get_attr: Callable[..., int | None]
    _set_attr: Callable[..., None]
    _delete_attr: Callable[..., None]
    _create_keyval: Callable[..., int]
    _free_keyval: Callable[..., int]

    @classmethod
    def Create_keyval(
        cls,
        copy_fn: _Callback | bool | None = None,
        delete_fn: _Callback | None = None,
        nopython: bool = False,
    ) -> int:
        """Makes a key. Its values are any objects, or with ``nopython`` integers that C can read.

        Both functions get the object, the key and the value. ``copy_fn`` returns the duplicate's
        value or ``NotImplemented``; ``True`` in its place shares the value.
        """
        key = _Key(cls, copy_fn, delete_fn, nopython)
        key.token = _states.lend(key)
        keyval = cls._create_keyval(address_of(_COPY), _guarded_delete, key.token)
        _keys[cls._key_space, keyval] = key
        return keyval

    @classmethod
    def Free_keyval(cls, keyval: int) -> int:
        """Frees a key, and returns ``KEYVAL_INVALID``."""
        key = _keys.pop((cls._key_space, keyval), None)
        result = cls._free_keyval(keyval)
        if key:
            key.leave()
        return result

    def Get_attr(self, keyval: int) -> Any:
        """Gives the value, or None if there is none."""
        stored = self._get_attr(keyval)
        if stored is None:
            return None
        if key := _keys.get((self._key_space, keyval)):
            return key.load(stored)
        if keyval in _PREDEFINED and stored:
            return _PREDEFINED[keyval].from_address(stored).value
        return stored

    def Set_attr(self, keyval: int, attrval: Any) -> None:
        """Stores a value."""
        key = _keys.get((self._key_space, keyval))
        if key is None:
            self._set_attr(keyval, attrval)
            return
        stored = key.store(attrval)
        try:
            self._set_attr(keyval, stored)
        except BaseException:
            key.discard(stored)
            raise
        if self._is_predefined():
            _until_finalize[self.handle, keyval] = stored, key.token

    def Delete_attr(self, keyval: int) -> None:
        """Removes a value."""
        self._delete_attr(keyval)
