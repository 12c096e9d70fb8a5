"""Python functions as C function pointers, Python objects as ``void *``, and their lifetimes."""

import ctypes
import itertools
import os
import weakref
from collections.abc import Callable
from typing import Any, Generic, TypeVar

_Value = TypeVar("_Value")


def address_of(entry_point: Any) -> int:
    """Of an instance of a ``ctypes.CFUNCTYPE``, which must live as long as MPI may call it."""
    return ctypes.cast(entry_point, ctypes.c_void_p).value or 0


def on_collection(owner: object, action: Callable[[], object]) -> None:
    """Runs it when the owner is gone, but not at exit or in a forked child, which shares memory."""
    process = os.getpid()
    weakref.finalize(owner, lambda: os.getpid() == process and action()).atexit = False


class Tokens(Generic[_Value]):
    """Lends objects to MPI under numbers."""

    def __init__(self) -> None:
        self._values: dict[int, _Value] = {}
        self._numbers = itertools.count(1)

    def lend(self, value: _Value) -> int:
        token = next(self._numbers)
        self._values[token] = value
        return token

    def __getitem__(self, token: int) -> _Value:
        return self._values[token]

    def take_back(self, token: int) -> None:
        self._values.pop(token, None)
